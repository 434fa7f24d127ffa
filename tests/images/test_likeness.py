from itertools import combinations

import pytest
from PIL import Image, ImageOps

from cutline_common.imaging import decode
from cutline_common.likeness import buckets, fingerprint, same_picture
from tests.support.drawings import LOOK_ALIKES, bar_chart, canvas, encoded, photograph, scanned_page

PHOTOGRAPHS = ("astronaut", "camera", "chelsea", "coffee", "rocket")


def print_of(image, format="PNG", **options):
    return fingerprint(decode(encoded(image, format, **({"compress_level": 1} | options))))


def scaled(image, scale):
    return image.resize((round(image.width * scale), round(image.height * scale)), Image.Resampling.LANCZOS)


def merge(a, b):
    assert same_picture(a, b) == same_picture(b, a)
    return same_picture(a, b) and bool(set(buckets(a)) & set(buckets(b)))


@pytest.mark.parametrize("name", PHOTOGRAPHS)
def test_copies_of_a_photograph_merge(name):
    image = photograph(name)
    original = print_of(image, "JPEG", quality=92)
    assert merge(original, print_of(image, "JPEG", quality=50))
    assert merge(original, print_of(image.quantize(), "GIF"))
    assert merge(original, print_of(scaled(image, 0.73), "WEBP"))
    assert merge(original, print_of(scaled(image, 0.25), "JPEG"))
    assert merge(original, print_of(scaled(image, 2), "JPEG", quality=92))


@pytest.mark.parametrize("draw", [bar_chart, scanned_page])
def test_copies_of_a_graphic_merge(draw):
    original = print_of(draw(0))
    assert merge(original, print_of(draw(0), "JPEG"))
    assert merge(original, print_of(scaled(draw(0), 0.5)))
    assert merge(original, print_of(draw(0).convert("RGBA")))


@pytest.mark.parametrize("orientation", [3, 6, 8])
def test_a_copy_with_its_rotation_applied_merges(orientation):
    image = photograph("coffee").resize((1003, 669))
    image.getexif()[0x0112] = orientation
    tagged = print_of(image, "JPEG", exif=image.getexif())
    assert merge(tagged, print_of(ImageOps.exif_transpose(image), "JPEG"))


def test_different_photographs_and_edits_of_one_stay_apart():
    coffee = photograph("coffee")
    patched = coffee.copy()
    patched.paste("white", (40, 40, 80, 70))
    edits = (patched, ImageOps.mirror(coffee), coffee.convert("L"), coffee.crop((30, 20, 600, 400)))
    prints = [print_of(image, "JPEG") for image in (*map(photograph, PHOTOGRAPHS), *edits)]
    assert not any(same_picture(a, b) for a, b in combinations(prints, 2))


@pytest.mark.parametrize("draw", LOOK_ALIKES)
def test_look_alikes_never_merge_in_any_size_or_encoding(draw):
    prints = [
        (seed, each)
        for seed, image in enumerate(map(draw, range(4)))
        for each in (print_of(image), print_of(image, "JPEG"), print_of(scaled(image, 0.5), "JPEG"))
    ]
    assert not any(same_picture(a, b) for (one, a), (other, b) in combinations(prints, 2) if one != other)


@pytest.mark.parametrize(
    ("one", "other"), [("PNG", "PNG"), ("PNG", "GIF"), ("JPEG", "JPEG"), ("WEBP", "WEBP")]
)
def test_one_digit_tells_apart_two_screenshots_saved_alike(one, other):
    def receipt(total, format):
        image, pen = canvas((1200, 800))
        pen.rectangle((0, 0, 1200, 60), "navy")
        pen.text((500, 400), f"Total: {total}", "black")
        return print_of(image, format)

    assert not same_picture(receipt(1208, one), receipt(1203, other))


@pytest.mark.parametrize("colour", ["white", "red"])
def test_a_flat_image_has_no_fingerprint(colour):
    assert print_of(Image.new("RGB", (300, 200), colour), "JPEG") is None

import contextlib
import io
import struct
import zlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageOps

from cutline_common import imaging
from cutline_common.errors import RefusedError
from cutline_common.imaging import decode, is_svg, read_file, to_jpeg
from cutline_image_scorer.measures import measure_each
from tests.support.drawings import encoded, photograph

# The module sets this filter for itself, but pytest resets filters for each test.
pytestmark = pytest.mark.filterwarnings(r"ignore:::PIL\..*")

RED, WHITE = (200, 30, 30), (255, 255, 255)


def halves(mode, left, right, size=(64, 32)):
    image = Image.new(mode, size, right)
    image.paste(Image.new(mode, (size[0] // 2, size[1]), left))
    return image


def assert_halves(data, left, right):
    image = decode(data).image
    assert image.mode == "RGB"
    assert image.getpixel((image.width // 4, image.height // 2)) == pytest.approx(left, abs=8)
    assert image.getpixel((image.width * 3 // 4, image.height // 2)) == pytest.approx(right, abs=8)


def reason(data):
    with pytest.raises(RefusedError) as caught:
        decode(data)
    return str(caught.value)


def png_claiming(width, height):
    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    real = encoded(Image.new("RGB", (1, 1)))
    return real[:12] + header + struct.pack(">I", zlib.crc32(header)) + real[33:]


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF"])
@pytest.mark.parametrize("orientation", [2, 3, 5, 6, 7, 8])
def test_exif_rotation_gives_the_picture_as_displayed(format, orientation):
    image = halves("RGB", RED, WHITE, (96, 48))
    image.paste((0, 0, 0), (0, 0, 24, 24))
    image.getexif()[0x0112] = orientation
    upright = ImageOps.exif_transpose(image)
    decoded = decode(encoded(image, format, exif=image.getexif().tobytes()))
    assert (decoded.width, decoded.height) == decoded.image.size == upright.size
    assert np.abs(np.asarray(decoded.image, int) - np.asarray(upright)).mean() < 6


def test_transparency_in_a_palette_is_white():
    image = halves("P", 0, 1)
    image.putpalette([*RED, 0, 0, 0])
    assert_halves(encoded(image, transparency=1), RED, WHITE)
    assert_halves(encoded(image, "GIF", transparency=1), RED, WHITE)


@pytest.mark.parametrize(
    ("format", "size"), [("WEBP", (64, 32)), ("WEBP", (1701, 33)), ("PNG", (64, 32)), ("PNG", (2001, 1203))]
)
def test_alpha_is_laid_on_white(format, size):
    assert_halves(encoded(halves("RGBA", (*RED, 255), (0, 0, 0, 0), size), format), RED, WHITE)


def test_cmyk_has_its_colours_even_with_a_damaged_profile():
    image = halves("CMYK", (0, 255, 255, 0), (0, 0, 0, 0))
    assert_halves(encoded(image, "JPEG"), (255, 0, 0), WHITE)
    assert_halves(encoded(image, "JPEG", icc_profile=b"not a profile"), (255, 0, 0), WHITE)


@pytest.mark.parametrize("format", ["PNG", "TIFF"])
def test_sixteen_bits_are_scaled_and_not_clipped(format):
    levels = np.repeat([[100 * 257] * 32 + [65535] * 32], 32, axis=0).astype(np.uint16)
    assert_halves(encoded(Image.fromarray(levels), format), (100, 100, 100), WHITE)


def test_light_from_zero_to_one_is_scaled():
    assert_halves(encoded(halves("F", 0.4, 1.0), "TIFF"), (102, 102, 102), WHITE)


def test_an_animation_gives_its_first_frame():
    first, second = halves("RGB", RED, WHITE, (1700, 16)), Image.new("RGB", (1700, 16))
    for format in ("GIF", "WEBP", "PNG"):
        assert_halves(encoded(first, format, save_all=True, append_images=[second]), RED, WHITE)


@pytest.mark.parametrize("format", ["JPEG", "PNG"])
def test_a_large_image_is_shrunk_and_keeps_its_size_on_record(format):
    decoded = decode(encoded(Image.new("RGB", (1601, 1200)), format))
    assert (decoded.width, decoded.height) == (1601, 1200)
    assert 240 <= decoded.image.width <= 480
    assert decoded.extent[2] / decoded.extent[3] == pytest.approx(1601 / 1200)


def test_the_full_size_can_be_had():
    assert decode(encoded(Image.new("RGB", (900, 700)), "JPEG"), side=None).image.size == (900, 700)


def test_a_hundred_megapixel_jpeg_is_read():
    decoded = decode(encoded(Image.new("L", (12_000, 8_400), 90), "JPEG"))
    assert (decoded.width, decoded.image.getpixel((5, 5))) == (12_000, (90, 90, 90))


def test_a_real_file_may_need_more_memory_than_a_bomb_of_its_size(monkeypatch):
    monkeypatch.setattr(imaging, "FREE_MEMORY", 500_000)
    real = photograph()
    assert decode(encoded(real, compress_level=1)).width == real.width
    assert reason(encoded(Image.new("RGB", real.size))).startswith("image too large")


@pytest.mark.parametrize("size", [(10_000, 10_000), (60_000, 60_000), (70_000, 2)])
def test_a_bomb_is_refused_from_its_header_with_the_limit(size):
    assert reason(png_claiming(*size)).startswith("image too large")
    assert "the limit" in reason(png_claiming(*size))


def test_a_progressive_jpeg_counts_the_memory_that_shrinking_does_not_save():
    data = encoded(Image.new("RGB", (16, 16)), "JPEG", progressive=True, subsampling=0)
    size = data.index(b"\xff\xc2") + 5
    assert "megapixels" in reason(data[:size] + struct.pack(">HH", 9000, 9000) + data[size + 4 :])


def test_endless_jpeg_scans_are_refused():
    data = encoded(Image.new("L", (16, 16)), "JPEG", progressive=True)
    assert "scans" in reason(data[:-2] + data[data.rindex(b"\xff\xda") : -2] * 600 + data[-2:])


@pytest.mark.parametrize("format", ["EPS", "PPM", "PCX", "TGA", "PDF"])
def test_other_formats_are_never_opened(format):
    assert reason(encoded(Image.new("RGB", (16, 16)), format)).startswith("not an image")


@pytest.mark.parametrize("format", ["JPEG", "PNG", "GIF", "WEBP"])
def test_a_cut_off_file_is_damaged(format):
    data = encoded(photograph().reduce(4), format)
    assert reason(data[: len(data) // 2]).startswith("damaged image")


def test_a_damaged_tiff_is_refused():
    data = encoded(photograph().reduce(4), "TIFF", compression="tiff_lzw")
    assert reason(data[:500] + b"\xff" * 400 + data[900:]).startswith("damaged image")


def test_what_is_no_image_is_named():
    assert "it is HEIC" in reason(b"\0\0\0\x18ftypheic" + bytes(20))
    assert reason(b"\n<!DOCTYPE html><title>Not found</title>") == "not an image: it is HTML or XML"
    assert reason(b"") == "not an image: the file is empty"


def test_svg_is_told_from_a_page_that_holds_one():
    assert is_svg(b'\xef\xbb\xbf<?xml version="1.0"?>\n<!-- made by a tool -->\n<svg xmlns="x"/>')
    assert is_svg(b'<!DOCTYPE svg PUBLIC "-//W3C//DTD SVG 1.1//EN"><svg>')
    assert not is_svg(b"<!DOCTYPE html><body><svg></svg>")
    assert not is_svg(b"<!--" * 20_000)


def test_a_thumbnail_carries_no_metadata():
    exif = Image.Exif()
    exif[0x010E] = "secret place"
    data = encoded(Image.new("RGB", (40, 40)), "JPEG", exif=exif, comment="secret", xmp=b"<x>secret</x>")
    thumbnail = to_jpeg(decode(data).image)
    assert b"secret" not in thumbnail
    assert not Image.open(io.BytesIO(thumbnail)).getexif()


def test_a_missing_or_huge_file_is_refused(tmp_path, monkeypatch):
    with pytest.raises(RefusedError, match="No such file"):
        read_file(tmp_path / "gone.jpg")
    monkeypatch.setattr(imaging, "MAX_FILE_BYTES", 3)
    (tmp_path / "big.jpg").write_bytes(b"four")
    with pytest.raises(RefusedError, match="too large"):
        read_file(tmp_path / "big.jpg")


def seeds():
    exif = Image.Exif()
    exif.update({0x0112: 6, 0x010E: "A harbour"})
    image = halves("RGB", RED, WHITE, (24, 16))
    return [
        encoded(image, kind, exif=exif.tobytes()) for kind in ("JPEG", "PNG", "GIF", "WEBP", "TIFF", "BMP")
    ]


@settings(max_examples=300)
@given(st.sampled_from(seeds()), st.lists(st.tuples(st.integers(0, 400), st.integers(0, 255)), max_size=4))
def test_any_damage_gives_measures_or_a_reason(seed, changes):
    data = bytearray(seed)
    for place, value in changes:
        with contextlib.suppress(IndexError):
            data[place] = value
    [(_, measures, thumbnail)] = measure_each([("", bytes(data))])
    assert (measures.refusal is None) == (thumbnail is not None) == bool(measures.factors)

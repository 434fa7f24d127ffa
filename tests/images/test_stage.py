import io
import math
from datetime import UTC, datetime

import pytest
from PIL import Image

from cutline_common.blobs import Blobs, digest
from cutline_common.errors import ModelError, StoreError
from cutline_common.messages import FetchedImage, FetchedPage
from cutline_image_scorer import factors, stage
from cutline_image_scorer.measures import BATCH, measure_each
from cutline_image_scorer.model import load_model
from cutline_image_scorer.stored import stored_measures
from tests.support.drawings import LOOK_ALIKES, encoded, photograph


@pytest.fixture
def blobs(tmp_path):
    return Blobs(tmp_path)


def page_of(*hashes):
    images = [FetchedImage(position=n, url=f"http://a.test/{n}.jpg", sha256=h) for n, h in enumerate(hashes)]
    url, now = "http://a.test/", datetime.now(UTC)
    return FetchedPage(url=url, base_url=url, html="", captured_at=now, source=url, images=tuple(images))


def score(blobs, *files, model="default"):
    return stage.score_images(page_of(*map(blobs.put_image, files)), blobs, load_model(model))


def test_an_image_leaves_a_thumbnail_and_measures_and_no_original(blobs):
    data = encoded(photograph("coffee"), "JPEG")
    measured, drops = score(blobs, data)
    pixels = measured.pixels[0]
    assert (pixels.format, pixels.width, pixels.height, pixels.is_photo) == ("jpeg", 600, 400, True)
    assert (pixels.sha256, drops, measured.image_model) == (digest(data), [], load_model().version)
    assert Image.open(io.BytesIO(blobs.get("thumbnails", pixels.sha256))).size == (300, 200)
    assert list(blobs.keys("incoming")) == []


@pytest.mark.parametrize("model", ["default", "paper"])
def test_stored_measures_give_the_same_scores_without_the_bytes(blobs, model):
    data = encoded(photograph(), "JPEG")
    first, _ = score(blobs, data, model=model)
    blobs.put("incoming", digest(data), b"a late copy, which must not be decoded")
    assert score(blobs, data, model=model)[0].pixels == first.pixels
    assert list(blobs.keys("incoming")) == []


@pytest.mark.parametrize("name", ["astronaut", "camera", "chelsea", "rocket"])
def test_the_default_model_knows_photographs_in_colour_and_grey(blobs, name):
    measured, _ = score(blobs, encoded(photograph(name), "JPEG"), encoded(photograph(name).convert("L")))
    assert [pixels.is_photo for pixels in measured.pixels.values()] == [True, True]


def test_the_default_model_knows_graphics_saved_as_jpeg(blobs):
    measured, _ = score(blobs, *(encoded(draw(0), "JPEG") for draw in LOOK_ALIKES))
    assert max(pixels.photo_score for pixels in measured.pixels.values()) < 0.2


@pytest.mark.parametrize("format", ["AVIF", "WEBP"])
def test_the_format_is_read_from_the_content_not_the_name(blobs, format):
    measured, _ = score(blobs, encoded(photograph().reduce(8), format))
    assert measured.pixels[0].format == format.lower()


def test_svg_is_a_graphic_with_no_thumbnail(blobs):
    measured, drops = score(blobs, b"<svg xmlns='http://www.w3.org/2000/svg'><script>1</script></svg>")
    pixels = measured.pixels[0]
    assert (pixels.format, pixels.is_photo, pixels.has_thumbnail, drops) == ("svg", False, False, [])
    assert list(blobs.keys("thumbnails")) == list(blobs.keys("incoming")) == []


def test_unusable_bytes_are_counted_each_time_and_the_image_stays_on_its_page(blobs):
    good = encoded(photograph(), "JPEG")
    for _ in range(2):
        measured, drops = score(blobs, b"<html>404</html>", good[:4000], good)
        assert [drop.reason for drop in drops] == ["not an image", "damaged image"]
        assert (list(measured.pixels), len(measured.page.images)) == ([2], 3)


def test_a_file_that_is_no_image_is_not_kept_as_an_original(blobs):
    hashes = [
        blobs.put_image(data, keep=True) for data in (b"private notes", encoded(Image.new("L", (9, 9))))
    ]
    stage.score_images(page_of(*hashes), blobs, load_model())
    assert list(blobs.keys("originals")) == hashes[1:]


def test_missing_bytes_are_a_drop_that_is_not_remembered(blobs):
    measured, drops = stage.score_images(page_of("ab" * 32, None), blobs, load_model())
    assert (measured.pixels, [drop.reason for drop in drops]) == ({}, ["image bytes missing"])
    assert list(blobs.keys("measures")) == []


def test_bytes_that_another_worker_has_just_measured_are_not_missing(tmp_path, blobs):
    page = page_of(blobs.put_image(encoded(photograph(), "JPEG")))

    class Overtaken(Blobs):
        def get(self, shelf, key):
            if shelf == "incoming":
                stage.score_images(page, blobs, load_model())
            return super().get(shelf, key)

    measured, drops = stage.score_images(page, Overtaken(tmp_path), load_model())
    assert (measured.pixels[0].is_photo, drops) == (True, [])


def test_a_page_of_very_many_images_keeps_their_order(blobs):
    widths = [10 + n for n in range(stage.MANY_IMAGES)] + [10]
    measured, _ = score(blobs, *(encoded(Image.new("L", (width, 8))) for width in widths))
    assert [measured.pixels[n].width for n in range(len(widths))] == widths


def test_a_batch_gives_each_file_what_it_gets_alone():
    files = [encoded(photograph().resize((40 + n, 30)), "JPEG") for n in range(BATCH + 3)]
    files[2:2] = [b"<svg />", b"no image", encoded(Image.new("L", (3000, 2500)))]
    keyed = [(str(n), data) for n, data in enumerate(files)]
    together = sorted(measure_each(keyed), key=lambda measured: int(measured[0]))
    assert together == [measured for file in keyed for measured in measure_each([file])]


def test_a_factor_that_was_not_stored_is_named(blobs):
    data = encoded(photograph(), "JPEG")
    score(blobs, data)
    older = stored_measures(blobs, digest(data))
    del older.factors["white"]
    blobs.put("measures", digest(data), older.model_dump_json().encode())
    with pytest.raises(ModelError, match="needs the factor 'white'"):
        score(blobs, data)


def test_measures_of_a_newer_format_are_not_misread(blobs):
    blobs.put("measures", digest(b"x"), b'{"format_version": 2}')
    with pytest.raises(StoreError, match="newer"):
        score(blobs, b"x")


@pytest.mark.parametrize(
    "size", [(1, 1), (1, 900), (3000, 1), (2, 3), (23, 25), (9000, 30), (8, 60_000), (60_000, 5), (200, 200)]
)
def test_every_factor_is_a_number_for_any_shape(size):
    for image in (Image.new("RGB", size, "white"), photograph().resize(size)):
        [(_, measures, _)] = measure_each([("", encoded(image))])
        assert (*measures.factors, "name") == factors.names()
        assert all(map(math.isfinite, measures.factors.values()))

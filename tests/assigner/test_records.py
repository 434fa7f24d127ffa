from datetime import UTC, datetime

import pytest

from cutline_assigner.stage import assign
from cutline_common.messages import (
    Candidate,
    Embedded,
    FetchedImage,
    FetchedPage,
    MeasuredPage,
    Pixels,
    ScoredImage,
    ScoredPage,
)
from cutline_common.picture import Provenance

WHEN = datetime(2001, 2, 3, tzinfo=UTC)


def text(words, score, place=None, kind="p", **more):
    return Candidate(text=words, kind=kind, score=score, span=place and (place, place), **more)


def image(position, urls, *candidates, **more):
    return ScoredImage(
        position=position, place=10 * position, urls=urls.split(), candidates=candidates, **more
    )


def pixels(width=400, height=300, **more):
    return Pixels(
        sha256=f"sha{width}",
        format="jpeg",
        width=width,
        height=height,
        photo_score=0.1,
        is_photo=False,
        **more,
    )


def assigned(*images, measured=None, fetched=None, method="default"):
    fetched = fetched or [FetchedImage(position=each.position, url=each.urls[0]) for each in images]
    page = FetchedPage(url="page", base_url="page", source="page", html="", captured_at=WHEN, images=fetched)
    measured = MeasuredPage(page=page, pixels=measured or {}, image_model="i-1")
    return assign(ScoredPage(measured=measured, images=images, caption_model="c-1", method=method))


def pictures(*images, **more):
    return [each.picture for each in assigned(*images, **more).pictures]


def test_the_record():
    capture = Provenance(file="a.warc", offset=7, captured_at=WHEN)
    (each,) = assigned(
        image(
            0, "big small", text("A ship", 0.9, 1, credit="Port"), text("ship", 0.3, kind="alt"), alt="ship"
        ),
        measured={0: pixels(fingerprint="f")},
        fetched=[FetchedImage(position=0, url="small", no_ai=True, capture=capture)],
    ).pictures
    picture = each.picture
    assert (picture.url, picture.caption, picture.caption_score, picture.credit) == (
        "big",
        "A ship",
        0.9,
        "Port",
    )
    assert [caption.text for caption in picture.captions] == ["A ship", "ship"]
    assert (picture.no_ai, picture.image_capture, picture.captured_at, picture.width) == (
        True,
        capture,
        WHEN,
        400,
    )
    assert picture.models == {"caption": "c-1", "image": "i-1"}
    assert (each.fingerprint, each.has_thumbnail) == ("f", True)


@pytest.mark.parametrize("method", ["default", "paper"])
def test_hidden_and_weak_texts_are_no_caption(method):
    (picture,) = pictures(image(0, "a", text("Ship", 0.99, kind="alt"), text("Menu", 0.2, 1)), method=method)
    assert (picture.caption, picture.caption_score, picture.captions[0].text) == (None, None, "Ship")


def test_a_text_that_went_to_another_picture_is_a_weak_rival():
    loser, winner = pictures(image(0, "a", text("Mill", 0.6, 5)), image(1, "b", text("Mill", 0.9, 5)))
    assert (loser.caption, winner.caption) == (None, "Mill")
    assert loser.captions[0].score == 0.06


def test_the_credit_in_the_file_is_the_last_resort():
    measured = dict.fromkeys([0, 1], pixels(embedded=Embedded(credit="File")))
    found = pictures(image(0, "a", credit="Page"), image(1, "b"), measured=measured)
    assert [picture.credit for picture in found] == ["Page", "File"]


def test_a_picture_shown_twice_is_one_with_the_best_of_each():
    (picture,) = pictures(
        image(0, "big small", alt="Ship", role="teaser"),
        image(1, "small", text("A ship", 0.9, 11)),
        measured={0: pixels(800), 1: pixels(100)},
    )
    assert (picture.urls, picture.caption, picture.alt) == (("big", "small"), "A ship", "Ship")
    assert (picture.width, picture.role) == (800, "content")


def test_a_fallback_in_common_makes_no_twins():
    assert len(pictures(image(0, "a fallback"), image(1, "b fallback"))) == 2


def test_what_the_pixels_show_to_be_furniture_is_counted():
    page = assigned(
        image(0, "a", text("Text", 0.9, 1)),
        image(1, "b"),
        image(2, "c", text("A sprite", 0.9, 21)),
        measured={0: pixels(1, 1), 1: pixels(16, 16), 2: pixels(32, 32)},
    )
    assert [(drop.url, drop.reason, drop.routine) for drop in page.drops] == [
        ("a", "spacer", True),
        ("b", "icon", True),
    ]
    assert [each.picture.url for each in page.pictures] == ["c"]


def test_a_folder_is_the_root_of_its_pages():
    (picture,) = pictures(
        image(0, "file:///big.jpg file:///small.jpg file:///site/near.jpg"),
        fetched=[FetchedImage(position=0, url="file:///site/small.jpg")],
    )
    assert picture.urls == ("file:///site/big.jpg", "file:///site/small.jpg", "file:///site/near.jpg")

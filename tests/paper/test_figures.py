"""The worked example of Rowe and Frew (1998). figure_6.html is the page of their Figure 6."""

from datetime import UTC, datetime
from pathlib import Path

import pytest

from cutline_assigner.stage import assign
from cutline_caption_scorer.paper import published
from cutline_caption_scorer.paper.candidates import locate
from cutline_caption_scorer.stage import score_captions
from cutline_common.messages import FetchedImage, FetchedPage, MeasuredPage, Pixels
from cutline_common.neuron import output, sigmoid
from cutline_common.page import read_page
from cutline_common.urls import file_name

URL = "http://example.org/sled.html"
TITLE = "Pacific Ranges and Facilities Department"
FIRST = "Sled Tracks support ejection, environmental, weapon-release, and live ordnance testing."
SECOND = (
    "The Supersonic Naval Ordnance Research Track (SNORT) provides testing of weapons, components, and"
    " parachute systems at operational speeds."
)
THIRD = (
    "The G-4 Track ends in a 500-foot drop-off into an open valley, thus providing a unique capability to"
    " evaluate test articles at altitude without launching aircraft."
)


@pytest.fixture
def page():
    return read_page(Path(__file__).with_name("figure_6.html").read_text(), URL)


@pytest.fixture
def pairs(page):
    return [pair for image in locate(page, [0, 1], 3) for pair in image.pairs]


def test_figure_7(pairs):
    assert [(file_name(pair.image.urls[0]), pair.kind, pair.distance, pair.text) for pair in pairs] == [
        ("logotrans.GIF", "filename", 0, "logotrans"),
        ("logotrans.GIF", "h2", 1, TITLE),
        ("page3photo9.GIF", "filename", 0, "page 3 photo 9"),
        ("page3photo9.GIF", "h2", -1, TITLE),
        ("page3photo9.GIF", "h2", 1, "Sled Tracks"),
        ("page3photo9.GIF", "plaintext", 1, FIRST),
        ("page3photo9.GIF", "plaintext", 1, SECOND),
        ("page3photo9.GIF", "plaintext", 1, THIRD),
    ]


def test_figure_9(pairs):
    # F1 to F6 and the total. The file names' F1 is printed as 0.95, but their totals need 0.5.
    # F7 rests on a word list that the paper does not give, so the total is checked with its printed value.
    printed = [
        (0.5, 0.79, 0.2, 0.45, 0.5, 0.2, 0.5, 0.78),
        (0.5, 0.66, 0.5, 0.96, 0.27, 0.12, 0.77, 0.93),
        (0.5, 0.79, 0.2, 0.69, 0.5, 0.2, 0.5, 0.86),
        (0.46, 0.66, 0.5, 0.96, 0.27, 0.12, 0.77, 0.92),
        (0.5, 0.66, 0.5, 0.55, 0.5, 0.12, 0.77, 0.84),
        (0.5, 0.34, 0.2, 0.93, 0.5, 0.12, 0.75, 0.83),
        (0.5, 0.34, 0.2, 0.88, 0.5, 0.12, 0.56, 0.77),
        (0.5, 0.34, 0.2, 0.85, 0.5, 0.12, 0.46, 0.74),
    ]
    model = published()
    for pair, (*factors, depictability, total) in zip(pairs, printed, strict=True):
        inputs = model.inputs(pair)[:6]
        assert inputs == pytest.approx(factors, abs=0.01), pair.text
        assert output(model.weights, [*inputs, depictability]) == pytest.approx(total, abs=0.02)


def test_figure_11(page):
    fetched = FetchedPage(
        url=URL,
        base_url=URL,
        source=URL,
        html="",
        captured_at=datetime.now(UTC),
        images=[FetchedImage(position=image.position, url=image.urls[0]) for image in page.images],
    )
    pixels = {
        position: Pixels(
            sha256=str(position), format="gif", photo_score=sigmoid(rating, 0.8, 0.5), is_photo=rating > 1
        )
        for position, rating in enumerate([0.46, 1.21])  # The image neuron's outputs in Figure 5.
    }
    scored = score_captions(MeasuredPage(page=fetched, pixels=pixels), page, published())
    logo, photo = (each.picture for each in assign(scored).pictures)
    assert (logo.caption, logo.captions) == (None, ())
    assert photo.caption == TITLE
    assert [each.text for each in photo.captions if each.kind != "filename"] == [TITLE, "Sled Tracks", FIRST]
    assert [each.text for each in photo.captions if each.kind == "filename"] == ["page 3 photo 9"]

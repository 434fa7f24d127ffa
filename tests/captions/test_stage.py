import json
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cutline_caption_scorer.evidence import ALL_FACTORS
from cutline_caption_scorer.model import DEFAULT_FILE, load_model
from cutline_caption_scorer.reading import lines
from cutline_caption_scorer.stage import score_captions
from cutline_common.errors import ModelError
from cutline_common.messages import Embedded, FetchedImage, FetchedPage, MeasuredPage, Pixels
from cutline_common.page import read_page
from tests.support.captions import PROSE, URL, article

FIGURE = "<figure><img src=a{0}.jpg><figcaption>Boats wait for tide {0}</figcaption></figure>"


def score(html, positions=None, pixels=None, model="default", explain=False):
    page = read_page(html, URL)
    images = [FetchedImage(position=n, url="") for n in positions or range(len(page.images))]
    fetched = FetchedPage(
        url=URL, base_url=URL, html="", captured_at=datetime.now(UTC), source="", images=images
    )
    return score_captions(MeasuredPage(page=fetched, pixels=pixels or {}), page, load_model(model), explain)


@pytest.mark.parametrize("model", ["default", "paper"])
def test_only_the_fetched_pictures_are_scored(model):
    scored = score(article(FIGURE.format(0) + FIGURE.format(1)), positions=[1], model=model)
    assert [image.position for image in scored.images] == [1]
    assert (scored.method, scored.caption_model) == (model, load_model(model).version)


def test_text_in_the_file_is_kept_and_changes_no_score():
    embedded = Embedded(caption="Trawlers at dawn", credit="Harbour Trust", keywords=("boat", "dawn"))
    pixels = Pixels(sha256="0", format="jpeg", photo_score=0.1, is_photo=False, embedded=embedded)
    html = article(FIGURE.format(0))
    (image,), (bare,) = score(html, pixels={0: pixels}).images, score(html).images
    inside = [each for each in image.candidates if each.kind == "embedded"]
    assert [(each.text, each.span) for each in inside] == [("Trawlers at dawn", None), ("boat, dawn", None)]
    assert image.credit == "Harbour Trust"
    assert image.candidates[0] == bare.candidates[0]


def test_an_explanation_has_every_factor_and_the_same_score():
    html = article(FIGURE.format(0))
    plain, explained = (score(html, explain=explain).images[0].candidates[0] for explain in (False, True))
    assert (plain.factors, plain.score) == ({}, explained.score)
    assert tuple(explained.factors) == tuple(explained.effects) == ALL_FACTORS
    assert explained.factors["named_as_caption"] == 1
    assert sum(explained.effects.values()) > 0


@pytest.mark.parametrize(
    "unit",
    [
        FIGURE + PROSE,
        "<img src=a{0}.jpg>",
        "<td><img src=a{0}.jpg></td>",
        "<img src=a{0}.jpg aria-describedby=all>",
        "<span></span><img src=a{0}.jpg>text<br>",
    ],
)
def test_work_grows_in_step_with_the_page(unit, monkeypatch):
    is_text, visited = lines._is_text, []
    monkeypatch.setattr(lines, "_is_text", lambda element: visited.append(1) or is_text(element))

    def steps(count):
        visited.clear()
        body = "".join(map(unit.format, range(count)))
        assert (
            len(score(f"<figure>{body}<figcaption id=all>{'<i></i>' * count}All</figcaption>").images)
            == count
        )
        return len(visited)

    assert steps(400) < 4.5 * steps(100)


TAGS = [
    "div",
    "p",
    "figure",
    "figcaption",
    "table",
    "tr",
    "td",
    "a href=/x",
    "span class=credit",
    "h1",
    "button",
]
BITS = [
    *(f"<{tag}>" for tag in TAGS),
    *(f"</{tag.split()[0]}>" for tag in TAGS),
    *(
        "<img src=a.jpg>",
        "<img src=b.jpg aria-labelledby=x>",
        "<p id=x>",
        "<br>",
        "<a href=c.jpg>",
        "<td colspan=²>",
    ),
    *("<div style='background:url(d.jpg)'>", "<svg><image href=e.jpg>", "<noscript>", "<span hidden>"),
    *("Boats at dawn. ", "Photo:", "©", "(", "1 of 8", "&nbsp;", " ", "港", "."),
]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(BITS), max_size=30).map("".join))
def test_any_markup_gives_clean_ranked_candidates(html):
    for image in score(f"<body>{html}<img src=z.jpg>").images:
        scores = [each.score for each in image.candidates]
        assert scores == sorted(scores, reverse=True)
        assert all(0 <= each.score <= 1 and each.text == each.text.strip() != "" for each in image.candidates)


def changed(**fields):
    return json.dumps(json.loads(DEFAULT_FILE.read_text()) | fields)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: None, "cannot read"),
        (lambda: DEFAULT_FILE.read_text()[:5000], "damaged"),
        (lambda: changed(kind="image"), "is a model for 'image'"),
        (lambda: changed(factors=ALL_FACTORS[:-1]), "do not agree"),
        (lambda: changed(factors=ALL_FACTORS[::-1]), "out of order"),
        (lambda: changed(factors=[*ALL_FACTORS[:-1], "aura"]), "lacks: aura"),
        (lambda: changed(method="paper"), "damaged"),
    ],
)
def test_an_unusable_model_is_refused_by_name(tmp_path, content, cause):
    path = tmp_path / "mine.json"
    if text := content():
        path.write_text(text)
    with pytest.raises(ModelError, match=cause) as refusal:
        load_model(str(path))
    assert "mine.json" in str(refusal.value)

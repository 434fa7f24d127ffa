import json

import pytest

from cutline_caption_scorer.evaluation.gold import read_gold
from cutline_caption_scorer.paper import published, read_model, score_images, train
from cutline_caption_scorer.paper.candidates import locate
from cutline_caption_scorer.paper.factors import caption_word_balance, depictable_share, name_share
from cutline_caption_scorer.paper.words import is_excluded, name_in_words, words_of
from cutline_common.depictable import is_depictable
from cutline_common.errors import InputError, ModelError
from cutline_common.page import read_page

URL = "http://example.org/"


def candidates(html, position=0):
    (located,) = locate(read_page(html, URL), [position], 3)
    return [(pair.kind, pair.distance, pair.text) for pair in located.pairs if pair.kind != "filename"]


def test_candidates_reach_three_lines():
    html = "<img src=a.jpg><p>One</p><p>Two<br>Three</p><p>Four</p><script>x</script>"
    assert [text for _, _, text in candidates(html)] == ["One", "Two", "Three"]


def test_candidates_stop_at_another_image_but_not_at_a_spacer():
    html = "Far<img src=a.jpg>Near<img src=s.gif width=1 height=1><img src=b.jpg>"
    assert candidates(html, 2) == [("plaintext", -1, "Near")]


def test_a_marking_counts_when_it_covers_the_sentence():
    assert candidates("<img src=a.jpg><i>A ship</i>. It is <b>very</b> old.") == [
        ("i", 1, "A ship."),
        ("plaintext", 1, "It is very old."),
    ]


def test_invisible_candidates_and_text_links():
    html = "<a href=harbourTour.html><img src=a.jpg alt=Ship></a><a href=b.jpg>The old pier</a>"
    assert candidates(html) == [("alt", 0, "Ship"), ("link title", 0, "harbour Tour")]
    assert candidates(html, 1) == [("link", 0, "The old pier")]


def test_obvious_noncaptions():
    assert all(
        map(is_excluded, ["Figure 17", "Return to the index", "Updated on 3 May", "* * *", "Next page"])
    )
    assert not any(map(is_excluded, ["Figure 17: a sled", "Next to the mill", "Back of the coin"]))


def test_words():
    assert name_in_words(f"{URL}USSStennisPic01_b.gif") == "USS Stennis Pic 1 b"
    assert caption_word_balance(words_of("This photo shows 1945. Return?")) == 1
    assert depictable_share(words_of("The geese and the idea")) == 0.5
    assert all(map(is_depictable, ["Ships", "churches", "lake", "snow"]))
    assert not any(map(is_depictable, ["freedom", "in", "was", "quickly"]))


@pytest.mark.parametrize(
    ("name", "share"),
    [("research", 1), ("lab", 1), ("bldg2", 1), ("reslab", 1), ("lab_cat", 0.5), ("bug", 0)],
)
def test_abbreviations_in_file_names(name, share):
    assert name_share(words_of("The research laboratory building"), f"{URL}{name}.gif") == share


def gold_of(folder, caption):
    (folder / "a.html").write_text(
        "<h2>A large ship in the old harbour</h2><img src=a.jpg><p>Quite remarkable indeed"
    )
    page = {"url": URL, "file": "a.html", "images": [{"urls": ["a.jpg"], "caption": caption}]}
    (folder / "gold.jsonl").write_text(json.dumps(page))
    return read_gold(folder)


def test_training_raises_the_labelled_caption(tmp_path):
    gold = gold_of(tmp_path, "Quite remarkable indeed")
    train(gold, "mine").write(tmp_path / "model.json")
    trained = read_model(tmp_path / "model.json")

    def score(model):
        return score_images(gold[0].read(), [0], model)[0].candidates[-1].score

    assert score(trained) > score(published())
    assert trained.sites == ("example.org",)
    assert trained.version.startswith("mine-")


def test_training_needs_a_caption(tmp_path):
    with pytest.raises(InputError, match="nothing to learn"):
        train(gold_of(tmp_path, None), "mine")


@pytest.mark.parametrize(
    "fault", [{"weights": [1]}, {"sigmoids": published().sigmoids.model_dump() | {"alt": [1, 0]}}]
)
def test_a_damaged_model_is_refused(tmp_path, fault):
    (tmp_path / "model.json").write_text(json.dumps(published().model_dump() | fault))
    with pytest.raises(ModelError, match="damaged"):
        read_model(tmp_path / "model.json")


def test_an_explanation_names_the_seven_factors():
    (image,) = score_images(read_page("<img src=a.jpg>A ship", URL), [0], published(), explain=True)
    assert tuple(image.candidates[-1].factors) == tuple(image.candidates[-1].effects) == published().factors

"""Retraining, as users do it: from a label file, and from corrections in an index."""

import pytest

from cutline_common.index import open_index
from cutline_common.index.records import Correction, Search
from tests.support.captions import PROSE, article, pictures, write_gold
from tests.support.commands import cutline, exported
from tests.support.sites import photo

THINGS = ["jug", "lamp", "clock", "chair", "bowl", "spoon", "kettle"]
FINISHES = ["Glazed", "Painted"]
# The figcaption holds a shelf mark. What describes the object stands well below, among other fields.
ODD = (
    "<div class=record><figure><img src={name}.jpg>"
    "<figcaption>Shelf {name} of the east store</figcaption></figure>"
    "<p>On loan until spring</p><p>Ask at the desk</p><p>Gift of the parish</p><p>Cleaned last year</p>"
    "<div class=f7>{caption}</div></div>"
)
USUAL = "<figure><img src={name}.jpg><figcaption>{caption}</figcaption></figure>"


def page(layout, thing):
    wanted = {f"{thing}{n}": f"{finish} {thing} from the mill house" for n, finish in enumerate(FINISHES)}
    return article(
        PROSE.join(layout.format(name=name, caption=text) for name, text in wanted.items())
    ), wanted


def is_read_rightly(layout, url, model):
    html, wanted = page(layout, "vase")
    return {name: picture.caption for name, picture in pictures(html, url, model=model).items()} == wanted


def trained(folder, pages, *options):
    cutline("train", "caption", write_gold(folder, pages), "--out", folder / "model.json", *options)
    return folder / "model.json"


@pytest.fixture
def museum(tmp_path, site_server):
    """An index of a site with the odd layout, and its right captions."""
    site, wanted = tmp_path / "site", {}
    site.mkdir()
    for thing in THINGS:
        html, captions = page(ODD, thing)
        (site / f"{thing}.html").write_text(html)
        wanted |= captions
    for seed, name in enumerate(wanted):
        (site / f"{name}.jpg").write_bytes(photo(seed))
    (site / "index.html").write_text("".join(f"<a href={thing}.html>{thing}</a>" for thing in THINGS))
    cutline("index", site_server(site).url, "--index", tmp_path / "index")
    return tmp_path / "index", wanted


def name_of(url):
    return url.rpartition("/")[2].removesuffix(".jpg")


def correct(place, captions):
    with open_index(str(place)) as index:
        for result in list(index.results(Search())):
            if name_of(result.url) in captions:
                index.correct(result.id, Correction(caption=captions[name_of(result.url)]))


def indexed(place):
    return {name_of(row["url"]): row["caption"] for row in exported(place).values()}


def test_ten_corrections_mend_the_rest_of_a_site_and_no_other(museum, tmp_path):
    place, wanted = museum
    assert not indexed(place).items() & wanted.items()
    correct(place, {name: text.lower() + "." for name, text in list(wanted.items())[:10]})
    model = tmp_path / "model.json"
    cutline("train", "caption", "--from-index", "--index", place, "--out", model)
    cutline("rescore", "--index", place, "--model", model)
    assert indexed(place).items() >= set(list(wanted.items())[10:])
    html, _ = page(USUAL, "vase")
    assert [(each.caption, each.caption_score) for each in pictures(html, model=model).values()] == [
        (each.caption, each.caption_score) for each in pictures(html).values()
    ]


def test_one_denial_or_a_caption_in_ones_own_words_changes_nothing(museum, tmp_path):
    place, _ = museum
    train = ("train", "caption", "--from-index", "--index", place, "--out", tmp_path / "model.json")
    assert "no caption in the index has been corrected" in cutline(*train, status=1).stderr
    correct(place, {"jug0": "", "lamp0": "Words that are nowhere on the page"})
    notes = cutline(*train).stderr
    assert "lamp0.jpg is not on the page with that text" in notes
    assert "unchanged" in notes


def test_labels_teach_a_sites_layout_on_top_of_the_default(tmp_path):
    model = trained(tmp_path, {f"https://odd.example/{thing}": page(ODD, thing) for thing in THINGS[:2]})
    assert not is_read_rightly(ODD, "https://odd.example/vase", "default")
    assert is_read_rightly(ODD, "https://www.odd.example/vase", model)
    assert is_read_rightly(ODD, "file:///saved/vase.html", model)
    assert is_read_rightly(USUAL, "https://usual.example/vase", model)


def test_a_layout_that_many_sites_share_holds_on_a_new_one(tmp_path):
    model = trained(tmp_path, {f"https://{thing}.example/": page(ODD, thing) for thing in THINGS})
    assert is_read_rightly(ODD, "https://new.example/", model)
    assert is_read_rightly(USUAL, "https://new.example/", model)


def test_training_again_can_take_a_layout_back(tmp_path):
    url, (html, wanted) = "https://odd.example/jug", page(ODD, "jug")
    first = trained(tmp_path, {url: (html, wanted)}).rename(tmp_path / "first.json")
    shelves = {name: f"Shelf {name} of the east store" for name in wanted}
    second = trained(tmp_path, {url: (html, shelves)}, "--model", first)
    assert {name: picture.caption for name, picture in pictures(html, url, model=second).items()} == shelves


@pytest.mark.parametrize("options", [["--alone"], ["--model", "paper"]])
def test_other_ways_to_train_give_a_working_model(tmp_path, options):
    model = trained(tmp_path, {f"https://{thing}.example/": page(USUAL, thing) for thing in THINGS}, *options)
    assert is_read_rightly(USUAL, "https://new.example/", model)


def test_labels_that_match_nothing_are_refused(tmp_path):
    gold = write_gold(tmp_path, {"https://odd.example/": (page(USUAL, "jug")[0], {"cup": "A cup"})})
    errors = cutline("train", "caption", gold, "--out", tmp_path / "model.json", status=1).stderr
    assert "line 1: not used" in errors
    assert "nothing to learn from" in errors
    assert not (tmp_path / "model.json").exists()

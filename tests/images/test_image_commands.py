import json

import pytest
from click.testing import CliRunner
from PIL import Image

from cutline.cli import cli
from cutline_common.errors import InputError, ModelError
from cutline_common.index import open_index
from cutline_common.index.records import Correction, Search
from cutline_image_scorer.model import load_model
from tests.support.drawings import bar_chart, coloured_shape, line_chart, photograph

PHOTOS = ["astronaut.jpg", "chelsea.jpg", "coffee.jpg"]
GRAPHICS = ["bar_chart.png", "line_chart.png", "coloured_shape.png"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in [*PHOTOS, "rocket.jpg"]:
        photograph(name.removesuffix(".jpg")).reduce(2).save(name)
    for draw in (bar_chart, line_chart, coloured_shape):
        draw(0).reduce(2).save(f"{draw.__name__}.png")
    label(tmp_path, PHOTOS, GRAPHICS)
    return tmp_path


def label(folder, photos, graphics):
    rows = [f"{name},photo" for name in photos] + [f"{name},graphic" for name in graphics]
    (folder / "labels.csv").write_text("\n".join(["file,label", *rows]))


def run(*arguments):
    return CliRunner().invoke(cli, arguments, catch_exceptions=False)


def are_photos(model, *files):
    lines = run("classify", "--json", "--model", model, *files).stdout.splitlines()
    return [json.loads(line)["is_photo"] for line in lines]


def test_classify_names_what_it_cannot_read_and_goes_on(folder):
    (folder / "page.jpg").write_text("<html>")
    result = run("classify", "--json", "gone\x1b.jpg", "./coffee.jpg", "page.jpg")
    record = json.loads(result.stdout)
    assert record == {"file": "./coffee.jpg", "is_photo": True, "photo_score": pytest.approx(0.8, abs=0.2)}
    assert result.stderr.splitlines() == [
        "Cannot read gone .jpg: unreadable file: No such file or directory",
        "Cannot read page.jpg: not an image: it is HTML or XML",
    ]
    assert result.exit_code == 1


def test_evaluate_lists_the_mistakes_and_draws_the_curves(folder):
    label(folder, PHOTOS, [*GRAPHICS, "rocket.jpg", "gone.png"])
    result = run("evaluate", "image", ".", "--json", "--curves", "curves.png")
    report = json.loads(result.stdout)
    assert (report["images"], report["precision"], report["recall"], report["f1"]) == (7, 0.75, 1, 0.8571)
    assert [mistake["file"] for mistake in report["mistakes"]] == ["rocket.jpg"]
    assert "labels.csv, line 9: gone.png" in result.stderr
    assert "trained on" not in result.stderr
    with Image.open("curves.png") as curves:
        assert curves.format == "PNG"


@pytest.mark.parametrize("options", [["--alone"], []])
def test_a_trained_model_fits_its_labels_and_evaluate_says_that_it_saw_them(options):
    run("train", "image", "labels.csv", "--out", "mine.json", *options)
    result = run("evaluate", "image", "labels.csv", "--model", "mine.json")
    assert "F1 1.000" in result.stdout
    assert "trained on 6 of the 6 images" in result.stderr


def test_adaline_moves_the_paper_neuron_toward_the_labels(folder):
    label(folder, GRAPHICS, PHOTOS)
    run("train", "image", ".", "--out", "mine.json", "--model", "paper")
    impure_colours = load_model("paper").factors.index("impure_colours")
    assert load_model("mine.json").weights[impure_colours] < load_model("paper").weights[impure_colours]


def test_labels_of_one_kind_change_those_pictures_and_leave_the_rest(folder):
    label(folder, [], ["rocket.jpg"])
    run("train", "image", ".", "--out", "mine.json")
    assert are_photos("default", "rocket.jpg") == [True]
    assert are_photos("mine.json", "rocket.jpg", *PHOTOS, *GRAPHICS) == [False] + [True] * 3 + [False] * 3
    with pytest.raises(InputError, match="needs some of each"):
        run("train", "image", ".", "--out", "mine.json", "--alone")


def test_corrections_in_an_index_teach_a_model(folder):
    (folder / "page.html").write_text(
        "<figure><img src=coffee.jpg><figcaption>An espresso</figcaption></figure>"
    )
    run("index", "page.html")
    with pytest.raises(InputError, match="no picture in the index is marked"):
        run("train", "image", "--from-index", "--out", "mine.json")
    with open_index("cutline-index") as index:
        index.correct(index.search(Search(query="espresso")).results[0].id, Correction(is_photo=False))
    run("train", "image", "--from-index", "--out", "mine.json")
    assert are_photos("mine.json", *PHOTOS) == [True, True, False]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("coffee.jpg,photo", "needs a header row"),
        ("file,label", "no rows"),
        ("file,label\ncoffee.jpg,maybe", "line 2: the label of coffee.jpg is 'maybe'"),
        ("file,label\ncoffee.jpg,Yes\n./coffee.jpg,NO", "line 3.*opposite label.*line 2"),
        ("file,label\ngone.jpg,photo", "none of the images can be used.*line 2"),
    ],
)
def test_bad_labels_are_refused_with_the_line_and_the_cause(folder, content, cause):
    (folder / "labels.csv").write_text(content)
    with pytest.raises(InputError, match=cause):
        run("evaluate", "image", "labels.csv")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"kind": "caption"}, "a model for 'caption'"),
        ({"weights": [1]}, "damaged"),
        ({"weights": None}, "damaged"),
    ],
)
def test_a_wrong_model_file_is_refused_by_name(folder, change, cause):
    (folder / "bad.json").write_text(json.dumps(load_model("paper").model_dump() | change))
    with pytest.raises(ModelError, match=rf"bad\.json is {cause}"):
        run("classify", "--model", "bad.json", "coffee.jpg")

"""The vision extra, on the real pretrained models."""

import os
from importlib.util import find_spec

import pytest
from PIL import Image, ImageDraw, ImageOps
from skimage import data

from cutline import Index
from cutline_annotator import networks, vision
from cutline_annotator.model import load_model
from cutline_common.errors import ModelError
from tests.support.commands import cutline

pytestmark = pytest.mark.skipif(
    not find_spec("torch") and os.environ.get("CI") != "true", reason="the vision extra is not installed"
)


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("photos")
    for word, pixels in {
        "cat": data.chelsea(),
        "coffee": data.coffee(),
        "astronaut": data.astronaut(),
    }.items():
        Image.fromarray(pixels).save(folder / f"{word}.jpg")
    return {file.stem: file for file in sorted(folder.iterdir())}


def chart():
    image = Image.new("RGB", (400, 300), "white")
    pen = ImageDraw.Draw(image)
    pen.line([(30, 20), (30, 270), (380, 270)], "black", 2)
    for number, height in enumerate((80, 150, 120, 220)):
        pen.rectangle((60 + 80 * number, 270 - height, 110 + 80 * number, 270), "steelblue")
    return image


def test_siglip_needs_no_training(run, photos, tmp_path):
    rows = run("annotate", *photos.values(), "--model", "siglip", "--show", "--out", tmp_path, "--json").rows
    for word, row in zip(photos, rows, strict=True):
        assert {keyword["word"]: keyword["score"] for keyword in row["keywords"]}[word] >= 0.5
    assert len(list(tmp_path.glob("*.png"))) == 3


def test_a_users_own_words_work_directly_and_from_a_model_file(run, photos, tmp_path):
    (tmp_path / "words.txt").write_text("tabby kitten\nsnowplough\n")
    [direct] = run(
        "annotate", photos["cat"], "--model", "siglip", "--words", tmp_path / "words.txt", "--json"
    ).rows
    assert [keyword["word"] for keyword in direct["keywords"]] == ["tabby kitten", "snowplough"]
    assert direct["keywords"][1]["score"] < 0.05
    run("train", "keywords", tmp_path / "words.txt", "--method", "siglip", "--out", tmp_path / "m")
    assert run("annotate", photos["cat"], "--model", tmp_path / "m", "--json").rows == [direct]


def test_the_shipped_vectors_are_those_of_the_shipped_words():
    words = vision.vocabulary()
    shipped = vision.embedded_words()
    for word, vector in zip(words[::330], vision.embed_words(words[::330]), strict=True):
        assert vector @ shipped[word] > 0.99


def test_the_vision_method_learns_from_one_picture_of_each_word(run, photos, tmp_path):
    (tmp_path / "list.tsv").write_text("".join(f"{file}\t{word}\n" for word, file in photos.items()))
    run("train", "keywords", tmp_path / "list.tsv", "--method", "vision", "--out", tmp_path / "m")
    model = load_model(str(tmp_path / "m"))
    bags = model.describe([ImageOps.mirror(Image.fromarray(data.chelsea())), Image.new("RGB", (1, 1))])
    assert [len(keywords) for keywords in model.top(bags, 2)] == [2, 2]
    assert model.top(bags, 1)[0][0].word == "cat"


def test_photographs_are_told_from_graphics():
    colour, grey, graphic = vision.photo_scores(
        [*map(Image.fromarray, (data.coffee(), data.camera())), chart()]
    )
    assert min(colour, grey) > 0.8
    assert graphic < 0.2


def test_keywords_and_the_photograph_score_reach_the_index(run, photos, tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/1.jpg").write_bytes(photos["cat"].read_bytes())
    (tmp_path / "site/index.html").write_text('<img src="1.jpg">')
    cutline("index", tmp_path / "site", "--index", tmp_path / "index")
    run("annotate", "--index", tmp_path / "index", "--model", "siglip")
    with Index(tmp_path / "index") as index:
        [hit] = index.search("cat")
        assert not index.search("truck")
    assert hit.caption is None
    assert hit.models["keywords"] == load_model("siglip").version
    assert hit.photo_score == pytest.approx(
        vision.photo_scores([Image.fromarray(data.chelsea())])[0], abs=0.02
    )


def test_a_folder_without_the_model_gives_the_command_that_fills_it(monkeypatch, tmp_path):
    monkeypatch.setenv("CUTLINE_DINOV2", str(tmp_path))
    with pytest.raises(ModelError, match="hf download facebook/dinov2-small"):
        networks.dinov2_tokens([chart()])

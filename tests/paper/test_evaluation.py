import gzip
import json

import pytest
from click.testing import CliRunner
from PIL import Image

from cutline.cli import cli
from cutline_caption_scorer.evaluation.gold import GoldImage, read_gold
from cutline_caption_scorer.evaluation.rule import is_right, match, token_f1
from cutline_caption_scorer.paper import train
from cutline_common.errors import InputError

SITE = "https://example.org"
SHIP = "A ship in the harbour in 1912"
HTML = "".join(
    f"<figure><img src={name}.jpg><figcaption>{text}</figcaption></figure>"
    for name, text in [
        ("a", SHIP),
        ("b", "The old mill beside the river"),
        ("unlisted", "A red barn on a hill"),
    ]
)
PAGE = {
    "url": f"{SITE}/",
    "file": "page.html.gz",
    "images": [
        {"urls": [f"{SITE}/a.jpg"], "caption": SHIP, "in_figcaption": True},
        {"urls": ["b.jpg"], "caption": "Café at night"},
        {"urls": ["missing.jpg"], "caption": "A bridge"},
    ],
}


@pytest.fixture
def data(tmp_path):
    (tmp_path / "page.html.gz").write_bytes(gzip.compress(HTML.encode()))
    (tmp_path / "gold.jsonl").write_text(json.dumps(PAGE))
    return tmp_path


def evaluate(*arguments):
    return CliRunner().invoke(cli, ["evaluate", "caption", *map(str, arguments)], catch_exceptions=False)


@pytest.mark.parametrize(
    ("one", "other", "f1"),
    [
        ("Ｔhe STRAßE!", "strasse, the", 1),
        ("har\xadbour", "harbour", 1),
        ("a b c", "a", 0.5),
        ("富士山", "富士", 2 / 3),
        ("", "", 0),
    ],
)
def test_token_f1(one, other, f1):
    assert token_f1(one, other) == pytest.approx(f1)


def test_a_credit_left_in_is_right_only_leniently():
    gold = GoldImage(urls=["a"], caption="A ship", other_captions=["Le navire"], credit="Port Archive")
    assert is_right(gold, "le navire")
    assert not is_right(gold, "A ship. Port Archive")
    assert is_right(gold, "A ship. Port Archive", lenient=True)


@pytest.mark.parametrize(
    ("found", "matched"),
    [
        ([["http://EXAMPLE.org/%61.jpg#x"]], {0: 0}),
        ([["/a-300x200.jpg?w=3"], ["/a.jpg"], ["/a.jpg"]], {0: 1}),
        ([["/image?id=1&width=9"], ["/image?id=2"]], {1: 0}),
        ([["/x.jpg", "/a.jpg"]], {0: 0}),
        ([["/x.jpg", "/y.jpg", "/a.jpg"], ["/x.jpg", "/a.jpg", "/image?id=1"]], {}),
    ],
)
def test_pictures_match_gold_images_by_url(found, matched):
    gold = [GoldImage(urls=[SITE + path], caption=None) for path in ("/a.jpg", "/image?id=1")]
    assert match(gold, [[SITE + url if url[0] == "/" else url for url in urls] for urls in found]) == matched


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_gold_as_windows_saves_it(data, encoding):
    clean = read_gold(data)[0]
    (data / "gold.jsonl").write_bytes(f"\r\n{json.dumps(PAGE, ensure_ascii=False)}\r\n\r\n".encode(encoding))
    assert [page.images for page in read_gold(data / "gold.jsonl")] == [clean.images]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"url": ', "each line must be one JSON object"),
        (json.dumps(PAGE | {"file": "gone.html"}), "gone.html is not there"),
        (json.dumps(PAGE | {"file": "long" * 100}), "is not there"),
        (json.dumps(PAGE | {"url": "page"}), "not an http"),
        (json.dumps(PAGE | {"images": [{"urls": ["a.jpg"], "text": "x"}]}), "images.0.caption"),
    ],
)
def test_a_bad_line_is_named(data, line, cause):
    (data / "gold.jsonl").write_text(f"{json.dumps(PAGE)}\n\n{line}\n")
    with pytest.raises(InputError, match=f"line 3: .*{cause}"):
        read_gold(data)


def test_a_cut_off_page_is_named(data):
    (data / "page.html.gz").write_bytes(gzip.compress(HTML.encode())[:40])
    with pytest.raises(InputError, match="line 1: cannot read"):
        read_gold(data)[0].read()


@pytest.mark.parametrize("model", ["default", "paper"])
def test_figures_mistakes_sweep_and_curves(data, model):
    result = json.loads(
        evaluate(data, "--model", model, "--json", "--sweep", "--curves", data / "c.png").stdout
    )
    assert [result[key] for key in ("images", "found", "precision", "recall", "f1")] == [
        3,
        2,
        0.5,
        0.3333,
        0.4,
    ]
    assert result["no_figcaption"]["f1"] == 0
    assert [mistake["wanted"] for mistake in result["mistakes"]] == ["Café at night", "A bridge"]
    assert sum(band["right"] for band in result["calibration"]) == 1
    assert 0.4 in [row["f1"] for row in result["sweep"]]
    with Image.open(data / "c.png") as image:
        assert image.format == "PNG"


def test_it_says_when_the_model_knows_the_sites(data):
    train(read_gold(data), "mine").write(data / "model.json")
    known, unknown = (
        evaluate(data, "--model", data / "model.json", "--sweep"),
        evaluate(data, "--model", "paper"),
    )
    assert "trained on" in known.stderr
    assert "trained on" not in unknown.stderr
    assert "wanted: Café at night" in unknown.stdout

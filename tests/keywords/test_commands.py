import json
import shutil

import numpy as np
import pytest
from PIL import Image

from cutline_annotator import networks
from cutline_annotator.model import load_model
from cutline_common.errors import InputError, MissingExtraError, ModelError
from tests.support.commands import cutline


def test_the_confident_keywords_of_unseen_pictures_are_their_true_ones(run, model_file, bare):
    rows = run("annotate", *bare, "--model", model_file, "--json").rows
    assert [row["file"] for row in rows] == list(map(str, bare))
    mistakes = []
    for row, truth in zip(rows, bare.values(), strict=True):
        scores = [keyword["score"] for keyword in row["keywords"]]
        assert len(scores) == 5
        assert scores == sorted(scores, reverse=True)
        mistakes += {keyword["word"] for keyword in row["keywords"] if keyword["score"] >= 0.5} ^ truth
    assert len(mistakes) <= 4  # Of 60 decisions.


def test_the_papers_method_learns_too(run, scene, tmp_path):
    words = ["sky", "grass", "wall"] * 13
    for number, word in enumerate(words):
        scene((word, word), number).save(tmp_path / f"{number}.png")
    rows = (f"{number}.png\t{word}\n" for number, word in enumerate(words) if number >= 3)
    (tmp_path / "train.tsv").write_text("".join(rows))
    run("train", "keywords", tmp_path, "--method", "paper", "--out", tmp_path / "m")
    unseen = [tmp_path / f"{number}.png" for number in range(3)]
    found = run("annotate", *unseen, "--model", tmp_path / "m", "--top", 1, "--json").rows
    assert [row["keywords"][0]["word"] for row in found] == words[:3]


def test_training_reports_each_word_and_can_be_repeated(run, collection, model_file, tmp_path):
    rows = run("train", "keywords", collection / "train.tsv", "--out", tmp_path / "again.npz", "--json").rows
    assert {row["word"] for row in rows} == {"sky", "grass", "wall", "sand", "ball"}
    assert all(row["held_out"] == 24 and row["precision"] >= 0.7 for row in rows)
    assert load_model(str(tmp_path / "again.npz")).version == load_model(str(model_file)).version


def test_evaluate_takes_a_model_a_folder_or_one_list(run, collection, model_file):
    [given] = run("evaluate", "keywords", collection / "test.tsv", "--model", model_file, "--json").rows
    # There are only five words, so every picture gets them all.
    assert given == {"precision": 0.5, "recall": 1, "f": 0.6667, "n_plus": 5, "words": 5, "pictures": 12}
    assert run("evaluate", "keywords", collection, "--json").rows == [given]
    assert "on 10 pictures" in run("evaluate", "keywords", collection / "train.tsv").stdout


def test_a_folder_with_only_a_training_list_is_split_and_a_models_own_list_is_flagged(
    run, collection, model_file, tmp_path
):
    lines = (collection / "train.tsv").read_text().splitlines()[:10]
    (tmp_path / "train.tsv").write_text("".join(f"{collection}/{line}\n" for line in lines))
    assert "on 2 pictures" in run("evaluate", "keywords", tmp_path).stdout
    assert "flatter" in run("evaluate", "keywords", tmp_path, "--model", model_file).stderr
    assert "flatter" not in run("evaluate", "keywords", collection, "--model", model_file).stderr


@pytest.mark.parametrize("method", ["default", "paper"])
def test_one_example_trains_and_bad_rows_are_named(run, tmp_path, method):
    Image.new("L", (1, 1), 128).save(tmp_path / "dot.png")
    (tmp_path / "broken.jpg").write_text("<html>")
    (tmp_path / "list.tsv").write_text("dot.png\tfog\ngone.jpg\tsea\nbroken.jpg\tsea\n")
    told = run("train", "keywords", tmp_path / "list.tsv", "--method", method, "--out", tmp_path / "m").stderr
    assert "line 2: gone.jpg: unreadable file" in told
    assert "line 3: broken.jpg: not an image" in told
    assert "will index none" in told
    [row] = run("annotate", tmp_path / "dot.png", "--model", tmp_path / "m", "--json").rows
    assert [keyword["word"] for keyword in row["keywords"]] == ["fog"]


def test_a_rare_word_is_kept_and_a_word_on_every_picture_is_never_indexed(run, collection, scene, tmp_path):
    lines = [
        f"{collection}/{line} museum" for line in (collection / "train.tsv").read_text().splitlines()[:24]
    ]
    Image.new("RGB", (90, 60), "purple").save(tmp_path / "plum.png")
    (tmp_path / "list.tsv").write_text("\n".join([*lines, "plum.png\tplum museum"]))
    run("train", "keywords", tmp_path / "list.tsv", "--out", tmp_path / "m")
    model = load_model(str(tmp_path / "m"))
    plum, field = model.describe([Image.new("RGB", (90, 60), "purple"), scene(("sky", "grass"), 999)])
    assert model.top([plum], 1)[0][0].word == "plum"
    assert {keyword.word for keyword in model.confident([field])[0]} == {"sky", "grass"}


def test_a_picture_unlike_any_in_training_gets_no_confident_keyword(model_file):
    model = load_model(str(model_file))
    assert model.confident(model.describe([Image.new("RGB", (200, 200), "black")])) == [[]]


def test_a_list_with_no_readable_picture_is_refused(run, tmp_path):
    (tmp_path / "list.tsv").write_text("gone.jpg\tsea\n")
    with pytest.raises(InputError, match="a row starts with the file"):
        run("train", "keywords", tmp_path / "list.tsv", "--out", tmp_path / "m")


def test_an_unreadable_image_is_named_and_the_rest_are_annotated(run, collection, model_file):
    result = run("annotate", "gone.jpg", collection / "0.jpg", "--model", model_file, "--json", status=1)
    assert "Cannot read gone.jpg" in result.stderr
    assert len(result.rows) == 1


def test_show_lights_the_region_of_the_keyword(run, model_file, scene, tmp_path):
    (tmp_path / "other").mkdir()
    scene(("sky", "grass"), 999).save(tmp_path / "a.png")
    shutil.copy(tmp_path / "a.png", tmp_path / "other")
    files = tmp_path / "a.png", tmp_path / "other/a.png"
    rows = run(
        "annotate", *files, "--model", model_file, "--top", 2, "--show", "--out", tmp_path, "--json"
    ).rows
    assert len({row["drawing"] for row in rows}) == 2
    with Image.open(rows[0]["drawing"]) as sheet:
        _, *panels = np.array_split(np.asarray(sheet).astype(int), 3, axis=1)
    for keyword, panel in zip(rows[0]["keywords"], panels, strict=True):
        red, green, blue = panel.transpose(2, 0, 1)
        lit = {"sky": (blue > red + 80).sum(), "grass": (green > np.maximum(red, blue) + 50).sum()}
        assert max(lit, key=lit.get) == keyword["word"]


def test_with_no_model_the_message_gives_the_commands(collection):
    told = cutline("annotate", collection / "0.jpg", status=1).stderr
    assert "cutline train keywords" in told
    assert "--model siglip" in told


def test_a_missing_extra_gives_the_command_that_installs_it(monkeypatch):
    monkeypatch.setattr(networks, "find_spec", lambda name: None)
    with pytest.raises(MissingExtraError, match=r"pip install '.\[vision\]'"):
        load_model("siglip")


def changed(source, target, **changes):
    with np.load(source) as arrays, target.open("wb") as file:
        np.savez(
            file, **{name: array for name, array in (dict(arrays) | changes).items() if array is not None}
        )


def with_header(source, target, **changes):
    with np.load(source) as arrays:
        header = json.loads(arrays["header"].tobytes()) | changes
    changed(source, target, header=np.frombuffer(json.dumps(header).encode(), np.uint8))


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda good, bad: None, "cannot read"),
        (lambda good, bad: bad.write_bytes(b""), "damaged"),
        (lambda good, bad: bad.write_bytes(good.read_bytes()[:9000]), "damaged"),
        (lambda good, bad: bad.write_text('{"kind": "image"}'), "a model for 'image'"),
        (lambda good, bad: changed(good, bad, header=None), "no header"),
        (lambda good, bad: changed(good, bad, priors=np.ones(5)), "do not match"),
        (lambda good, bad: changed(good, bad, priors=np.array([print])), "allow_pickle"),
        (lambda good, bad: with_header(good, bad, format_version=2), "format_version"),
        (lambda good, bad: with_header(good, bad, factors=["smell"]), "needs the factors"),
        (lambda good, bad: with_header(good, bad, words=["sky"]), "do not match"),
    ],
)
def test_a_bad_model_file_is_refused_by_name(model_file, tmp_path, spoil, cause):
    spoil(model_file, tmp_path / "bad.npz")
    with pytest.raises(ModelError, match=cause) as refusal:
        load_model(str(tmp_path / "bad.npz"))
    assert "bad.npz" in str(refusal.value)

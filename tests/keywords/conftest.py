import itertools
import json

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image, ImageDraw

from cutline.cli import cli

SUBJECTS = ("sky", "grass", "wall", "sand")


def _scene(words, seed):
    """Two textured bands, in either order, and perhaps a yellow ball."""
    random = np.random.default_rng(seed)
    colours = {"sky": (90, 150, 235), "grass": (50, 140, 40), "wall": (170, 60, 50), "sand": (215, 195, 160)}
    bands = random.permutation([word for word in words if word in colours])
    pixels = np.empty((160, 240, 3))
    horizon = random.integers(60, 100)
    for word, rows in zip(bands, (pixels[:horizon], pixels[horizon:]), strict=True):
        rows[:] = colours[word] + random.normal(0, 8, 3)
        rows += random.normal(0, 25 if word == "grass" else 3, (*rows.shape[:2], 1))
        if word == "wall":
            rows[::10] = 200
    image = Image.fromarray(pixels.clip(0, 255).astype(np.uint8))
    if "ball" in words:
        ImageDraw.Draw(image).circle((random.integers(40, 200), random.integers(40, 120)), 28, "yellow")
    return image


@pytest.fixture(scope="session")
def scene():
    return _scene


@pytest.fixture(scope="session")
def collection(tmp_path_factory):
    """A folder with train.tsv (48 scenes), test.tsv (12) and their pictures."""
    folder = tmp_path_factory.mktemp("scenes")
    kinds = [(*pair, *ball) for pair in itertools.combinations(SUBJECTS, 2) for ball in ((), ("ball",))]
    lines = []
    for number, words in enumerate(kinds * 5):
        _scene(words, number).save(folder / f"{number}.jpg")
        lines.append(f"{number}.jpg\t{' '.join(words)}\n")
    (folder / "train.tsv").write_text("".join(lines[:48]))
    (folder / "test.tsv").write_text("".join(lines[48:]))
    return folder


@pytest.fixture(scope="session")
def bare(collection):
    """The test pictures, with their true words."""
    rows = (line.split("\t") for line in (collection / "test.tsv").read_text().splitlines())
    return {collection / file: set(words.split()) for file, words in rows}


@pytest.fixture(scope="session")
def run():
    """Runs a command in this process, which spares each test the imports."""

    def run(*arguments, status=0):
        result = CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        if "--json" in arguments:
            result.rows = [json.loads(line) for line in result.stdout.splitlines()]
        return result

    return run


@pytest.fixture(scope="session")
def model_file(collection, run):
    run("train", "keywords", collection / "train.tsv", "--out", collection / "model.npz")
    return collection / "model.npz"

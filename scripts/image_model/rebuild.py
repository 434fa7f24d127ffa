"""Rebuild the default image model, and print its cross-validated scores beside the paper's.

python scripts/image_model/rebuild.py DATA CACHE

DATA holds labels.csv, with the columns file, label and source. CACHE is a folder for Debian's packages.
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

import click
import numpy as np
from packaged import packaged_pictures

from cutline_common.curves import folds
from cutline_common.imaging import decode
from cutline_common.trees import logistic
from cutline_image_scorer.evaluation import Trial, Verdict
from cutline_image_scorer.labels import Example, read_labels
from cutline_image_scorer.measures import measures_of
from cutline_image_scorer.model import FOLDER, PAPER, SEEN_DIGITS, ImageModel, NamedImage
from cutline_image_scorer.training import ANCHORS, examples_of, new_trees, train
from cutline_image_scorer.variations import SOURCE_SIDE, republished, variations

PACKAGED_WEIGHTS = {True: 0.6, False: 0.2}
"""The packages hold far more graphics than photographs."""
SAME_MAKERS = {"povray-examples": "povray-docs"}
"""A package that is held out with a source of DATA, because their pictures are akin."""
ANCHOR_COUNT = 800


class Sourced(NamedTuple):
    source: str
    example: Example


def labelled(data: Path) -> list[Sourced]:
    return [
        Sourced(label.source, example)
        for label in read_labels(data)
        for example in examples_of(label.path.name, label.path.read_bytes(), label.is_photo, 4)
    ]


def packaged(cache: Path) -> list[Sourced]:
    found, chance = [], Random(0)
    for package, data, is_photo in packaged_pictures(cache):
        image = decode(data, SOURCE_SIDE).image
        for file, label in ((republished(image, chance), is_photo), *variations(image, is_photo, 1, chance)):
            example = Example(NamedImage("", measures_of(file)), label, weight=PACKAGED_WEIGHTS[label])
            found.append(Sourced(SAME_MAKERS.get(package, package), example))
    return found


def held_out(everything: Sequence[Sourced], learn: Callable[[list[Example]], ImageModel]) -> Trial:
    """Each original is scored by a model that saw nothing of its source, not even a variation."""
    originals = [each for each in everything if each.example.sha256]
    sources = [each.source for each in originals]
    fold_of, verdicts = dict(zip(sources, folds(sources), strict=True)), []
    for fold in sorted(set(fold_of.values())):
        model = learn([example for source, example in everything if fold_of.get(source) != fold])
        tested = [each for each in originals if fold_of[each.source] == fold]
        scores = model.scores([each.example.image for each in tested])
        verdicts += [
            Verdict(f"{source}/{example.image.name}", example.is_photo, score)
            for (source, example), score in zip(tested, scores, strict=True)
        ]
    return Trial(verdicts, model.threshold)


def calibrating_slope(trial: Trial) -> float:
    """A model is too sure of new sources. Scaling its logits mends that, and changes no decision."""
    chances = np.array([each.score if each.is_photo else 1 - each.score for each in trial.verdicts])
    logits = np.log(chances / (1 - chances))
    return max((n / 20 for n in range(6, 31)), key=lambda slope: np.log(logistic(slope * logits)).sum())


def report(name: str, trial: Trial) -> None:
    tally = trial.tally()
    click.echo(f"{name:26} precision {tally.precision:.3f}  recall {tally.recall:.3f}  F1 {tally.f1:.3f}")


def ship(web: Sequence[Sourced], extra: Sequence[Sourced], slope: float) -> None:
    model = new_trees([example for _, example in (*web, *extra)])
    seen = [example.sha256[:SEEN_DIGITS] for _, example in web if example.sha256]
    summary = (
        f"{len(seen)} web images and pictures from Debian's packages, all model-labelled, with variations"
    )
    model.scaled(slope).renamed("default", summary, seen).write(FOLDER / "default.json")
    anchors = np.array([model.row(each.example.image) for each in Random(0).sample(extra, ANCHOR_COUNT)])
    np.savez_compressed(ANCHORS, **dict(zip(model.factors, anchors.T.astype(np.float16), strict=True)))


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.argument("cache", type=click.Path(file_okay=False, path_type=Path))
def main(data: Path, cache: Path) -> None:
    web, extra = labelled(data), packaged(cache)
    originals = [each for each in web if each.example.sha256]
    report("paper, published weights", held_out(originals, lambda _: PAPER))
    report("paper, by Adaline", held_out(originals, lambda examples: train(examples, PAPER, alone=False)))
    report("default, originals only", held_out(originals, new_trees))
    report("default, with variations", held_out(web, new_trees))
    report("default", trial := held_out([*web, *extra], new_trees))
    ship(web, extra, calibrating_slope(trial))


if __name__ == "__main__":
    main()

"""What the commands for the image model share."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import click

from cutline.commands.output import note, with_progress
from cutline_common.errors import InputError, RefusedError

if TYPE_CHECKING:
    from cutline_image_scorer.labels import Label

model_option = click.option(
    "--model",
    "choice",
    metavar="NAME|FILE",
    default="default",
    help="'default', 'paper', a file from `cutline train image`, or 'siglip' (needs the vision extra).",
)


class Scorer(NamedTuple):
    version: str
    threshold: float
    score: Callable[[str, bytes], float]
    """From a file's name and bytes; it raises RefusedError."""
    has_seen: Callable[[str], bool]


def load_scorer(choice: str) -> Scorer:
    from cutline_image_scorer.measures import measures_of
    from cutline_image_scorer.model import NamedImage, load_model

    if choice == "siglip":
        return _siglip()
    model = load_model(choice)

    def score(name: str, data: bytes) -> float:
        return model.scores([NamedImage(name, measures_of(data))])[0]

    return Scorer(model.version, model.threshold, score, model.has_seen)


def _siglip() -> Scorer:
    from cutline_annotator.vision import photo_head, photo_scores
    from cutline_common.imaging import decode, is_svg
    from cutline_image_scorer.model import load_model

    def score(_: str, data: bytes) -> float:
        return 0.0 if is_svg(data) else photo_scores([decode(data).image])[0]

    # Its head was fitted to the same labelled images as the default model.
    return Scorer(photo_head().version, 0.5, score, load_model().has_seen)


def read_each(labels: Sequence["Label"], use: Callable[["Label", bytes], None]) -> None:
    """Call `use` with each image's bytes. An unusable image is named and left out."""
    from cutline_common.imaging import read_file

    refusals = []
    for label in with_progress(labels, "Reading"):
        try:
            use(label, read_file(label.path))
        except RefusedError as error:
            refusals.append(f"{label.place}: {label.file}: {error}")
    if len(refusals) == len(labels):
        raise InputError(f"none of the images can be used (paths start at the label file); {refusals[0]}")
    for refusal in refusals:
        note(f"Left out {refusal}")

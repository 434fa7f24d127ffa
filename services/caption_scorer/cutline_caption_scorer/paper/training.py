"""Trains the caption neuron's weights by the Adaline rule."""

from collections.abc import Iterator, Sequence

from cutline_caption_scorer.evaluation.gold import GoldPage
from cutline_caption_scorer.evaluation.rule import is_right, owners
from cutline_caption_scorer.paper.candidates import locate
from cutline_caption_scorer.paper.model import PaperModel, published
from cutline_common.errors import InputError
from cutline_common.neuron import adaline
from cutline_common.terminal import count
from cutline_common.urls import site_of


def train(gold: Sequence[GoldPage], name: str, base: PaperModel | None = None) -> PaperModel:
    """Starts from the weights of `base`, or the published ones. The sigmoids stay as they are."""
    base = base or published()
    examples = [example for page in gold for example in _examples(page, base)]
    if not any(right for _, right in examples):
        raise InputError(
            "none of the labelled captions is a sentence near its image, so there is nothing to learn"
        )
    material = f"{count(len(examples), 'candidate')} on {count(len(gold), 'page')}"
    trained = {
        "name": name,
        "trained_on": f"{material}, starting from {base.version}",
        "sites": sorted({*base.sites, *(site_of(page.url) for page in gold)}),
        "weights": adaline(base.weights, examples),
    }
    return PaperModel.model_validate(base.model_dump() | trained)


def _examples(gold: GoldPage, model: PaperModel) -> Iterator[tuple[list[float], bool]]:
    page = gold.read()
    labels = {
        image.position: gold.images[owner]
        for image, owner in zip(
            page.images, owners(gold.images, [image.urls for image in page.images]), strict=True
        )
        if owner is not None
    }
    for image, _, pairs in locate(page, labels, model.max_distance):
        # Gold captions are visible text, so they say nothing about the invisible candidates.
        for pair in (pair for pair in pairs if pair.place is not None):
            yield model.inputs(pair), is_right(labels[image.position], pair.text)

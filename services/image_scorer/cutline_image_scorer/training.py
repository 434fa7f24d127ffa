"""Training an image model: new trees, more trees on top of a model's own, or the paper's neuron."""

from collections.abc import Sequence
from random import Random

import numpy as np

from cutline_common import neuron, trees
from cutline_common.blobs import digest
from cutline_common.errors import InputError, RefusedError
from cutline_common.imaging import decode
from cutline_common.terminal import count
from cutline_image_scorer import factors, linear, paper
from cutline_image_scorer.labels import Example
from cutline_image_scorer.measures import measures_of
from cutline_image_scorer.model import FOLDER, SEEN_DIGITS, ImageModel, NamedImage
from cutline_image_scorer.variations import SOURCE_SIDE, variations

FROM_NOTHING = trees.Growth(rounds=800, depth=3, rate=0.08, factor_share=0.08, row_share=0.5)
ON_TOP = trees.Growth(rounds=120, depth=4, rate=0.2, damping=1)
VARIATION_WEIGHT = 0.5
ANCHORS = FOLDER / "anchors.npz"
"""The factors of assorted pictures. New trees are held to a model's old scores on these, so that ten
corrections of one kind change pictures of that kind and not all others."""


def variations_for(images: int) -> int:
    """How many to make of each. A large set is varied enough by itself."""
    return min(3, 3000 // images)


def examples_of(name: str, data: bytes, is_photo: bool, count: int) -> list[Example]:
    """The image itself, and `count` rounds of variations on it."""
    measures, sha256 = measures_of(data), digest(data)
    if not measures.factors:
        raise RefusedError("SVG is always a graphic")
    examples = [Example(NamedImage(name, measures), is_photo, sha256)]
    if count:
        for varied, label in variations(decode(data, SOURCE_SIDE).image, is_photo, count, Random(sha256)):
            examples.append(Example(NamedImage(name, measures_of(varied)), label, weight=VARIATION_WEIGHT))
    return examples


def train(examples: Sequence[Example], base: ImageModel, alone: bool) -> ImageModel:
    """A model of the same method as `base`, which it builds on unless `alone`."""
    originals = [example for example in examples if example.sha256]
    photos = sum(example.is_photo for example in originals)
    if photos in (0, len(originals)) and (alone or base.trees is None):
        raise InputError(
            f"every image is labelled {'photo' if photos else 'graphic'}; this needs some of each"
        )
    summary = f"{count(len(originals), 'labelled image')} ({photos:,} marked photo)"
    seen = {str(example.sha256)[:SEEN_DIGITS] for example in originals}.union(() if alone else base.seen)
    model = _neuron(examples, base, alone) if base.trees is None else _trees(examples, base, alone)
    return model.renamed("custom", summary if alone else f"{summary}, on top of {base.version}", seen)


def new_trees(examples: Sequence[Example]) -> ImageModel:
    """The mean of trees and a linear model. A file's name is left out: it misleads as often as it helps."""
    names = tuple(name for name in factors.names() if name != "name")
    rows = [[example.image.measures.factors[name] for name in names] for example in examples]
    labels, weights = [each.is_photo for each in examples], [each.weight for each in examples]
    grown, line = trees.fit(rows, labels, FROM_NOTHING, weights), linear.fit(rows, labels, weights)
    return ImageModel(name="", trained_on="", factors=names, trees=grown, linear=line).scaled(0.5)


def _trees(examples: Sequence[Example], base: ImageModel, alone: bool) -> ImageModel:
    if alone or base.trees is None:
        return new_trees(examples)
    with np.load(ANCHORS) as stored:
        anchors = np.stack([stored[name] for name in base.factors], axis=1)
    # A few examples must be able to overturn a confident score; many need no such help.
    boost = max(1, 50 / sum(example.weight for example in examples))
    rows = np.vstack([[base.row(example.image) for example in examples], anchors])
    grown = trees.fit(
        rows,
        [*(example.is_photo for example in examples), *base.predict(anchors.tolist())],
        ON_TOP,
        [*(example.weight * boost for example in examples), *[1.0] * len(anchors)],
        base.trees,
        base.linear.logits(rows) if base.linear else 0,
    )
    return ImageModel(name="", trained_on="", factors=base.factors, trees=grown, linear=base.linear)


def _neuron(examples: Sequence[Example], base: ImageModel, alone: bool) -> ImageModel:
    even = [2 * neuron.THRESHOLD / len(paper.FACTORS)] * len(paper.FACTORS)
    pairs = [(paper.inputs(base.row(example.image)), example.is_photo) for example in examples]
    weights = neuron.adaline(even if alone else base.weights or even, pairs)
    return ImageModel(name="", trained_on="", factors=paper.FACTORS, weights=weights)

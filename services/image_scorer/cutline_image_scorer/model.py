"""The image models: boosted trees with a linear term, or MARIE-3's neuron over its seven factors."""

from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Literal, NamedTuple, Self

from pydantic import FiniteFloat, model_validator

from cutline_common import neuron
from cutline_common.errors import ModelError
from cutline_common.model_file import BUILT_IN, ModelFile
from cutline_common.trees import Trees, logistic
from cutline_image_scorer import factors, paper
from cutline_image_scorer.linear import Linear
from cutline_image_scorer.measures import Measures

FOLDER = Path(__file__).with_name("models")
SEEN_DIGITS = 10
_AS_PROBABILITY = (0.8, 0.5)
"""The centre and spread of the sigmoid that the paper's final phase puts on the neuron's output."""


class NamedImage(NamedTuple):
    name: str
    """Its file name, which is a factor too."""
    measures: Measures


class ImageModel(ModelFile):
    kind: Literal["image"] = "image"
    trees: Trees | None = None
    linear: Linear | None = None
    """Its logit is added to that of the trees."""
    weights: tuple[FiniteFloat, ...] | None = None
    seen: tuple[str, ...] = ()
    """The first digits of each training image's SHA-256, to warn of a score that is taken on those."""

    @model_validator(mode="after")
    def _fits_its_factors(self) -> Self:
        is_trees = self.trees is not None and self.trees.width == len(self.factors)
        is_neuron = self.factors == paper.FACTORS and len(self.weights or ()) == len(paper.FACTORS)
        if is_trees == is_neuron:
            raise ValueError("it needs either trees or weights that fit its factors")
        if self.linear and len(self.linear.ramps) != len(self.factors):
            raise ValueError("its linear term does not fit its factors")
        return self

    @property
    def threshold(self) -> float:
        """The least score of a photograph."""
        return 0.5 if self.trees else neuron.sigmoid(neuron.THRESHOLD, *_AS_PROBABILITY)

    def has_seen(self, sha256: str) -> bool:
        return sha256[:SEEN_DIGITS] in self._seen

    @cached_property
    def _seen(self) -> frozenset[str]:
        return frozenset(self.seen)

    def renamed(self, name: str, trained_on: str, seen: Iterable[str]) -> "ImageModel":
        return ImageModel(
            name=name,
            trained_on=trained_on,
            seen=tuple(sorted(seen)),
            factors=self.factors,
            trees=self.trees,
            linear=self.linear,
            weights=self.weights,
        )

    def scaled(self, slope: float) -> "ImageModel":
        """With its logit multiplied, which changes no decision."""
        trees, linear = (self.trees and self.trees.scaled(slope)), (self.linear and self.linear.scaled(slope))
        return ImageModel(
            name=self.name, trained_on=self.trained_on, factors=self.factors, trees=trees, linear=linear
        )

    def scores(self, images: Sequence[NamedImage]) -> list[float]:
        """The probability that each is a photograph. An image with no pixels, such as an SVG, is not."""
        rows = [self.row(image) for image in images if image.measures.factors]
        scores = iter(self.predict(rows))
        return [next(scores) if image.measures.factors else 0.0 for image in images]

    def row(self, image: NamedImage) -> list[float]:
        known = {**image.measures.factors, "name": paper.name_suggests_photograph(image.name)}
        try:
            return [known[factor] for factor in self.factors]
        except KeyError as error:
            raise ModelError(
                f"the image model {self.version} needs the factor {error}, which was not stored for "
                f"{image.name}; index the source again into a new index"
            ) from error

    def predict(self, rows: list[list[float]]) -> list[float]:
        if self.trees:
            logits = self.trees.logits(rows) + (self.linear.logits(rows) if self.linear else 0)
            return list(logistic(logits).tolist())
        outputs = (neuron.output(self.weights or (), paper.inputs(row)) for row in rows)
        return [neuron.sigmoid(output, *_AS_PROBABILITY) for output in outputs]


PAPER = ImageModel(
    name="paper",
    factors=paper.FACTORS,
    weights=paper.WEIGHTS,
    trained_on="261 web images of 1997; the weights that Rowe and Frew published",
)


def load_model(name_or_path: str = "default") -> ImageModel:
    if name_or_path in BUILT_IN:
        return PAPER if name_or_path == "paper" else _default()
    return ImageModel.read(Path(name_or_path), "image", factors.names())


@cache
def _default() -> ImageModel:
    return load_model(str(FOLDER / "default.json"))

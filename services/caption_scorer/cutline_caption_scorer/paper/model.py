"""The caption neuron as a data file, and scoring with it."""

from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, FiniteFloat, model_validator

from cutline_caption_scorer.paper.candidates import Pair, locate
from cutline_caption_scorer.paper.factors import FACTORS, Sigmoids
from cutline_common.messages import Candidate, ScoredImage
from cutline_common.model_file import ModelFile
from cutline_common.neuron import THRESHOLD, output, sigmoid
from cutline_common.page import Page

_SCORE_SPREAD = 0.5


class PaperModel(ModelFile):
    kind: Literal["caption"] = "caption"
    method: Literal["paper"] = "paper"
    sites: tuple[str, ...] = ()
    """The sites that it was trained on."""
    max_distance: int = Field(ge=0, le=100)
    sigmoids: Sigmoids
    weights: tuple[FiniteFloat, ...]

    @model_validator(mode="after")
    def _has_a_weight_for_each_factor(self) -> Self:
        if len(self.weights) != len(self.factors):
            raise ValueError(f"{len(self.factors)} factors need as many weights, not {len(self.weights)}")
        return self

    def inputs(self, pair: Pair) -> list[float]:
        return [FACTORS[name](pair, self.sigmoids) for name in self.factors]


def read_model(path: Path) -> PaperModel:
    return PaperModel.read(path, "caption", FACTORS)


@cache
def published() -> PaperModel:
    return read_model(Path(__file__).with_name("published.json"))


def score_images(
    page: Page, positions: Collection[int], model: PaperModel, explain: bool = False
) -> tuple[ScoredImage, ...]:
    return tuple(
        ScoredImage(
            position=image.position,
            place=place,
            urls=image.urls,
            alt=image.alt,
            candidates=tuple(_scored(pair, model, explain) for pair in pairs),
        )
        for image, place, pairs in locate(page, positions, model.max_distance)
    )


def _scored(pair: Pair, model: PaperModel, explain: bool) -> Candidate:
    inputs = model.inputs(pair)
    terms = list(zip(model.factors, inputs, model.weights, strict=True)) if explain else []
    return Candidate(
        text=pair.text,
        kind=pair.kind,
        score=sigmoid(output(model.weights, inputs), THRESHOLD, _SCORE_SPREAD),
        span=None if pair.place is None else (pair.place, pair.place),
        factors={name: value for name, value, _ in terms},
        # An input of one half says nothing either way.
        effects={name: weight * (value - 0.5) for name, value, weight in terms},
    )

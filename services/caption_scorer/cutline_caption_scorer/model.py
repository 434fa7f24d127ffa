"""The caption model's file, and loading it."""

from functools import cache
from pathlib import Path
from typing import Literal, Self

from pydantic import FiniteFloat, model_validator

from cutline_caption_scorer import factors, paper, roles
from cutline_common.model_file import ModelFile
from cutline_common.trees import Trees

DEFAULT_FILE = Path(__file__).with_name("default.json")


class TreeModel(ModelFile):
    """`factors` lists those of a picture and then those of a pairing. The role trees see only the first."""

    kind: Literal["caption"] = "caption"
    method: Literal["default"] = "default"
    sites: tuple[str, ...] = ()
    captions: Trees
    """Whether a passage is the picture's caption."""
    asides: Trees
    """Whether a picture is a teaser, an avatar or an advert."""
    layouts: dict[str, dict[str, FiniteFloat]] = {}

    @model_validator(mode="after")
    def _factors_fit(self) -> Self:
        of_picture, of_pairing = self.factors[: self.asides.width], self.factors[self.asides.width :]
        if self.captions.width != len(self.factors) or len(of_picture) != self.asides.width:
            raise ValueError("the trees and the list of factors do not agree")
        if factors.FACTORS.keys() & of_picture or roles.FACTORS.keys() & of_pairing:
            raise ValueError("the factors are out of order")
        return self


CaptionModel = TreeModel | paper.PaperModel


class _Method(ModelFile):
    method: str = "default"


def load_model(name_or_path: str = "default") -> CaptionModel:
    if name_or_path == "default":
        return default_model()
    if name_or_path == "paper":
        return paper.published()
    path = Path(name_or_path)
    try:
        is_paper = _Method.model_validate_json(path.read_bytes()).method == "paper"
    except (OSError, ValueError):
        is_paper = False  # Reading it in full names the fault.
    return paper.read_model(path) if is_paper else _read(path)


@cache
def default_model() -> TreeModel:
    return _read(DEFAULT_FILE)


def _read(path: Path) -> TreeModel:
    return TreeModel.read(path, "caption", [*roles.FACTORS, *factors.FACTORS])

"""The models that `--model` picks."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Self

from cutline_common.errors import ModelError
from cutline_common.model_file import BUILT_IN, kind_of

if TYPE_CHECKING:
    from cutline_annotator.model import KeywordModel
    from cutline_caption_scorer.model import CaptionModel
    from cutline_image_scorer.model import ImageModel

KINDS = ("image", "caption", "keywords")


@dataclass(frozen=True)
class Models:
    """A built-in name or a file for each kind."""

    image: str = "default"
    caption: str = "default"
    keywords: str | None = None

    @classmethod
    def pick(cls, choices: Iterable[str], kinds: tuple[str, ...] = KINDS) -> Self:
        """A file overrides a built-in name. Files are loaded now, so that a bad one stops all work."""
        names: dict[str, str] = {}
        files: dict[str, str] = {}
        for choice in choices:
            if choice in BUILT_IN and {"image", "caption"} & set(kinds):
                names |= {"image": choice, "caption": choice}
                continue
            kind = "keywords" if choice == "siglip" else kind_of(Path(choice))
            if kind not in kinds:
                needed = " or ".join(map(repr, kinds)) or "no model"
                raise ModelError(f"{choice} is a model for {kind!r}, but this takes {needed}")
            if kind in files:
                raise ModelError(f"{files[kind]} and {choice} are both models for {kind!r}: give one")
            {"image": image_model, "caption": caption_model, "keywords": keyword_model}[kind](choice)
            files[kind] = choice
        return cls(**names | files)

    def versions(self) -> dict[str, str]:
        """The image and caption choices, in a form that `pick` takes from any folder, with their versions."""
        versions = {choice: choice for choice in (self.image, self.caption) if choice in BUILT_IN}
        if self.image not in BUILT_IN:
            versions[str(Path(self.image).absolute())] = image_model(self.image).version
        if self.caption not in BUILT_IN:
            versions[str(Path(self.caption).absolute())] = caption_model(self.caption).version
        return versions

    def keywords_from_anywhere(self) -> str | None:
        if self.keywords is None or self.keywords == "siglip":
            return self.keywords
        return str(Path(self.keywords).absolute())


@cache
def image_model(choice: str) -> "ImageModel":
    from cutline_image_scorer.model import load_model

    return load_model(choice)


@cache
def caption_model(choice: str) -> "CaptionModel":
    from cutline_caption_scorer.model import load_model

    return load_model(choice)


@cache
def keyword_model(choice: str) -> "KeywordModel":
    from cutline_annotator.model import load_model

    return load_model(choice)

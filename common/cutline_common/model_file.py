"""A model is a JSON file that names its kind, its factors and its training data."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import ValidationError

from cutline_common.errors import ModelError
from cutline_common.picture import Record, first_fault

BUILT_IN = ("default", "paper")


class ModelFile(Record):
    """The header of every model. A subclass pins `kind` and adds its parameters."""

    format_version: Literal[1] = 1
    kind: str
    name: str
    factors: tuple[str, ...]
    trained_on: str

    @cached_property
    def version(self) -> str:
        return f"{self.name}-{hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:8]}"

    @classmethod
    def read(cls, path: Path, kind: str, known_factors: Iterable[str]) -> Self:
        content = _read_json(path)
        check_kind(path, content["kind"], kind)
        try:
            model = cls.model_validate(content)
        except ValidationError as error:
            raise ModelError(f"{path} is damaged: {first_fault(error)}") from error
        if unknown := set(model.factors).difference(known_factors):
            raise ModelError(f"{path} needs factors that Cutline lacks: {', '.join(sorted(unknown))}")
        return model

    def write(self, path: Path) -> None:
        with replacing(path) as draft:
            draft.write_text(self.model_dump_json() + "\n", encoding="utf-8")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to write to, which takes the place of `path` once it is whole."""
    draft = path.with_name(f".{path.name}.draft")
    yield draft
    draft.replace(path)


def check_kind(path: Path, found: str, needed: str) -> None:
    if found != needed:
        raise ModelError(f"{path} is a model for {found!r}, but one for {needed!r} is needed")


def kind_of(path: Path) -> str:
    """Which service a model file is for. Only keyword models are large enough to be npz (zip) files."""
    return "keywords" if _read(path, 2) == b"PK" else str(_read_json(path)["kind"])


def _read(path: Path, size: int = -1) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(size)
    except OSError as error:
        raise ModelError(f"cannot read the model {path}: {error.strerror}") from error


def _read_json(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(_read(path))
    except (ValueError, RecursionError) as error:
        raise ModelError(f"{path} is damaged, or not a model of this kind: {error}") from error
    if not isinstance(content, dict) or "kind" not in content:
        raise ModelError(f"{path} is not a Cutline model")
    return content

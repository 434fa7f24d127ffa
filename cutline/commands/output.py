"""How commands give their results, notes and progress."""

import json
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TypeVar

import click

from cutline_common.errors import InputError
from cutline_common.terminal import json_line, printable

T = TypeVar("T")


def note(text: str) -> None:
    """One line on standard error."""
    click.echo(printable(text), err=True)


def as_json_line(result: Mapping[str, object]) -> str:
    return json_line(json.dumps(result, ensure_ascii=False))


def with_progress(items: Iterable[T], label: str) -> Iterator[T]:
    """The bar is drawn only on a terminal."""
    with click.progressbar(items, label=label, file=sys.stderr, hidden=not sys.stderr.isatty()) as shown:
        yield from shown


def report_model(out: Path, version: str, trained_on: str) -> None:
    click.echo(printable(f"Wrote {out}: {version}, trained on {trained_on}"))


def check_folder(out: Path) -> None:
    """So that a mistyped path fails before the work, not after it."""
    if not out.parent.is_dir():
        raise InputError(f"cannot write {out}: there is no folder {out.parent}")

"""What the commands that train and evaluate keywords share."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from cutline_common.terminal import printable

if TYPE_CHECKING:
    from cutline_annotator.examples import Example, Labelled
    from cutline_annotator.methods import Method


def report_skipped(line: str) -> None:
    click.echo(f"Skipped {printable(line)}", err=True)


def look_at(method: "Method", examples: Sequence["Example"]) -> list["Labelled"]:
    from cutline_annotator.examples import described

    hidden = not sys.stderr.isatty()
    with click.progressbar(examples, label="Reading pictures", file=sys.stderr, hidden=hidden) as shown:
        return described(method, shown, report_skipped)

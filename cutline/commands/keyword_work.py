"""What the commands that train and evaluate keywords share."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from cutline.commands.output import note, with_progress

if TYPE_CHECKING:
    from cutline_annotator.examples import Example, Labelled
    from cutline_annotator.methods import Method


def report_skipped(line: str) -> None:
    note(f"Skipped {line}")


def look_at(method: "Method", examples: Sequence["Example"]) -> list["Labelled"]:
    from cutline_annotator.examples import described

    return described(method, with_progress(examples, "Reading pictures"), report_skipped)

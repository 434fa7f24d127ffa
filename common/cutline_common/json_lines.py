"""Label files that have one JSON object on each line."""

from collections.abc import Iterator
from pathlib import Path

from pydantic import ValidationError

from cutline_common.errors import InputError
from cutline_common.picture import R, first_fault
from cutline_common.tables import read_text


def read_records(path: Path, record: type[R]) -> Iterator[tuple[R, str]]:
    """Each line that is not empty, with its file and number for messages."""
    # Not splitlines(): JSON lets U+2028 stand raw inside a string.
    lines = read_text(path).replace("\r\n", "\n").replace("\r", "\n").split("\n")
    for number, line in enumerate(map(str.strip, lines), 1):
        if line:
            where = f"{path}, line {number}"
            yield _parsed(line, record, where), where


def _parsed(line: str, record: type[R], where: str) -> R:
    try:
        return record.model_validate_json(line)
    except ValidationError as error:
        fault = first_fault(error, whole="each line must be one JSON object")
        raise InputError(f"{where}: {fault.replace('line 1 column', 'column')}") from error

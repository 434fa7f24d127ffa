"""Rows of a CSV, TSV or plain list, as people and spreadsheets save them."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from w3lib.encoding import read_bom

from cutline_common.errors import InputError

SEPARATORS = "\t,;|"
MAX_BYTES = 500_000_000
_TITLE_ROWS = 30


class Row(NamedTuple):
    line: int
    cells: tuple[str, ...]


class NamedRow(NamedTuple):
    line: int
    cells: dict[str, str]


def read_text(path: Path) -> str:
    """UTF-8, or the encoding that a byte-order mark names."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is larger than the limit of {MAX_BYTES // 10**6} MB")
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    encoding, mark = read_bom(data)
    try:
        text = data.removeprefix(mark or b"").decode(encoding or "utf-8")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: this is not UTF-8 text; save the file as UTF-8") from error
    if "\0" in text:
        raise InputError(f"{path} is not UTF-8 text; save it as CSV in UTF-8")
    return text


def read_rows(path: Path, separators: str = SEPARATORS) -> list[Row]:
    """Every row that is not empty or a `#` comment, with its cells trimmed.

    The separator is the one of `separators` that splits the most rows; the earlier one wins a tie.
    """
    text = read_text(path)
    head = text[:65_536].splitlines()
    separator = max(separators, key=lambda mark: sum(mark in line for line in head))
    return [row for row in _rows(path, text, separator) if not _is_comment(row)]


def read_columns(
    path: Path, required: Mapping[str, Sequence[str]], optional: Mapping[str, Sequence[str]] | None = None
) -> list[NamedRow] | None:
    """The rows under a header, or None if no early row names all the required columns.

    Each mapping gives a column's name and its other spellings. Letter case, spaces and punctuation in a
    header do not count. Title rows above it, and its repeats, are passed over. A missing cell is "".
    """
    text = read_text(path)
    columns = {**required, **(optional or {})}
    for separator in SEPARATORS:
        rows = _rows(path, text, separator)
        for header in islice(rows, _TITLE_ROWS):
            places = _places(header, columns)
            if places.keys() >= required.keys():
                return [
                    NamedRow(row.line, {name: _cell(row, places.get(name)) for name in columns})
                    for row in rows
                    if row.cells != header.cells and not _is_comment(row)
                ]
    return None


def _rows(path: Path, text: str, separator: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            trimmed = tuple(cell.strip() for cell in cells)
            if any(trimmed) and not (line == 1 and cells[0].lower().startswith("sep=")):
                yield Row(line, trimmed)
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}, line {line}: {error}; is a quotation mark left open?") from error


def _places(header: Row, columns: Mapping[str, Sequence[str]]) -> dict[str, int]:
    found = [_plain(cell) for cell in header.cells]
    places: dict[str, int] = {}
    for name, others in columns.items():
        for spelling in map(_plain, (name, *others)):
            if spelling in found:
                places.setdefault(name, found.index(spelling))
    return places


def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).casefold()


def _cell(row: Row, place: int | None) -> str:
    return row.cells[place] if place is not None and place < len(row.cells) else ""


def _is_comment(row: Row) -> bool:
    return row.cells[0].startswith("# ") or (row.cells[0].startswith("#") and not any(row.cells[1:]))

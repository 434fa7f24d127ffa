"""Rows of a CSV, TSV or plain list, as people and spreadsheets save them."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice, product
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from w3lib.encoding import read_bom

from cutline_common.errors import InputError

if TYPE_CHECKING:
    from _csv import Reader

SEPARATORS = "\t,;|"
MAX_BYTES = 500_000_000
_TITLE_LINES, _HEADER_LENGTH = 100, 65_536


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
    return list(_rows(path, text, separator))


def read_columns(
    path: Path, required: Mapping[str, Sequence[str]], optional: Mapping[str, Sequence[str]] | None = None
) -> list[NamedRow] | None:
    """The rows under a header, or None if no early row names all the required columns.

    Each mapping gives a column's name and its other spellings. Letter case, spaces and punctuation in a
    header do not count. Title rows above it, and its repeats, are passed over. A missing cell is "".
    """
    text = read_text(path)
    columns = {**required, **(optional or {})}
    lines = islice(io.StringIO(text, newline=None), _TITLE_LINES)
    for (number, line), separator in product(enumerate(lines, 1), SEPARATORS):
        header = tuple(map(str.strip, next(_reader(line[:_HEADER_LENGTH], separator))))
        places = _places(header, columns)
        if places.keys() >= required.keys():
            return [
                NamedRow(row.line, {name: _cell(row, places.get(name)) for name in columns})
                for row in _rows(path, text, separator)
                if row.line > number and row.cells != header
            ]
    return None


def _reader(text: str, separator: str) -> "Reader":
    return csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)


def _rows(path: Path, text: str, separator: str) -> Iterator[Row]:
    # An open quotation mark would swallow the rest of the file in silence; it swallows this last row too.
    reader, line = _reader(f"{text}\n\0", separator), 1
    with suppress(csv.Error):
        for cells in reader:
            if cells == ["\0"]:
                return
            if cells and cells[-1].endswith("\0"):
                break
            row = Row(line, tuple(cell.strip() for cell in cells))
            if any(row.cells) and not _is_comment(row):
                yield row
            line = reader.line_num + 1
    raise InputError(f"{path}, line {line}: a quotation mark is left open, or a cell is far too long")


def _places(header: Sequence[str], columns: Mapping[str, Sequence[str]]) -> dict[str, int]:
    found = [_plain(cell) for cell in header]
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
    first = row.cells[0]
    is_excel_hint = row.line == 1 and first.lower().startswith("sep=")
    return is_excel_hint or first.startswith("# ") or (first.startswith("#") and not any(row.cells[1:]))

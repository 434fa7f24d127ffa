"""Lists of addresses, as plain text or a table."""

import re
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from cutline_common.errors import InputError, RefusedError
from cutline_common.tables import Row, read_columns, read_rows
from cutline_fetcher.sitemaps import Entry
from cutline_fetcher.sources import web_address

_COLUMN = {"page_url": ("url", "urls", "address", "link", "links", "loc", "page", "href", "uri", "website")}
_SCHEME = re.compile(r"https?://", re.IGNORECASE)
_REST_OF_URL = re.compile(r"(?!https?://)(\S*[/=&%_]\S*|\S*\.[a-z]{3,5})", re.IGNORECASE)
_SAMPLE = 1000


def list_entries(data: bytes) -> Iterator[Entry]:
    with TemporaryDirectory() as folder:
        path = Path(folder, "list")
        path.write_bytes(data)
        try:
            entries = _by_header(path) or _without_header(path)
        except InputError as error:
            raise RefusedError("unreadable list", str(error).replace(str(path), "the list")) from error
    yield from entries


def _by_header(path: Path) -> list[Entry]:
    try:
        rows = read_columns(path, _COLUMN) or []
    except InputError:
        return []  # Reading it without a header names the cause.
    entries = [Entry(row.line, row.cells["page_url"]) for row in rows]
    return entries if any(web_address(entry.address) for entry in entries) else []


def _without_header(path: Path) -> list[Entry]:
    """Whatever stands above the first address is a title."""
    rows = read_rows(path, "\t")
    if all(len(row.cells) == 1 for row in rows) and (separator := _separator(rows)):
        rows = read_rows(path, separator)
    entries = [Entry(row.line, _address(row)) for row in rows]
    first = next((place for place, entry in enumerate(entries) if web_address(entry.address)), len(entries))
    return entries[first:]


def _separator(rows: list[Row]) -> str | None:
    """Addresses may hold commas, so a mark separates columns only if most lines show it doing that."""
    lines = [row.cells[0] for row in rows[:_SAMPLE] if "." in row.cells[0] or "//" in row.cells[0]]
    counts = {mark: sum(_has_columns(line, mark) for line in lines) for mark in ";|,"}
    best = max(counts, key=counts.__getitem__)
    return best if counts[best] * 2 > len(lines) else None


def _has_columns(line: str, mark: str) -> bool:
    first, found, rest = line.partition(mark)
    return bool(found) and not (web_address(first) and _REST_OF_URL.fullmatch(rest))


def _address(row: Row) -> str:
    cells = [cell.strip("<>'") for cell in row.cells if cell]
    found = next(filter(_SCHEME.match, cells), None) or next(filter(web_address, cells), cells[0])
    return found.partition(" #")[0]

"""Lists of addresses, as plain text or a table."""

import re
from collections.abc import Iterator
from itertools import dropwhile
from pathlib import Path
from tempfile import TemporaryDirectory

from cutline_common.errors import InputError, RefusedError
from cutline_common.tables import Row, read_columns, read_rows, read_text
from cutline_fetcher.documents import PAGE_NAME
from cutline_fetcher.sitemaps import Entry
from cutline_fetcher.sources import web_address

_COLUMN = {"page_url": ("url", "urls", "address", "link", "links", "loc", "page", "href", "uri", "website")}
_SCHEME = re.compile(r"https?://", re.IGNORECASE)
_REST_OF_URL = re.compile(r'(?!https?://|")(?=\S*(/\D|/$|=|\.html?$))\S+', re.IGNORECASE)
_NEXT_ADDRESS = re.compile(r"\s(?=https?://)", re.IGNORECASE)
_BULLET = re.compile(r"^([-*•]|\d+[.)])\s+")
_SAMPLE = 65_536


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
    """A row gives its first address, and a lone row all of them. Rows above the first address are a title."""
    rows = read_rows(path, _separator(read_text(path)[:_SAMPLE].splitlines()))
    if len(rows) == 1 and (cells := list(filter(_SCHEME.match, rows[0].cells))):
        rows = [Row(rows[0].line, (cell,)) for cell in cells]
    entries = [Entry(row.line, address) for row in rows for address in _NEXT_ADDRESS.split(_address(row))]
    return list(dropwhile(lambda entry: not web_address(entry.address), entries))


def _separator(sample: list[str]) -> str:
    """Addresses may hold commas, so a mark separates columns only if most lines show it doing that."""
    lines = [line for line in sample if "//" in line] or [line for line in sample if "." in line]
    counts = {mark: sum(_has_columns(line, mark) for line in lines) for mark in "\t;|,"}
    best = max(counts, key=counts.__getitem__)
    return best if counts[best] * 2 > len(lines) else "\t"


def _has_columns(line: str, mark: str) -> bool:
    first, found, rest = line.strip(" ").partition(mark)
    one_address = web_address(first) and not PAGE_NAME.search(first) and _REST_OF_URL.fullmatch(rest)
    return bool(found) and (mark == "\t" or not one_address)


def _address(row: Row) -> str:
    cells = [_BULLET.sub("", cell).strip("<>") for cell in row.cells if cell]
    found = next(filter(_SCHEME.match, cells), None) or next(filter(web_address, cells), cells[0])
    return found.partition(" #")[0]

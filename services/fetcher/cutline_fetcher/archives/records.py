"""The records of a WARC or ARC stream.

warcio parses the headers. The framing is done here, since its iterator stops at the first damage, refuses
a file that was gzipped whole, and reads lines of any length.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from io import BytesIO
from math import inf

from warcio.statusandheaders import StatusAndHeadersParser

from cutline_common.errors import RefusedError
from cutline_fetcher.archives.starts import ARC_LINE, GZIP, LINE, WARC_LINE, find_start, starts_record
from cutline_fetcher.archives.tape import STEP, Inflater, Tape

MAX_HEADERS = 128 << 10
MAX_RECORD = 64 << 20
FIRST_RECORD_WITHIN = 16 << 20
"""A file with no record this near its start is taken to be no archive."""

_PARSER = StatusAndHeadersParser([], verify=False)
_END_OF_HEADERS = re.compile(rb"\n\r?\n")
_NO_HEADER = "no WARC or ARC header"
_LENGTH = re.compile(r"[0-9]{1,18}")

Headers = dict[str, str]
"""By lower-case name. The values of a repeated header are lines of one text."""


@dataclass(frozen=True, slots=True)
class Spot:
    offset: int
    """Of the record, or of the gzip member that holds it."""
    inside: int = 0
    """How far into that member's unpacked bytes the record begins."""
    direct: bool = True
    """Whether it can be read again without reading what comes before it."""


@dataclass(frozen=True, slots=True)
class Record:
    spot: Spot
    fields: Headers
    """Those of an ARC record have their WARC names."""
    status: str | None
    """None where there is no HTTP reply."""
    http: Headers
    body_start: int
    size: int
    opening: bytes
    """The first bytes of the body."""
    raw: bytes | None = None
    """The whole record, if it was asked for and is within `MAX_RECORD`."""

    def header(self, name: str) -> str:
        return self.http.get(name, "").partition("\n")[0]

    @property
    def content_type(self) -> str:
        if self.status:
            return self.header("content-type")
        declared = self.fields.get("content-type", "")
        return "" if declared.startswith("application/http") else declared


@dataclass(frozen=True, slots=True)
class Damage:
    spot: Spot
    reason: str
    cause: str


Keep = Callable[[Record], bool]
"""Whether a record's bytes are wanted, by its headers."""


def read_records(tape: Tape, keep: Keep) -> Iterator[Record | Damage]:
    """Each record from the tape's position on. After damage, reading resumes at the next good record."""
    while tape.skip_blank_lines():
        if tape.peek(len(GZIP)) == GZIP:
            yield from _read_member(tape, keep)
            continue
        item = _read_plain(tape, Spot(tape.position, 0, tape.has_random_access), keep)
        yield item
        if isinstance(item, Damage):
            is_doubtful = item.spot.offset == 0 and item.cause == _NO_HEADER
            if not find_start(
                tape, packed=True, plain=True, within=FIRST_RECORD_WITHIN if is_doubtful else inf
            ):
                return


def _read_member(tape: Tape, keep: Keep) -> Iterator[Record | Damage]:
    offset, inflater = tape.position, Inflater(tape)
    inner, spot = Tape(inflater.read), Spot(offset)
    more, first = inner.skip_blank_lines(), True
    while more:
        spot = Spot(offset, 0 if first else inner.position, first and tape.has_random_access)
        item = _read_plain(inner, spot, keep)
        if isinstance(item, Damage):
            find_start(inner, packed=False, plain=True)
        more, first = inner.skip_blank_lines(), False
        # The checksum ends a member, so its last record is good only if the member is.
        if more or not inflater.fault:
            yield item
    if inflater.fault:
        # Bad data can be unpacked for a while before it is noticed, and so overrun the next members.
        tape.seek(max(offset + 1, tape.position - 4 * STEP))
        find_start(tape, packed=True, plain=False)
        yield Damage(spot, *inflater.fault)


def _read_plain(tape: Tape, spot: Spot, keep: Keep) -> Record | Damage:
    start = tape.position
    try:
        return _read_record(tape, spot, keep)
    except RefusedError as error:
        tape.seek(start + 1)
        return Damage(spot, error.reason, error.detail)


def _read_record(tape: Tape, spot: Spot, keep: Keep) -> Record:
    start, head = tape.position, tape.peek(MAX_HEADERS)
    fields, block_start = _read_fields(head)
    if not _LENGTH.fullmatch(fields.get("content-length", "")):
        raise RefusedError("damaged record", "its length is not a number")
    size = block_start + int(fields["content-length"])
    http: Headers = {}
    status, body_start = None, block_start
    if fields.get("warc-type") in ("response", "revisit") and head.startswith(b"HTTP/", block_start, size):
        body_start = _end_of_headers(head[:size], block_start)
        status, http = _parse_headers(head[block_start:body_start])
    opening = head[body_start : min(size, body_start + 256)]
    record = Record(spot, fields, status and status[:3], http, body_start, size, opening)
    if size <= MAX_RECORD and keep(record):
        record = replace(record, raw=tape.peek(size))
    _leave(tape, start + size, b"\r\n\r\n" if head.startswith(b"WARC/") else b"\n")
    return record


def _read_fields(head: bytes) -> tuple[Headers, int]:
    if WARC_LINE.match(head):
        end = _end_of_headers(head, 0)
        if WARC_LINE.search(head, 1, end):
            raise RefusedError("damaged record", "another record begins among its headers")
        return _parse_headers(head[:end])[1], end
    if line := ARC_LINE.match(head):
        url, date, mime, length = map(_PARSER.decode_header, line.groups())
        fields = {"warc-type": "response", "warc-target-uri": url, "content-length": length}
        return fields | {"warc-date": f"{date[:8]}T{date[8:14]}", "content-type": mime}, line.end()
    raise RefusedError("damaged record", _NO_HEADER)


def _end_of_headers(head: bytes, start: int) -> int:
    blank = _END_OF_HEADERS.search(head, start)
    if not blank and len(head) == MAX_HEADERS:
        raise RefusedError("damaged record", f"its headers do not end within {MAX_HEADERS >> 10} KB")
    return blank.end() if blank else len(head)


def _parse_headers(lines: bytes) -> tuple[str, Headers]:
    """The first line without its protocol, and the headers."""
    parsed = _PARSER.parse(BytesIO(lines))
    headers: Headers = {}
    for name, value in parsed.headers:
        key = name.lower()
        headers[key] = f"{headers[key]}\n{value}" if key in headers else value
    return parsed.statusline, headers


def _leave(tape: Tape, end: int, separator: bytes) -> None:
    """Go to the end of a record, and check that its length was true."""
    tape.seek(end - 1)
    if tape.position != end - 1 or not tape.peek(1):
        raise RefusedError("cut-off archive", "the data ends before the record does")
    tape.position = end
    if tape.peek(len(separator)) == separator or not tape.skip_blank_lines():
        return
    if not starts_record(tape.peek(LINE)):
        raise RefusedError("damaged record", "it does not end where its length says")

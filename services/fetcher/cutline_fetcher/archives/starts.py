"""Where records begin: how an archive is recognised, and how reading resumes after damage."""

import re
import zlib
from math import inf
from pathlib import Path

from cutline_fetcher.archives.tape import STEP, Tape
from cutline_fetcher.documents import ARCHIVE_NAME

GZIP = b"\x1f\x8b\x08"
ZSTANDARD = b"\x28\xb5\x2f\xfd"
LINE = 1 << 13
WARC_LINE = re.compile(rb"WARC/\d\.\d{1,2}\r?\n")
# Version 2 of ARC puts five more fields between the type and the length.
ARC_LINE = re.compile(
    rb"(?P<url>[a-z]{3,8}:[^\r\n]{1,8000}?) \S{1,45} (?P<date>\d{12,16}) "
    rb"(?P<type>[^\r\n]{0,2000}) (?P<length>\d{1,18})\r?\n"
)

_MEMBER = re.compile(GZIP)
_PLAIN = (re.compile(rb"WARC/\d"), re.compile(rb"\n(?=[a-z]{3,8}:)"))
_OVERLAP = 16
"""More than any of those patterns spans."""


def is_archive(path: Path) -> bool:
    """Whether a file is a web archive, by its name or else by its first bytes."""
    if ARCHIVE_NAME.search(path.name):
        return not path.is_dir()
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            head = file.read(LINE)
    except OSError:
        return False
    return starts_record(head) or starts_member(head)


def starts_record(head: bytes) -> bool:
    return bool(WARC_LINE.match(head) or ARC_LINE.match(head))


def starts_member(head: bytes) -> bool:
    """Whether this is a gzip member with a record in it, and not a compressed reply or chance bytes."""
    if not head.startswith(GZIP):
        return False
    inflater, text = zlib.decompressobj(zlib.MAX_WBITS | 16), b""
    try:
        # A little first, so that damage further on does not hide a good start.
        text = inflater.decompress(head, 16)
        text += inflater.decompress(inflater.unconsumed_tail, LINE)
    except zlib.error:
        return starts_record(text)
    return starts_record(text)


def find_start(tape: Tape, *, packed: bool, plain: bool, within: float = inf) -> bool:
    """Go to the next gzip member or plain record, and say whether there is one.

    The reach starts small, so that a near start costs little however many false ones lie beyond it.
    """
    end, reach = tape.position + within, 64
    while tape.position < end and (window := tape.peek(reach + _OVERLAP + LINE)):
        if (at := _first_start(window, reach + _OVERLAP, packed, plain)) is not None:
            tape.position += at
            return True
        tape.position += min(reach, len(window))
        reach = min(2 * reach, STEP)
    return False


def _first_start(window: bytes, end: int, packed: bool, plain: bool) -> int | None:
    """One pattern for all the forms would lose `re`'s quick search for a prefix."""
    first = None
    for pattern in (_MEMBER,) * packed + _PLAIN * plain:
        begins = starts_member if pattern is _MEMBER else starts_record
        for found in pattern.finditer(window, 0, end if first is None else first):
            at = found.start() + (found[0] == b"\n")
            if begins(window[at : at + LINE]):
                first = at
                break
    return first

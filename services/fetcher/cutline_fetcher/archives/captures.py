"""A capture is what one record says about one URL at one time."""

import json
import re
from datetime import UTC, datetime
from typing import Literal, NamedTuple, Self

from cutline_common.errors import RefusedError
from cutline_common.urls import resolve
from cutline_fetcher.archives.records import Record, Spot
from cutline_fetcher.documents import may_be_page

Kind = Literal["page", "file", "redirect"]

_REDIRECTS = ("301", "302", "303", "307", "308")
_PAGE_TYPES = ("text/html", "application/xhtml")
_UNKNOWN_TYPES = ("", "no-type", "unk", "application/octet-stream", "application/unknown")
# Servers send pictures under many wrong types, but not under these.
_OTHER_TYPES = re.compile(r"video/|audio/|font|script|css|json|pdf|flash|zip|wasm|warc|rss|atom")
_MARKUP = re.compile(rb"(\xef\xbb\xbf)?\s*<(!doctype html|html|head|body|title|!--(?!.*<svg))", re.I | re.S)
# A script that serves pictures often forgets to set their type, and so sends them as HTML.
_PICTURE = re.compile(rb"\xff\xd8\xff|\x89PNG|GIF8[79]a|RIFF....WEBP", re.S)
_LATEST = datetime(9000, 1, 1, tzinfo=UTC).timestamp()


class Revisit(NamedTuple):
    """The ways in which a record with no body names the record that has it."""

    record_id: str
    url: str
    time: float | None


class Capture(NamedTuple):
    time: float
    url: str
    kind: Kind
    volume: str
    offset: int
    inside: int
    direct: bool
    size: int
    digest: str = ""
    robots: str = ""
    """The X-Robots-Tag lines."""
    location: str = ""
    revisit: Revisit | None = None

    @property
    def spot(self) -> Spot:
        return Spot(self.offset, self.inside, self.direct)

    @property
    def address(self) -> str:
        """Names the record among all of a job's, and sorts in the order of its file."""
        return f"{self.volume} {self.offset:013} {self.inside:013}"

    def to_json(self) -> str:
        return json.dumps(self, separators=(",", ":"))

    @classmethod
    def from_json(cls, text: str) -> Self:
        capture = cls(*json.loads(text))
        return capture._replace(revisit=Revisit(*capture.revisit)) if capture.revisit else capture


def capture_of(record: Record, volume: str) -> Capture | None:
    """None for a record that can be neither a page, nor a picture, nor the way to one."""
    fields, url = record.fields, _web_url(record.fields.get("warc-target-uri", ""))
    if not url or fields.get("warc-type") not in ("response", "resource", "revisit"):
        return None
    is_revisit = fields["warc-type"] == "revisit"
    location = resolve(url, record.header("location")) if record.status in _REDIRECTS else None
    kind = "redirect" if location else _kind(record, url, is_revisit)
    if kind is None:
        return None
    time = _time(fields.get("warc-date", ""))
    if time is None:
        raise RefusedError("damaged record", "it has no valid date")
    if "warc-segment-number" in fields:
        raise RefusedError("segmented record", "a record that is split into segments is not read")
    # The digest in a "not modified" record may be that of its own empty body.
    has_digest = record.status != "304" and "not-modified" not in fields.get("warc-profile", "")
    return Capture(
        time,
        url,
        kind,
        volume,
        record.spot.offset,
        record.spot.inside,
        record.spot.direct,
        record.size,
        digest=fields.get("warc-payload-digest", "").lower() if has_digest else "",
        robots=record.http.get("x-robots-tag", ""),
        location=location or "",
        revisit=_revisit(record, url) if is_revisit and not location else None,
    )


def has_failed(record: Record) -> bool:
    is_unchanged = record.status == "304" and record.fields.get("warc-type") == "revisit"
    return record.status not in (None, "200", "203") and not is_unchanged


def is_other_type(record: Record) -> bool:
    return bool(_OTHER_TYPES.search(record.content_type.partition(";")[0].lower()))


def _kind(record: Record, url: str, is_revisit: bool) -> Kind | None:
    if has_failed(record) or is_other_type(record):
        return None
    if not is_revisit and record.body_start >= record.size:
        return None
    mime = record.content_type.partition(";")[0].strip().lower()
    if mime.startswith(_PAGE_TYPES):
        return "file" if _PICTURE.match(record.opening) else "page"
    if mime not in _UNKNOWN_TYPES:
        return "file"
    if is_revisit:
        # Only its original knows, and that may be in another file.
        return "page" if may_be_page(url) else "file"
    return "page" if _MARKUP.match(record.opening) else "file"


def _revisit(record: Record, url: str) -> Revisit:
    return Revisit(
        record.fields.get("warc-refers-to", "").strip("<>"),
        _web_url(record.fields.get("warc-refers-to-target-uri", "")) or url,
        _time(record.fields.get("warc-refers-to-date", "")),
    )


def _web_url(target: str) -> str | None:
    """wget puts angle brackets round a URI, as a slip in the WARC 1.0 grammar told it to."""
    target = target.removeprefix("<").removesuffix(">")
    return resolve(target, "") if target[:4].lower() == "http" else None


def _time(date: str) -> float | None:
    try:
        moment = datetime.fromisoformat(date)
    except ValueError:
        return None
    time = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return time if 0 <= time < _LATEST else None

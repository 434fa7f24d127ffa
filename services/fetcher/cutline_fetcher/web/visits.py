"""One request for a page, made once in a job."""

import zlib
from dataclasses import dataclass

from cutline_common.errors import RefusedError
from cutline_common.messages import FetchedPage, Validators
from cutline_common.page import decode_html
from cutline_common.picture import Record
from cutline_fetcher.context import Context
from cutline_fetcher.documents import MAX_DOCUMENT_BYTES, Kind, kind_of, may_be_document, unpacked
from cutline_fetcher.listed import add_listed
from cutline_fetcher.reading import Reading, read
from cutline_fetcher.web.reply import Ask, Reply
from cutline_fetcher.web.session import Permit, Session

_ASK = Ask(
    "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.5",
    MAX_DOCUMENT_BYTES,
    wanted=may_be_document,
)


@dataclass(frozen=True)
class Visit:
    reply: Reply
    """Its body is kept only if it is not a page."""
    kind: Kind = "other"
    html: str = ""
    reading: Reading | None = None


class _Saved(Record):
    """A reply that another page's task fetched, kept for the page's own."""

    status: int
    location: str | None
    validators: Validators | None
    robots_tags: tuple[str, ...]
    html: str | None


class Summary(Record):
    """The note on a page's address: enough to tell whether the page can stand for another."""

    title: int = 0
    pictures: frozenset[int] = frozenset()
    """Empty unless the page may be indexed and calls itself canonical."""
    saved: _Saved | None = None

    def covers(self, reading: Reading) -> bool:
        shown = _marks(reading)
        return shown == self.pictures or (shown < self.pictures and self.title == _mark(reading.title))


class Visits:
    def __init__(self, context: Context, session: Session) -> None:
        self._context = context
        self._session = session

    async def own(self, permit: Permit, earlier: FetchedPage | None, follow: bool) -> Visit:
        """For the page's own task."""
        url, made = permit.route.url, []

        async def make(_: str) -> str:
            made.append(await self.request(permit, earlier, follow))
            return _summary(url, made[0]).model_dump_json(exclude_defaults=True)

        note = await self._session.once.one(f"visit:{url}", make)
        if made:
            return made[0]
        if (saved := Summary.model_validate_json(note).saved) is None:
            return await self.request(permit, earlier, follow)  # This task is being run again.
        reply = Reply(saved.status, b"", "", saved.location, saved.validators, saved.robots_tags)
        if saved.status not in (200, 203, 304):
            return Visit(reply)
        if saved.html is None or not self._context.blobs.has("html", saved.html):
            return await self.request(permit, earlier, follow)
        return self._read(url, reply, self._context.blobs.html(saved.html), earlier, follow)

    async def peek(self, permit: Permit) -> Summary:
        """Ahead of the page's own task, for which the reply is kept."""
        url = permit.route.url

        async def make(_: str) -> str:
            try:
                visit = await self.request(permit, self._context.earlier(url), follow=False)
            except RefusedError:
                return "{}"
            summary, reply = _summary(url, visit), visit.reply
            if visit.reading and visit.reading.opt_outs.reason:
                return summary.model_dump_json()  # A page that opted out is never stored.
            saved = _Saved(
                status=reply.status,
                location=reply.location,
                validators=reply.validators,
                robots_tags=reply.robots_tags,
                html=self._context.blobs.put_html(url, visit.html) if visit.reading else None,
            )
            return summary.model_copy(update={"saved": saved}).model_dump_json()

        return Summary.model_validate_json(await self._session.once.one(f"visit:{url}", make))

    async def request(self, permit: Permit, earlier: FetchedPage | None, follow: bool) -> Visit:
        url, blobs = permit.route.url, self._context.blobs
        validators = earlier.validators if earlier and blobs.has("html", earlier.html) else None
        reply = await self._session.get(permit, _ASK._replace(validators=validators))
        if reply.status == 304 and earlier and validators:
            tags = (*reply.robots_tags, "noai") if earlier.no_ai else reply.robots_tags
            reply = reply._replace(validators=validators, robots_tags=tags)
            return self._read(url, reply, blobs.html(earlier.html), earlier, follow)
        if reply.is_outage:
            reply.check()  # Raised before the note is written, so that the next try asks again.
        if reply.status not in (200, 203):
            return Visit(reply)
        body = unpacked(reply.body)
        kind = kind_of(body) if body else "other"
        if kind == "page" or (kind != "sitemap" and "html" in reply.content_type and body):
            html = decode_html(body, reply.content_type)
            return self._read(url, reply._replace(body=b""), html, earlier, follow)
        return Visit(reply._replace(body=body), kind)

    def _read(self, url: str, reply: Reply, html: str, earlier: FetchedPage | None, follow: bool) -> Visit:
        html = add_listed(self._context, url, html, earlier)
        return Visit(reply, "page", html, read(html, url, reply.robots_tags, follow))


def _summary(url: str, visit: Visit) -> Summary:
    reading = visit.reading
    if reading is None or reading.opt_outs.reason or reading.canonical not in (None, url):
        return Summary()
    return Summary(title=_mark(reading.title), pictures=_marks(reading))


def _marks(reading: Reading) -> frozenset[int]:
    """An opt-out counts as a picture does, so that it is not lost with a page that gives way."""
    shown = [picture.urls[0] for picture in reading.pictures]
    return frozenset(map(_mark, shown + ["noai"] * reading.opt_outs.no_ai))


def _mark(text: str | None) -> int:
    return zlib.crc32((text or "").encode(errors="replace"))

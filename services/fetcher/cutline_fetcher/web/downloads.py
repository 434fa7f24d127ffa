"""The images of a live page: one version of each, each address once in a job."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass, field

from cutline_common.blobs import Shelf
from cutline_common.errors import RefusedError, TransientError
from cutline_common.messages import Drop, FetchedImage, FetchedPage, Validators
from cutline_common.picture import Record
from cutline_fetcher.context import Context
from cutline_fetcher.documents import MAX_IMAGE_BYTES, is_html
from cutline_fetcher.optouts import opt_outs
from cutline_fetcher.reading import Wanted, read
from cutline_fetcher.web.guard import Access
from cutline_fetcher.web.once import together
from cutline_fetcher.web.outages import DOWN
from cutline_fetcher.web.reply import MAX_REDIRECTS, NO_ANSWER, Ask, Reply
from cutline_fetcher.web.robots import FORBIDDEN
from cutline_fetcher.web.session import Permit, Session
from cutline_fetcher.web.stand_ins import is_login_address

BATCH = 64
TRIES = 3
RETRY_SECONDS = 0.25
_ASK = Ask("image/*,*/*;q=0.5", MAX_IMAGE_BYTES)
_OPTED_OUT = ("noindex", "noimageindex")
_MAY_PASS = (*NO_ANSWER, "TLS error", "HTTP 401", "HTTP 403")
_NOT_WORTH_RETRYING = (*NO_ANSWER, DOWN, "host is busy")


class _Outcome(Record):
    """The note on one image address: a redirect, bytes, or a failure."""

    to: str | None = None
    sha256: str | None = None
    validators: Validators | None = None
    no_ai: bool = False
    reason: str = ""
    detail: str = ""
    passing: bool = False
    """The failure says nothing of the image itself."""


@dataclass
class _Search:
    """The search for one picture's bytes, through its versions and their redirects."""

    picture: Wanted
    page_access: Access
    earlier: Mapping[str, FetchedImage]
    page_changed: bool
    failures: list[_Outcome] = field(default_factory=list)
    hops: list[tuple[str, Access]] = field(default_factory=list)
    found: FetchedImage | None = None
    opted_out: _Outcome | None = None
    no_ai: bool = False
    """A redirect on the way said so."""

    @property
    def is_open(self) -> bool:
        return not (self.found or self.opted_out) and len(self.failures) < len(self.picture.versions)

    @property
    def version(self) -> str:
        return self.picture.versions[len(self.failures)]

    @property
    def next(self) -> tuple[str, Access]:
        return self.hops[-1] if self.hops else (self.version, self.page_access)

    @property
    def key(self) -> str:
        """Many images may redirect to one stand-in, whose "not modified" must not give one's bytes to all."""
        earlier = self.earlier.get(self.version) if self.hops else None
        return f"image:{self.next[0]} {earlier.sha256 if earlier else ''}"

    def advance(self, outcome: _Outcome, access: Access) -> None:
        earlier = self.earlier.get(self.version)
        self.no_ai |= outcome.no_ai
        if outcome.to and len(self.hops) < MAX_REDIRECTS:
            self.hops.append((outcome.to, access))
        elif outcome.sha256:
            self.found = FetchedImage(
                position=self.picture.position,
                url=self.version,
                sha256=outcome.sha256,
                validators=outcome.validators,
                no_ai=self.no_ai,
            )
        elif outcome.passing and earlier:
            self.found = earlier.model_copy(update={"position": self.picture.position})
        elif outcome.reason in _OPTED_OUT:
            self.opted_out = outcome
        else:
            self.failures.append(_Outcome(reason="redirect loop") if outcome.to else outcome)
            self.hops = []

    def result(self) -> tuple[FetchedImage | None, Drop | None]:
        """A picture without bytes is still indexed by its text, unless its host opted out."""
        if self.found:
            return self.found, None
        cause = self.opted_out or self.failures[0]
        barred = cause.reason in (FORBIDDEN, *_OPTED_OUT)
        drop = Drop(
            what="image", url=self.picture.urls[0], reason=cause.reason, detail=cause.detail, routine=barred
        )
        return None if barred or self.opted_out else self.picture.without_bytes(), drop


class Downloads:
    def __init__(self, context: Context, session: Session) -> None:
        self._context = context
        self._session = session

    async def images(
        self, pictures: list[Wanted], access: Access, earlier: FetchedPage | None, html: str
    ) -> tuple[list[FetchedImage], list[Drop]]:
        """`earlier` is the page as the index has it, and `html` is the key of its markup now."""
        if not self._context.job.pixels:
            return [picture.without_bytes() for picture in pictures], []
        known = {image.url: image for image in earlier.images if image.sha256} if earlier else {}
        changed = earlier is None or earlier.html != html
        searches = [_Search(picture, access, known, changed) for picture in pictures]
        for search in searches:
            if search.picture.inline is not None:
                search.found = self._context.inline(search.picture)
        for start in range(0, len(searches), BATCH):
            while batch := [search for search in searches[start : start + BATCH] if search.is_open]:
                await self._step(batch)
        if earlier:
            self._keep_out(searches, earlier)
        results = [search.result() for search in searches]
        return [image for image, _ in results if image], [drop for _, drop in results if drop]

    def _keep_out(self, searches: list[_Search], earlier: FetchedPage) -> None:
        """A picture that its host barred last time does not come back because the host gives no answer."""
        indexed = {image.url for image in earlier.images}
        unanswered = [
            search
            for search in searches
            if not (search.found or search.opted_out)
            and search.failures[0].passing
            and indexed.isdisjoint(search.picture.urls)
        ]
        if unanswered:
            shown = read(self._context.html_of(earlier), earlier.base_url, follow=False).pictures
            left_out = {picture.urls[0] for picture in shown}
            for search in unanswered:
                if search.picture.urls[0] in left_out:
                    search.opted_out = search.failures[0]

    async def _step(self, batch: list[_Search]) -> None:
        permits = await together([self._permit(search) for search in batch])
        allowed = [(search, permit) for search, permit in zip(batch, permits, strict=True) if permit]
        work = {search.key: (permit, search) for search, permit in allowed}

        async def download(key: str) -> str:
            permit, search = work[key]
            return (await self._download(permit, self._stored(search))).model_dump_json(exclude_defaults=True)

        notes = await self._session.once.each(work, download)
        for search, permit in allowed:
            search.advance(_Outcome.model_validate_json(notes[search.key]), permit.route.access)

    async def _permit(self, search: _Search) -> Permit | None:
        """None if the search has moved on without a request."""
        url, access = search.next
        try:
            permit = await self._session.permit(url, access)
        except RefusedError as error:
            # An expired login redirects to a form that robots.txt often forbids.
            search.advance(_failure(error, passing=bool(search.hops) and is_login_address(url)), access)
            return None
        # With no validators, the only sign of a new image is a change in its page.
        if not search.page_changed and (stored := self._stored(search)) and not stored.validators:
            search.advance(_Outcome(sha256=stored.sha256, no_ai=stored.no_ai), access)
            return None
        return permit

    async def _download(self, permit: Permit, earlier: FetchedImage | None) -> _Outcome:
        try:
            reply = await self._persist(
                permit, _ASK._replace(validators=earlier.validators if earlier else None)
            )
        except RefusedError as error:
            return _failure(error)
        wishes = opt_outs(headers=reply.robots_tags)
        if reply.location:
            return _Outcome(to=reply.location, no_ai=wishes.no_ai)
        if wishes.reason:
            return _Outcome(reason=wishes.reason)
        if reply.status == 304 and earlier:
            no_ai = earlier.no_ai or wishes.no_ai
            return _Outcome(sha256=earlier.sha256, validators=earlier.validators, no_ai=no_ai)
        if not reply.body or is_html(reply.body):
            # An error or login page may stand in for an image that is still there.
            return _Outcome(reason="not an image", detail=reply.content_type[:100], passing=True)
        sha256 = self._context.blobs.put_image(reply.body, self._context.job.keep_originals)
        return _Outcome(sha256=sha256, validators=reply.validators, no_ai=wishes.no_ai)

    async def _persist(self, permit: Permit, ask: Ask, tries: int = TRIES) -> Reply:
        """The ledger retries pages, so an image is retried here."""
        try:
            reply = await self._session.get(permit, ask)
            reply.check()
        except TransientError as error:
            if tries == 1 or error.reason in _NOT_WORTH_RETRYING:
                raise
            await asyncio.sleep(RETRY_SECONDS * 2 ** (TRIES - tries))
            return await self._persist(permit, ask, tries - 1)
        return reply

    def _stored(self, search: _Search) -> FetchedImage | None:
        """The image as an earlier run found it, if the store still has all that this job needs of it."""
        image = search.earlier.get(search.version)
        shelf: Shelf = "originals" if self._context.job.keep_originals else "measures"
        return image if image and image.sha256 and self._context.blobs.has(shelf, image.sha256) else None


def _failure(error: RefusedError, passing: bool = False) -> _Outcome:
    passing |= isinstance(error, TransientError) or error.reason in _MAY_PASS
    return _Outcome(reason=error.reason, detail=error.detail, passing=passing)

"""An archived page, with its pictures."""

from cutline_common.errors import RefusedError
from cutline_common.messages import Drop, Fetched, FetchedImage, FetchedPage, Task
from cutline_common.page import decode_html
from cutline_fetcher.archives.bodies import read_body
from cutline_fetcher.archives.captures import Capture
from cutline_fetcher.archives.catalogue import Catalogue, Match
from cutline_fetcher.archives.copies import Copies
from cutline_fetcher.archives.earlier import Earlier, validators_of
from cutline_fetcher.archives.joining import Joiner, provenance, room_for, unusable
from cutline_fetcher.context import Context
from cutline_fetcher.documents import MAX_DOCUMENT_BYTES
from cutline_fetcher.reading import Reading, Wanted, read
from cutline_fetcher.tasks import skipped


class PageReader:
    def __init__(self, context: Context, copies: Copies, earlier: Earlier) -> None:
        self._context = context
        self._catalogue = Catalogue(context.notes)
        self._copies = copies
        self._earlier = earlier
        self._joiner = Joiner(context, self._catalogue, copies, earlier)

    def read(self, task: Task) -> Fetched:
        capture = Capture.from_json(task.detail)
        if not self._context.patterns.allows_page(capture.url):
            return _left_out(capture, "excluded")
        if self._context.removed([capture.url]):
            return _left_out(capture, "removed")
        if (original := self._catalogue.original_of(capture)) is None:
            return self._read_from_index(task, capture)
        if original.kind != "page":
            return Fetched()
        try:
            with room_for(original):
                record = self._copies.record_of(original)
                html = decode_html(read_body(record, MAX_DOCUMENT_BYTES), record.content_type)
                reading = read(html, capture.url, Match(capture, original).robots, follow=False)
        except RefusedError as error:
            return Fetched(drops=(unusable(original, error),))
        return self._fetched(task, capture, html, reading)

    def rejoin(self, task: Task) -> Fetched:
        """Give a page of an earlier run the pictures that this run's archives hold for it."""
        page = self._earlier.page_by_id(task.detail)
        if page is None or not self._context.patterns.allows_page(page.url):
            return Fetched()
        time = page.captured_at.timestamp()
        [captures] = self._catalogue.load([page.url])
        if any((capture.url, capture.time) == (page.url, time) for capture in captures):
            return Fetched()  # This run reads the page itself.
        before = {image.position: image for image in page.images}
        reading = read(self._context.blobs.html(page.html), page.base_url, follow=False)
        pictures, _ = self._context.permitted([one for one in reading.pictures if one.position in before])
        joined, drops = self._join(pictures, time, before)
        images = tuple(filter(None, (before | joined).values()))
        changed = None if images == page.images else page.model_copy(update={"images": images})
        return Fetched(page=changed, drops=tuple(drops))

    def _read_from_index(self, task: Task, capture: Capture) -> Fetched:
        """A revisit of a page that an earlier run read."""
        if (original := self._earlier.original_of(capture)) is None:
            return _left_out(capture, "revisit of a capture that is not in the archives")
        html = self._context.blobs.html(original.html)
        robots = capture.robots.splitlines() + ["noai"] * original.no_ai
        return self._fetched(task, capture, html, read(html, capture.url, robots, follow=False))

    def _fetched(self, task: Task, capture: Capture, html: str, reading: Reading) -> Fetched:
        if reason := reading.opt_outs.reason:
            return _left_out(capture, reason)
        where = provenance(self._context.job, capture)
        page = FetchedPage(
            url=capture.url,
            base_url=capture.url,
            html=self._context.blobs.put_html(capture.url, html),
            captured_at=where.captured_at,
            capture=where,
            source=task.source,
            validators=validators_of(capture),
            no_ai=reading.opt_outs.no_ai,
        )
        pictures, left_out = self._context.permitted(reading.pictures)
        joined, drops = self._join(pictures, capture.time, self._earlier.images_on(page))
        page = page.model_copy(update={"images": tuple(filter(None, joined.values()))})
        return Fetched(page=page, drops=(*reading.furniture, *left_out, *drops))

    def _join(
        self, pictures: list[Wanted], time: float, before: dict[int, FetchedImage]
    ) -> tuple[dict[int, FetchedImage | None], list[Drop]]:
        """Both the images given and those returned are by position."""
        self._catalogue.load(url for picture in pictures for url in picture.urls)
        drops: list[Drop] = []
        join = self._joiner.join
        return {one.position: join(one, time, before.get(one.position), drops) for one in pictures}, drops


def _left_out(capture: Capture, reason: str) -> Fetched:
    return Fetched(drops=(skipped(capture.url, reason),))

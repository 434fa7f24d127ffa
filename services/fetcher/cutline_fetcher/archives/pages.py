"""An archived page, with each of its pictures joined to the capture that is nearest in time."""

import threading
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from datetime import UTC, datetime
from itertools import islice

from cutline_common.blobs import digest
from cutline_common.errors import RefusedError
from cutline_common.messages import Drop, Fetched, FetchedImage, FetchedPage, Task
from cutline_common.page import decode_html
from cutline_common.picture import Provenance
from cutline_fetcher.archives.bodies import read_body
from cutline_fetcher.archives.captures import Capture
from cutline_fetcher.archives.catalogue import Catalogue, Match
from cutline_fetcher.archives.copies import Copies
from cutline_fetcher.archives.scan import damage_at
from cutline_fetcher.archives.volumes import shown_name
from cutline_fetcher.context import Context
from cutline_fetcher.documents import MAX_DOCUMENT_BYTES, MAX_IMAGE_BYTES
from cutline_fetcher.optouts import opt_outs
from cutline_fetcher.reading import Wanted, read
from cutline_fetcher.tasks import skipped

SAME_VISIT = 24 * 3600
"""Seconds. A better version of a picture wins over a nearer capture of a poorer one within this time."""
CAPTURES_OF_A_VERSION = 3
LARGE_RECORD = 4 << 20

_ONE_LARGE_RECORD = threading.Lock()


class PageReader:
    def __init__(self, context: Context, copies: Copies) -> None:
        self._context = context
        self._job = context.job
        self._catalogue = Catalogue(context.notes)
        self._copies = copies

    def read(self, task: Task) -> Fetched:
        capture = Capture.from_json(task.detail)
        if not self._context.patterns.allows_page(capture.url):
            return _left_out(capture, "excluded")
        if self._context.removed([capture.url]):
            return _left_out(capture, "removed")
        if (original := self._catalogue.original_of(capture)) is None:
            return _left_out(capture, "revisit of a capture that is not in the archives")
        if original.kind != "page":
            return Fetched()
        try:
            with _room_for(original):
                record = self._copies.record_of(original)
                html = decode_html(read_body(record, MAX_DOCUMENT_BYTES), record.content_type)
                reading = read(html, capture.url, Match(capture, original).robots, follow=False)
        except RefusedError as error:
            return Fetched(drops=(_unusable(original, error),))
        if reason := reading.opt_outs.reason:
            return _left_out(capture, reason)
        pictures, drops = self._context.permitted(reading.pictures)
        self._catalogue.load(url for picture in pictures for url in picture.urls)
        images = [self._picture(picture, capture.time, drops) for picture in pictures]
        provenance = self._provenance(capture)
        fetched = FetchedPage(
            url=capture.url,
            base_url=capture.url,
            html=self._context.blobs.put_html(capture.url, html),
            captured_at=provenance.captured_at,
            capture=provenance,
            source=task.source,
            no_ai=reading.opt_outs.no_ai,
            images=tuple(filter(None, images)),
        )
        return Fetched(page=fetched, drops=(*reading.furniture, *drops))

    def _picture(self, picture: Wanted, time: float, drops: list[Drop]) -> FetchedImage | None:
        """None if it may not be indexed. Without bytes, it is still indexed by its text."""
        bare = picture.without_bytes()
        if picture.inline is not None:
            return self._context.inline(picture) if self._job.pixels else bare
        matches = self._matches(picture.urls, time)
        if not matches:
            drops.append(Drop(what="image", url=bare.url, reason="not in the archives", routine=True))
        for url, match in matches:
            asked = opt_outs(headers=match.robots)
            if asked.reason:
                drops.append(Drop(what="image", url=url, reason=asked.reason, routine=True))
                return None
            bare = bare.model_copy(update={"no_ai": bare.no_ai or asked.no_ai})
            try:
                sha256 = self._hand_over(match.original) if self._job.pixels else None
            except RefusedError as error:
                drops.append(_unusable(match.original, error))
                continue
            capture = self._provenance(match.capture, "im_")
            return bare.model_copy(update={"url": url, "sha256": sha256, "capture": capture})
        return bare

    def _matches(self, urls: Sequence[str], time: float) -> list[tuple[str, Match]]:
        """Captures of any version, the most fitting first. A link to a full-size file may be to a page."""
        found = [
            (abs(match.capture.time - time), url, match)
            for url in urls
            for match in islice(
                (match for match in self._catalogue.nearest(url, time) if match.original.kind == "file"),
                CAPTURES_OF_A_VERSION,
            )
        ]
        visit = min((distance for distance, _, _ in found), default=0) + SAME_VISIT
        return [(url, match) for _, url, match in sorted(found, key=lambda one: max(one[0], visit))]

    def _hand_over(self, original: Capture) -> str:
        """Read a record once for the whole job. Two tasks that race for it only repeat each other."""
        key = f"archive read {digest(original.address.encode())[:32]}"
        if (sha256 := self._context.notes.read([key])[0]) is None:
            with _room_for(original):
                data = read_body(self._copies.record_of(original), MAX_IMAGE_BYTES)
                sha256 = self._context.blobs.put_image(data, self._job.keep_originals)
            self._context.notes.write({key: sha256})
        return sha256

    def _provenance(self, capture: Capture, modifier: str = "") -> Provenance:
        """`im_` after the timestamp asks a replay tool for the bare image."""
        moment, prefix = datetime.fromtimestamp(capture.time, UTC), self._job.replay_prefix
        return Provenance(
            file=shown_name(capture.volume),
            offset=capture.offset + capture.inside,
            captured_at=moment,
            replay_url=f"{prefix.rstrip('/')}/{moment:%Y%m%d%H%M%S}{modifier}/{capture.url}"
            if prefix
            else None,
        )


def _room_for(capture: Capture) -> AbstractContextManager[object]:
    """Threads take turns with large records, so that memory does not grow with their number."""
    return _ONE_LARGE_RECORD if capture.size > LARGE_RECORD else nullcontext()


def _left_out(capture: Capture, reason: str) -> Fetched:
    return Fetched(drops=(skipped(capture.url, reason),))


def _unusable(capture: Capture, error: RefusedError) -> Drop:
    return damage_at(capture.volume, capture.spot, error.reason, f"{capture.url}: {error.detail}")

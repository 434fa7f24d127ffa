"""An archived page, with each of its pictures joined to the capture that is nearest in time."""

from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import islice

from cutline_common.blobs import Blobs, digest
from cutline_common.errors import RefusedError
from cutline_common.ledger.notes import Notes
from cutline_common.messages import Drop, Fetched, FetchedImage, FetchedPage, Job, Task
from cutline_common.page import Page, PageImage, decode_html, read_page
from cutline_common.picture import Provenance
from cutline_fetcher.archives.bodies import read_body
from cutline_fetcher.archives.captures import Capture
from cutline_fetcher.archives.catalogue import Catalogue, Match
from cutline_fetcher.archives.copies import Copies
from cutline_fetcher.archives.records import MAX_RECORD
from cutline_fetcher.archives.scan import damage_at
from cutline_fetcher.archives.volumes import shown_name
from cutline_fetcher.images import unfetched
from cutline_fetcher.optouts import opt_outs
from cutline_fetcher.patterns import Patterns

SAME_VISIT = 24 * 3600
"""Seconds. A better version of a picture wins over a nearer capture of a poorer one within this time."""
CAPTURES_OF_A_VERSION = 3


class PageReader:
    def __init__(self, job: Job, notes: Notes, blobs: Blobs, catalogue: Catalogue, copies: Copies) -> None:
        self._job = job
        self._notes = notes
        self._blobs = blobs
        self._catalogue = catalogue
        self._copies = copies
        self._patterns = Patterns(job)

    def read(self, task: Task) -> Fetched:
        capture = Capture.from_json(task.detail)
        if not self._patterns.allows_page(capture.url):
            return _left_out(capture, "excluded")
        if (original := self._catalogue.original_of(capture)) is None:
            return _left_out(capture, "revisit of a capture that is not in these archives")
        if original.kind != "page":
            return Fetched()
        try:
            record = self._copies.record_of(original)
            html = decode_html(read_body(record, MAX_RECORD), record.content_type)
            page = read_page(html, capture.url)
        except RefusedError as error:
            return Fetched(drops=(_unusable(original, error),))
        asked = opt_outs(page.robots, Match(capture, original).robots)
        if asked.reason:
            return _left_out(capture, asked.reason)
        images, drops = self._join(page, capture.time)
        provenance = self._provenance(capture)
        fetched = FetchedPage(
            url=capture.url,
            base_url=capture.url,
            html=self._blobs.put_html(capture.url, html),
            captured_at=provenance.captured_at,
            capture=provenance,
            source=task.source,
            no_ai=asked.no_ai,
            images=tuple(images),
        )
        return Fetched(page=fetched, drops=tuple(drops))

    def _join(self, page: Page, time: float) -> tuple[list[FetchedImage], list[Drop]]:
        wanted, drops = unfetched(page)
        self._catalogue.load(url for image in wanted for url in page.images[image.position].urls)
        joined = (self._picture(page.images[image.position], time, drops) for image in wanted)
        return [image for image in joined if image], drops

    def _picture(self, image: PageImage, time: float, drops: list[Drop]) -> FetchedImage | None:
        """None if it may not be indexed. Without bytes, it is still indexed by its text."""
        bare = FetchedImage(position=image.position, url=image.urls[0])
        urls = [url for url in image.urls if self._patterns.allows_image(url)]
        if not urls:
            drops.append(Drop(what="image", url=bare.url, reason="excluded", routine=True))
            return None
        if image.inline is not None:
            return (
                bare.model_copy(update={"sha256": self._keep(image.inline_bytes())})
                if self._job.pixels
                else bare
            )
        matches = self._matches(urls, time)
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
        if (sha256 := self._notes.read([key])[0]) is None:
            sha256 = self._keep(read_body(self._copies.record_of(original), MAX_RECORD))
            self._notes.write({key: sha256})
        return sha256

    def _keep(self, data: bytes) -> str:
        return self._blobs.put_image(data, self._job.keep_originals)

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


def _left_out(capture: Capture, reason: str) -> Fetched:
    return Fetched(drops=(Drop(what="page", url=capture.url, reason=reason, routine=True),))


def _unusable(capture: Capture, error: RefusedError) -> Drop:
    return damage_at(capture.volume, capture.spot, error.reason, f"{capture.url}: {error.detail}")

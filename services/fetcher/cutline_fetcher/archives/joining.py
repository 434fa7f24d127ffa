"""A picture is joined to the capture that is nearest in time to its page's."""

import threading
from contextlib import AbstractContextManager, nullcontext
from datetime import UTC, datetime
from itertools import islice
from typing import NamedTuple

from cutline_common.blobs import digest
from cutline_common.errors import RefusedError
from cutline_common.messages import Drop, FetchedImage, Job
from cutline_common.picture import Provenance
from cutline_fetcher.archives.bodies import read_body
from cutline_fetcher.archives.captures import Capture
from cutline_fetcher.archives.catalogue import Catalogue, Match
from cutline_fetcher.archives.copies import Copies
from cutline_fetcher.archives.earlier import Earlier
from cutline_fetcher.archives.records import Record
from cutline_fetcher.archives.scan import damage_at
from cutline_fetcher.archives.volumes import shown_name
from cutline_fetcher.context import Context
from cutline_fetcher.documents import MAX_IMAGE_BYTES, is_html
from cutline_fetcher.optouts import opt_outs
from cutline_fetcher.reading import Wanted

SAME_VISIT = 24 * 3600
"""Seconds. A better version of a picture wins over a nearer capture of a poorer one within this time."""
CAPTURES_OF_A_VERSION = 3
LARGE_RECORD = 4 << 20

_ONE_LARGE_RECORD = threading.Lock()


class _Choice(NamedTuple):
    url: str
    distance: float
    robots: list[str]
    found: Match | FetchedImage


class Joiner:
    def __init__(self, context: Context, catalogue: Catalogue, copies: Copies, earlier: Earlier) -> None:
        self._context = context
        self._job = context.job
        self._catalogue = catalogue
        self._copies = copies
        self._earlier = earlier

    def join(
        self, picture: Wanted, time: float, before: FetchedImage | None, drops: list[Drop]
    ) -> FetchedImage | None:
        """None if it may not be indexed. `before` is what an earlier run gave it on this same page."""
        bare = picture.without_bytes()
        if picture.inline is not None:
            return self._context.inline(picture) if self._job.pixels else bare
        choices = self._choices(picture.urls, time, before) or self._from_other_pages(picture.urls, time)
        if not choices:
            drops.append(Drop(what="image", url=bare.url, reason="not in the archives", routine=True))
        for url, _, robots, found in choices:
            asked = opt_outs(headers=robots)
            if asked.reason:
                drops.append(Drop(what="image", url=url, reason=asked.reason, routine=True))
                return None
            bare = bare.model_copy(update={"no_ai": bare.no_ai or asked.no_ai})
            if isinstance(found, FetchedImage):
                return found.model_copy(
                    update={"position": bare.position, "no_ai": bare.no_ai or found.no_ai}
                )
            try:
                sha256 = self._hand_over(found.original) if self._job.pixels else None
            except RefusedError as error:
                drops.append(unusable(found.original, error))
                continue
            capture = provenance(self._job, found.capture, "im_")
            return bare.model_copy(update={"url": url, "sha256": sha256, "capture": capture})
        return bare

    def _choices(self, urls: tuple[str, ...], time: float, before: FetchedImage | None) -> list[_Choice]:
        """Captures of any version, the most fitting first. A link to a full-size file may be to a page."""
        choices = [
            _Choice(url, abs(match.capture.time - time), match.robots, match)
            for url in urls
            for match in islice(
                (match for match in self._catalogue.nearest(url, time) if match.original.kind == "file"),
                CAPTURES_OF_A_VERSION,
            )
        ]
        # Last among equals, so that a file that has moved is known by its new path.
        if before and before.capture and before.sha256 and before.url in urls:
            choices.append(
                _Choice(before.url, abs(before.capture.captured_at.timestamp() - time), [], before)
            )
        visit = min((choice.distance for choice in choices), default=0) + SAME_VISIT
        return sorted(choices, key=lambda one: (max(one.distance, visit), urls.index(one.url), one.distance))

    def _from_other_pages(self, urls: tuple[str, ...], time: float) -> list[_Choice]:
        """An image of an earlier run. This run's revisit records of it may have opted out since."""
        if (image := self._earlier.image(urls, time)) is None:
            return []
        [revisits] = self._catalogue.load([image.url])
        robots = {line for revisit in revisits for line in revisit.robots.splitlines()}
        return [_Choice(image.url, 0, sorted(robots), image)]

    def _hand_over(self, original: Capture) -> str:
        """Read a record once for the whole job. Two tasks that race for it only repeat each other."""
        key = f"archive read {digest(original.address.encode())[:32]}"
        if (sha256 := self._context.notes.read([key])[0]) is None:
            with room_for(original):
                data = _whole_image(self._copies.record_of(original))
                sha256 = self._context.blobs.put_image(data, self._job.keep_originals)
            self._context.notes.write({key: sha256})
        return sha256


def _whole_image(record: Record) -> bytes:
    """Raise for a capture that is plainly of no use, so that the next nearest is tried."""
    if "warc-truncated" in record.fields:
        raise RefusedError("damaged image", "the crawler kept only its start")
    if is_html(data := read_body(record, MAX_IMAGE_BYTES)):
        raise RefusedError("not an image", "it is HTML")
    return data


def provenance(job: Job, capture: Capture, modifier: str = "") -> Provenance:
    """`im_` after the timestamp asks a replay tool for the bare image."""
    moment, prefix = datetime.fromtimestamp(capture.time, UTC), job.replay_prefix
    return Provenance(
        file=shown_name(capture.volume),
        offset=capture.offset + capture.inside,
        captured_at=moment,
        replay_url=f"{prefix.rstrip('/')}/{moment:%Y%m%d%H%M%S}{modifier}/{capture.url}" if prefix else None,
    )


def room_for(capture: Capture) -> AbstractContextManager[object]:
    """Threads take turns with large records, so that memory does not grow with their number."""
    return _ONE_LARGE_RECORD if capture.size > LARGE_RECORD else nullcontext()


def unusable(capture: Capture, error: RefusedError) -> Drop:
    return damage_at(capture.volume, capture.spot, error.reason, f"{capture.url}: {error.detail}")

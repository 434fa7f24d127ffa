"""What earlier runs took from other archives. A job's catalogue ends with it, so only the index knows."""

import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

from cutline_common.index import PictureIndex, keys
from cutline_common.index.facts import MAX_SIGHTINGS, StoredPage, sightings_under
from cutline_common.index.records import Sighting
from cutline_common.index.store import portions
from cutline_common.messages import FetchedImage, FetchedPage, Validators
from cutline_fetcher.archives.captures import Capture

_SIGHTINGS_AT_ONCE = 2000


def validators_of(capture: Capture) -> Validators | None:
    """A digest is to a revisit record what an entity tag is to a conditional request."""
    return Validators(etag=capture.digest) if capture.digest else None


class Earlier:
    def __init__(self, index: PictureIndex | None) -> None:
        self._index = index
        self._one_scan = threading.Lock()
        self._joined = lru_cache(maxsize=256)(self._find_joined)

    def images_on(self, page: FetchedPage) -> dict[int, FetchedImage]:
        """By position, what this same capture of the page was given before."""
        stored = self.page_by_id(keys.page(page))
        return {image.position: image for image in stored.images} if stored else {}

    def original_of(self, revisit: Capture) -> FetchedPage | None:
        """The page that a revisit repeats: one with its digest, or of the date that it states."""
        if self._index is None or revisit.revisit is None:
            return None
        _, url, time = revisit.revisit
        address, same = keys.address(url), validators_of(revisit)
        for body in self._index.facts.tagged("page", [address], MAX_SIGHTINGS).get(address, ()):
            page = StoredPage.model_validate_json(body).page
            if page and page.capture and ((same and page.validators == same) or _is_at(page, time)):
                return page
        return None

    def page_by_id(self, page_id: str) -> FetchedPage | None:
        return self._index.page_by_id(page_id) if self._index else None

    def image(self, urls: tuple[str, ...], time: float) -> FetchedImage | None:
        """The capture of one of these URLs, among those that other pages have, that is nearest to `time`."""
        if not (joined := self._joined(urls)):
            return None
        page_id, position = joined[min(joined, key=lambda other: (abs(other - time), other))]
        images = page.images if (page := self.page_by_id(page_id)) else ()
        return next((image for image in images if image.position == position and image.url in urls), None)

    def pages_wanting(self, captures: Sequence[Capture]) -> dict[str, str]:
        """The URL, by id, of each page that lacks one of these captures, or has one from further in time."""
        times = defaultdict(list)
        for capture in captures:
            times[keys.address(capture.url)].append(capture.time)
        with self._one_scan:  # Or each thread would fill a database cache of its own.
            return {
                sighting.page_id: sighting.picture.page_url
                for address, sighting in self._sightings(list(times))
                if _is_bettered(sighting, times[address])
            }

    def _find_joined(self, urls: tuple[str, ...]) -> dict[float, tuple[str, int]]:
        """By the time of the image's capture: a page that has it, and its position there."""
        return {
            picture.image_capture.captured_at.timestamp(): (sighting.page_id, sighting.position)
            for _, sighting in self._sightings(list(map(keys.address, urls)))
            if (picture := sighting.picture).image_capture and picture.sha256
        }

    def _sightings(self, addresses: Sequence[str]) -> Iterator[tuple[str, Sighting]]:
        if self._index is None or not addresses:
            return
        facts = self._index.facts
        for portion in portions(facts.count("sighting", addresses, MAX_SIGHTINGS), _SIGHTINGS_AT_ONCE):
            for address, found in sightings_under(facts, portion).items():
                yield from ((address, sighting) for sighting in found)


def _is_at(page: FetchedPage, time: float | None) -> bool:
    return time is not None and int(page.captured_at.timestamp()) == int(time)


def _is_bettered(sighting: Sighting, times: Sequence[float]) -> bool:
    page, image = sighting.picture.page_capture, sighting.picture.image_capture
    if page is None or image is None:
        return page is not None
    seen = page.captured_at.timestamp()
    return min(abs(time - seen) for time in times) < abs(image.captured_at.timestamp() - seen)

"""Every capture in a job's archives, by URL. It is kept in the job's notes, which all fetchers share."""

import hashlib
import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple
from urllib.parse import unquote_to_bytes

from cutline_common.ledger.notes import Notes
from cutline_fetcher.archives.captures import Capture

MAX_STEPS = 30
"""Captures, redirects among them, that are tried for one URL."""
_CACHED_CAPTURES = 50_000
_SCHEME_AND_WWW = re.compile(r"^https?://(?:[^/@]*@)?(?:www\d*\.)?")


class Match(NamedTuple):
    capture: Capture
    original: Capture
    """The capture that has the bytes: another one, if `capture` is a revisit."""

    @property
    def robots(self) -> list[str]:
        return (self.capture.robots or self.original.robots).splitlines()


def url_key(url: str) -> str:
    """As in replay tools, the scheme, `www.`, percent-encoding and the order of a query do not count.

    Unlike in those, letter case does, since image hosts give `aB.jpg` and `Ab.jpg` to different pictures.
    """
    path, _, query = _SCHEME_AND_WWW.sub("", url).partition("?")
    plain = unquote_to_bytes(path + "?" + "&".join(sorted(query.split("&"))))
    return "archive url " + hashlib.blake2b(plain, digest_size=12).hexdigest()


def enter(notes: Notes, entries: Sequence[tuple[Capture, str]]) -> None:
    """List each capture, given with its record id, under all the names by which it can be asked for."""
    by_url: defaultdict[str, list[str]] = defaultdict(list)
    originals: dict[str, str] = {}
    for capture, record_id in entries:
        line = capture.to_json()
        by_url[url_key(capture.url)].append(line + "\n")
        if not capture.revisit and not capture.location:
            originals |= dict.fromkeys(_original_keys(record_id, capture.digest), line)
    notes.append([(key, "".join(lines)) for key, lines in by_url.items()])
    notes.write(originals)


def _original_keys(record_id: str, digest: str) -> list[str]:
    return [f"archive {what} {name[:200]!a}" for what, name in (("id", record_id), ("sum", digest)) if name]


class Catalogue:
    """Asked only after every scan has ended, so what it has read stays true."""

    def __init__(self, notes: Notes) -> None:
        self._notes = notes
        self._cache: dict[str, list[Capture]] = {}
        self._cached = 0
        self._longest = 0

    def load(self, urls: Iterable[str]) -> list[list[Capture]]:
        """The captures of each URL, oldest first, in one round trip."""
        # A URL with more captures than the cache holds must not be read anew for every page.
        if self._cached > _CACHED_CAPTURES + 4 * self._longest:
            self._cache, self._cached = {}, 0
        cache, keys = self._cache, [url_key(url) for url in urls]
        if unknown := list({key for key in keys if key not in cache}):
            for key, note in zip(unknown, self._notes.read(unknown), strict=True):
                # A scan that was interrupted has listed some captures twice.
                cache[key] = sorted(map(Capture.from_json, set((note or "").splitlines())), key=_order)
                self._cached += 1 + len(cache[key])
                self._longest = max(self._longest, len(cache[key]))
        return [cache[key] for key in keys]

    def nearest(self, url: str, time: float, tried: set[Capture] | None = None) -> Iterator[Match]:
        """The replies that `url` led to, through redirects and revisits, nearest to `time` first."""
        tried = set() if tried is None else tried
        [captures] = self.load([url])
        middle = bisect(captures, time, key=lambda capture: capture.time)
        around = captures[max(0, middle - MAX_STEPS) : middle + MAX_STEPS]
        for capture in sorted(around, key=lambda capture: (abs(capture.time - time), capture.url != url)):
            if capture in tried or len(tried) >= MAX_STEPS:
                continue
            tried.add(capture)
            if capture.location:
                yield from self.nearest(capture.location, time, tried)
            elif original := self.original_of(capture):
                yield Match(capture, original)

    def original_of(self, capture: Capture) -> Capture | None:
        if not (revisit := capture.revisit):
            return capture
        if keys := _original_keys(revisit.record_id, capture.digest):
            for line in filter(None, self._notes.read(keys)):
                return Capture.from_json(line)
        for other in reversed(self.load([revisit.url])[0]):
            if not other.revisit and not other.location and _may_repeat(capture, revisit.time, other):
                return other
        return None


def _may_repeat(revisit: Capture, stated_time: float | None, other: Capture) -> bool:
    """Whether `other` can be the original, where neither an id nor a digest has found one."""
    if stated_time is not None:
        return int(other.time) == int(stated_time)
    return other.time <= revisit.time and not (revisit.digest and other.digest)


def _order(capture: Capture) -> tuple[float, str]:
    return capture.time, capture.address

"""What every part of the fetcher works with."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from itertools import compress
from typing import TYPE_CHECKING

from cutline_common.blobs import Blobs
from cutline_common.ledger.notes import Notes
from cutline_common.messages import Drop, FetchedImage, FetchedPage, GonePage, Job
from cutline_fetcher.patterns import Patterns
from cutline_fetcher.reading import Wanted

if TYPE_CHECKING:
    from cutline_common.index import PictureIndex


@dataclass(frozen=True)
class Context:
    job: Job
    notes: Notes
    blobs: Blobs
    index: "PictureIndex | None"

    @cached_property
    def patterns(self) -> Patterns:
        return Patterns(self.job)

    def earlier(self, url: str) -> FetchedPage | None:
        return None if self.index is None else self.index.page(url)

    def html_of(self, earlier: FetchedPage | None) -> str:
        """Empty if there is no such page, or its markup is no longer stored."""
        return self.blobs.html(earlier.html) if earlier and self.blobs.has("html", earlier.html) else ""

    def gone(self, url: str) -> tuple[GonePage, ...]:
        return (GonePage(url=url, seen_at=datetime.now(UTC)),) if self.earlier(url) else ()

    def removed(self, urls: Sequence[str]) -> set[str]:
        if self.index is None or not urls:
            return set()
        return {url for url, removed in zip(urls, self.index.is_removed(urls), strict=True) if removed}

    def first_seen(self, keys: Sequence[str]) -> list[str]:
        """Those of the keys that no task of the job has given before."""
        taken = self.notes.reserve(keys) if keys else []
        if new := list(compress(keys, taken)):
            self.notes.write(dict.fromkeys(new, "1"))
        return new

    def may_go_deeper(self, depth: int) -> bool:
        return self.job.depth is None or depth < self.job.depth

    def permitted(self, pictures: list[Wanted]) -> tuple[list[Wanted], list[Drop]]:
        """Leave out each picture that the user excluded or removed, in any of its versions."""
        removed = self.removed([url for picture in pictures for url in picture.urls])
        kept, drops = [], []
        for picture in pictures:
            if not removed.isdisjoint(picture.urls):
                drops.append(Drop(what="image", url=picture.urls[0], reason="removed", routine=True))
            elif not all(map(self.patterns.allows_image, picture.urls)):
                drops.append(Drop(what="image", url=picture.urls[0], reason="excluded", routine=True))
            else:
                kept.append(picture)
        return kept, drops

    def inline(self, picture: Wanted) -> FetchedImage:
        sha256 = self.blobs.put_image(picture.inline, self.job.keep_originals) if picture.inline else None
        return FetchedImage(position=picture.position, url=picture.urls[0], sha256=sha256)

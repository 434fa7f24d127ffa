"""The index as its users see it, over either back end."""

import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import Self

from cutline_common.blobs import Blobs
from cutline_common.errors import InputError
from cutline_common.index import analysis, keys, searching, tombstones, writing
from cutline_common.index.facts import (
    PRESENT,
    StoredCorrection,
    StoredKeywords,
    StoredPage,
    dump,
    load,
    mark_all,
    marks,
    sightings_under,
)
from cutline_common.index.records import Correction, Detail, Result, Results, Search, Statistics
from cutline_common.index.store import Clauses, Count, Engine, Fact, Facts, Term, Top
from cutline_common.messages import AssignedPage, Drop, FetchedPage, GonePage
from cutline_common.picture import Keyword

MAX_CORRECTION = 5000
_LOOK_FOR_ORPHANS_SECONDS = 5
_COUNTED_FLAGS = {
    "photographs": "is_photo",
    "captioned": "has_caption",
    "with_keywords": "has_keywords",
    "corrected": "corrected",
}


class PictureIndex:
    """Threads may share one, and several processes may write to the same place at once.

    Merging and removal are imported when first used, which keeps image code off the path of a search.
    """

    def __init__(self, place: str, facts: Facts, engine: Engine, blobs: Blobs, folder: Path) -> None:
        self.place = place
        """Without any password."""
        self.blobs = blobs
        self.folder = folder
        self.facts = facts
        self.engine = engine
        self._next_look = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.engine.close()
        self.facts.close()

    def ping(self) -> None:
        self.facts.get("meta", ["removal"])

    def renew(self) -> None:
        """Have the next refresh make every result again, if they are lost or another stemmer made them."""
        edition = f"{analysis.EDITION}, {self.engine.edition}"
        stored = self.facts.get("meta", ["edition"]).get("edition")
        if not stored or stored.body != edition:
            mark_all(self.facts)
            self.facts.put([Fact("meta", "edition", edition)])

    def write(self, pages: Sequence[AssignedPage]) -> list[Drop]:
        """Durable on return, and searchable after `refresh`. The drops are what was removed earlier."""
        removal = tombstones.latest(self.facts)
        while True:
            if removal is None:
                changes, drops = [writing.change_of(page) for page in pages], list[Drop]()
            else:
                changes, drops = tombstones.admit(self.facts, pages)
            writing.write(self.facts, changes)
            # A removal that began meanwhile may have missed these pages.
            removal, before = tombstones.latest(self.facts), removal
            if removal == before:
                break
        if drops:
            self.sweep(only_removed=True)
        return drops

    def drop_pages(self, gone: Sequence[GonePage]) -> None:
        writing.write(self.facts, [writing.Change(keys.live_page(page.url), page.seen_at) for page in gone])

    def refresh(self) -> None:
        """All that was written is searchable on return."""
        from cutline_common.index.merging import merge_marked

        self.engine.prepare()
        merge_marked(self.facts, self.engine)

    def sweep(self, only_removed: bool = False) -> None:
        """Delete the bytes of replaced pages and images. Call it only when no page is in flight."""
        from cutline_common.index.removal import sweep

        sweep(self.facts, self.blobs, "purge")
        if not only_removed:
            sweep(self.facts, self.blobs, "litter")

    def page(self, url: str) -> FetchedPage | None:
        return self.page_by_id(keys.live_page(url))

    def page_by_id(self, page_id: str) -> FetchedPage | None:
        record = load(self.facts, "page", [page_id], StoredPage).get(page_id)
        return record.page if record else None

    def pages(self, source: str | None = None) -> Iterator[FetchedPage]:
        self.facts.sync()
        for batch in self.facts.scan("page", PRESENT if source is None else keys.key("source", source)):
            yield from filter(None, (StoredPage.model_validate_json(s.body).page for s in batch.values()))

    def is_removed(self, urls: Sequence[str]) -> list[bool]:
        return tombstones.are_removed(self.facts, urls)

    def remove(self, target: str) -> int:
        """Take out a picture (by id or URL), page, `site:host` or `file:///folder/`, and count pictures."""
        from cutline_common.index.removal import remove

        self.refresh()
        count = remove(self.facts, target.strip())
        self.refresh()
        self.sweep(only_removed=True)
        return count

    def search(self, search: Search) -> Results:
        return searching.search(self._current(), search)

    def results(self, search: Search) -> Iterator[Result]:
        """Every match, whatever the limit and offset: full matches first, but not by score."""
        return searching.results(self._current(), search)

    def _current(self) -> Engine:
        """Merge what a killed writer left, so that it does not stay out of sight."""
        if time.monotonic() >= self._next_look:
            self.engine.prepare()
            self._next_look = time.monotonic() + _LOOK_FOR_ORPHANS_SECONDS
            if self.engine.is_abandoned(self.facts.scan("mark", size=1)):
                self.refresh()
        return self.engine

    def result(self, id: str) -> Result | None:
        """Quicker than `get`, where the sightings are not needed."""
        if not keys.is_key(id):
            return None
        hits = self._current().answer(Top(Term("id", id), "standing", 0, 1))[0].hits
        return Result.model_validate_json(hits[0][1]) if hits else self.get(id)

    def get(self, id: str) -> Detail | None:
        """A sighting's id resolves too, and so does an id from before a merge."""
        from cutline_common.index.merging import find

        picture = find(self.facts, id)
        return picture.detail() if picture else None

    def correct(self, id: str, correction: Correction | None) -> Detail:
        """Replace a picture's correction; None undoes it. It is searchable on return."""
        from cutline_common.index.merging import find

        said = _tidy(correction)
        if picture := find(self.facts, id):
            body = dump(
                StoredCorrection(correction=said, made_at=datetime.now(UTC), had_bytes=picture.has_bytes)
            )
            names = {*picture.contents, *picture.addresses}
            seen = [s for found in sightings_under(self.facts, names).values() for s in found]
            with self.facts.transaction():
                self.facts.put([Fact("correction", name, body) for name in names])
                self.facts.put(marks((s.pair, s.content) for s in seen))
            self.refresh()
        if not (detail := self.get(id)):
            raise InputError(f"there is no picture {id!r} in the index")
        return detail

    def corrected(self) -> Iterator[Detail]:
        found = searching.stream(self._current(), Term("corrected", True))
        return filter(None, (self.get(result.id) for result in found))

    def unannotated(self, version: str, limit: int) -> list[str]:
        """The sha256 of pictures that have a thumbnail, and no keywords from this version of a model."""
        query = Clauses(within=[Term("has_thumbnail", True)], without=[Term("annotated", version)])
        found = islice(searching.stream(self._current(), query, size=limit), limit)
        return [result.sha256 for result in found if result.sha256]

    def set_keywords(
        self,
        version: str,
        keywords: Mapping[str, Sequence[Keyword]],
        photo_scores: Mapping[str, float] | None = None,
    ) -> None:
        """Both are by sha256, and searchable on return. A photo score stands in for the image model's."""
        earlier = load(self.facts, "keywords", list(map(keys.content, keywords)), StoredKeywords)
        scores = {content: stored.photo_score for content, stored in earlier.items()}
        scores |= {keys.content(sha256): score for sha256, score in (photo_scores or {}).items()}
        bodies = {
            content: dump(
                StoredKeywords(version=version, keywords=tuple(words), photo_score=scores.get(content))
            )
            for content, words in zip(map(keys.content, keywords), keywords.values(), strict=True)
        }
        with self.facts.transaction():
            self.facts.put([Fact("keywords", content, body) for content, body in bodies.items()])
            self.facts.put(marks((content, content) for content in bodies))
        self.refresh()

    def statistics(self) -> Statistics:
        counts = (Count(Term(flag, True)) for flag in _COUNTED_FLAGS.values())
        totals = (answer.total for answer in self._current().answer(Count(Clauses()), *counts))
        pages = self.facts.count("page", [PRESENT], sys.maxsize).get(PRESENT, 0)
        return Statistics(pages=pages, **dict(zip(("pictures", *_COUNTED_FLAGS), totals, strict=True)))


def _tidy(correction: Correction | None) -> Correction | None:
    if correction is None or correction == Correction():
        return None
    if correction.caption is None:
        return correction
    if len(correction.caption) > MAX_CORRECTION:
        raise InputError(f"a caption can have at most {MAX_CORRECTION:,} characters")
    return correction.model_copy(update={"caption": " ".join(correction.caption.split())})

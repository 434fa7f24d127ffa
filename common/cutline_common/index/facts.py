"""The stored records. Pages, sightings and what people said are the truth; the rest is derived."""

from collections.abc import Collection, Iterable
from datetime import UTC, datetime
from typing import TypeVar

from cutline_common.index import keys
from cutline_common.index.records import Correction, Sighting
from cutline_common.index.store import Fact, Facts, Kind, Tally
from cutline_common.messages import FetchedPage
from cutline_common.picture import Keyword, Record

MAX_SIGHTINGS = 500
"""So many of an image's sightings, the best, are read to make its result."""
PRESENT = "present"
"""The tag of a page that is not gone."""
INCOMPLETE = "incomplete"
DAY = 86_400_000


class StoredSighting(Sighting):
    content: str
    pair: str
    """Names the image at one address, which is the picture when its bytes are only a placeholder."""
    fingerprint: str | None = None
    has_thumbnail: bool = False

    @property
    def rank(self) -> int:
        picture = self.picture
        captioned = 1001 + round(1000 * (picture.caption_score or 0)) if picture.caption else 0
        return -(10_000 * (picture.role == "content") + captioned)

    def fact(self, revision: int) -> Fact:
        picture = self.picture
        tags = {self.content, self.pair, *map(keys.address, {picture.url, *picture.urls})}
        tags |= keys.enclosing(picture.url) - keys.enclosing(picture.page_url)
        group = f"{picture.no_ai:d}{keys.site_of(picture.page_url)}"
        day = milliseconds(picture.captured_at) // DAY if picture.captured_at else None
        tally = Tally(self.content, group, keys.key(self.content, group, picture.page_url), day)
        return Fact("sighting", self.id, dump(self), sorted(tags), self.rank, revision, tally)


class StoredPage(Record):
    """The newest that is known of a page. It stays when the page is gone, so that an old message loses."""

    seen_at: datetime
    revision: int
    page: FetchedPage | None = None
    digest: str = ""
    sightings: tuple[tuple[str, str, str], ...] = ()
    """The id, pair and content of each."""
    complete: bool = False
    """False until the sightings are written, and `former` and `litter` dealt with."""
    former: tuple[tuple[str, str, str], ...] = ()
    litter: tuple[str, ...] = ()

    def fact(self, page_id: str) -> Fact:
        tags = set() if self.complete else {INCOMPLETE}
        if page := self.page:
            tags |= {PRESENT, keys.address(page.url), keys.key("source", page.source)}
            tags |= keys.enclosing(page.url)
            # A rescore needs the images that gave no picture too, and no sighting speaks for those.
            unseen = {keys.content(blob) for blob in blobs_of(page)} - {c for _, _, c in self.sightings}
            tags.update(unseen)
        return Fact("page", page_id, dump(self), sorted(tags))


class StoredImage(Record):
    """How an image was last merged."""

    content: str
    fingerprint: str | None = None
    members: tuple[str, ...] = ()
    """The images of its result, if there are several."""
    placeholder: bool = False
    settled: bool = True
    """False while the results may show either this state or the one before."""


class StoredCorrection(Record):
    correction: Correction | None = None
    made_at: datetime
    had_bytes: bool = False


class StoredKeywords(Record):
    version: str
    keywords: tuple[Keyword, ...] = ()
    photo_score: float | None = None


R = TypeVar("R", bound=Record)


def dump(record: Record) -> str:
    return record.model_dump_json(exclude_none=True)


def load(facts: Facts, kind: Kind, ids: Collection[str], record: type[R]) -> dict[str, R]:
    return {id: record.model_validate_json(stored.body) for id, stored in facts.get(kind, ids).items()}


def sightings_under(facts: Facts, tags: Collection[str]) -> dict[str, list[StoredSighting]]:
    found = facts.tagged("sighting", tags, MAX_SIGHTINGS)
    return {tag: list(map(StoredSighting.model_validate_json, bodies)) for tag, bodies in found.items()}


def marks(changed: Iterable[tuple[str, str]]) -> list[Fact]:
    """A mark says that results must be derived again: for a pair, or for a whole content."""
    return [Fact("mark", id, content) for id, content in dict(changed).items()]


def mark_all(facts: Facts) -> None:
    facts.sync()
    for batch in facts.scan("page"):
        pages = (StoredPage.model_validate_json(stored.body) for stored in batch.values())
        facts.put(marks((pair, content) for page in pages for _, pair, content in page.sightings))


def milliseconds(moment: datetime) -> int:
    return round((moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp() * 1000)


def blobs_of(page: FetchedPage | None) -> set[str]:
    return {page.html, *(image.sha256 for image in page.images if image.sha256)} if page else set()

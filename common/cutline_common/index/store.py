"""What a back end provides: a store of facts, and a search engine for the results derived from them."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Protocol

from cutline_common.errors import StoreError

FORMAT_VERSION = 1

Litter = Literal["litter", "purge"]
"""Blobs that may be unused. Those of a removal are purged at once; the rest wait for a sweep."""
Kind = Literal["page", "sighting", "image", "mark", "correction", "keywords", "tombstone", "meta", Litter]
"""No two start with the same two letters."""


def check_format(place: str, version: object) -> None:
    if version != FORMAT_VERSION:
        raise StoreError(
            f"the index at {place} has format {version}, but this Cutline reads format {FORMAT_VERSION}"
        )


def no_index(place: str) -> StoreError:
    return StoreError(f"there is no index at {place}: make one with `cutline index SOURCE`")


def portions(sizes: Mapping[str, int], enough: int) -> Iterator[list[str]]:
    """The names, in lists that each end once their sizes add up to `enough`."""
    portion, total = [], 0
    for name, size in sizes.items():
        portion.append(name)
        total += size
        if total >= enough:
            yield portion
            portion, total = [], 0
    if portion:
        yield portion


class Tally(NamedTuple):
    """Counts a fact as one `member` of one `group` of a `crowd`, seen on a `day` since 1970."""

    crowd: str
    group: str
    member: str
    day: int | None


class Crowd(NamedTuple):
    groups: dict[str, int]
    """The number of distinct members of each."""
    days: list[int]


class Fact(NamedTuple):
    kind: Kind
    id: str
    body: str | None
    """None deletes the fact."""
    tags: Sequence[str] = ()
    rank: int = 0
    """Facts with one tag are read by rising rank, then id."""
    revision: int | None = None
    """If set, the write is ignored where one with a higher revision came first."""
    tally: Tally | None = None


class Stored(NamedTuple):
    body: str
    version: Any
    """For `Facts.swap`."""


class Facts(Protocol):
    """`get` sees every write at once. The other reads see what was written before the last `sync`."""

    def get(self, kind: Kind, ids: Collection[str]) -> dict[str, Stored]: ...

    def put(self, facts: Sequence[Fact]) -> None: ...

    def swap(self, changes: Sequence[tuple[Fact, Stored | None]]) -> list[Stored | None]:
        """Compare and set. Gives what is now stored, or None where the fact had changed or is deleted."""

    def tagged(self, kind: Kind, tags: Collection[str], limit: int) -> dict[str, list[str]]:
        """The first bodies under each tag that has any."""

    def scan(self, kind: Kind, tag: str | None = None, size: int = 200) -> Iterator[dict[str, Stored]]:
        """Batches, by id. Facts may be written between them."""

    def count(self, kind: Kind, tags: Collection[str], limit: int) -> dict[str, int]:
        """How many facts each tag has, counting no further than `limit`. One with none may be left out."""

    def tally(self, crowd: str) -> Crowd: ...

    def sync(self) -> None: ...

    def transaction(self) -> AbstractContextManager[object]:
        """Groups writes where the back end can. Nothing relies on it for being right."""

    def close(self) -> None: ...


TEXT_FIELDS = ("caption", "alt", "candidates", "filename", "title", "credit", "keywords", "exact")
"""Each holds terms, already analysed, with spaces between. Only `exact` keeps positions."""
TERM_FIELDS = ("id", "domains", "size", "shape", "format", "annotated")
FLAG_FIELDS = ("has_caption", "is_photo", "has_keywords", "has_thumbnail", "corrected")
FACET_FIELDS = ("site", "language", "year", "traits")
NUMBER_FIELDS = ("captured_at", "min_side", "caption_score", "photo_score", "weight", "standing", "doubt")

Document = dict[str, Any]
"""The fields above, and the Result as JSON under `record`."""


@dataclass(frozen=True)
class Term:
    field: str
    value: str | bool
    boost: float = 1.0


@dataclass(frozen=True)
class Pattern:
    """Any term that a regular expression matches, with a fixed score."""

    field: str
    regex: str
    score: float


@dataclass(frozen=True)
class Phrase:
    words: Sequence[str]


@dataclass(frozen=True)
class Range:
    """Both ends are included."""

    field: str
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class Best:
    """Matches if any term does, with the best score plus a share of the others."""

    terms: Sequence[Term | Pattern]
    share: float = 0.2


@dataclass(frozen=True)
class Clauses:
    """Scores by `every`, `some` and `bonus`. With no clause that must hold, it matches everything."""

    every: Sequence["Query"] = ()
    some: Sequence["Query"] = ()
    bonus: Sequence["Query"] = ()
    within: Sequence["Query"] = ()
    without: Sequence["Query"] = ()


Query = Term | Pattern | Phrase | Range | Best | Clauses
Order = Literal["score", "standing", "doubt"]
"""Highest first. `score` is BM25 times `weight`."""


class Top(NamedTuple):
    query: Query
    order: Order
    offset: int
    limit: int


class Count(NamedTuple):
    query: Query
    facets: Mapping[str, int] = {}
    """How many of the commonest values of each facet field to count."""


class Answer(NamedTuple):
    total: int
    """Known for a Count, and for a Top by score, which has to visit every match."""
    hits: Sequence[tuple[float, str]] = ()
    """Each one's value in the order, and its record."""
    facets: Mapping[str, Mapping[str, int]] = {}


class Engine(Protocol):
    batch: int
    """How many changed pictures to merge in one turn."""
    edition: str
    """Changes when the engine's store is made anew."""

    def prepare(self) -> None:
        """Make the engine's store anew if it is missing or unreadable. Call it before any other use."""

    def turn(self) -> AbstractContextManager[int]:
        """Wait to be the only one who merges. The number is higher than that of any earlier turn."""

    def apply(self, changes: Iterable[tuple[str, Document | None]], turn: int) -> None:
        """Replace or delete documents, durably and visibly."""

    def is_abandoned(self, marks: Iterator[object]) -> bool:
        """Whether there are unmerged changes that a reader should merge itself."""

    def answer(self, *questions: Top | Count) -> list[Answer]:
        """In one round trip."""

    def frequencies(self, terms: Collection[str], fields: Collection[str]) -> dict[tuple[str, str], int]:
        """The number of documents for each field and term that has any."""

    def close(self) -> None: ...

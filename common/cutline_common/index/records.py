"""What the index is asked, and what it answers."""

from datetime import datetime
from typing import Literal

from cutline_common.picture import Picture, Record

Shape = Literal["landscape", "portrait", "square"]
Size = Literal["small", "medium", "large"]
"""By the longer side: under 400 pixels, under 1,000, or more."""


class Filters(Record):
    """A picture must pass every filter that is set. Several values of one filter are alternatives."""

    sites: tuple[str, ...] = ()
    since: datetime | None = None
    until: datetime | None = None
    sizes: tuple[Size, ...] = ()
    min_side: int | None = None
    shapes: tuple[Shape, ...] = ()
    formats: tuple[str, ...] = ()
    languages: tuple[str, ...] = ()
    has_caption: bool | None = None
    is_photo: bool | None = None
    min_caption_score: float | None = None
    min_photo_score: float | None = None


class Search(Record):
    query: str = ""
    """Empty to browse."""
    prefix: bool = False
    """While a query is typed: a last word that the index lacks matches the words that start with it."""
    filters: Filters = Filters()
    keywords: bool = True
    """Whether generated keywords can match."""
    order: Literal["relevance", "uncertain"] = "relevance"
    """`uncertain` is the review queue: uncorrected pictures, least certain first."""
    limit: int = 20
    offset: int = 0
    facets: bool = False


class Correction(Record):
    """What a person says of a picture. It overrides the models; a field left None says nothing."""

    caption: str | None = None
    """The empty string means that the picture has no caption."""
    is_photo: bool | None = None


class Result(Picture):
    """One picture, however many pages show it: its best Picture, with any correction applied."""

    id: str
    pages: tuple[str, ...]
    page_count: int
    """`pages` may be cut short for a picture that is on very many."""
    has_thumbnail: bool = False
    correction: Correction | None = None


class Hit(Result):
    score: float = 0
    highlights: tuple[tuple[int, int], ...] = ()
    """Start and end, in code points, of each matched word in `caption`."""


class Results(Record):
    total: int
    results: tuple[Hit, ...]
    facets: dict[str, dict[str, int]] = {}
    """Counts under `site`, `size`, `shape`, `format`, `language`, `year`, `has_caption` and `is_photo`."""


class Sighting(Record):
    """The stored fact: one image on one capture of one page, as the models saw it."""

    id: str
    page_id: str
    position: int
    picture: Picture


class Detail(Result):
    sightings: tuple[Sighting, ...]
    """Best first."""


class Statistics(Record):
    pages: int
    pictures: int
    photographs: int
    captioned: int
    with_keywords: int
    corrected: int

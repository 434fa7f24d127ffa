"""What the stages pass to each other. Messages name bytes in the blob store and never carry them.

Task -> fetcher -> FetchedPage -> image scorer -> MeasuredPage -> caption scorer -> ScoredPage
     -> assigner -> AssignedPage -> index
"""

import re
from datetime import datetime
from typing import Literal

from pydantic import Field, field_validator

from cutline_common.picture import Picture, Provenance, Record, Role

LOGIN = re.compile(r"^(\s*https?://)[^/?#]*@", re.IGNORECASE)


class Message(Record):
    schema_version: Literal[1] = 1


class Drop(Record):
    """Something left out, and why. Each is counted under its `what` and `reason`."""

    what: Literal["source", "page", "image", "record"]
    url: str
    reason: str
    detail: str = ""
    routine: bool = False
    """True of what is left out by design, such as icons: counted, but not listed one by one."""

    @field_validator("url")
    @classmethod
    def _hide_login(cls, url: str) -> str:
        return LOGIN.sub(r"\1", url)


class Job(Message):
    """One run of `index`: its sources and options."""

    id: str = ""
    sources: tuple[str, ...]
    """http(s) URLs and absolute paths. A job with none scores the index's stored pages again."""
    depth: int | None = Field(default=None, ge=0)
    max_pages: int | None = Field(default=None, ge=1)
    base_url: str | None = None
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    headers: tuple[tuple[str, str], ...] = ()
    proxy: str | None = None
    delay: float | None = Field(default=None, ge=0, le=3600)
    """Seconds between requests to one host, if not the fetcher's default."""
    replay_prefix: str | None = None
    keep_originals: bool = False
    pixels: bool = True
    """False to fetch no image."""
    model: Literal["default", "paper"] | None = None
    """A built-in model to use in place of the one that each worker has."""
    trusted: bool = True
    """False for a job sent over HTTP, which may read no local file and no private address."""


class Task(Message):
    """Work for the fetcher: a page to read, or a source to expand into pages."""

    key: str
    """A job runs each key once."""
    kind: str
    url: str
    source: str
    """The one of the job's sources that led here."""
    depth: int = 0
    phase: int = 0
    """Above 0, the task is held until the job has no other work open and no lower phase held."""
    is_page: bool = True
    """Whether it counts toward `max_pages`, which limits held tasks only."""
    cleans_up: bool = False
    """Whether it runs even in a cancelled job."""
    detail: str = ""
    """Whatever else this kind of task needs, in a form of the fetcher's choosing."""


class Validators(Record):
    """What a conditional request needs."""

    etag: str | None = None
    last_modified: str | None = None


class FetchedImage(Record):
    position: int
    """Its place in `read_page(...).images`."""
    url: str
    """The version that was fetched, or the best one if none was."""
    sha256: str | None = None
    """None where there are no bytes; the picture is still indexed by its text."""
    validators: Validators | None = None
    no_ai: bool = False
    capture: Provenance | None = None


class FetchedPage(Message):
    url: str
    """The page's name in the index."""
    base_url: str
    """The address to give `read_page`: that of the reply, which a canonical `url` may not be."""
    html: str
    """The key for `Blobs.html`."""
    captured_at: datetime
    read_at: datetime | None = None
    """When a file was read, since its `captured_at` is when it was changed. It orders the writes."""
    capture: Provenance | None = None
    """Set for an archived page. Each archived capture is kept; a live one replaces the one before."""
    source: str
    depth: int = 0
    validators: Validators | None = None
    no_ai: bool = False
    images: tuple[FetchedImage, ...] = ()
    """The pictures to index. One of the page's images that is not listed is left out."""


class GonePage(Record):
    """A live page whose pictures must leave the index."""

    url: str
    seen_at: datetime


class Fetched(Record):
    """All that came of one Task."""

    page: FetchedPage | None = None
    tasks: tuple[Task, ...] = ()
    gone: tuple[GonePage, ...] = ()
    drops: tuple[Drop, ...] = ()


class Embedded(Record):
    """Text inside an image file: IPTC, XMP or EXIF."""

    caption: str | None = None
    credit: str | None = None
    keywords: tuple[str, ...] = ()


class Pixels(Record):
    """What one decode of an image found, with the photograph score for its use on one page."""

    sha256: str
    format: str
    width: int | None = None
    height: int | None = None
    has_thumbnail: bool = True
    fingerprint: str | None = None
    """For `cutline_common.likeness`."""
    embedded: Embedded | None = None
    photo_score: float
    is_photo: bool


class MeasuredPage(Message):
    page: FetchedPage
    pixels: dict[int, Pixels]
    """By image position; missing where there are no usable bytes."""
    image_model: str | None = None


class Candidate(Record):
    """One text that may describe one image."""

    text: str
    kind: str
    score: float
    credit: str | None = None
    span: tuple[int, int] | None = None
    """First and last place of the text in page order, on the scale of `ScoredImage.place`; None if hidden."""
    shared: bool = False
    """The markup gives this text to several images, as one `figcaption` under a gallery does."""
    factors: dict[str, float] = {}
    """Filled only when an explanation is asked for."""
    effects: dict[str, float] = {}
    """How far each factor moved the score, likewise."""


class ScoredImage(Record):
    position: int
    place: int
    urls: tuple[str, ...]
    alt: str | None = None
    credit: str | None = None
    """A credit that holds whichever candidate wins, or if none does."""
    role: Role = "content"
    candidates: tuple[Candidate, ...] = ()


class ScoredPage(Message):
    measured: MeasuredPage
    title: str | None = None
    language: str | None = None
    images: tuple[ScoredImage, ...]
    caption_model: str
    method: Literal["default", "paper"]
    """Which final phase suits these scores."""


class AssignedPicture(Record):
    position: int
    picture: Picture
    fingerprint: str | None = None
    has_thumbnail: bool = False


class AssignedPage(Message):
    page: FetchedPage
    pictures: tuple[AssignedPicture, ...]
    drops: tuple[Drop, ...] = ()

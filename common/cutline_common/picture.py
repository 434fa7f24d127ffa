"""The Picture record: one image on one page."""

from datetime import datetime
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from cutline_common.errors import InputError


class Record(BaseModel):
    """Base of all messages and stored records. Validators are built on first use, for a quick start."""

    model_config = ConfigDict(frozen=True, defer_build=True)


R = TypeVar("R", bound=Record)


def checked(record: type[R], **fields: Any) -> R:
    """A record from a user's arguments. One text may stand for a tuple of them."""
    lists = {name for name, field in record.model_fields.items() if field.default == ()}
    fields |= {name: [fields[name]] for name in lists if isinstance(fields.get(name), str)}
    try:
        return record.model_validate(fields, extra="forbid")
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{first['loc'][0]}: {first['msg']}") from error


def first_fault(error: ValidationError, whole: str = "") -> str:
    """`field: what is wrong`, with `whole` for the field where the fault lies in no one of them."""
    first = error.errors()[0]
    return f"{'.'.join(map(str, first['loc'])) or whole}: {first['msg']}"


class Caption(Record):
    text: str
    kind: str
    """Where the text stands: a markup type such as `figcaption` or `h2`, or one of `HIDDEN_KINDS`."""
    score: float


HIDDEN_KINDS = frozenset({"alt", "title", "filename", "link title", "metadata", "embedded"})
"""Kinds of text that a visitor does not see. They are searched, but are never the `caption`."""


class Keyword(Record):
    word: str
    score: float


class Provenance(Record):
    """Where a capture lies in a web archive."""

    file: str
    offset: int
    captured_at: datetime
    replay_url: str | None = None


Role = Literal["content", "teaser", "avatar", "advert"]


class Picture(Record):
    page_url: str
    page_title: str | None = None
    language: str | None = None
    captured_at: datetime | None = None

    url: str
    urls: tuple[str, ...]

    caption: str | None = None
    caption_score: float | None = None
    credit: str | None = None
    alt: str | None = None
    captions: tuple[Caption, ...] = ()
    role: Role = "content"

    is_photo: bool | None = None
    photo_score: float | None = None
    width: int | None = None
    height: int | None = None
    format: str | None = None
    """Lower case, by content: `jpeg`, `png`, `gif`, `webp`, `avif`, `svg` and so on."""
    sha256: str | None = None

    keywords: tuple[Keyword, ...] = ()

    no_ai: bool = False
    """The page or the image says `noai` or `noimageai`."""
    page_capture: Provenance | None = None
    image_capture: Provenance | None = None
    models: dict[str, str] = {}
    """The version of each model that scored it, under `image`, `caption` and `keywords`."""

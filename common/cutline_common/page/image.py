"""One picture, as a page's markup gives it."""

import binascii
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import unquote

from cutline_common.page.markup import Element


class Version(NamedTuple):
    url: str
    width: int | None = None
    """In pixels, where the markup or the URL states it."""


@dataclass(slots=True, eq=False)
class PageImage:
    element: Element | None
    """None for a picture that only the page's metadata names; the `a` for a text link to an image file."""
    versions: tuple[Version, ...]
    """Best first; never empty."""
    position: int = 0
    alt: str | None = None
    title: str | None = None
    link: str | None = None
    """The page that it links to."""
    width: int | None = None
    height: int | None = None
    described: str | None = None
    """The caption that JSON-LD or Open Graph gives it."""
    credited: str | None = None
    furniture: str | None = None
    """Why it is not worth fetching: `spacer`, `tracker`, `icon`, `button`, `logo` or `background`."""
    inline: str | None = None
    """The base64 text of a picture that lies in the page itself. Its URL is the page's, with a fragment."""

    @property
    def urls(self) -> tuple[str, ...]:
        return tuple([version.url for version in self.versions])

    @property
    def is_link(self) -> bool:
        """Whether it is a text link to an image file."""
        return self.element is not None and self.element.tag in ("a", "area") and self.link is None

    def inline_bytes(self) -> bytes:
        """Empty if the base64 is damaged."""
        try:
            return binascii.a2b_base64(unquote(self.inline or "") + "==")
        except ValueError:
            return b""

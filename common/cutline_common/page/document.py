"""A page, read once."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from cutline_common.errors import RefusedError
from cutline_common.page.declared import add_declared
from cutline_common.page.finding import find_images
from cutline_common.page.image import PageImage
from cutline_common.page.markup import Element, parse, squeeze, text_of
from cutline_common.page.versions import is_image_file
from cutline_common.urls import resolve

_REFRESH = re.compile(r"\s*[\d.]+\s*[;,\s]\s*(?:url\s*=\s*)?['\"]?([^'\"]+)", re.IGNORECASE)
_LANGUAGE = re.compile(r"\s*([a-z]{2,3})(?![a-z])", re.IGNORECASE)
_ROBOT_NAMES = ("robots", "cutline")


@dataclass(frozen=True, eq=False)
class Page:
    url: str
    base_url: str
    """What relative addresses are resolved against: `<base href>`, or else `url`."""
    root: Element
    title: str | None
    language: str | None
    """The primary subtag in lower case: `en` for `en-GB`."""
    images: tuple[PageImage, ...]
    """In page order, and then those that only metadata names."""
    metas: tuple[Element, ...]
    """The `meta` elements, since each search for them would walk the whole tree."""

    @cached_property
    def links(self) -> tuple[str, ...]:
        """Where links and frames lead, each once, without `nofollow` links and image files."""
        references = dict.fromkeys(
            element.get("href" if element.tag in ("a", "area") else "src", "").partition("#")[0]
            for element in self.root.iter("a", "area", "frame", "iframe")
            if "nofollow" not in element.get("rel", "").lower()
        )
        urls = (resolve(self.base_url, reference) for reference in references if reference)
        return tuple(dict.fromkeys(url for url in urls if url and not is_image_file(url)))

    @cached_property
    def canonical(self) -> str | None:
        for link in self.root.iter("link"):
            if "canonical" in link.get("rel", "").lower().split() and (href := link.get("href")):
                return resolve(self.base_url, href)
        return None

    @cached_property
    def refresh(self) -> str | None:
        """Where a `<meta http-equiv="refresh">` sends the visitor."""
        for meta in self.metas:
            if meta.get("http-equiv", "").lower() == "refresh":
                found = _REFRESH.match(squeeze(meta.get("content")) or "")
                return resolve(self.base_url, found[1]) if found else None
        return None

    @cached_property
    def robots(self) -> frozenset[str]:
        """The directives for all robots or for Cutline, in lower case, with `none` spelled out."""
        directives: set[str] = set()
        for meta in self.metas:
            if meta.get("name", "").strip().lower() in _ROBOT_NAMES:
                # `max-image-preview: none` is one directive, and is not `none`.
                content = (squeeze(meta.get("content")) or "").lower().replace(": ", ":")
                directives.update(re.findall(r"[^\s,;]+", content))
        return frozenset(directives | {"noindex", "nofollow"} if "none" in directives else directives)


def read_page(html: str, url: str) -> Page:
    """The same text and address always give the same pictures in the same positions."""
    own_url = resolve(url, "")
    if own_url is None:
        raise RefusedError("bad address", f"{url!r} is not an http, https or file URL")
    root = parse(html)
    hrefs = (base.get("href") for base in root.iter("base"))
    base_url = resolve(own_url, next(filter(None, hrefs), "")) or own_url
    images = find_images(root, own_url, base_url)
    metas = tuple(root.iter("meta"))
    add_declared(images, root, metas, own_url, base_url)
    for position, image in enumerate(images):
        image.position = position
    return Page(url, base_url, root, _title(root, metas), _language(root, metas), tuple(images), metas)


def _title(root: Element, metas: Sequence[Element]) -> str | None:
    for title in root.iter("title"):
        if next(title.iterancestors("svg"), None) is None:
            return text_of(title)
    return _meta(metas, "property", "og:title")


def _language(root: Element, metas: Sequence[Element]) -> str | None:
    stated = (
        root.get("lang")
        or root.get("xml:lang")
        or _meta(metas, "http-equiv", "content-language")
        or _meta(metas, "property", "og:locale")
    )
    found = _LANGUAGE.match(stated or "")
    return found[1].lower() if found else None


def _meta(metas: Sequence[Element], attribute: str, name: str) -> str | None:
    named = (meta for meta in metas if meta.get(attribute, "").lower() == name)
    return next((squeeze(meta.get("content")) for meta in named), None)

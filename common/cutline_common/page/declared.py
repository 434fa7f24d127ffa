"""Pictures that a page declares for machines, in Open Graph tags and JSON-LD."""

import html
import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from cutline_common.page.furniture import furniture
from cutline_common.page.image import PageImage, Version
from cutline_common.page.marks import marks, unsized
from cutline_common.page.markup import Element, squeeze
from cutline_common.urls import path_of, resolve

_IMAGE_PROPERTIES = ("og:image", "og:image:url", "twitter:image", "twitter:image:src")
_NOT_CONTENT = frozenset({"logo", "publisher", "author", "creator", "brand", "itemListElement", "thumbnail"})
_NOT_SUBJECT = ("Organization", "WebSite", "Person")
_MOST_SHOWINGS = 4
_MOST_VERSIONS = 100
_TAG = re.compile(r"</?[a-z][^<>]*>", re.IGNORECASE)
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(slots=True)
class _Declared:
    reference: str
    caption: str | None = None
    credit: str | None = None


def add_declared(
    images: list[PageImage], root: Element, metas: Sequence[Element], url: str, base_url: str
) -> None:
    """Join each declared picture to the one that the page shows, or else add it."""
    known = _Known(images)
    for item in (*_json_ld(root), *_open_graph(metas)):
        address = resolve(base_url, item.reference)
        if address is None or address == url or path_of(address) == "/":
            continue
        for image in known.showings(address):
            image.described = image.described or item.caption
            image.credited = image.credited or item.credit


class _Known:
    """A page's pictures by their URLs and, once that is not enough, by the marks in those."""

    def __init__(self, images: list[PageImage]) -> None:
        self._images = images
        self._by_url: defaultdict[str, list[PageImage]] = defaultdict(list)
        for image in images:
            for version in image.versions:
                self._by_url[version.url].append(image)

    def showings(self, url: str) -> list[PageImage]:
        """The places where the page shows this file or another size of it; else a new picture."""
        if url not in self._by_url:
            self._by_url[url] = self._other_size(url) or [self._new(url)]
        return self._by_url[url][:_MOST_SHOWINGS]

    def _other_size(self, url: str) -> list[PageImage]:
        for mark in marks(url):
            # A mark on many images is the site's or the story's, and not one picture's.
            same = self._by_mark.get(mark, [])
            if (
                0 < len(same) <= _MOST_SHOWINGS
                and len({tuple(marks(image.urls[0])[-1:]) for image in same}) == 1
            ):
                image, version = same[0], Version(url)
                if len(image.versions) < _MOST_VERSIONS:
                    is_original = url == unsized(image.urls[0]) and image.urls[0].partition("?")[0] != url
                    image.versions = (version, *image.versions) if is_original else (*image.versions, version)
                return same
        return []

    def _new(self, url: str) -> PageImage:
        image = PageImage(None, (Version(url),))
        image.furniture = furniture(image, lazy=False)
        for mark in marks(url):
            self._by_mark[mark].append(image)
        self._images.append(image)
        return image

    @cached_property
    def _by_mark(self) -> defaultdict[str, list[PageImage]]:
        by_mark = defaultdict(list)
        for image in self._images:
            for mark in () if image.furniture or image.inline else marks(image.versions[0].url):
                by_mark[mark].append(image)
        return by_mark


def _open_graph(metas: Sequence[Element]) -> list[_Declared]:
    declared: list[_Declared] = []
    for meta in metas:
        name = (meta.get("property") or meta.get("name", "")).lower()
        if name in _IMAGE_PROPERTIES:
            # Twitter's picture is another crop of Open Graph's.
            if not declared or name == "og:image":
                declared.append(_Declared(meta.get("content", "")))
        elif name == "og:image:alt" and declared:
            declared[-1].caption = squeeze(meta.get("content"))
    return [item for item in declared if item.reference.strip()]


def _json_ld(root: Element) -> Iterator[_Declared]:
    for script in root.iter("script"):
        if "ld+json" in script.get("type", "").lower() and "ImageObject" in (text := script.text or ""):
            try:
                yield from _image_objects(json.loads(text, strict=False))
            except (ValueError, RecursionError):
                continue  # Browsers show the page all the same.


def _image_objects(node: Any) -> Iterator[_Declared]:
    if isinstance(node, list):
        for item in node:
            yield from _image_objects(item)
    elif isinstance(node, dict):
        kind = str(node.get("@type"))
        if "ImageObject" in kind:
            reference = _text(node.get("contentUrl")) or _text(node.get("url"))
            if reference and "logo" not in str(node.get("@id")):
                credit = node.get("creditText") or node.get("copyrightHolder") or node.get("creator")
                caption = node.get("caption") or node.get("description")
                yield _Declared(reference, _prose(caption), _prose(credit or node.get("author")))
        elif not any(name in kind for name in _NOT_SUBJECT):
            for key, value in node.items():
                if key not in _NOT_CONTENT and isinstance(value, dict | list):
                    yield from _image_objects(value)


def _text(value: Any) -> str | None:
    """A property may be text, a thing with a name, or a list of those."""
    if isinstance(value, list) and value:
        value = value[0]
    if isinstance(value, dict):
        value = value.get("name")
    return _SURROGATE.sub("", value).strip() if isinstance(value, str) else None


def _prose(value: Any) -> str | None:
    return squeeze(_TAG.sub(" ", html.unescape(_text(value) or "")))

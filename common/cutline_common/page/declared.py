"""Pictures that a page declares for machines, in Open Graph tags and JSON-LD."""

import html
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from cutline_common.page.furniture import furniture
from cutline_common.page.image import PageImage, Version
from cutline_common.page.markup import Element, squeeze
from cutline_common.page.versions import SIZE_SUFFIX
from cutline_common.urls import resolve

_IMAGE_PROPERTIES = ("og:image", "og:image:url", "twitter:image", "twitter:image:src")
_NOT_CONTENT = frozenset({"logo", "publisher", "author", "creator", "brand", "itemListElement", "thumbnail"})
_NOT_SUBJECT = ("Organization", "WebSite")
_FILE_STEM = re.compile(r"(?<=[/=])([^/=?&.]+)[^/=?&]{0,60}?\.(?:jpe?g|png|gif|webp|avif)\b", re.IGNORECASE)
_IDENTIFIER = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{20,}", re.IGNORECASE)
_TAG = re.compile(r"</?[a-z][^<>]*>", re.IGNORECASE)
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(slots=True)
class _Declared:
    reference: str
    caption: str | None = None
    credit: str | None = None


def add_declared(images: list[PageImage], root: Element, url: str, base_url: str) -> None:
    """Join each declared picture to the one that the page shows, or else add it."""
    declared = [*_json_ld(root), *_open_graph(root)]
    if not declared:
        return
    known = _Known(images)
    for item in declared:
        address = resolve(base_url, item.reference)
        if (
            address is None
            or address == url
            or (address.endswith("/")
            and "?" not in address
            and address.count("/") == 3)
        ):
            continue
        same = known.find(address)
        if not same:
            image = PageImage(None, (Version(address),))
            image.furniture = furniture(image, lazy=False)
            images.append(image)
            known.add(image)
            same = [image]
        for image in same:
            image.described = image.described or item.caption
            image.credited = image.credited or item.credit
        if address not in known.by_url:
            same[0].versions += (Version(address),)
            known.by_url[address] = same


class _Known:
    """Finds a picture by one of its URLs, or by what its URL shares with those of other sizes."""

    def __init__(self, images: list[PageImage]) -> None:
        self.by_url: dict[str, list[PageImage]] = {}
        self._by_mark: dict[str, list[PageImage]] | None = None
        self._images = images
        for image in images:
            self.add(image)

    def add(self, image: PageImage) -> None:
        for version in image.versions:
            self.by_url.setdefault(version.url, []).append(image)
        if self._by_mark is not None and not image.furniture:
            for mark in _marks(image.versions[0].url):
                self._by_mark.setdefault(mark, []).append(image)

    def find(self, url: str) -> list[PageImage]:
        if url in self.by_url:
            return self.by_url[url][:8]
        if self._by_mark is None:
            self._by_mark = {}
            for image in self._images:
                for mark in () if image.furniture else _marks(image.versions[0].url):
                    self._by_mark.setdefault(mark, []).append(image)
        for mark in _marks(url):
            # A mark on many images is the site's, and not one picture's.
            if 0 < len(same := self._by_mark.get(mark, [])) <= 3:
                return same
        return []


def _marks(url: str) -> list[str]:
    """The parts of a URL that tell one picture from another and survive resizing, surest first."""
    url = unquote(url[:2000])
    plain = SIZE_SUFFIX.sub("", url.partition("?")[0].partition("//")[2])
    stems = _FILE_STEM.findall(url)
    if not stems:
        return _IDENTIFIER.findall(plain)[-1:]
    stem = SIZE_SUFFIX.sub("", f"{stems[-1]}.x")[:-2]
    marks = [plain] if stem in plain else []
    return [*marks, stem] if len(stem) >= 14 else [*marks, *_IDENTIFIER.findall(plain)[-1:]]


def _open_graph(root: Element) -> list[_Declared]:
    declared: list[_Declared] = []
    for meta in root.iter("meta"):
        name = meta.get("property") or meta.get("name")
        if name in _IMAGE_PROPERTIES:
            # Twitter's picture is another crop of Open Graph's.
            if not declared or name == "og:image":
                declared.append(_Declared(meta.get("content", "")))
        elif name == "og:image:alt" and declared:
            declared[-1].caption = squeeze(meta.get("content"))
    return [item for item in declared if item.reference.strip()]


def _json_ld(root: Element) -> Iterator[_Declared]:
    for script in root.iter("script"):
        if script.get("type") == "application/ld+json" and "mage" in (text := script.text or ""):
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
        elif not kind.endswith(_NOT_SUBJECT):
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

"""Finds the pictures in a page's tree."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from lxml import etree

from cutline_common.page.furniture import furniture
from cutline_common.page.image import PageImage, Version
from cutline_common.page.marks import marks
from cutline_common.page.markup import Element, squeeze, text_of
from cutline_common.page.versions import Offers, is_image_file
from cutline_common.urls import resolve

MIN_INLINE_LENGTH = 4000
"""A shorter data URI is a blurred stand-in or an icon."""

_IMAGE_TAGS = ("img", "amp-img", "amp-anim", "image")
_LINK_TAGS = ("a", "area")
_FILE_ATTRIBUTES = {"a": "href", "area": "href", "object": "data", "embed": "src"}
_ENLARGE = re.compile(
    r"\W*(?:(?:click|view|see|download|for|to|an?|the|in|image|photo|picture|version|size|resolution|res)\W*)*"
    r"(?:enlarge|larger?|bigger|full|high|hi|original|zoom|download|vergrößern|agrandir|ampliar)"
    r"(?:\W*(?:image|photo|picture|version|view|sized?|resolution|res|screen|jpe?g|[km]b?|\d))*\W*$",
    re.IGNORECASE,
)
_BACKGROUNDS = etree.XPath(
    "descendant::*/@style[contains(., 'url(')]/..|descendant::*/@data-bg/..|descendant::*/@data-src/.."
    "|descendant::*/@data-background-image/..",
    regexp=False,
)
_NO_BACKGROUND = frozenset({"iframe", "script", "source", "video", "audio", "link", "input", *_IMAGE_TAGS})
_PIXELS = re.compile(r"\s*(\d{1,5})(?:\.\d*)?\s*(?:px)?\s*$")
_STYLE_SIZE = re.compile(r"(?:^|[;\s])(width|height)\s*:\s*(\d{1,5})px")


@dataclass(slots=True)
class _Found:
    element: Element
    image: PageImage
    offers: Offers
    has_twin: bool = False
    original: str | None = None
    """The file that a link around or beside it leads to."""


def find_images(root: Element, url: str, base_url: str) -> list[PageImage]:
    """In page order. One file shown twice is two pictures, since each place has its own text."""
    found: list[_Found] = []
    for element in _picture_elements(root):
        current = _read(element, base_url)
        if not found or not _joins(found[-1], current, base_url):
            found.append(current)
    _discard_shared_stand_ins(found)
    for item in found:
        _settle(item, url)
    _follow_links(found, base_url)
    return [item.image for item in found if item.image.versions]


def _picture_elements(root: Element) -> Iterator[Element]:
    backgrounds = {element for element in _BACKGROUNDS(root) if _can_have_background(str(element.tag))}
    tags = {*_IMAGE_TAGS, *_FILE_ATTRIBUTES, "input", "picture", *(element.tag for element in backgrounds)}
    for element in root.iter(*tags):
        tag = element.tag
        if tag in _IMAGE_TAGS or element in backgrounds:
            yield element
        elif attribute := _FILE_ATTRIBUTES.get(str(tag)):
            if is_image_file(element.get(attribute, "")) and not _holds_image(element):
                yield element
        elif (tag == "picture" and not _holds_image(element)) or (
            tag == "input" and element.get("type", "").lower() == "image"
        ):
            yield element


def _can_have_background(tag: str) -> bool:
    """lxml reads a tag with any characters in its name, but cannot search for it."""
    return tag not in _NO_BACKGROUND and tag.replace("-", "").isalnum()


def _holds_image(element: Element) -> bool:
    return next(element.iter(*_IMAGE_TAGS), None) is not None


def _read(element: Element, base_url: str) -> _Found:
    width, height = _declared_size(element)
    offers = Offers(base_url)
    offers.add_attributes(element)
    if element.tag not in _IMAGE_TAGS or not offers:
        offers.add_background(element.get("style", ""))
    for source in _sources(element):
        if "src" not in source.attrib or is_image_file(source.get("src", "")):  # Else it is a video's.
            offers.add_attributes(source)
    if element.tag == "object":
        offers.add(element.get("data", ""))
    alt = squeeze(element.get("alt") or element.get("aria-label"))
    image = PageImage(element, (), alt=alt, title=squeeze(element.get("title")), width=width, height=height)
    return _Found(element, image, offers)


def _sources(element: Element) -> Iterator[Element]:
    """libxml2 nests each `source` in the one before it, and the `img` in the last."""
    if element.tag == "picture":
        yield from element.iter("source")
        return
    parent = element.getparent()
    while parent is not None and parent.tag == "source":
        yield parent
        parent = parent.getparent()
    for sibling in element.itersiblings(preceding=True):
        if sibling.tag != "source":
            break
        yield sibling


def _declared_size(element: Element) -> tuple[int | None, int | None]:
    style = element.get("style")
    styled = dict(_STYLE_SIZE.findall(style)) if style else {}
    width = _PIXELS.match(styled.get("width") or element.get("width", ""))
    height = _PIXELS.match(styled.get("height") or element.get("height", ""))
    return int(width[1]) if width else None, int(height[1]) if height else None


def _joins(kept: _Found, current: _Found, base_url: str) -> bool:
    """Fold an element into the one before it, if they are one picture."""
    if current.element.tag in _LINK_TAGS and not current.offers:
        linked = resolve(base_url, current.element.get("href", ""))
        if linked is None or not _enlarges(current.element, linked, kept):
            return False
        kept.original = linked
    elif _are_twins(kept, current):
        _absorb(kept, current)
    else:
        return False
    return True


def _enlarges(link: Element, linked: str, picture: _Found) -> bool:
    if picture.original or not _near(picture.element, link):
        return False
    text = text_of(link)
    if text:
        return len(text) < 50 and bool(_ENLARGE.match(text)) and bool(picture.offers)
    same = set(marks(linked))
    return any(url == linked or not same.isdisjoint(marks(url)) for url in picture.offers.urls())


def _are_twins(first: _Found, second: _Found) -> bool:
    """A lazy image and its `noscript` copy, or one picture's element inside its other."""
    one, other = first.element, second.element
    hidden = _in_noscript(one), _in_noscript(other)
    if (hidden[0] == hidden[1] and other.getparent() is not one) or not _near(one, other):
        return False
    if any(url in first.offers for url in second.offers.urls()):
        return True
    if first.has_twin or (one.tag in _LINK_TAGS and other.getparent() is not one):
        return False
    shown = second if hidden[0] else first
    same_alt = bool(first.image.alt) and first.image.alt == second.image.alt
    return same_alt or not shown.offers.has_real_file()


def _in_noscript(element: Element) -> bool:
    return next(element.iterancestors("noscript"), None) is not None


def _near(one: Element, other: Element) -> bool:
    return not set(_holders(one)).isdisjoint(_holders(other))


def _holders(element: Element) -> Iterator[Element]:
    """The two nearest ancestors that are more than a picture's own wrapping."""
    count = 0
    for ancestor in element.iterancestors():
        if ancestor.tag not in ("source", "picture", "noscript"):
            yield ancestor
            count += 1
            if count == 2:
                return


def _absorb(kept: _Found, twin: _Found) -> None:
    image, other = kept.image, twin.image
    if not kept.offers.has_real_file():
        image.width, image.height = other.width, other.height
    kept.offers.merge(twin.offers)
    kept.has_twin = True
    image.alt, image.title = image.alt or other.alt, image.title or other.title
    if not _in_noscript(twin.element) and (_in_noscript(kept.element) or kept.element.tag not in _IMAGE_TAGS):
        kept.element = twin.element


def _discard_shared_stand_ins(found: list[_Found]) -> None:
    """A `src` that different lazy pictures share is none of them, whatever its name."""
    users: defaultdict[str, list[Offers]] = defaultdict(list)
    for item in found:
        if item.offers.src and len(item.offers) > 1 and not item.offers.src_is_listed:
            users[item.offers.src].append(item.offers)
    for src, lazy in users.items():
        if len({frozenset(offers.urls()) for offers in lazy}) > 1:
            for offers in lazy:
                offers.discard(src)


def _settle(item: _Found, page_url: str) -> None:
    image, offers = item.image, item.offers
    image.element = item.element
    offers.discard(page_url)
    if offers:
        image.versions = offers.ranked()
    elif offers.data_uri:
        header, _, content = offers.data_uri.partition(",")
        if len(content) >= MIN_INLINE_LENGTH and header.endswith(";base64"):
            image.inline = content
            image.versions = (
                Version(f"{page_url}#image-{hashlib.sha256(content.encode()).hexdigest()[:16]}"),
            )


def _follow_links(found: list[_Found], base_url: str) -> None:
    """Tell the furniture, and give each link to an image file to one of the pictures inside it."""
    inside: defaultdict[tuple[Element, str], list[_Found]] = defaultdict(list)
    for item in found:
        element, image = item.element, item.image
        anchor = element if element.tag in _LINK_TAGS else next(element.iterancestors("a"), None)
        href = "" if anchor is None else anchor.get("href", "").strip()
        linked = resolve(base_url, href) if href and href[0] != "#" else None
        if anchor is not None and linked and is_image_file(linked):
            inside[anchor, linked].append(item)
        else:
            image.link = linked
        image.furniture = furniture(image, item.offers.is_lazy) if image.versions else None
    for (_, linked), items in inside.items():
        min(items, key=lambda item: bool(item.image.furniture)).original = linked
    for item in found:
        if item.original:
            _put_first(item.image, item.original)


def _put_first(image: PageImage, original: str) -> None:
    if image.furniture and original in image.urls:
        return
    # A tiny JPEG is a thumbnail of the file that it links to, but a camera icon is no version of it.
    is_stand_in = image.inline or (image.furniture and ".jp" not in image.urls[0].lower())
    shown = () if is_stand_in else image.versions
    stated = next((version.width for version in shown if version.url == original), None)
    image.versions = (Version(original, stated), *(version for version in shown if version.url != original))
    image.furniture = image.inline = None

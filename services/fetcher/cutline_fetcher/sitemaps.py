"""Sitemaps, and the pictures that they list for a page."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from lxml import etree

from cutline_common.errors import RefusedError
from cutline_common.page import Element, decode_html

_CHUNK = 65_536
_DECLARATION = re.compile(r"\s*<\?xml\s[^>]*>")
_BARE_AMPERSAND = re.compile(
    r"<!\[CDATA\[.*?(?:\]\]>|\Z)|&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[\da-fA-F]+);)", re.S
)
_ADDED = '<script type="application/ld+json" data-cutline="sitemap">'


class Entry(NamedTuple):
    line: int
    address: str
    is_sitemap: bool = False
    images: tuple[tuple[str, str], ...] = ()
    """The address and caption of each."""


def sitemap_entries(data: bytes) -> Iterator[Entry]:
    """A damaged sitemap gives the entries before the damage, and then raises."""
    text = decode_html(data)
    if declaration := _DECLARATION.match(text):
        text = "\n" * declaration[0].count("\n") + text[declaration.end() :]
    # Many sitemaps leave the & of a query unescaped, and libxml2's recovery would cut it out.
    text = _BARE_AMPERSAND.sub(lambda found: "&amp;" if found[0] == "&" else found[0], text)
    parser = etree.XMLPullParser(["end"], resolve_entities=False, remove_comments=True, remove_pis=True)
    closing = False
    try:
        for start in range(0, len(text), _CHUNK):
            parser.feed(text[start : start + _CHUNK])
            yield from _finished(parser)
        closing = True  # What ends now was ended by the parser, and may be half an address.
        parser.close()
    except (etree.XMLSyntaxError, ValueError) as error:
        yield from () if closing else _finished(parser)
        raise RefusedError("damaged sitemap", getattr(error, "msg", str(error))) from error
    yield from _finished(parser)


def _finished(parser: "etree.XMLPullParser[Element]") -> Iterator[Entry]:
    for _, element in parser.read_events():
        if _name(element) in ("url", "sitemap") and (parent := element.getparent()) is not None:
            images = tuple(
                (_field(child, "loc"), _field(child, "caption") or _field(child, "title"))
                for child in element
                if _name(child) == "image"
            )
            yield Entry(element.sourceline or 0, _field(element, "loc"), _name(element) == "sitemap", images)
            element.clear()
            while element.getprevious() is not None:
                del parent[0]


def _name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2].rpartition(":")[2].lower()


def _field(element: Element, name: str) -> str:
    return next(((child.text or "").strip() for child in element if _name(child) == name), "")


def as_json_ld(images: tuple[tuple[str, str], ...]) -> str:
    objects = [{"@type": "ImageObject", "contentUrl": url, "caption": caption} for url, caption in images]
    return json.dumps(objects).replace("<", "\\u003c")


def with_listed_images(html: str, json_ld: str | None) -> str:
    """Add a sitemap's pictures to the stored page as metadata, where every later stage finds them."""
    page = html.partition(_ADDED)[0]
    return f"{page}{_ADDED}{json_ld}</script>" if json_ld else page


def listed_images(html: str) -> tuple[tuple[str, str], ...]:
    """The address and caption of each picture that `with_listed_images` added to a page."""
    json_ld = html.partition(_ADDED)[2].removesuffix("</script>")
    try:
        return tuple((str(each["contentUrl"]), str(each["caption"])) for each in json.loads(json_ld or "[]"))
    except (ValueError, TypeError, KeyError, RecursionError):
        return ()  # A page from a file is stored as it is, and may hold the same mark.

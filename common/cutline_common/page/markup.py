"""Bytes to text, and text to the tree that a browser would show."""

import re
from typing import TypeAlias

from lxml import etree
from w3lib.encoding import html_to_unicode

from cutline_common.errors import RefusedError

Element: TypeAlias = etree._Element

MAX_BYTES = 64 * 2**20
MAX_DEPTH = 2048
"""libxml2's own limit, past which it stops reading."""

_FONT_TAG = re.compile(rb"</?font\b[^<>]*>", re.IGNORECASE)
_HEAD_TAGS = frozenset({"base", "link", "meta", "noscript", "script", "style", "template", "title"})


def decode_html(data: bytes, content_type: str | None = None) -> str:
    if data[-5:].lower() == b"<meta":  # w3lib 2.6's scanner panics on a page that is cut off just here.
        data += b" "
    return html_to_unicode(content_type, data)[1]


def parse(html: str) -> Element:
    """The `html` element, without comments, and with all that is shown inside its `body`."""
    data = html.encode("utf-8", "replace").replace(b"\0", b"")
    if len(data) > MAX_BYTES:
        raise RefusedError("page too large", f"more than {MAX_BYTES // 2**20} MB of markup")
    root = _tree(data)
    if root is None:
        # Old editors opened a font for each paragraph and closed none.
        root = _tree(_FONT_TAG.sub(b"", data))
    if root is None:
        raise RefusedError("markup too deep", f"more than {MAX_DEPTH:,} elements inside each other")
    _gather_body(root)
    # libxml2 does not know that <wbr> is empty, and nests the rest of the paragraph in it.
    etree.strip_tags(root, "wbr")
    return root


def squeeze(text: str | None) -> str | None:
    """The text with single spaces, or None if there is none."""
    return " ".join(text.split()) or None if text else None


def text_of(element: Element) -> str | None:
    return squeeze(etree.tostring(element, method="text", encoding="unicode", with_tail=False))


def _tree(data: bytes) -> Element | None:
    """None if the markup is too deep. A parser serves one call, since threads cannot share its log."""
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True, collect_ids=False
    )
    root = etree.fromstring(data, parser) if data else None
    if any(error.type_name == "ERR_RESOURCE_LIMIT" for error in parser.error_log):
        return None
    return etree.Element("html") if root is None else root


def _gather_body(root: Element) -> None:
    """libxml2 leaves HTML5 elements in an unclosed `head`, and what follows `</html>` beside the root."""
    body = root.find("body")
    if body is None:
        body = etree.SubElement(root, "body")
    head = root.find("head")
    early = [] if head is None else [child for child in head if child.tag not in _HEAD_TAGS]
    if early:
        early[-1].tail, body.text = _joined(early[-1].tail, body.text), None
        body[:0] = early
    late = [*body.itersiblings(), *root.itersiblings()]
    if body.tail and body.tail.strip():
        etree.SubElement(body, "span").text, body.tail = _joined(body.tail), None
    for element in late:
        for wrapper in list(element.iter("html", "body")):
            wrapper.tag = "div"
        body.append(element)


def _joined(*texts: str | None) -> str:
    """lxml reads control characters, but refuses to be given them."""
    return re.sub("[\x00-\x1f\ufffe\uffff]", " ", "".join(text or "" for text in texts))

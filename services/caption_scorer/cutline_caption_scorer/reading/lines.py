"""Text as a browser would break it into lines, read outward from a picture and no farther than needed."""

from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple

from lxml.etree import _Element

from cutline_caption_scorer.reading import hints
from cutline_caption_scorer.reading.boxes import Box, Boxes

_NOT_TEXT = frozenset(
    ("script", "style", "svg", "select", "textarea", "template", "head", "iframe", "video", "audio", "source")
)
_MOST_LINES = 40

Node = tuple[_Element, bool]
"""An element's text, or with True its tail."""
Piece = tuple[str, Box]
Step = tuple[_Element, bool, str | None]


class Reach(NamedTuple):
    """How much to read on one side of a picture. Lines inside a named caption are read beyond it."""

    lines: int
    characters: int


class Line:
    __slots__ = ("block", "breaks", "end", "pieces")

    def __init__(self, block: Box, node: Node) -> None:
        self.block = block
        self.pieces: list[Piece] = []
        self.breaks = 0
        """How many `<br>` stand between it and the line before."""
        self.end = node


def _is_text(element: _Element) -> bool:
    return isinstance(element.tag, str) and element.tag not in _NOT_TEXT


def _forward(element: _Element, within: _Element | None) -> Iterator[Step]:
    """Every text and tail from the start of `element` on, in page order."""
    while True:
        readable = _is_text(element)
        yield element, False, element.text if readable else None
        if readable and len(element):
            element = element[0]
            continue
        while True:
            if element is within:
                return
            yield element, True, element.tail
            following = element.getnext()
            if following is not None:
                element = following
                break
            parent = element.getparent()
            if parent is None:
                return
            element = parent


def _backward(element: _Element, within: _Element | None) -> Iterator[Step]:
    """Every text and tail before `element`, nearest first."""
    while True:
        previous = element.getprevious()
        if previous is None:
            parent = element.getparent()
            if parent is None:
                return
            element = parent
            yield element, False, element.text
            if element is within:
                return
            continue
        element = previous
        yield element, True, element.tail
        while (readable := _is_text(element)) and (last := next(reversed(element), None)) is not None:
            element = last
            yield element, True, element.tail
        yield element, False, element.text if readable else None


class Reader:
    def __init__(self, boxes: Boxes, pictures: Container[_Element]) -> None:
        self._boxes = boxes
        self._pictures = pictures

    def after(self, picture: _Element, reach: Reach, within: _Element | None) -> tuple[list[Line], bool]:
        """The lines that follow, and whether they run all the way to the next picture."""
        return self._read(_forward(picture, within), reach, within, own=picture)

    def before(
        self, picture: _Element, reach: Reach, within: _Element | None, until: Node | None
    ) -> tuple[list[Line], bool]:
        """The lines between `until` and the picture, in page order, and whether that is all of them."""
        lines, whole = self._read(_backward(picture, within), reach, within, until=until)
        lines.reverse()
        breaks = 2
        for line in lines:
            line.pieces.reverse()
            line.breaks, breaks = breaks, line.breaks
        return lines, whole

    def within(self, element: _Element) -> list[Line]:
        return self._read(_forward(element, element), Reach(_MOST_LINES, 2000), element)[0]

    def _read(
        self,
        steps: Iterable[Step],
        reach: Reach,
        within: _Element | None,
        own: _Element | None = None,
        until: Node | None = None,
    ) -> tuple[list[Line], bool]:
        boxes, pictures = self._boxes, self._pictures
        lines: list[Line] = []
        line = None
        breaks, (room, characters) = 0, reach
        for element, is_tail, text in steps:
            if until and until[0] is element and until[1] == is_tail:
                return lines, True
            if not is_tail:
                if element in pictures and element is not own:
                    return lines, True
                if element.tag in ("br", "hr"):
                    breaks += 1 if element.tag == "br" else 2
            if not text:
                continue
            if text.isspace():
                if line and not breaks:
                    line.pieces.append((" ", line.block))
                continue
            owner = element.getparent() if is_tail else element
            if owner is None:
                continue
            box = boxes[owner]
            if box.marks & hints.UNSEEN:
                continue
            if line is None or breaks or box.block is not line.block:
                if len(lines) >= _MOST_LINES or (not box.caption and (room <= 0 or characters <= 0)):
                    return lines, False
                room -= not box.caption
                line = Line(box.block, (element, is_tail))
                line.breaks, breaks = breaks, 0
                lines.append(line)
            line.pieces.append((text, box))
            line.end = element, is_tail
            characters -= len(text.strip())
        return lines, within is None

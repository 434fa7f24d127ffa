"""A page as a sequence of lines. The paper counted lines of source; these are rendered blocks."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from lxml import etree
from sentencex import segment

from cutline_common.page import Element, Page, PageImage

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_MARKINGS = HEADINGS | {"caption", "figcaption", "b", "strong", "i", "em", "cite", "u", "tt", "big", "small"}
_MARKINGS |= {"font", "center", "blink"}
_BLOCKS = frozenset(
    {"address", "article", "aside", "blockquote", "br", "caption", "center", "dd", "dir", "div", "dl", "dt"}
    | {"figcaption", "figure", "footer", "form", "header", "hr", "li", "main", "nav", "ol", "p", "pre"}
    | {"section", "table", "td", "th", "tr", "ul"}
)
_UNSHOWN = frozenset(
    {"head", "title", "script", "style", "template", "select", "textarea", "svg", "iframe", "noframes"}
)
_SPACE = re.compile(r"\s+")


class Sentence(NamedTuple):
    text: str
    kind: str
    """The marking that covers all of it, or `plaintext`."""


@dataclass
class Line:
    """An image, a horizontal rule, or text."""

    image: PageImage | None = None
    pieces: list[list[tuple[str, str]]] = field(default_factory=lambda: [[]])
    """Runs of text with their innermost marking. A heading is a piece apart from the text that follows it."""

    def sentences(self, language: str) -> list[Sentence]:
        return [sentence for runs in self.pieces for sentence in _sentences(runs, language)]


def lines_of(page: Page) -> list[Line]:
    # Nobody sees a spacer or a tracker, so it does not come between a picture and its caption.
    images = {image.element: image for image in page.images if image.furniture not in ("spacer", "tracker")}
    writer = _Writer()
    walk = etree.iterwalk(page.root, events=("start", "end"))
    for event, element in walk:
        if event == "end":
            writer.close(element)
        elif element.tag in _UNSHOWN:
            walk.skip_subtree()
        else:
            writer.open(element, images.get(element))
    return writer.lines


class _Writer:
    def __init__(self) -> None:
        self.lines: list[Line] = []
        self._line: Line | None = None
        self._markings = ["plaintext"]
        self._link: Element | None = None

    def open(self, element: Element, image: PageImage | None) -> None:
        tag = element.tag
        if tag in _MARKINGS:
            outer = self._markings[-1]
            self._markings.append(outer if outer in HEADINGS or outer.endswith("caption") else str(tag))
        if image or tag == "hr":
            self.lines.append(Line(image))
            self._line = None
            if image and image.is_link:
                self._line, self._link = self.lines[-1], element
        elif (tag in _BLOCKS or tag in HEADINGS) and self._link is None:
            self._line = None
        self._write(element.text)

    def close(self, element: Element) -> None:
        tag = element.tag
        if tag in _MARKINGS:
            self._markings.pop()
        if element is self._link or (tag in _BLOCKS and self._link is None):
            self._line = self._link = None
        elif tag in HEADINGS and self._line:
            # As in the paper's Figure 6, bare text after a heading is on the heading's line.
            self._line.pieces.append([])
        self._write(element.tail)

    def _write(self, text: str | None) -> None:
        if not text or (self._line is None and text.isspace()):
            return
        if self._line is None:
            self._line = Line()
            self.lines.append(self._line)
        self._line.pieces[-1].append((text, self._markings[-1]))


def _sentences(runs: list[tuple[str, str]], language: str) -> list[Sentence]:
    """A marking on only some of a sentence's words is emphasis, and no sign of a caption."""
    markings = [marking for text, marking in runs for character in text if not character.isspace()]
    sentences, start = [], 0
    for found in segment(language, _SPACE.sub(" ", "".join(text for text, _ in runs)).strip()):
        if text := found.strip():
            letters = text.replace(" ", "")
            end = start + len(letters)
            kinds = {
                kind for kind, letter in zip(markings[start:end], letters, strict=False) if letter.isalnum()
            }
            sentences.append(Sentence(text, kinds.pop() if len(kinds) == 1 else "plaintext"))
            start = end
    return sentences

"""The elements that matter, each with what it inherits. Only those near a picture are ever looked at."""

from collections.abc import Iterable

from lxml.etree import _Element

from cutline_caption_scorer.reading import hints

INLINE = frozenset(
    """
    a abbr acronym b bdi bdo big cite code data del dfn em font i img ins kbd label mark nobr
    noscript picture q rb rp rt ruby s samp small source span strike strong sub sup time tt u var
    wbr
    """.split()  # noqa: SIM905
)
LONGEST_NAMES = 300
FARTHEST = 12
"""How many levels a search climbs, which keeps a deep page's cost linear."""
_TELLING = frozenset(("class", "id", "itemprop", "role", "slot", "data-testid", "style", "hidden", "align"))
_SET_APART = hints.CAPTION | hints.CREDIT


class Box:
    __slots__ = (
        *("above", "block", "caption", "depth", "element", "hints", "link", "marks"),
        *("_children", "names", "parent", "pictures", "tag"),
    )

    def __init__(self, element: _Element, parent: "Box | None", holds_picture: bool) -> None:
        self.element = element
        self.parent = parent
        self.tag = tag = str(element.tag)
        self.names = ""
        self._children = -1
        self.hints = own = hints.OF_TAG.get(tag, 0) | self._read_attributes()
        self.pictures = 0
        """How many pictures it holds."""
        self.depth: int = parent.depth + 1 if parent else 0
        self.link: Box | None = self if tag == "a" and element.get("href") else parent and parent.link
        flows = tag in INLINE and not own & _SET_APART and not (holds_picture and tag == "span")
        self.block: Box = parent.block if parent and flows else self
        """The box whose edges break a line."""
        self.marks: int = 0
        """Its hints, with those of the ancestors that hold text alone."""
        self.above: int = 0
        """For a box that holds a picture, its hints with those of every ancestor."""
        self.caption: Box | None = None
        """The outermost element that is named as a caption and holds no picture."""
        if holds_picture:
            self.above = own | parent.above if parent and self.depth > 1 else 0
        elif parent:
            # A long caption is sometimes the button that unfolds it.
            self.marks = own | parent.marks | hints.UNSEEN * (tag == "button" and not parent.caption)
            self.caption = parent.caption or (self if own & hints.CAPTION else None)

    def _read_attributes(self) -> int:
        element = self.element
        found = hints.of_names(self.tag) if "-" in self.tag else 0
        for name in _TELLING.intersection(element.keys()):
            value = element.get(name, "")[:LONGEST_NAMES]
            if name == "style":
                found |= hints.of_style(value)
            elif name == "hidden":
                found |= hints.HIDDEN
            elif name == "align":
                found |= hints.CENTRED if value.lower() in ("center", "middle") else hints.FLOATED
            else:
                found |= hints.of_names(value)
                self.names = value if name == "class" else self.names
        return found

    @property
    def children(self) -> int:
        """Kept, since lxml counts them anew each time."""
        if self._children < 0:
            self._children = len(self.element)
        return self._children

    def lineage(self, levels: int = FARTHEST) -> list["Box"]:
        """Itself and its nearest ancestors."""
        line, box = [self], self.parent
        while box and len(line) < levels:
            line.append(box)
            box = box.parent
        return line


class Boxes(dict[_Element, Box]):
    """Makes each element's Box on first use."""

    def __init__(self, pictures: Iterable[_Element]) -> None:
        for element in pictures:
            self._add(element, holds_picture=True).pictures += 1
        for box in reversed(self.values()):
            if box.parent:
                box.parent.pictures += box.pictures

    def __missing__(self, element: _Element) -> Box:
        return self._add(element, holds_picture=False)

    def _add(self, element: _Element, holds_picture: bool) -> Box:
        unknown, known = [], element
        box = self.get(element)
        while box is None:
            unknown.append(known)
            parent = known.getparent()
            if parent is None:
                break
            known, box = parent, self.get(parent)
        for each in reversed(unknown):
            box = self[each] = Box(each, box, holds_picture)
        assert box
        return box


def common_ancestor(one: Box, other: Box) -> Box:
    """The nearest box that holds both, or one far enough up that it makes no difference."""
    for _ in range(3 * FARTHEST):
        if one is other:
            break
        if one.depth >= other.depth:
            one = one.parent or one
        else:
            other = other.parent or other
    return one if one.depth <= other.depth else other

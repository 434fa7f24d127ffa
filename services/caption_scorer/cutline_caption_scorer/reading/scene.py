"""A page's pictures, each with the passages on either side of it."""

from collections import Counter
from collections.abc import Container
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

from cutline_caption_scorer.reading import hints
from cutline_caption_scorer.reading.boxes import Box, Boxes
from cutline_caption_scorer.reading.credits import is_name
from cutline_caption_scorer.reading.lines import Line, Reach, Reader
from cutline_caption_scorer.reading.passages import LONGEST, Passage, passages
from cutline_common.page import Element, Page, PageImage
from cutline_common.page.markup import text_of
from cutline_common.urls import site_of

REACH = 3
NEAR = Reach(lines=REACH, characters=240)
PROSE = 220
"""A passage longer than this, outside any caption, shows how the page sets its running text."""
_LONGEST_BUTTON = 40
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")


@dataclass(slots=True, eq=False)
class Spot:
    """Where a picture stands."""

    image: PageImage
    box: Box
    lineage: list[Box]
    frame: tuple[str, ...]
    """Pictures with one frame come from one template."""
    place: int = 0
    before: list[Passage] = field(default_factory=list)
    """Nearest first, as far as the picture before; `after` likewise."""
    after: list[Passage] = field(default_factory=list)
    previous: "Spot | None" = None
    next: "Spot | None" = None
    meets_previous: bool = False
    """Whether `before` holds all the text between the two."""
    run: "list[Spot]" = field(default_factory=list)
    """The pictures that stand together with no text between, this one among them."""
    run_index: int = 0


class Scene:
    def __init__(self, page: Page, wanted: Container[int]) -> None:
        self.page = page
        shown = {
            image.element: image
            for image in page.images
            if image.element is not None
            and (not image.furniture or image.position in wanted)
            and not image.is_link
            and next(image.element.iterancestors("figcaption"), None) is None
        }
        self.boxes = Boxes(shown)
        self._reader = Reader(self.boxes, shown)
        self._inner: dict[Element, list[Passage]] = {}
        self._openings: dict[Element, str] = {}
        self.site = site_of(page.url)
        self.spots = [_spot(image, self.boxes[element]) for element, image in shown.items()]
        self.frames = Counter([spot.frame for spot in self.spots])
        self.files = Counter([spot.image.versions[0].url for spot in self.spots])
        self.passages: list[Passage] = []

    def close(self) -> None:
        """Break the cycles, or a page's whole tree would stay in memory until the next full collection."""
        for box in self.boxes.values():
            del box.block, box.link, box.caption
        for spot in self.spots:
            del spot.previous, spot.next, spot.run

    def within(self, element: Element) -> list[Passage]:
        if element not in self._inner:
            self._inner[element] = passages(self._reader.within(element))
        return self._inner[element]

    def read(self, wanted: Container[Spot], reach: Reach) -> None:
        """Fill in the text on both sides of the wanted pictures, and every picture's place."""
        previous, in_wanted_run = None, False
        for spot in self.spots:
            spot.previous = previous
            spot.place = previous.place + 1 if previous else 1
            if in_wanted_run or spot in wanted:
                self._read_gap(previous, spot, reach, (in_wanted_run, spot in wanted))
            if previous and spot.meets_previous and not spot.before:
                spot.run = previous.run
            else:
                in_wanted_run = False
            in_wanted_run |= spot in wanted
            spot.run_index = len(spot.run)
            spot.run.append(spot)
            previous = spot
        if in_wanted_run:
            self._read_gap(previous, None, reach, (True, False))

    def opening_of(self, element: Element) -> str:
        """Its first words, for a heading that many pictures may stand under."""
        if element not in self._openings:
            text = " ".join(islice(element.itertext(), 12)) if len(element) else element.text or ""
            self._openings[element] = " ".join(text[:LONGEST].split())
        return self._openings[element]

    def _read_gap(
        self, first: Spot | None, second: Spot | None, reach: Reach, sides: tuple[bool, bool]
    ) -> None:
        """`sides` says whether to read from the first picture, and from the second."""
        opening: list[Line] = []
        closing: list[Line] = []
        whole = False
        if first and sides[0]:
            opening, whole = self._reader.after(first.box.element, reach, _bounds(first, reach))
        if second and sides[1] and not whole:
            until, back = opening[-1].end if opening else None, Reach(reach.lines - 1, reach.characters)
            closing, whole = self._reader.before(second.box.element, back, _bounds(second, reach), until)
        head = passages(opening + closing if whole else opening)
        tail = head if whole else passages(closing)
        place = first.place if first else 0
        for passage in head if whole else head + tail:
            passage.place = place = place + 1
            self.passages.append(passage)
        if first:
            first.after, first.next = head, second
        if second:
            second.before, second.meets_previous, second.place = tail[::-1], whole, place + 1

    @cached_property
    def repeats(self) -> Counter[str]:
        return Counter(passage.text for passage in self.passages)

    @cached_property
    def prose_styles(self) -> Counter[tuple[str, str, int]]:
        return Counter(each.style for each in self.passages if not each.box.caption and each.size > PROSE)

    @cached_property
    def habits(self) -> Counter[tuple[tuple[str, str, int], int]]:
        """How often a short passage of each style stands right below (1) or above (-1) a picture."""
        return Counter(
            (side[0].style, direction)
            for spot in self.spots
            for direction, side in ((1, spot.after), (-1, spot.before))
            if side and side[0].text and (side[0].size <= PROSE or side[0].marks & hints.CAPTION)
        )

    @cached_property
    def dividers(self) -> Counter[tuple[str, str, int]]:
        """How often one short phrase of each style, and nothing else, stands between two pictures."""
        alone = (
            spot.before[0]
            for spot in self.spots
            if spot.previous and spot.meets_previous and len(spot.before) == 1
        )
        return Counter(
            each.style for each in alone if 0 < each.size < PROSE / 2 and each.text[-1] not in ":："
        )

    @cached_property
    def _outline(self) -> list[Element]:
        """The headings and pictures in page order, from one walk of the tree."""
        return list(self.page.root.iter(*_HEADINGS, *{spot.box.tag for spot in self.spots}))

    @cached_property
    def headline(self) -> Box | None:
        """The `h1` that agrees best with the page's title."""
        title = set((self.page.title or "").split())
        firsts = zip((each for each in self._outline if each.tag == "h1"), range(8), strict=False)
        ranked = [(len(title.intersection("".join(h1.itertext()).split())), -n, h1) for h1, n in firsts]
        return self.boxes[max(ranked)[2]] if ranked else None

    @cached_property
    def headings(self) -> dict[Element, Element]:
        """The last heading before each picture that has one."""
        pictures = {spot.box.element for spot in self.spots}
        found, last = {}, None
        for element in self._outline:
            if element in pictures and last is not None:
                found[element] = last
            if element.tag in _HEADINGS:
                last = element
        return found

    @cached_property
    def identified(self) -> dict[str, Element]:
        return {name: each for each in self.page.root.iter("*") if (name := each.get("id"))}


def _bounds(spot: Spot, reach: Reach) -> Element | None:
    """A figure of one picture that has a caption of its own. Nothing outside it is worth reading."""
    figure = next((box for box in spot.lineage if box.tag == "figure"), None)
    if reach is not NEAR or not figure or figure.pictures > 1:
        return None
    caption = next(figure.element.iter("figcaption"), None)
    text = "" if caption is None else text_of(caption) or ""
    # A mere credit or button there may leave the caption to the text that follows the figure.
    return figure.element if len(text) > _LONGEST_BUTTON and not is_name(text) else None


def _spot(image: PageImage, box: Box) -> Spot:
    lineage = box.lineage()
    return Spot(
        image, box, lineage, tuple([each.names.partition(" ")[0] or each.tag for each in lineage[1:5]])
    )

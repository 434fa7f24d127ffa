"""The visible passages that might be a picture's caption."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from cutline_caption_scorer import cues
from cutline_caption_scorer.reading import hints
from cutline_caption_scorer.reading.boxes import Box, common_ancestor
from cutline_caption_scorer.reading.passages import LONGEST, Passage, is_signature, joined
from cutline_caption_scorer.reading.scene import REACH, Scene, Spot
from cutline_common.page import Element

Tie = Literal["neighbour", "declared", "column", "around", "far"]
"""`declared`: a figure or ARIA names the text. `around`: it stands on both sides of the picture.
`far`: only a layout that was learned for the site would choose it."""

_LONGEST_RUN = 12
_WIDEST_ROW = 50


@dataclass(slots=True, eq=False)
class Pairing:
    """One passage as the caption of one picture."""

    spot: Spot
    passage: Passage
    side: int
    """1 after the picture, -1 before it."""
    wrapper: Box
    """The nearest element that holds both."""
    rank: int = 0
    """How many passages of text lie between the two."""
    skipped: int = 0
    """How many pictures do."""
    tie: Tie = "neighbour"
    credit: str | None = None
    rivals: "Sequence[Pairing]" = ()
    """All of the picture's pairings, itself included."""


class Finder:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._figcaptions: dict[Box, Element | None] = {}

    def pairings(self, spot: Spot, far: bool = False) -> list[Pairing]:
        found = [*self._neighbours(spot, 1), *self._neighbours(spot, -1)]
        found += _title_with_description(found)
        cell, columns = self._columns(spot)
        if cell and cell.tag in ("td", "th"):
            found = [each for each in found if each.wrapper.depth >= cell.depth or each.wrapper.tag == "tr"]
        found += columns
        for declared in self._declared(spot):
            twin = next((each for each in found if each.passage.text == declared.passage.text), None)
            if twin:
                twin.tie = "declared"
            else:
                found.append(declared)
        found = [each for each in found if len(each.passage.text) <= LONGEST]
        near = [each for each in found if each.tie != "far"]
        for each in found:
            each.rivals = near
        return found if far else near

    def _neighbours(self, spot: Spot, side: int) -> Iterator[Pairing]:
        edge = spot.run[-1 if side > 0 else 0]
        skipped = abs(edge.run_index - spot.run_index)
        if skipped > _LONGEST_RUN:
            return
        passages = edge.after if side > 0 else edge.before
        said: list[Pairing] = []
        for index, passage in enumerate(passages):
            if not passage.text:
                continue
            wrapper = common_ancestor(spot.box, passage.box)
            pairing = Pairing(spot, passage, side, wrapper, len(said), skipped, credit=passage.credit)
            if not _is_near(pairing, index):
                pairing.tie = "far"
            elif not passage.credit and side > 0 and index + 1 < len(passages):
                pairing.credit = _credit_beside(pairing, passages[index + 1])
            said.append(pairing)
            yield pairing
        own = [each.passage for each in said if each.tie != "far" and each.wrapper is said[0].wrapper]
        if (
            len(own) > 1
            and said[0].wrapper.pictures == 1
            and not any(each.box.caption or each.box.block.tag == "h1" for each in own)
        ):
            whole = joined(own[::side])
            if whole.lines > 1:
                yield Pairing(spot, whole, side, said[0].wrapper, credit=whole.credit or said[-1].credit)

    def _declared(self, spot: Spot) -> Iterator[Pairing]:
        figcaptions = (self._figcaption(box) for box in spot.lineage if box.tag == "figure")
        sources = [next((found for found in figcaptions if found is not None), None)]
        for box in spot.lineage[:3]:
            names = box.element.get("aria-describedby") or box.element.get("aria-labelledby")
            if names and box.pictures == 1:
                sources += map(self._scene.identified.get, names.split()[:2])
        for source in (source for source in sources if source is not None):
            first = spot.after[0] if spot.after else None
            if first and first.box.caption and first.box.caption.element is source:
                if first.text:
                    yield Pairing(spot, first, 1, spot.box, tie="declared")
            elif pairing := self._all_of(spot, source, 1, "declared"):
                yield pairing

    def _figcaption(self, figure: Box) -> Element | None:
        """Its own, and not that of a figure or a slide inside it."""
        if figure not in self._figcaptions:
            own = figure.element.find("figcaption")
            if own is None and figure.pictures == 1:
                own = next(figure.element.iter("figcaption"), None)
            self._figcaptions[figure] = own
        return self._figcaptions[figure]

    def _columns(self, spot: Spot) -> tuple[Box | None, list[Pairing]]:
        """Where pictures fill one row and text the next: the picture's cell, and those that face it."""
        cell = _cell(spot)
        if not cell or not cell.parent or not 1 < cell.parent.children <= _WIDEST_ROW:
            return None, []
        row, found, matched = cell.parent.element, [], False
        for side in (1, -1):
            other = next(row.itersiblings("*", preceding=side < 0), None)
            if other is None or (box := self._scene.boxes[other]).pictures or box.children > _WIDEST_ROW:
                continue
            if (facing := _facing(cell.element, row, other)) is not None:
                matched = True
                if pairing := self._all_of(spot, facing, side, "column"):
                    found.append(pairing)
        return cell if matched else None, found

    def _all_of(self, spot: Spot, element: Element, side: int, tie: Tie) -> Pairing | None:
        parts = self._scene.within(element)
        if not parts or not (whole := joined(parts)).text:
            return None
        return Pairing(spot, whole, side, common_ancestor(spot.box, whole.box), tie=tie, credit=whole.credit)


def _title_with_description(neighbours: Sequence[Pairing]) -> list[Pairing]:
    """Textbooks put a figure's title above it and the rest of its caption below."""
    nearest = {each.side: each for each in reversed(neighbours) if each.tie != "far"}
    if len(nearest) < 2 or (title := nearest[-1]).wrapper is not (rest := nearest[1]).wrapper:
        return []
    is_figure = rest.wrapper.hints & hints.FIGURE or cues.NUMBERED.match(title.passage.text)
    if rest.wrapper.pictures > 1 or not is_figure or title.passage.box.block.tag == "h1":
        return []
    whole = joined([title.passage, rest.passage])
    if whole.lines < 2:
        return []
    return [Pairing(rest.spot, whole, 1, rest.wrapper, tie="around", credit=rest.credit or title.credit)]


def own_credit(spot: Spot) -> str | None:
    """A credit that stands alone beside the picture."""
    for side in (spot.after, spot.before):
        for index, passage in enumerate(side[:2]):
            if passage.credit and not passage.text:
                wrapper = common_ancestor(spot.box, passage.box)
                named = passage.box.caption or wrapper.hints & hints.FIGURE
                adjoins = index == 0 and side is spot.after and not passage.marks & hints.MARGIN
                if (wrapper.pictures == 1 and named) or (adjoins and _is_nearer(spot, passage, wrapper)):
                    return passage.credit
    return None


def _is_nearer(spot: Spot, passage: Passage, wrapper: Box) -> bool:
    """Whether it belongs no more to the next picture, nor to the foot of the page."""
    if spot.next and common_ancestor(spot.next.box, passage.box).depth > wrapper.depth:
        return False
    return wrapper.depth > 1 or passage.box.block.depth <= 2


def _is_near(pairing: Pairing, index: int) -> bool:
    passage, wrapper = pairing.passage, pairing.wrapper
    if index >= REACH - (pairing.side < 0) or _is_another_pictures(passage.box, wrapper):
        return False
    if pairing.rank == 0:
        return True
    is_tight = wrapper.pictures == 1 and wrapper.depth > 1 and wrapper.tag not in ("main", "body")
    return not pairing.skipped and bool(passage.box.caption or (is_tight and passage.size < 400))


def _is_another_pictures(box: Box, wrapper: Box) -> bool:
    """Whether the text lies in the figure of another picture, and not merely beside an icon."""
    inner = [each for each in box.lineage() if each.depth > wrapper.depth and each.pictures]
    is_named = any(each.hints & (hints.CAPTION | hints.DESCRIPTION) for each in inner[:1])
    return bool(inner) and (box.caption is not None or not is_named)


def _credit_beside(pairing: Pairing, following: Passage) -> str | None:
    if common_ancestor(pairing.spot.box, following.box).depth < pairing.wrapper.depth:
        return None
    if not following.text:
        return following.credit
    if pairing.wrapper.pictures == 1 and is_signature(following, pairing.passage):
        return following.text
    return None


def _cell(spot: Spot) -> Box | None:
    """The table cell that holds this picture alone, or else the largest element that does."""
    largest = None
    for box in spot.lineage:
        if box.pictures > 1:
            return largest
        if box.tag in ("td", "th"):
            return box
        largest = box
    return None


def _facing(cell: Element, row: Element, other: Element) -> Element | None:
    cells, others = list(row.iterchildren("*")), list(other.iterchildren("*"))
    if row.tag != "tr":
        alike = len(cells) == len(others) and other.tag == row.tag and others[0].tag in ("div", "li", "span")
        return others[cells.index(cell)] if alike else None
    column, edge = sum(map(_colspan, cells[: cells.index(cell)])), 0
    for candidate in others:
        edge += _colspan(candidate)
        if edge > column:
            return candidate
    return None


def _colspan(cell: Element) -> int:
    stated = cell.get("colspan", "")
    return max(1, int(stated)) if stated.isdecimal() and len(stated) < 4 else 1

"""Learning the caption model from labelled pages."""

import math
from collections.abc import Iterable, Iterator, Sequence, Set, Sized
from contextlib import closing
from dataclasses import dataclass, field
from typing import NamedTuple

from cutline_caption_scorer import layouts
from cutline_caption_scorer.evaluation.gold import GoldPage
from cutline_caption_scorer.evaluation.rule import owners, same_text
from cutline_caption_scorer.evidence import ALL_FACTORS, Evidence, add_pairings, survey
from cutline_caption_scorer.model import TreeModel
from cutline_caption_scorer.reading.scene import Scene
from cutline_common.errors import InputError
from cutline_common.page import Page
from cutline_common.terminal import count
from cutline_common.trees import Growth, Trees, fit

CAPTION_GROWTH = Growth(rounds=500, depth=6, rate=0.05, damping=3, factor_share=0.15)
FURTHER_GROWTH = Growth(rounds=60, depth=4, rate=0.06, damping=5)
FEWEST_SITES = 5
"""Labels from fewer sites show their layouts, but nothing that holds for the web at large."""
CORRECTIONS_NEEDED = 2
DENIALS_NEEDED = 5
"""One "no caption" is about one picture; it takes so many to say that a site's layout holds no captions."""


@dataclass(frozen=True)
class Lesson:
    """One page and what is known of its pictures."""

    page: Page
    captions: Sequence[tuple[Sequence[int], Sequence[str]]]
    """For each content picture, the positions that show it and its right captions, if it has any."""
    asides: Set[int] = frozenset()
    """The positions of teasers, avatars and adverts."""
    content: Set[int] = frozenset()
    """Those of further content pictures, whose captions are not known."""


@dataclass
class Examples:
    rows: list[list[float]] = field(default_factory=list)
    labels: list[bool] = field(default_factory=list)
    weights: list[float] = field(default_factory=list)

    def add(self, rows: Sequence[list[float]], labels: Sequence[bool], weight: float) -> None:
        self.rows += rows
        self.labels += labels
        self.weights += [weight] * len(rows)


class Labelled(NamedTuple):
    keys: tuple[str, str]
    """Its layout."""
    row: list[float] | None
    """None for text too far off for the trees."""
    right: bool
    has_caption: bool


@dataclass
class Table:
    """What one lesson teaches, as rows of factors."""

    site: str
    captions: Examples = field(default_factory=Examples)
    asides: Examples = field(default_factory=Examples)
    candidates: list[Labelled] = field(default_factory=list)
    used: int = 0
    unused: list[int] = field(default_factory=list)
    """Pictures that are not on the page, or whose caption is not among the text round them."""


def lesson_of(gold: GoldPage) -> Lesson:
    page = gold.read()
    shown: list[list[int]] = [[] for _ in gold.images]
    for position, owner in enumerate(owners(gold.images, [image.urls for image in page.images])):
        if owner is not None:
            shown[owner].append(position)
    texts = [(image.caption, *image.other_captions) if image.caption else () for image in gold.images]
    return Lesson(page, list(zip(shown, texts, strict=True)))


def tabulate(lesson: Lesson, names: Sequence[str] = ALL_FACTORS, far: bool = False) -> Table:
    positions = (
        {position for shown, _ in lesson.captions for position in shown} | lesson.asides | lesson.content
    )
    with closing(Scene(lesson.page, positions)) as scene:
        pictures = survey(scene, range(len(lesson.page.images)), names)
        add_pairings(scene, pictures, names, far)
        found, table = {picture.position: picture for picture in pictures}, Table(scene.site)
        for number, (shown, texts) in enumerate(lesson.captions):
            showings = [found[position] for position in shown if position in found]
            if sum(_add_captioned(table, each, texts, _weight(3, lesson.captions)) for each in showings):
                table.used += 1
            else:
                table.unused.append(number)
    for picture in pictures:
        if picture.position in lesson.asides:
            table.asides.add([picture.row], [True], _weight(2, lesson.asides))
            table.captions.add(picture.rows, [False] * len(picture.rows), _weight(0.7, lesson.asides))
        elif picture.position in lesson.content:
            table.asides.add([picture.row], [False], _weight(1, lesson.content))
    return table


def _weight(full: float, pictures: Sized) -> float:
    """A page of many pictures weighs more than a page of few, but not in proportion."""
    return min(1, math.sqrt(full / len(pictures)))


def _add_captioned(table: Table, picture: Evidence, texts: Sequence[str], weight: float) -> bool:
    """False if its caption is not among the candidates: a picture that is shown twice often has it once."""
    right = [any(same_text(pair.passage.text, text) for text in texts) for pair in picture.pairings]
    if texts and not any(right):
        return False
    table.asides.add([picture.row], [False], weight)
    for pair, row, label in zip(picture.pairings, picture.rows, right, strict=True):
        is_far = pair.tie == "far"
        table.candidates.append(Labelled(layouts.keys_of(pair), None if is_far else row, label, bool(texts)))
        if not is_far:
            table.captions.add([row], [label], weight)
    return True


def grow(examples: Iterable[Examples], growth: Growth, base: Trees | None = None) -> Trees:
    parts = list(examples)
    rows = [row for part in parts for row in part.rows]
    labels = [label for part in parts for label in part.labels]
    return fit(rows, labels, growth, [weight for part in parts for weight in part.weights], base)


def train(labelled: Sequence[Table], corrected: Sequence[Table], base: TreeModel, alone: bool) -> TreeModel:
    """The tables are made with the base's factors and `far`. Labels give no roles, so the base's are kept.

    Corrections are the model's mistakes with none of its successes. Trees that learned from them would
    mistrust all that they know, so on top of a base they teach layouts only.
    """
    tables = [table for table in (*labelled, *corrected) if table.used]
    _check(tables, alone)
    trees, known = base.captions, {} if alone else base.layouts
    if alone:
        trees = grow((table.captions for table in tables), CAPTION_GROWTH)
    elif len({table.site for table in labelled if table.captions.rows}) >= FEWEST_SITES:
        trees = grow((table.captions for table in labelled), FURTHER_GROWTH, trees)
    cases = [case for table in labelled for case in _cases(table, trees, is_correction=False)]
    cases += [case for table in corrected for case in _cases(table, trees, is_correction=True)]
    used = [table.used for table in tables if table.used]
    material = f"{count(sum(used), 'labelled picture')} on {count(len(used), 'page')}"
    return TreeModel(
        name="custom",
        factors=base.factors,
        trained_on=material if alone else f"{material}, on top of {base.version}",
        sites=tuple(sorted({*(table.site for table in tables), *(() if alone else base.sites)})),
        captions=trees,
        asides=base.asides,
        layouts=layouts.learn(cases, known),
    )


def _check(tables: Sequence[Table], alone: bool) -> None:
    if not tables:
        raise InputError("nothing to learn from: no labelled picture is on its page with its caption near it")
    if alone and len({label for table in tables for label in table.captions.labels}) < 2:
        raise InputError("to train alone, the pages need both captions and nearby text that is no caption")


def _cases(table: Table, trees: Trees, is_correction: bool) -> Iterator[layouts.Case]:
    logits = iter(trees.logits([each.row for each in table.candidates if each.row]).tolist())
    for each in table.candidates:
        needed = CORRECTIONS_NEEDED if each.has_caption else DENIALS_NEEDED
        logit = next(logits) if each.row else layouts.FAR_LOGIT
        yield layouts.Case(table.site, each.keys, logit, each.right, 1 / needed if is_correction else 1)

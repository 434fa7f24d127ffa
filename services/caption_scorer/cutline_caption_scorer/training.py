"""Learning the caption model from labelled pages."""

from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field

from cutline_caption_scorer import layouts
from cutline_caption_scorer.evaluation.gold import GoldPage
from cutline_caption_scorer.evaluation.rule import owners, same_text
from cutline_caption_scorer.evidence import ALL_FACTORS, gather
from cutline_caption_scorer.model import TreeModel
from cutline_common.errors import InputError
from cutline_common.page import Page
from cutline_common.trees import Growth, Trees, fit
from cutline_common.urls import site_of

CAPTION_GROWTH = Growth(rounds=400, depth=5, rate=0.06, damping=2)
ROLE_GROWTH = Growth(rounds=150, depth=4, rate=0.1, damping=2)
FURTHER_GROWTH = Growth(rounds=60, depth=4, rate=0.06, damping=5)
FEWEST_SITES = 5
"""Labels from fewer sites show their layouts, but nothing that holds for the web at large."""


@dataclass(frozen=True)
class Lesson:
    """One page and what is known of its pictures."""

    page: Page
    captions: Sequence[tuple[Sequence[int], Sequence[str]]]
    """For each content picture, the positions that show it and its right captions, if it has any."""
    asides: Set[int] = frozenset()
    """The positions of teasers, avatars and adverts."""


@dataclass
class Examples:
    rows: list[list[float]] = field(default_factory=list)
    labels: list[bool] = field(default_factory=list)
    weights: list[float] = field(default_factory=list)

    def add(self, rows: Sequence[list[float]], labels: Sequence[bool], weight: float) -> None:
        self.rows += rows
        self.labels += labels
        self.weights += [weight] * len(rows)


@dataclass
class Table:
    """What one lesson teaches, as rows of factors."""

    site: str
    captions: Examples = field(default_factory=Examples)
    asides: Examples = field(default_factory=Examples)
    layouts: list[tuple[tuple[str, str], list[float] | None, bool]] = field(default_factory=list)
    """Each candidate's layout, its row unless it is far, and whether it is right."""
    used: int = 0
    unused: int = 0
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
    """A page of many pictures weighs more than a page of one, but not in proportion."""
    positions = {position for shown, _ in lesson.captions for position in shown} | lesson.asides
    found = {each.setting.spot.image.position: each for each in gather(lesson.page, positions, names, far)}
    table, weight = Table(site_of(lesson.page.url)), min(1, (3 / max(1, len(lesson.captions))) ** 0.5)
    for shown, texts in lesson.captions:
        taught = False
        for picture in (found[position] for position in shown if position in found):
            right = [any(same_text(pair.passage.text, text) for text in texts) for pair in picture.pairings]
            # A picture that is shown twice is often captioned once.
            if texts and not any(right):
                continue
            taught = True
            table.asides.add([picture.row], [False], weight)
            for pair, row, label in zip(picture.pairings, picture.rows, right, strict=True):
                table.layouts.append((layouts.keys_of(pair), None if pair.tie == "far" else row, label))
                if pair.tie != "far":
                    table.captions.add([row], [label], weight)
        table.used += taught
        table.unused += not taught
    weight = min(1, (2 / max(1, len(lesson.asides))) ** 0.5)
    for picture in (found[position] for position in sorted(lesson.asides) if position in found):
        table.asides.add([picture.row], [True], weight)
        table.captions.add(picture.rows, [False] * len(picture.rows), weight)
    return table


def grow(examples: Iterable[Examples], growth: Growth, base: Trees | None = None) -> Trees:
    parts = list(examples)
    rows = [row for part in parts for row in part.rows]
    labels = [label for part in parts for label in part.labels]
    return fit(rows, labels, growth, [weight for part in parts for weight in part.weights], base)


def train(tables: Sequence[Table], name: str, base: TreeModel, alone: bool = False) -> TreeModel:
    """`tables` are made with the base's factors and `far`. Labels give no roles, so the base's are kept."""
    used, sites = sum(table.used for table in tables), {table.site for table in tables if table.used}
    _check(tables, alone)
    trees = base.captions
    if alone:
        trees = grow((table.captions for table in tables), CAPTION_GROWTH)
    elif len(sites) >= FEWEST_SITES:
        trees = grow((table.captions for table in tables), FURTHER_GROWTH, trees)
    learned = layouts.learn([case for table in tables for case in _cases(table, trees)])
    material = f"{used} labelled pictures on {len(tables)} pages"
    return TreeModel(
        name=name,
        factors=base.factors,
        trained_on=material if alone else f"{material}, on top of {base.version}",
        sites=tuple(sorted(sites if alone else sites.union(base.sites))),
        captions=trees,
        asides=base.asides,
        layouts=learned if alone else _merged(base.layouts, learned),
    )


def _check(tables: Sequence[Table], alone: bool) -> None:
    if not any(table.used for table in tables):
        raise InputError("nothing to learn from: no labelled picture was found on its page with its caption")
    if alone and len({label for table in tables for label in table.captions.labels}) < 2:
        raise InputError(
            "training alone needs both captions and nearby text that is no caption; drop --alone"
        )


def _cases(table: Table, trees: Trees) -> list[layouts.Case]:
    logits = iter(trees.logits([row for _, row, _ in table.layouts if row]).tolist())
    return [
        layouts.Case(table.site, keys, next(logits) if row else layouts.FAR_LOGIT, right)
        for keys, row, right in table.layouts
    ]


def _merged(old: Mapping[str, dict[str, float]], new: layouts.Layouts) -> layouts.Layouts:
    return {site: old.get(site, {}) | new.get(site, {}) for site in {**old, **new}}

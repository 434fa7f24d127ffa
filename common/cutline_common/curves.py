"""Precision and recall, their curves as a picture, and folds that keep each site together."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import cycle, groupby
from pathlib import Path
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFont

_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
_LEFT, _TOP, _SIDE = 150, 110, 1000
_LINE = 44


class Tally(NamedTuple):
    right: int
    proposed: int
    wanted: int

    @property
    def precision(self) -> float:
        return self.right / self.proposed if self.proposed else 0.0

    @property
    def recall(self) -> float:
        return self.right / self.wanted if self.wanted else 0.0

    @property
    def f1(self) -> float:
        return 2 * self.right / (self.proposed + self.wanted) if self.right else 0.0


def tally(said: Iterable[bool], truth: Iterable[bool]) -> Tally:
    pairs = [(bool(yes), bool(true)) for yes, true in zip(said, truth, strict=True)]
    return Tally(pairs.count((True, True)), sum(yes for yes, _ in pairs), sum(true for _, true in pairs))


def curve(scored: Iterable[tuple[float, bool]], wanted: int | None = None) -> list[Tally]:
    """The tally at each threshold, highest first, from each proposal's score and whether it is right.

    Give `wanted` where some right answers were never proposed.
    """
    ranked = sorted(scored, reverse=True)
    last = Tally(0, 0, sum(right for _, right in ranked) if wanted is None else wanted)
    tallies = []
    for _, tied in groupby(ranked, key=lambda pair: pair[0]):
        rights = [bool(right) for _, right in tied]
        last = Tally(last.right + sum(rights), last.proposed + len(rights), last.wanted)
        tallies.append(last)
    return tallies


def folds(groups: Sequence[str], count: int = 5) -> list[int]:
    """Each item's fold. A group is never split; the largest go first, each to the emptiest fold."""
    sizes, fold_of = [0] * count, {}
    for group, size in sorted(Counter(groups).items(), key=lambda item: (-item[1], item[0])):
        fold_of[group] = sizes.index(min(sizes))
        sizes[fold_of[group]] += size
    return [fold_of[group] for group in groups]


def draw_curves(curves: Mapping[str, Sequence[Tally]], path: Path, title: str = "") -> None:
    """Write a PNG of precision against recall, with a named line for each curve."""
    legend = _TOP + _SIDE + 130
    image = Image.new("RGB", (_LEFT + _SIDE + 60, legend + _LINE * len(curves)), "white")
    pen = ImageDraw.Draw(image)
    pen.font = ImageFont.load_default(28)
    pen.text((_LEFT + _SIDE / 2, 36), title, "black", anchor="mm")
    _draw_axes(pen)
    for number, ((name, tallies), colour) in enumerate(zip(curves.items(), cycle(_COLOURS))):
        points = [_point(each.recall, each.precision) for each in tallies]
        if points:
            pen.line(points, colour, 5, joint="curve")
            pen.circle(points[-1], 8, colour)
        y = legend + _LINE * number
        pen.line((_LEFT, y, _LEFT + 60, y), colour, 5)
        pen.text((_LEFT + 80, y), name, "black", anchor="lm")
    image.reduce(2).save(path, "PNG")  # Pillow's lines have no anti-aliasing of their own.


def _draw_axes(pen: ImageDraw.ImageDraw) -> None:
    for share in (tenth / 10 for tenth in range(11)):
        x, y = _point(share, share)
        pen.line((_point(share, 0), _point(share, 1)), "#dddddd", 2)
        pen.line((_point(0, share), _point(1, share)), "#dddddd", 2)
        pen.text((x, _TOP + _SIDE + 30), f"{share:.1f}", "black", anchor="mm")
        pen.text((_LEFT - 16, y), f"{share:.1f}", "black", anchor="rm")
    pen.text((_LEFT + _SIDE / 2, _TOP + _SIDE + 76), "Recall", "black", anchor="mm")
    pen.text((_LEFT - 16, _TOP - 40), "Precision", "black", anchor="rm")


def _point(recall: float, precision: float) -> tuple[float, float]:
    return _LEFT + recall * _SIDE, _TOP + (1 - precision) * _SIDE

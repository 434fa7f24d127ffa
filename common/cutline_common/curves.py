"""Precision and recall, their curves, and folds that keep each site together."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple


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

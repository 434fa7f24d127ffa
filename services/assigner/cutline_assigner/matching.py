"""The best matching of captions to images for a page as a whole."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from cutline_common.messages import Candidate, ScoredImage
from cutline_common.picture import HIDDEN_KINDS

Span = tuple[int, int]


def visible(image: ScoredImage) -> list[tuple[Span, Candidate]]:
    return [
        (candidate.span, candidate)
        for candidate in image.candidates
        if candidate.span is not None and candidate.kind not in HIDDEN_KINDS
    ]


class _Chain(NamedTuple):
    """A matching that ends with this pair."""

    gain: float
    image: int
    candidate: Candidate
    before: "_Chain | None"


def best_uncrossed(images: Sequence[ScoredImage], threshold: float) -> list[Candidate | None]:
    """Each image's caption, or None, so that the scores' excess over the threshold sums highest.

    Captions keep the order of their images and do not overlap. That still lets a row of pictures take
    the row of captions under it. A shared caption binds nobody: it is what an image has if it gets no other.
    """
    options = [[pair for pair in visible(image) if pair[1].score >= threshold] for image in images]
    chosen = [_best_shared(pairs) for pairs in options]
    chains = _BestEndingBefore(sorted({span[1] for pairs in options for span, _ in pairs}))
    for index in sorted(range(len(images)), key=lambda index: images[index].place):
        shared = chosen[index]
        floor = threshold if shared is None else shared.score
        longer = []
        for (first, last), candidate in options[index]:
            if not candidate.shared and candidate.score >= floor:
                before = chains.best(first)
                gain = candidate.score - floor + (before.gain if before else 0) + 1e-9
                longer.append((last, _Chain(gain, index, candidate, before)))
        for last, chain in longer:
            chains.add(last, chain)
    link = chains.best(float("inf"))
    while link is not None:
        chosen[link.image], link = link.candidate, link.before
    return chosen


def _best_shared(pairs: list[tuple[Span, Candidate]]) -> Candidate | None:
    shared = [candidate for _, candidate in pairs if candidate.shared]
    return max(shared, key=lambda candidate: candidate.score, default=None)


class _BestEndingBefore:
    """A Fenwick tree of the best chain by the place where its last caption ends."""

    def __init__(self, ends: list[int]) -> None:
        self._ends = ends
        self._nodes: list[_Chain | None] = [None] * (len(ends) + 1)

    def add(self, end: int, chain: _Chain) -> None:
        node = bisect_left(self._ends, end) + 1
        while node < len(self._nodes):
            self._nodes[node] = _better(self._nodes[node], chain)
            node += node & -node

    def best(self, place: float) -> _Chain | None:
        best, node = None, bisect_left(self._ends, place)
        while node:
            best = _better(best, self._nodes[node])
            node &= node - 1
        return best


def _better(one: _Chain | None, other: _Chain | None) -> _Chain | None:
    return other if one is None or (other is not None and other.gain > one.gain) else one

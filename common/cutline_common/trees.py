"""Boosted oblivious trees for yes-or-no decisions, as plain data.

Every node on one level of an oblivious tree asks the same question, so the answers are the bits of the
leaf's number. A whole batch is then scored by a few array operations, with no walk and no library to load.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import FiniteFloat, NonNegativeInt, model_validator

from cutline_common.picture import Record

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]

MAX_DEPTH = 8
"""A leaf's number is one byte."""
_BINS = 32
_ROWS_AT_ONCE = 2048


class Tree(Record):
    """Level k asks whether factor `columns[k]` is above `cuts[k]`. The first answer is the highest bit."""

    columns: tuple[NonNegativeInt, ...]
    cuts: tuple[FiniteFloat, ...]
    leaves: tuple[FiniteFloat, ...]
    counts: tuple[NonNegativeInt, ...]
    """Training rows in each leaf."""

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        depth = len(self.columns)
        if not (
            0 < depth == len(self.cuts) <= MAX_DEPTH and len(self.leaves) == len(self.counts) == 2**depth
        ):
            raise ValueError("a tree's levels and leaves do not agree")
        return self


class Trees(Record):
    """Rows are examples and columns are factors. NaN counts as lower than any number."""

    width: NonNegativeInt
    """How many factors a row has."""
    bias: FiniteFloat = 0
    trees: tuple[Tree, ...] = ()

    @model_validator(mode="after")
    def _columns_exist(self) -> Self:
        if any(max(tree.columns) >= self.width for tree in self.trees):
            raise ValueError("a tree uses a factor that is not listed")
        return self

    def logits(self, rows: ArrayLike) -> Floats:
        table = self._table(rows)
        totals = np.full(len(table), self.bias)
        for start in range(0, len(table), _ROWS_AT_ONCE):
            part = slice(start, start + _ROWS_AT_ONCE)
            for stack in self._stacks:
                totals[part] += stack.leaves.take(stack.reached(table[part]) + stack.starts).sum(axis=0)
        return totals

    def predict(self, rows: ArrayLike) -> Floats:
        """The probability of yes, for each row."""
        return logistic(self.logits(rows))

    def effects(self, rows: ArrayLike) -> Floats:
        """How far each factor moved each row's logit from that of the average training row."""
        table = self._table(rows)
        moved = np.zeros((self.width, len(table)))
        for stack in self._stacks:
            reached, depth = stack.reached(table), len(stack.columns)
            expected = [
                np.take_along_axis(stack.means(level), reached.astype(np.intp) >> depth - level, axis=1)
                for level in range(depth + 1)
            ]
            for level, columns in enumerate(stack.columns):
                np.add.at(moved, columns, expected[level + 1] - expected[level])
        return moved.T

    def scaled(self, slope: float, shift: float = 0) -> "Trees":
        """Trees whose logit is `slope` x this one + `shift`, for calibration."""
        trees = tuple(
            tree.model_copy(update={"leaves": _rounded(np.multiply(tree.leaves, slope))})
            for tree in self.trees
        )
        return Trees(width=self.width, bias=self.bias * slope + shift, trees=trees)

    def _table(self, rows: ArrayLike) -> Floats:
        table = np.asarray(rows, np.float32)
        return table.reshape(len(table), self.width)

    @cached_property
    def _stacks(self) -> list["_Stack"]:
        depths = sorted({len(tree.columns) for tree in self.trees})
        return [_Stack([tree for tree in self.trees if len(tree.columns) == depth]) for depth in depths]


class _Stack:
    """Trees of one depth, as arrays. Many trees ask the same question, and it is answered once."""

    def __init__(self, trees: Sequence[Tree]) -> None:
        self._trees = trees
        self.columns = np.array([tree.columns for tree in trees]).T
        self.leaves = np.array([tree.leaves for tree in trees])
        self.starts = np.arange(len(trees))[:, None] * self.leaves.shape[1]
        cuts = np.array([tree.cuts for tree in trees]).T
        questions, asked = np.unique(self.columns + 1j * cuts, return_inverse=True)
        self._asked = asked.reshape(cuts.shape)
        self._factors = questions.real.astype(np.intp)
        self._cuts = questions.imag.astype(np.float32)[:, None]

    def reached(self, table: Floats) -> NDArray[np.uint8]:
        """The leaf of each tree (down) for each row (across)."""
        answers = (np.ascontiguousarray(table.T).take(self._factors, axis=0) > self._cuts).view(np.uint8)
        first, *others = answers.take(self._asked, axis=0)
        leaf: NDArray[np.uint8] = first
        for answer in others:
            leaf += leaf
            leaf += answer
        return leaf

    def means(self, level: int) -> Floats:
        """The mean outcome of the training rows under each node of one level."""
        shape = (len(self._trees), 2**level, -1)
        counts = np.array([tree.counts for tree in self._trees]) + 1e-9
        return np.asarray(np.average(self.leaves.reshape(shape), axis=2, weights=counts.reshape(shape)))


@dataclass(frozen=True)
class Growth:
    rounds: int = 200
    depth: int = 5
    rate: float = 0.1
    damping: float = 3.0
    """L2 penalty on the leaves, in units of sample weight."""
    factor_share: float = 0.3
    """The share of the factors that each level may choose from."""
    row_share: float = 0.7
    """The share of the rows that choose each tree's questions. All rows set its leaves."""
    seed: int = 0


def logistic(logits: ArrayLike) -> Floats:
    return np.asarray((np.tanh(np.divide(logits, 2)) + 1) / 2)


def fit(
    rows: ArrayLike,
    labels: ArrayLike,
    growth: Growth,
    weights: ArrayLike | None = None,
    base: Trees | None = None,
    offsets: Floats | float = 0,
) -> Trees:
    """Newton boosting of the log loss. With `base`, the new trees follow its trees and mend their errors.

    `offsets` are the logits of another model, which will be added to these.
    """
    table, wanted = np.nan_to_num(np.asarray(rows, np.float32), nan=-1e30), np.asarray(labels, float)
    weight = np.ones(len(table)) if weights is None else np.asarray(weights, float)
    if base is None:
        odds = (weight @ wanted + 1) / (weight @ (1 - wanted) + 1)
        base = Trees(width=table.shape[1], bias=float(np.log(odds)))
    grower, logits, trees = _Grower(table, growth), base.logits(table) + offsets, list(base.trees)
    for _ in range(growth.rounds if len(grower.varying) else 0):
        chance = logistic(logits)
        tree, reached = grower.grow(weight * (wanted - chance), weight * chance * (1 - chance))
        logits += np.take(tree.leaves, reached)
        trees.append(tree)
    return Trees(width=base.width, bias=base.bias, trees=tuple(trees))


class _Grower:
    def __init__(self, table: Floats, growth: Growth) -> None:
        self._growth = growth
        self._random = np.random.default_rng(growth.seed)
        self._cuts = [_cuts(values) for values in table.T]
        self._bins = np.array(list(map(np.searchsorted, self._cuts, table.T)), np.uint8)
        self._usable = np.arange(_BINS) < np.array([len(cuts) for cuts in self._cuts])[:, None]
        self.varying = np.flatnonzero(self._usable[:, 0])

    def grow(self, pull: Floats, curvature: Floats) -> tuple[Tree, Integers]:
        growth = self._growth
        sample = np.flatnonzero(self._random.random(len(pull)) < growth.row_share)
        bins, sums = self._bins[:, sample], pull[sample] + 1j * curvature[sample]
        reached, columns, cuts = np.zeros(len(pull), np.intp), [], []
        for level in range(growth.depth):
            column, edge = self._best_question(bins, sums, reached[sample], 2**level)
            reached = reached * 2 + (self._bins[column] > edge)
            columns.append(column)
            cuts.append(float(str(self._cuts[column][edge])))  # The shortest decimal of the same float32.
        size = 2**growth.depth
        steps = np.bincount(reached, pull, size) / (np.bincount(reached, curvature, size) + growth.damping)
        counts = tuple(np.bincount(reached, minlength=size).tolist())
        leaves = _rounded(steps * growth.rate)
        return Tree(columns=tuple(columns), cuts=tuple(cuts), leaves=leaves, counts=counts), reached

    def _best_question(
        self, bins: Integers, sums: NDArray[np.complex128], reached: Integers, nodes: int
    ) -> tuple[int, int]:
        """`sums` holds each row's gradient and curvature as one complex number, to add both in one pass."""
        count = max(min(len(self.varying), 8), round(len(self.varying) * self._growth.factor_share))
        offered = self._random.choice(self.varying, count, replace=False)
        histograms, starts = np.zeros((count, nodes * _BINS), complex), reached * _BINS
        for histogram, column in zip(histograms, offered, strict=True):
            np.add.at(histogram, starts + bins[column], sums)
        below = histograms.reshape(count, nodes, _BINS).cumsum(axis=2)
        above, damping = below[:, :, -1:] - below, self._growth.damping
        gains = (below.real**2 / (below.imag + damping) + above.real**2 / (above.imag + damping)).sum(axis=1)
        best, edge = divmod(int(np.where(self._usable[offered], gains, -1).argmax()), _BINS)
        return int(offered[best]), edge


def _cuts(values: Floats) -> Floats:
    """Thresholds halfway between neighbouring values: all of them, or those at evenly spaced ranks."""
    distinct = np.unique(values)
    lower = np.arange(len(distinct) - 1)
    if len(distinct) > _BINS:
        # The commonest value, often 0, would otherwise use up most of the ranks.
        counts = np.minimum(np.unique_counts(values).counts, len(values) // _BINS + 1).cumsum()
        lower = np.unique(
            np.searchsorted(counts, np.arange(1, _BINS) * counts[-1] / _BINS).clip(0, lower[-1])
        )
    return np.asarray(distinct[lower] / 2 + distinct[lower + 1] / 2)


def _rounded(values: Floats) -> tuple[float, ...]:
    return tuple(values.round(4).tolist())

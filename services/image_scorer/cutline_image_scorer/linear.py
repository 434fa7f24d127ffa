"""Logistic regression on clipped factors. Its mistakes differ from the trees', so their mean beats both."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from pydantic import FiniteFloat

from cutline_common.picture import Record
from cutline_common.trees import Floats, logistic

_CLIPPED_SHARE = 0.05
_DAMPING = 100
"""L2 penalty on the slopes of the standardised factors, in units of sample weight."""
_STEPS = 8


class Linear(Record):
    bias: FiniteFloat = 0
    ramps: tuple[tuple[FiniteFloat, FiniteFloat, FiniteFloat], ...]
    """For each factor: the least and the greatest value that count, and the slope between them."""

    def logits(self, rows: ArrayLike) -> Floats:
        lows, highs, slopes = self._columns
        return np.asarray(np.reshape(rows, (-1, len(slopes))).clip(lows, highs) @ slopes + self.bias)

    def scaled(self, by: float) -> "Linear":
        ramps = tuple((low, high, _short(slope * by)) for low, high, slope in self.ramps)
        return Linear(bias=self.bias * by, ramps=ramps)

    @cached_property
    def _columns(self) -> Floats:
        return np.array(self.ramps).T


def fit(rows: ArrayLike, labels: ArrayLike, weights: ArrayLike) -> Linear:
    """By Newton's method."""
    table, wanted, weight = (np.asarray(each, float) for each in (rows, labels, weights))
    lows, highs = np.quantile(table, [_CLIPPED_SHARE, 1 - _CLIPPED_SHARE], axis=0).round(4)
    table = table.clip(lows, highs)
    means, spreads = table.mean(axis=0), table.std(axis=0) + 1e-4
    inputs = np.column_stack([(table - means) / spreads, np.ones(len(table))])
    damping, found = np.append(np.full(len(means), _DAMPING), 1), np.zeros(inputs.shape[1])
    for _ in range(_STEPS):
        chance = logistic(inputs @ found)
        curvature = inputs.T * (weight * chance * (1 - chance)) @ inputs + np.diag(damping)
        found += np.linalg.solve(curvature, (weight * (wanted - chance)) @ inputs - damping * found)
    slopes = found[:-1] / spreads
    return Linear(bias=found[-1] - slopes @ means, ramps=tuple(zip(lows, highs, slopes, strict=True)))


def _short(value: float) -> float:
    return float(f"{value:.5g}")

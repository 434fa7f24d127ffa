"""From factors to probabilities, and from probabilities to what may be indexed."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from cutline_annotator.bags import Flags, Floats
from cutline_annotator.methods import USUAL_WEIGHTS, Method
from cutline_common.curves import curve

LOWEST_THRESHOLD = 0.5
PRECISION = 0.6
"""The share of indexed keywords that must be right on the held-out pictures."""


def fit_weights(method: Method, factors: Floats, truth: Flags) -> tuple[list[float], float]:
    """Logistic regression, shared by all words, with one row for each pair of a picture and a word.

    It is drawn toward the method's usual weights, so a handful of pictures cannot make it wild.
    """
    named, intercept = USUAL_WEIGHTS[method]
    usual = np.array([*named.values(), intercept])
    rows = np.column_stack([factors, np.ones(len(factors))])

    def loss_and_slope(weights: Floats) -> tuple[float, Floats]:
        logits, change = rows @ weights, weights - usual
        loss = np.logaddexp(0, logits).sum() - logits[truth].sum() + change @ change
        return loss, (expit(logits) - truth) @ rows + 2 * change

    # More evidence for a word must never make it less likely.
    bounds = [(0.01 if weight > 0 else None, None) for weight in named.values()]
    *weights, intercept = minimize(loss_and_slope, usual, jac=True, bounds=[*bounds, (None, None)]).x.tolist()
    return weights, intercept


def choose_threshold(scores: Floats, truth: Flags) -> float | None:
    """The lowest score from which held-out keywords are precise enough, or None if there is none."""
    confident = scores >= LOWEST_THRESHOLD
    if not confident.any():
        return None
    tallies = curve(zip(scores[confident].tolist(), truth[confident].tolist(), strict=True))
    cuts = [*np.unique(scores[confident])[:0:-1].tolist(), LOWEST_THRESHOLD]
    return min(
        (cut for cut, each in zip(cuts, tallies, strict=True) if each.precision >= PRECISION), default=None
    )

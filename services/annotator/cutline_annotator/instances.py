"""Multi-instance learning: a Gaussian mixture over each keyword's representative regions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import log_softmax, logsumexp

from cutline_annotator.bags import Bag, Flags, Floats, Indices
from cutline_annotator.mining import best_cluster, neighbouring_pictures, purest
from cutline_annotator.mixtures import Gaussians, fit_by_mdl

REGION_AXES = 36
CONTEXT_AXES = 80
MOST_COMPONENTS = 8
SHRINKAGE = 30
PAPER_SHRINKAGE = 0.01
"""Only enough to keep a covariance invertible."""
TEMPERATURE = 6
"""The regions of one picture are far from independent, so each one's likelihood ratio is softened."""
FLOOR = 0.3
"""A region that does not show a word says little against it."""


@dataclass(frozen=True)
class RegionModel:
    """A region's point is `features @ own + whole picture @ context - centre`."""

    own: Floats
    context: Floats
    centre: Floats
    gaussians: Gaussians
    starts: Indices
    """Where each word's components begin in `gaussians`."""

    @classmethod
    def fit(cls, bags: Sequence[Bag], labels: Flags) -> Self:
        """Each region carries its picture as context, and regions are mined by their neighbours' words."""
        features, owners = _stacked(bags)
        wholes = np.stack([bag.whole for bag in bags])
        scale = _scale(features)
        own = scale[:, None] * _main_axes(features * scale, REGION_AXES)
        context = _main_axes(wholes, min(CONTEXT_AXES, len(bags) // 4 + 1))
        points = np.hstack([features @ own, (wholes @ context)[owners]])
        centre = points.mean(axis=0)
        points -= centre
        neighbours = neighbouring_pictures(points, owners)
        whitener = _whitener(points)
        points = points @ whitener
        mined = (points[purest(owners, neighbours, has_word)] for has_word in labels.T)
        mixtures = [fit_by_mdl(regions, MOST_COMPONENTS, SHRINKAGE) for regions in mined]
        for_own, for_context = np.split(whitener, [own.shape[1]])
        return cls(own @ for_own, context @ for_context, centre @ whitener, *_joined(mixtures))

    @classmethod
    def fit_as_published(cls, bags: Sequence[Bag], labels: Flags) -> Self:
        """Standardised features with no context, and one cluster for each word."""
        features, owners = _stacked(bags)
        scale = _scale(features)
        centre = features.mean(axis=0) * scale
        points = features * scale - centre
        mined = (best_cluster(points[has_word[owners]], points[~has_word[owners]]) for has_word in labels.T)
        mixtures = [fit_by_mdl(regions, MOST_COMPONENTS, PAPER_SHRINKAGE) for regions in mined]
        no_context = np.zeros((len(bags[0].whole), len(scale)), dtype=np.float32)
        return cls(np.diag(scale), no_context, centre, *_joined(mixtures))

    def log_likelihoods(self, bags: Sequence[Bag]) -> list[Floats]:
        """For each bag, log p(region | word) with a row for each region and a column for each word."""
        points = [self._points(bag) for bag in bags]
        densities = self.gaussians.log_densities(np.concatenate(points))
        likelihoods = np.logaddexp.reduceat(densities, self.starts, axis=1)
        return np.split(likelihoods, np.cumsum([len(rows) for rows in points[:-1]], dtype=np.intp))

    def leanings(self, bag: Bag, word: int) -> Floats:
        """How far each region lies from the average region, toward the word's own regions.

        This finds the sky better than the likelihood ratio does, which odd regions win by their oddness.
        """
        its = slice(*np.append(self.starts, len(self.gaussians.centres))[word : word + 2])
        means = np.linalg.solve(self.gaussians.whiteners[its], self.gaussians.centres[its, :, None])[..., 0]
        leanings: Floats = (self._points(bag) @ means.T).max(axis=1)
        return leanings

    def _points(self, bag: Bag) -> Floats:
        return bag.regions @ self.own + (bag.whole @ self.context - self.centre)


def floored_support(likelihoods: Floats, priors: Floats) -> Floats:
    """The mean over regions of log(likelihood ratio + floor). The ratio is against words at large."""
    log_ratios = likelihoods - logsumexp(likelihoods + np.log(priors / priors.sum()), axis=1, keepdims=True)
    support: Floats = np.logaddexp(log_ratios / TEMPERATURE, np.log(FLOOR)).mean(axis=0)
    return support


def log_posteriors(likelihoods: Floats, priors: Floats) -> Floats:
    """The paper's Bayes rule: the prior times the product of the regions' likelihoods."""
    posteriors: Floats = log_softmax(likelihoods.sum(axis=0) + np.log(priors))
    return posteriors


def _stacked(bags: Sequence[Bag]) -> tuple[Floats, Indices]:
    owners = np.repeat(np.arange(len(bags)), [len(bag.regions) for bag in bags])
    return np.concatenate([bag.regions for bag in bags]), owners


def _joined(mixtures: list[Gaussians]) -> tuple[Gaussians, Indices]:
    return Gaussians.joined(mixtures), np.cumsum([0, *(len(mixture.centres) for mixture in mixtures[:-1])])


def _scale(features: Floats) -> Floats:
    scale: Floats = 1 / np.maximum(features.std(axis=0), 1e-3)
    return scale


def _main_axes(rows: Floats, count: int) -> Floats:
    """Principal axes, half whitened, and scaled so that the variances along them sum to about 1."""
    from sklearn.utils.extmath import randomized_svd  # A slow import, and only training needs it.

    sample = rows[:: len(rows) // 8000 + 1]
    _, lengths, axes = randomized_svd(sample - sample.mean(axis=0), count, random_state=0)
    spreads = lengths / len(sample) ** 0.5 + 1e-2
    scaled: Floats = axes.T / np.sqrt(spreads * spreads.sum())
    return scaled


def _whitener(points: Floats) -> Floats:
    variances, axes = np.linalg.eigh(points.T @ points / len(points))
    whitener: Floats = axes / np.sqrt(variances + 1e-4)
    return whitener

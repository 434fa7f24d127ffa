"""Gaussian mixtures by EM, with the number of components chosen by minimum description length."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import logsumexp, softmax

from cutline_annotator.bags import Floats

ROUNDS = 8


@dataclass(frozen=True)
class Gaussians:
    """Weighted Gaussians with full covariances. Densities leave out the constant that all of them share."""

    log_weights: Floats
    """Each includes its Gaussian's normalising term."""
    whiteners: Floats
    """`whiteners[k] @ x - centres[k]` is standard normal under Gaussian k."""
    centres: Floats

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        return cls(
            *(np.concatenate(arrays) for arrays in zip(*(vars(part).values() for part in parts), strict=True))
        )

    def log_densities(self, points: Floats) -> Floats:
        """One row for each point, one column for each Gaussian."""
        offsets = points @ self.whiteners.reshape(-1, points.shape[1]).T - self.centres.ravel()
        offsets = offsets.reshape(len(points), *self.centres.shape)
        densities: Floats = self.log_weights - np.einsum("pkd,pkd->pk", offsets, offsets) / 2
        return densities


def fit_mixture(points: Floats, components: int, shrinkage: float) -> Gaussians:
    """The points are standardised. Each covariance is drawn toward the identity, as if by `shrinkage` more
    points, so that a component with few points (even one) stays sound."""
    # Slices along the widest direction start EM with no seed.
    centred = points - points.mean(axis=0)
    order = np.argsort(centred @ np.linalg.eigh(centred.T @ centred)[1][:, -1])
    shares = np.zeros((len(points), components), dtype=np.float32)
    shares[order, np.arange(len(points)) * components // len(points)] = 1
    mixture = _maximise(points, shares, shrinkage)
    for _ in range(ROUNDS if components > 1 else 0):
        mixture = _maximise(points, softmax(mixture.log_densities(points), axis=1), shrinkage)
    return mixture


def fit_by_mdl(points: Floats, most: int, shrinkage: float) -> Gaussians:
    """Add components while that shortens the description of the mixture and the points together."""
    best = fit_mixture(points, 1, shrinkage)
    for components in range(2, min(most, len(points)) + 1):
        larger = fit_mixture(points, components, shrinkage)
        if _description_length(larger, points) >= _description_length(best, points):
            break
        best = larger
    return best


def _description_length(mixture: Gaussians, points: Floats) -> float:
    components, size = mixture.centres.shape
    parameters = components * (1 + size + size * (size + 1) / 2) - 1
    return float(
        parameters / 2 * np.log(len(points)) - logsumexp(mixture.log_densities(points), axis=1).sum()
    )


def _maximise(points: Floats, shares: Floats, shrinkage: float) -> Gaussians:
    shares = shares[:, shares.sum(axis=0) > 0.5]
    counts = shares.sum(axis=0)
    means = shares.T @ points / counts[:, None]
    offsets = (points - means[:, None]) * np.sqrt(shares.T)[..., None]
    scatter = (offsets.transpose(0, 2, 1) @ offsets).astype(np.float64) + shrinkage * np.eye(points.shape[1])
    whiteners = np.linalg.inv(np.linalg.cholesky(scatter / (counts + shrinkage)[:, None, None])).astype(
        np.float32
    )
    log_weights = np.log(counts / counts.sum()) + np.log(np.diagonal(whiteners, axis1=1, axis2=2)).sum(axis=1)
    return Gaussians(log_weights, whiteners, np.einsum("kij,kj->ki", whiteners, means))

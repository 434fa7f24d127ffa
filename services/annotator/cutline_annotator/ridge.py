"""The whole-picture head: kernel ridge regression from a picture's features to its words."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import linalg

from cutline_annotator.bags import Flags, Floats, squared_distances

LANDMARKS = 5000
"""Pictures are compared with at most this many training pictures (Nyström), which bounds time and size."""
RIDGE = 0.15


@dataclass(frozen=True)
class Ridge:
    """It has no intercept, so a picture unlike all the training pictures scores 0 for every word."""

    landmarks: Floats
    sharpness: Floats
    weights: Floats

    @classmethod
    def fit(cls, wholes: Floats, labels: Flags | Floats) -> Self:
        landmarks = wholes[np.linspace(0, len(wholes) - 1, min(len(wholes), LANDMARKS)).round().astype(int)]
        sharpness = np.array(1 / max(landmarks.var(axis=0).sum(), 0.1), dtype=np.float32)
        # Normal equations square the condition number, hence double precision and the nudged diagonal.
        gram = RIDGE * _kernel(landmarks, landmarks, sharpness).astype(np.float64)
        gram[np.diag_indices_from(gram)] += 1e-3
        targets = np.zeros((len(landmarks), labels.shape[1]))
        for start in range(0, len(wholes), 1000):
            likeness = _kernel(wholes[start : start + 1000], landmarks, sharpness).astype(np.float64)
            gram += likeness.T @ likeness
            targets += likeness.T @ labels[start : start + 1000]
        weights = linalg.cho_solve(linalg.cho_factor(gram, overwrite_a=True), targets)
        return cls(landmarks, sharpness, weights.astype(np.float32))

    def predict(self, wholes: Floats) -> Floats:
        return _kernel(wholes, self.landmarks, self.sharpness) @ self.weights


def _kernel(rows: Floats, columns: Floats, sharpness: Floats) -> Floats:
    return np.exp(-sharpness * squared_distances(rows, columns))

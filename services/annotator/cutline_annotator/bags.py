"""What a model sees of a picture."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]
Indices = NDArray[np.intp]


@dataclass(frozen=True, slots=True)
class Bag:
    """A picture is a bag of regions. Its keywords do not say which region they mean."""

    regions: Floats
    """One row of features for each region."""
    layout: NDArray[np.uint8]
    """A coarse grid over the picture, holding the row of the region at each place."""
    whole: Floats
    """Features of the picture as a whole."""


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return scaled


def squared_distances(rows: Floats, columns: Floats) -> Floats:
    distances: Floats = (-2 * rows) @ columns.T
    distances += np.einsum("ij,ij->i", rows, rows)[:, None]
    distances += np.einsum("ij,ij->i", columns, columns)
    return np.maximum(distances, 0, out=distances)


def group_means(values: Floats, groups: Indices) -> Floats:
    """The mean row of each group. Groups are numbered from 0, with no gaps."""
    members = (groups == np.arange(groups.max() + 1)[:, None]).astype(np.float32)
    means: Floats = members @ values / members.sum(axis=1, keepdims=True)
    return means

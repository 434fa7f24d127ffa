"""Normalized cuts (Shi and Malik), with all the regions taken from one eigen-solve."""

import numpy as np
from scipy import linalg
from skimage.segmentation import slic

from cutline_annotator.bags import Floats, Indices, group_means, squared_distances, unit

REGIONS = 10
SUPERPIXELS = 96


def normalized_cut(affinity: Floats) -> Indices:
    """The region of each node of a graph, numbered from 0 with no gaps."""
    size = len(affinity)
    count = min(REGIONS, size)
    scale = affinity.sum(axis=1) ** -0.5
    _, vectors = linalg.eigh(affinity * scale * scale[:, None], subset_by_index=(size - count, size - 1))
    # Pivoted QR (Damle, Minden and Ying) rounds the eigenvectors to regions. Unlike k-means it needs no seed.
    pivots = linalg.qr(vectors.T, mode="r", pivoting=True)[1][:count]
    left, _, right = np.linalg.svd(vectors[pivots].T)
    return np.unique(np.abs(vectors @ left @ right).argmax(axis=1), return_inverse=True)[1]


def cut_pixels(lab: Floats) -> Indices:
    """The region of each pixel. The graph's nodes are superpixels, joined by likeness of colour and place."""
    superpixels = slic(
        lab, SUPERPIXELS, 0.15, max_num_iter=4, sigma=0.8, convert2lab=False, enforce_connectivity=False
    )
    nodes = np.unique(superpixels.ravel(), return_inverse=True)[1]
    places = np.indices(lab.shape[:2], dtype=np.float32).reshape(2, -1).T / max(lab.shape[:2])
    centres = group_means(np.hstack([lab.reshape(-1, 3) / 20, places / 0.3]), nodes)
    # The floor keeps one odd superpixel from becoming a region by itself.
    regions = normalized_cut(np.exp(-squared_distances(centres, centres)) + 0.002)
    return regions[nodes].reshape(lab.shape[:2])


def cut_patches(patches: Floats) -> Indices:
    """The region of each patch in a transformer's square grid, joined by likeness of their features."""
    directions = unit(patches)
    side = round(len(patches) ** 0.5)
    return normalized_cut(np.exp((directions @ directions.T - 1) / 0.2)).reshape(side, side)

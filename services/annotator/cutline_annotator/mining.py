"""Which regions of a keyword's pictures show that keyword?"""

import numpy as np

from cutline_annotator.bags import Flags, Floats, Indices, group_means, squared_distances

NEIGHBOURS = 50
KEPT_IN_A_BAG = 5
REFERENCE_REGIONS = 50_000
"""Neighbours are sought among at most this many regions, so that time grows in step with the pictures."""


def best_cluster(positive: Floats, negative: Floats) -> Floats:
    """The paper's rule: cluster the positive bags' regions, and keep the one cluster that is largest and
    farthest from the regions of the negative bags."""
    clusters = _cluster_adaptively(positive)
    merit = np.bincount(clusters).astype(np.float32)
    if len(negative):
        merit *= np.sqrt(squared_distances(group_means(positive, clusters), negative).min(axis=1))
    chosen: Floats = positive[clusters == merit.argmax()]
    return chosen


def _cluster_adaptively(regions: Floats) -> Indices:
    """Add centres, farthest first, until the mean distance to a centre falls by less than 5%."""
    centres = regions.mean(axis=0, keepdims=True)
    clusters = np.zeros(len(regions), dtype=np.intp)
    error = np.inf
    while True:
        distances = squared_distances(regions, centres).min(axis=1)
        if distances.mean() >= 0.95 * error:
            return clusters
        error = distances.mean()
        centres = np.vstack([centres, regions[distances.argmax()]])
        for _ in range(5):
            clusters = np.unique(squared_distances(regions, centres).argmin(axis=1), return_inverse=True)[1]
            centres = group_means(regions, clusters)


def neighbouring_pictures(regions: Floats, owners: Indices) -> Indices:
    """For each region, the pictures that own its nearest neighbours. Its own picture comes last."""
    step = -(-len(regions) // REFERENCE_REGIONS)
    reference, reference_owners = regions[::step], owners[::step]
    count = min(NEIGHBOURS, max(1, len(reference) // 20))
    found = np.empty((len(regions), count), dtype=np.intp)
    for start in range(0, len(regions), 256):
        rows = slice(start, start + 256)
        distances = squared_distances(regions[rows], reference)
        distances[owners[rows, None] == reference_owners] = np.inf
        found[rows] = reference_owners[np.argpartition(distances, count - 1, axis=1)[:, :count]]
    return found


def purest(owners: Indices, neighbours: Indices, has_word: Flags) -> Indices:
    """In each positive bag, the regions whose neighbours most often carry the word. `owners` is sorted."""
    positive = np.flatnonzero(has_word[owners])
    bags = owners[positive]
    by_purity = positive[np.lexsort((-has_word[neighbours[positive]].sum(axis=1), bags))]
    kept: Indices = by_purity[np.arange(len(bags)) - np.searchsorted(bags, bags) < KEPT_IN_A_BAG]
    return kept

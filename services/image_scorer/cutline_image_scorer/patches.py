"""Factors of how colour and light change together, which sets shading apart from pigment and flat fills."""

import hashlib

import numpy as np

from cutline_image_scorer.views import SIDE, Array, Factors, Views

_FILTER_COUNT = 32
_NAMES = [f"patch_{number}" for number in range(_FILTER_COUNT)]
_HAAR = np.array([[1, 1], [1, -1]]) / np.sqrt(2)
_OPPONENTS = np.array([[1, 1, 1], [1, -1, 0], [1, 1, -2]]) / np.sqrt([[3], [2], [6]])
_BASIS = np.kron(np.kron(_HAAR, _HAAR), _OPPONENTS)[1:].astype(np.float32)
"""A 2 x 2 patch as its mean and three slopes, each in light and two opponent colours, less the mean light."""
_USUAL_SIZES = (1, 1.45, *(1.4, 0.3, 0.35) * 2, 1, 0.25, 0.27)
"""Of each of those in web images. Dividing by them gives the faint slopes of colour an equal voice."""
_NOISE = 20


def _filters() -> Array:
    """Fixed random directions, which did as well as learned ones."""
    noise = np.frombuffer(hashlib.shake_128(b"patches").digest(_FILTER_COUNT * len(_BASIS)), np.int8)
    directions = noise.reshape(_FILTER_COUNT, -1).astype(float)
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    return np.asarray(directions / _USUAL_SIZES, np.float32)


_FILTERS = _filters()


def patches(views: Views) -> Factors:
    """Each filter's share of the strong responses, over patches that are scaled to one contrast."""
    pixels = np.frombuffer(views.sample.tobytes(), np.uint8).reshape(SIDE // 2, 2, SIDE // 2, 6)
    parts = _BASIS @ pixels.transpose(1, 3, 0, 2).reshape(12, -1).astype(np.float32)
    parts /= np.sqrt((parts * parts).sum(axis=0) / 12 + _NOISE)
    responses = np.maximum(_FILTERS @ parts - 1, 0).sum(axis=1)
    return dict(zip(_NAMES, np.sqrt(responses / (responses.sum() + 5)).tolist(), strict=True))

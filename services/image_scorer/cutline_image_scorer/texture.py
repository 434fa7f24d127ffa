"""Factors of texture. A lens gives soft edges and grain; pens and programs give thin lines and flat fills."""

import math

import numpy as np

from cutline_image_scorer.views import Array, Factors, Views

_SAMPLES = 2500
_RING = ((0, 0), (0, 1), (0, 2), (1, 2), (2, 2), (2, 1), (2, 0), (1, 0))
"""The eight neighbours in a 3 x 3 window, clockwise."""
_BITS = (1 << np.arange(8, dtype=np.uint8))[:, None]
_SCALES = ("fine", "medium", "coarse")
_CONTRASTS = ("flat", "faint", "soft", "firm", "hard")
_CONTRAST_OF = np.searchsorted([0, 2, 16, 64], np.arange(256)).astype(np.uint8)
"""By the difference between the lightest and the darkest pixel of a window."""
_GROUPS = np.arange(len(_SCALES) * len(_CONTRASTS), dtype=np.uint8).reshape(len(_SCALES), -1)
_BUSY_GROUPS = _GROUPS[:, 2:].reshape(-1, 1)
_PATTERNS = 10
_TRAITS = ("tone", "blur", "grain", "ridge", "upright", "ramp", "fill")
_NAMES = [
    *(f"{scale}_{contrast}_share" for scale in _SCALES for contrast in _CONTRASTS),
    *(f"{s}_{c}_{trait}" for trait in _TRAITS for s in _SCALES for c in _CONTRASTS[2:]),
    *(f"{s}_{c}_pattern_{n}" for s in _SCALES[1:] for c in ("soft", "hard") for n in range(_PATTERNS)),
]


def _pattern(code: int) -> int:
    """Ojala's local binary patterns: how many neighbours are lighter if they form one arc, or else 9."""
    turned = (code >> 1) | (code & 1) << 7
    return code.bit_count() if (code ^ turned).bit_count() <= 2 else 9


_PATTERN_OF = np.array([_pattern(code) for code in range(256)], np.uint8)


def windows(views: Views) -> Factors:
    """What 3 x 3 windows look like, for each of three scales and each grade of contrast."""
    samples = [_windows_of(plane) for plane in (views.grey, views.half, views.small)]
    pixels = np.concatenate(samples, axis=1)
    contrast = _CONTRAST_OF.take(pixels.max(axis=0) - pixels.min(axis=0))
    group = contrast + _GROUPS[:, 0].repeat([sample.shape[1] for sample in samples])
    codes = ((pixels[1:] > pixels[0]).view(np.uint8) * _BITS).sum(axis=0, dtype=np.uint8)
    patterns = np.bincount(group * _PATTERNS + _PATTERN_OF.take(codes), minlength=_GROUPS.size * _PATTERNS)
    patterns = patterns.reshape(*_GROUPS.shape, _PATTERNS)
    counts = patterns.sum(axis=2)
    members = (group == _BUSY_GROUPS).astype(np.float32)
    traits = (_traits(pixels) @ members.T).reshape(len(_TRAITS), len(_SCALES), -1) / (counts[:, 2:] + 1)
    pooled = np.add.reduceat(patterns[1:], [2, 3], axis=1)
    values = (
        counts / counts.sum(axis=1, keepdims=True),
        traits,
        pooled / (pooled.sum(axis=2, keepdims=True) + 1),
    )
    return dict(zip(_NAMES, np.concatenate(values, axis=None).tolist(), strict=True))


def _windows_of(plane: Array) -> Array:
    """Evenly spaced windows as columns: the centre, and then the ring."""
    step = math.ceil(math.sqrt(plane.size / _SAMPLES))
    height, width = plane.shape
    shifts = [plane[y : height - 2 + y : step, x : width - 2 + x : step] for y, x in ((1, 1), *_RING)]
    return np.array(shifts).reshape(9, -1)


def _traits(pixels: Array) -> Array:
    """One row for each of _TRAITS."""
    steps = np.subtract(pixels[1:], pixels[0], dtype=np.int16)
    bend = steps[1::2].sum(axis=0, dtype=np.int16)
    across, down = np.abs(steps[3] - steps[7]), np.abs(steps[5] - steps[1])
    slope, sharpness = across + down + 1, np.abs(bend)
    scale = 1 / (slope + sharpness).astype(np.float32)
    grain = np.abs(steps[::2].sum(axis=0, dtype=np.int16) - 2 * bend)
    upright = np.minimum(across, down) * 8 < slope
    fill = (steps == 0).any(axis=0)
    return np.array([pixels[0], slope * scale, grain * scale, bend * scale, upright, sharpness <= 2, fill])


def blocks(views: Views) -> Factors:
    """The spread of light in 8 x 8 blocks. Ink on paper has the same lightest tone in every block."""
    rows, columns = (side // 8 for side in views.grey.shape)
    step = math.ceil(math.sqrt(rows * columns / 400))
    tiles = views.grey[: rows * 8, : columns * 8].reshape(rows, 8, columns, 8)[::step, :, ::step]
    pixels = tiles.transpose(1, 3, 0, 2).reshape(64, -1).astype(np.float32)
    lightest, darkest = pixels.max(axis=0), pixels.min(axis=0)
    pixels -= pixels.sum(axis=0) / 64
    squares = pixels * pixels
    variance = squares.sum(axis=0) / 64 + 1e-3
    skew = (squares * pixels).sum(axis=0) / 64 / variance**1.5
    peak = (squares * squares).sum(axis=0) / 64 / variance**2 - skew**2
    traits = {
        "skew": skew,
        "lopsided": np.abs(skew),
        "dark_marks": skew < -1,
        "light_marks": skew > 1,
        "peak": np.minimum(peak, 5),
        "two_tones": peak < 1.5,
        "lightest": lightest,
        "darkest": darkest,
    }
    table, busy = np.array([*traits.values(), lightest**2, darkest**2]), variance > 36
    *means, light_square, dark_square = (table @ busy / max(1, np.count_nonzero(busy))).tolist()
    spreads = np.sqrt(np.sort(variance)[np.array([1, 5, 9]) * len(variance) // 10]).tolist()
    return {
        **{f"block_{name}": mean for name, mean in zip(traits, means, strict=True)},
        "block_lightest_spread": math.sqrt(max(0, light_square - means[-2] ** 2)),
        "block_darkest_spread": math.sqrt(max(0, dark_square - means[-1] ** 2)),
        **dict(zip(("block_calmest", "block_typical", "block_busiest"), spreads, strict=True)),
    }

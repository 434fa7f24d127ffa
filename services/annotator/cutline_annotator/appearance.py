"""Colour, texture, shape and place, measured from the pixels with no pretrained model."""

from dataclasses import replace

import numpy as np
from PIL import Image
from scipy import ndimage
from skimage.color import rgb2lab

from cutline_annotator.bags import Bag, Floats, Indices, group_means, unit
from cutline_annotator.cuts import cut_pixels

LONG_SIDE = 192
SHORTEST_SIDE = 32
SCALES = (0.7, 1.5, 3.0)
ORIENTATIONS = 4
TEXTURE_WEIGHT = 3.5
"""Makes pictures lie about as far apart in texture as in colour."""
SKEWED = np.r_[0, 3:6, 9:12, 15:18, 20:36]
"""The region features that are sizes, spreads or energies. A Gaussian fits their logarithms better."""


def describe(image: Image.Image) -> Bag:
    image = _standard_size(image)
    grey = np.asarray(image.convert("L"), dtype=np.float32) / 255
    half = image.reduce(2)
    rgb = np.asarray(half, dtype=np.float32) / 255
    lab = rgb2lab(rgb)
    energy = _texture_energy(grey)
    layout = cut_pixels(lab)
    regions = np.hstack([_shape_and_place(layout), _colour_and_texture(layout, rgb, lab, energy)])
    whole = np.concatenate([*_colour_histograms(half, lab), *_texture_summaries(grey, energy)])
    return Bag(regions, layout.astype(np.uint8), whole)


def with_logarithms(bag: Bag) -> Bag:
    regions = bag.regions.copy()
    regions[:, SKEWED] = np.log(regions[:, SKEWED] + 0.003)
    return replace(bag, regions=regions)


def _standard_size(image: Image.Image) -> Image.Image:
    """Texture depends on scale, so every picture is measured at one size."""
    width, height = (
        max(SHORTEST_SIDE, round(side * LONG_SIDE / max(image.size) / 8) * 8) for side in image.size
    )
    return image.resize((width, height), Image.Resampling.BILINEAR, reducing_gap=2)


def _texture_energy(grey: Floats) -> Floats:
    """Twelve oriented edge energies and four differences of Gaussians, for each pixel at half size."""
    blurred = [grey, *(ndimage.gaussian_filter(grey, scale, truncate=3) for scale in (*SCALES, 6.0))]
    angles = np.arange(ORIENTATIONS, dtype=np.float32)[:, None, None] * np.float32(np.pi / ORIENTATIONS)
    edges = []
    for scale, smooth in zip(SCALES, blurred[1:], strict=False):
        down, across = np.gradient(smooth * scale)
        edges.append(across * np.cos(angles) + down * np.sin(angles))
    energy = np.abs(np.concatenate([*edges, np.diff(blurred, axis=0)]))
    rows = energy[:, ::2] + energy[:, 1::2]
    halved: Floats = (rows[:, :, ::2] + rows[:, :, 1::2]).transpose(1, 2, 0) / 4
    return halved


def _shape_and_place(layout: Indices) -> Floats:
    """Area, centre, boundary for its area, moment of inertia and elongation."""
    y, x = np.indices(layout.shape) / np.reshape(layout.shape, (2, 1, 1))
    boundary = ndimage.maximum_filter(layout, 3) != ndimage.minimum_filter(layout, 3)
    moments = np.stack([x, y, x * x, y * y, boundary], axis=-1, dtype=np.float32).reshape(-1, 5)
    across, down, across2, down2, edge = group_means(moments, layout.ravel()).T
    area = np.bincount(layout.ravel()) / layout.size
    wide, tall = np.abs(across2 - across**2) + 1e-4, np.abs(down2 - down**2) + 1e-4
    return np.stack([area, across, down, edge, (wide + tall) / area, wide / tall], axis=1, dtype=np.float32)


def _colour_and_texture(layout: Indices, rgb: Floats, lab: Floats, energy: Floats) -> Floats:
    """Mean and spread in RGB and in Lab, two chromaticities, and the sixteen mean energies."""
    colour = np.dstack([rgb, lab / 100])
    chromaticity = (rgb[..., :2] + 0.02) / (rgb.sum(axis=2, keepdims=True) + 0.06)
    pixels = np.dstack([colour, colour**2, chromaticity, energy]).reshape(layout.size, -1)
    mean, square, rest = np.hsplit(group_means(pixels, layout.ravel()), [6, 12])
    spread = np.sqrt(np.abs(square - mean**2))
    return np.hstack([mean[:, :3], spread[:, :3], mean[:, 3:], spread[:, 3:], rest])


def _colour_histograms(image: Image.Image, lab: Floats) -> list[Floats]:
    """Lab over the whole picture, and HSV in three bands from top to bottom."""
    hue, saturation, value = np.asarray(image.convert("HSV")).astype(np.intp).transpose(2, 0, 1)
    by_hsv = (hue * 12 // 256 * 4 + saturation // 64) * 4 + value // 64
    a, b = np.digitize(lab[..., 1:], [-24, -12, -5, -1.5, 1.5, 5, 12, 24, 40]).transpose(2, 0, 1)
    by_lab = (a * 10 + b) * 5 + np.digitize(lab[..., 0], [20, 40, 60, 80])
    bands = [_histogram(band, 192) for band in np.array_split(by_hsv, 3)]
    return [_histogram(by_lab, 500), unit(np.concatenate(bands))]


def _texture_summaries(grey: Floats, energy: Floats) -> list[Floats]:
    """The energies on a 4 by 4 grid, and local binary patterns at two radii."""
    height, width, channels = energy.shape
    grid = energy.reshape(4, height // 4, 4, width // 4, channels).mean(axis=(1, 3))
    patterns = [_histogram(_binary_patterns(grey, radius), 256) for radius in (1, 3)]
    return [TEXTURE_WEIGHT * unit(summary) for summary in (np.sqrt(grid.ravel()), np.concatenate(patterns))]


def _binary_patterns(grey: Floats, radius: int) -> Indices:
    """Which of its eight neighbours are clearly brighter than each pixel."""
    height, width = np.subtract(grey.shape, 2 * radius)
    steps = (0, radius, 2 * radius)
    views = [grey[y : y + height, x : x + width] for y in steps for x in steps]
    centre = views.pop(4) + 0.01
    return np.packbits([view > centre for view in views], axis=0).squeeze(0).astype(np.intp)


def _histogram(codes: Indices, bins: int) -> Floats:
    """Roots of the shares, so that Euclidean distance between histograms is Hellinger distance."""
    roots: Floats = np.sqrt(np.bincount(codes.ravel(), minlength=bins) / codes.size, dtype=np.float32)
    return roots

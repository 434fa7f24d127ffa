"""MARIE-3's image neuron: its seven factors and their published constants (Rowe and Frew, Figure 2)."""

import math
import re
from pathlib import PurePosixPath

import numpy as np

from cutline_common.neuron import sigmoid
from cutline_image_scorer.views import Views

SIGMOIDS = {
    "size": (100, 50),
    "squareness": (0.5, 0.2),
    "colours": (4, 6),
    "impure_colours": (0.05, 0.05),
    "neighbour_variation": (0.25, 0.2),
    "colour_dispersion": (0.1, 0.1),
}
"""The centre and the spread for each factor but the name, which goes in as it is."""
FACTORS = (*SIGMOIDS, "name")
WEIGHTS = (0.20, 0.34, 0.10, 0.32, 0.22, 0.23, 0.20)

GRAPHIC_WORDS = (
    *("arrow", "back", "badge", "bak", "banner", "bar", "btn", "bullet", "button", "chart", "diagram"),
    *("graph", "home", "icon", "line", "link", "logo", "map", "next", "prev", "return", "screenshot"),
    "spacer",
)
PHOTO_WORDS = frozenset({"dsc", "dscf", "dscn", "foto", "photo", "photograph", "photos", "pic", "portrait"})

_SEGMENT = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


def size(views: Views) -> float:
    return math.sqrt(views.decoded.width * views.decoded.height)


def squareness(views: Views) -> float:
    """An exact square is more often an icon than a photograph."""
    shorter, longer = sorted((views.decoded.width, views.decoded.height))
    return 0.5 if shorter == longer else shorter / longer


def colours(views: Views) -> float:
    return len(views.colour_counts)


def impure_colours(views: Views) -> float:
    """The share of pixels that are not white, black, grey, or pure red, green or blue."""
    triples = views.triples
    grey = triples == (triples & 0xFF) * 0x010101
    primary = (triples == 0xFF) | (triples == 0xFF00) | (triples == 0xFF0000)
    return float(1 - np.count_nonzero(grey | primary) / triples.size)


def neighbour_variation(views: Views) -> float:
    """The share of horizontal neighbours that differ. The paper prints "same", but its figures need this."""
    differ = views.triples[:, 1:] != views.triples[:, :-1]
    return float(np.count_nonzero(differ) / max(1, differ.size))


def colour_dispersion(views: Views) -> float:
    """How far along the histogram, commonest colour first, the mean pixel lies."""
    counts = views.colour_counts
    return float(counts @ np.arange(len(counts)) / views.triples.size / len(counts))


def name_suggests_photograph(name: str) -> float:
    words = [word.lower() for word in _SEGMENT.findall(PurePosixPath(name).stem)]
    if any(word in GRAPHIC_WORDS for word in words):
        return 0.05
    if any(word.startswith(GRAPHIC_WORDS) or word.endswith(GRAPHIC_WORDS) for word in words):
        return 0.2
    return 0.9 if PHOTO_WORDS.intersection(words) else 0.7


def inputs(factors: list[float]) -> list[float]:
    """What the neuron weighs, from the values of FACTORS."""
    *measured, name = factors
    return [*(sigmoid(x, *shape) for x, shape in zip(measured, SIGMOIDS.values(), strict=True)), name]

"""The table of factors. All but `name` come from the file alone, and are stored with its measures."""

from functools import cache

import numpy as np
from PIL import Image

from cutline_common.imaging import Decoded, decode, to_jpeg
from cutline_image_scorer import paper, patches, texture, tones
from cutline_image_scorer.views import Views

SINGLES = (
    paper.size,
    paper.squareness,
    paper.colours,
    paper.impure_colours,
    paper.neighbour_variation,
    paper.colour_dispersion,
)
"""Each gives one factor, under its own name."""
FAMILIES = (
    texture.windows,
    texture.blocks,
    patches.patches,
    tones.light,
    tones.colour,
    tones.layout,
    tones.origin,
)
"""Each gives several factors that share their working."""


def factors_of(decoded: Decoded) -> dict[str, float]:
    views = Views(decoded)
    found = {factor.__name__: factor(views) for factor in SINGLES}
    for family in FAMILIES:
        found.update(family(views))
    return dict(zip(found, np.fromiter(found.values(), float).round(4).tolist(), strict=True))


@cache
def names() -> tuple[str, ...]:
    return (*factors_of(decode(to_jpeg(Image.new("L", (1, 1))))), "name")

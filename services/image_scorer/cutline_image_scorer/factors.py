"""The table of factors. All but `name` come from the file alone, and are stored with its measures."""

from collections.abc import Callable

from cutline_common.imaging import Decoded
from cutline_image_scorer import paper
from cutline_image_scorer.views import Views

SINGLE: dict[str, Callable[[Views], float]] = {
    function.__name__: function
    for function in (
        paper.size,
        paper.squareness,
        paper.colours,
        paper.impure_colours,
        paper.neighbour_variation,
        paper.colour_dispersion,
    )
}
NAMES = (*SINGLE, "name")


def factors_of(decoded: Decoded) -> dict[str, float]:
    views = Views(decoded)
    return {name: function(views) for name, function in SINGLE.items()}

"""A page's pictures and candidates as rows of factors, for scoring and for training alike."""

from collections.abc import Container, Sequence
from dataclasses import dataclass

from cutline_caption_scorer import factors, layouts, roles
from cutline_caption_scorer.candidates import Finder, Pairing
from cutline_caption_scorer.reading.scene import REACH, Scene
from cutline_common.page import Page

ALL_FACTORS = (*roles.FACTORS, *factors.FACTORS)


@dataclass(slots=True)
class Evidence:
    """For one picture."""

    setting: roles.Setting
    row: list[float]
    pairings: list[Pairing]
    rows: list[list[float]]
    """One for each pairing, which begins with the picture's own."""


def gather(page: Page, positions: Container[int], names: Sequence[str], far: bool) -> list[Evidence]:
    """Pictures that the page names but does not show in its flow are left out."""
    of_picture = [roles.FACTORS[name] for name in names if name in roles.FACTORS]
    of_pairing = [factors.FACTORS[name] for name in names if name in factors.FACTORS]
    scene = Scene(page, positions, layouts.REACH if far else REACH)
    finder, found = Finder(scene), []
    for spot in scene.spots:
        if spot.image.position in positions:
            setting, pairings = roles.setting_of(scene, spot), finder.pairings(spot, far)
            row = [factor(setting) for factor in of_picture]
            rows = [row + [factor(pair, scene) for factor in of_pairing] for pair in pairings]
            found.append(Evidence(setting, row, pairings, rows))
    return found

"""A page's pictures and candidates as rows of factors, for scoring and for training alike."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, field

from cutline_caption_scorer import factors, layouts, roles
from cutline_caption_scorer.candidates import Finder, Pairing
from cutline_caption_scorer.reading.scene import NEAR, Scene

ALL_FACTORS = (*roles.FACTORS, *factors.FACTORS)


@dataclass(slots=True)
class Evidence:
    """For one picture."""

    position: int
    setting: roles.Setting
    row: list[float]
    pairings: list[Pairing] = field(default_factory=list)
    rows: list[list[float]] = field(default_factory=list)
    """One for each pairing, which begins with the picture's own."""


def survey(scene: Scene, positions: Container[int], names: Sequence[str]) -> list[Evidence]:
    """What the markup says. Pictures that the page names but does not show in its flow are left out."""
    of_picture = [roles.FACTORS[name] for name in names if name in roles.FACTORS]
    settings = [roles.setting_of(scene, spot) for spot in scene.spots if spot.image.position in positions]
    return [Evidence(it.spot.image.position, it, [factor(it) for factor in of_picture]) for it in settings]


def add_pairings(scene: Scene, pictures: Sequence[Evidence], names: Sequence[str], far: bool) -> None:
    """Read the text round these pictures. A scene is read once."""
    of_pairing = [factors.FACTORS[name] for name in names if name in factors.FACTORS]
    scene.read({picture.setting.spot for picture in pictures}, layouts.FAR if far else NEAR)
    finder = Finder(scene)
    for picture in pictures:
        picture.pairings = finder.pairings(picture.setting.spot, far)
        picture.rows = [
            picture.row + [factor(pair, scene) for factor in of_pairing] for pair in picture.pairings
        ]
        for pair in picture.pairings:
            pair.rivals = ()  # A cycle; see Scene.close.

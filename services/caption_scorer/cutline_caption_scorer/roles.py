"""Whether a picture is part of the page's content, or a teaser, an avatar or an advert."""

from collections.abc import Callable
from dataclasses import dataclass

from cutline_caption_scorer import cues
from cutline_caption_scorer.reading import hints
from cutline_caption_scorer.reading.boxes import common_ancestor
from cutline_caption_scorer.reading.passages import Passage
from cutline_caption_scorer.reading.scene import PROSE, Scene, Spot
from cutline_common.picture import Role
from cutline_common.urls import site_of

_STANDARD_BANNERS = {
    (468, 60),
    (728, 90),
    (300, 250),
    (160, 600),
    (120, 600),
    (320, 50),
    (970, 250),
    (125, 125),
}


@dataclass(slots=True)
class Setting:
    """What surrounds a picture, worked out once for all the factors."""

    scene: Scene
    spot: Spot
    near: int
    """The hints of the elements that hold this picture and no other."""
    around: int
    """Those of the next three up."""
    own: list[Passage]
    """The nearby passages in the elements that hold this picture and no other."""
    addresses: str


def setting_of(scene: Scene, spot: Spot) -> Setting:
    near = around = 0
    top, outer = spot.box, 0
    for box in spot.lineage:
        if box.depth < 2 or outer == 3:
            break
        if box.pictures == 1 and spot.box.depth - box.depth < 7:
            near, top = near | box.hints, box
        else:
            around, outer = around | box.hints, outer + 1
    nearby = (*spot.after[:3], *spot.before[:2])
    own = [each for each in nearby if common_ancestor(spot.box, each.box).depth >= top.depth]
    addresses = f"{spot.image.versions[0].url[:300]} {(spot.image.link or '')[:300]}".lower()
    return Setting(scene, spot, near, around, own, addresses)


def links_away(it: Setting) -> float:
    """0 for no link to a page, 1 for a link within the site, 2 for one to another site."""
    link = it.spot.image.link
    if not link or link.startswith(it.scene.page.url):
        return 0
    return 1 if site_of(link) == site_of(it.scene.page.url) else 2


def links_to_its_file(it: Setting) -> float:
    """A link to the full picture, or to a page about the file, as wikis and blogs make."""
    link = it.spot.image.link
    if link is None:
        return it.spot.box.link is not None
    return any(
        mark in link.lower() for mark in (".jpg", ".jpeg", ".png", "attachment", "flickr.com/", "/file:")
    )


def link_names_a_story(it: Setting) -> float:
    return min((it.spot.image.link or "").count("-"), 6)


def text_shares_link(it: Setting) -> float:
    """The longest nearby text that leads where the picture does: a teaser's headline."""
    link = it.spot.box.link
    if not link:
        return 0
    href, nearby = link.element.get("href"), (*it.spot.after[:3], *it.spot.before[:2])
    return max(
        (each.size for each in nearby if each.box.link and each.box.link.element.get("href") == href),
        default=0,
    )


def linked_text(it: Setting) -> float:
    total = sum(len(each.text) for each in it.own)
    return sum(each.linked * len(each.text) for each in it.own) / total if total else -1


def linked_heading(it: Setting) -> float:
    return any(each.marks & (hints.HEADING | hints.TITLE) and each.linked > 0.5 for each in it.own)


def named_caption(it: Setting) -> float:
    return any(each.box.caption for each in it.own)


def credited(it: Setting) -> float:
    return any(each.credit for each in it.own)


def byline_beside(it: Setting) -> float:
    return any(each.marks & (hints.AVATAR | hints.META) and not each.box.caption for each in it.own)


def prose_beside(it: Setting) -> float:
    return sum(each.size > PROSE and each.linked < 0.5 for each in (*it.spot.after[:3], *it.spot.before[:2]))


def distance_to_headline(it: Setting) -> float:
    """How far above the `h1` their paths part."""
    headline = it.scene.headline
    return headline.depth - common_ancestor(it.spot.box, headline).depth if headline else -1


def declared_side(it: Setting) -> float:
    return it.spot.image.width or it.spot.image.height or 0


def is_square(it: Setting) -> float:
    return bool(it.spot.image.width) and it.spot.image.width == it.spot.image.height


def advert_signs(it: Setting) -> float:
    link = it.spot.box.link
    return (
        bool(it.near & hints.ADVERT)
        + bool(link and "sponsored" in link.element.get("rel", ""))
        + ((it.spot.image.width, it.spot.image.height) in _STANDARD_BANNERS and link is not None)
        + bool(link and cues.ADVERT.search(it.addresses))
    )


def avatar_signs(it: Setting) -> float:
    return bool(it.near & hints.AVATAR) + bool(cues.AVATAR.search(it.addresses))


def _near(hint: int) -> Callable[[Setting], float]:
    return lambda it: 2 if it.near & hint else it.around & hint > 0


FACTORS: dict[str, Callable[[Setting], float]] = {
    **{
        factor.__name__: factor
        for factor in (
            *(
                links_away,
                links_to_its_file,
                link_names_a_story,
                text_shares_link,
                linked_text,
                linked_heading,
            ),
            *(named_caption, credited, byline_beside, prose_beside, distance_to_headline, declared_side),
            *(is_square, advert_signs, avatar_signs),
        )
    },
    "in_teaser": _near(hints.TEASER),
    "in_figure": _near(hints.FIGURE | hints.CAPTION),
    "in_gallery": _near(hints.GALLERY),
    "in_list": _near(hints.LIST),
    "in_player": _near(hints.VIDEO),
    "in_margin": lambda it: (
        2 if (it.near | it.around) & hints.MARGIN else it.spot.box.above & hints.MARGIN > 0
    ),
    "in_body_text": lambda it: it.spot.box.above & hints.BODY > 0,
    "pictures_alike": lambda it: it.scene.frames[it.spot.frame],
    "times_shown": lambda it: it.scene.files[it.spot.image.versions[0].url],
    "described_in_metadata": lambda it: bool(it.spot.image.described or it.spot.image.credited),
}


def role_of(it: Setting) -> Role:
    """Of a picture that the model holds is not content."""
    if avatar_signs(it) and not linked_heading(it):
        return "avatar"
    return "advert" if advert_signs(it) or (links_away(it) == 2 and not it.own) else "teaser"

"""Whether a picture is part of the page's content, or a teaser, an avatar or an advert.

These factors come from the markup alone, so that most of a news page's pictures need no closer reading.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice

from cutline_caption_scorer import cues
from cutline_caption_scorer.reading import hints
from cutline_caption_scorer.reading.boxes import Box, common_ancestor
from cutline_caption_scorer.reading.scene import PROSE, Scene, Spot
from cutline_common.page import Element
from cutline_common.picture import Role

_BANNER_SIZES = {(468, 60), (728, 90), (300, 250), (160, 600), (120, 600), (320, 50), (970, 250), (125, 125)}
_FILE_PAGES = (".jpg", ".jpeg", ".png", "attachment", "flickr.com/", "/file:")
_VIEWER = re.compile(r"lightbox|fancybox|zoom|^image\b")
_MOST_LEVELS = 7
_MOST_SURVEYED = 30


@dataclass(slots=True)
class Setting:
    """What surrounds a picture, worked out once for all the factors."""

    scene: Scene
    spot: Spot
    card: Box
    """The largest element that holds this picture, no other, and no article."""
    near: int = 0
    """The hints of the elements from the picture up to the card."""
    around: int = 0
    """Those of the next three up."""
    inside: int = 0
    """Those of the card's elements that have text."""
    length: int = 0
    """How much text they have."""
    linked_length: int = 0
    """How much of it leads to another page, as a teaser's headline does."""
    story_links: int = 0
    headline: Element | None = None
    advert_signs: int = 0
    avatar_signs: int = 0


def setting_of(scene: Scene, spot: Spot) -> Setting:
    it, outer = Setting(scene, spot, spot.box), 0
    for level, box in enumerate(spot.lineage):
        if box.depth < 2 or outer == 3:
            break
        if not outer and (not level or (level < _MOST_LEVELS and _is_card(box))):
            it.near |= box.hints
            it.card = box
        else:
            it.around |= box.hints
            outer += 1
    _survey(it)
    image, link = spot.image, spot.box.link
    addresses = f"{image.versions[0].url[:200]} {(image.link or '')[:200]}".lower()
    it.avatar_signs = bool(it.near & hints.AVATAR) + bool(cues.AVATAR.search(addresses))
    it.advert_signs = bool(it.near & hints.ADVERT)
    if link and image.link:
        it.advert_signs += "sponsored" in link.element.get("rel", "")
        it.advert_signs += (image.width, image.height) in _BANNER_SIZES
        it.advert_signs += any(cue in addresses for cue in cues.ADVERT)
    return it


def _is_card(box: Box) -> bool:
    """An article with only one picture is not that picture's card."""
    element = box.element
    if box.pictures > 1 or box.tag in ("picture", "source") or len(element) < 3:
        return box.pictures == 1
    return len(element) < 8 and sum([len(each.text or "") for each in element.iterchildren("p")]) < 2 * PROSE


def _survey(it: Setting) -> None:
    if it.card.pictures > 1:
        return
    href = it.spot.box.link.element.get("href") if it.spot.box.link and it.spot.image.link else None
    linked: set[Element | None] = set()
    longest = 0
    for element in islice(it.card.element.iter(), _MOST_SURVEYED):
        tag = str(element.tag)
        if tag in ("source", "img", "script", "style", "svg", "path", "use"):
            continue
        own = hints.OF_TAG.get(tag, 0) | hints.of_names(element.get("class", ""))
        it.inside |= own
        parent = element.getparent()
        if tag == "a":
            in_heading = parent is not None and hints.OF_TAG.get(str(parent.tag)) == hints.HEADING
            it.story_links += element.get("href", "").count("-") > 2
            if in_heading or (href and element.get("href") == href):
                linked.add(element)
        elif parent in linked:
            linked.add(element)
        size = len((element.text or "").strip())
        it.length += size
        if element in linked:
            it.linked_length += size
        if size > 3 and not own & (hints.UNSEEN | hints.CREDIT):
            rank = min(size, 99) + 100 * (element in linked) + 200 * bool(own & (hints.HEADING | hints.TITLE))
            if rank > longest:
                it.headline, longest = element, rank


def links_away(it: Setting) -> float:
    """0 for no link to a page, 1 for a link within the site, 2 for one to another site."""
    link = it.spot.image.link
    if not link or link.startswith(it.scene.page.url):
        return 0
    return 1 if it.scene.site in link[: len(it.scene.site) + 30] else 2


def links_to_its_file(it: Setting) -> float:
    """A link to the full picture, or to a page about the file, as wikis and blogs make."""
    if it.spot.image.link is None:
        return it.spot.box.link is not None
    link = it.spot.image.link.lower()
    opens_viewer = it.spot.box.link and _VIEWER.search(it.spot.box.link.names)
    return bool(opens_viewer) or any(mark in link for mark in _FILE_PAGES)


def paragraphs_beside(it: Setting) -> float:
    element = it.card.element
    siblings = (element.getprevious(), element.getnext())
    return sum([each is not None and each.tag in ("p", "br", "h2", "h3") for each in siblings])


def distance_to_headline(it: Setting) -> float:
    """How far above the `h1` their paths part."""
    headline = it.scene.headline
    return headline.depth - common_ancestor(it.card, headline).depth if headline else -1


def _near(hint: int) -> Callable[[Setting], float]:
    return lambda it: 2 if it.near & hint else it.around & hint > 0


def _inside(hint: int) -> Callable[[Setting], float]:
    return lambda it: it.inside & hint > 0


FACTORS: dict[str, Callable[[Setting], float]] = {
    "links_away": links_away,
    "links_to_its_file": links_to_its_file,
    "link_names_a_story": lambda it: min((it.spot.image.link or "").count("-"), 6),
    "paragraphs_beside": paragraphs_beside,
    "distance_to_headline": distance_to_headline,
    "card_story_links": lambda it: it.story_links,
    "card_text": lambda it: it.length,
    "card_linked_text": lambda it: it.linked_length,
    "card_has_caption": _inside(hints.CAPTION),
    "card_has_credit": _inside(hints.CREDIT),
    "card_has_description": _inside(hints.DESCRIPTION),
    "card_has_heading": _inside(hints.HEADING | hints.TITLE),
    "card_has_date": _inside(hints.META),
    "card_has_author": _inside(hints.AVATAR),
    "card_is_article": lambda it: it.card.tag == "article",
    "in_teaser": _near(hints.TEASER),
    "in_figure": _near(hints.FIGURE | hints.CAPTION),
    "in_gallery": _near(hints.GALLERY),
    "in_list": _near(hints.LIST),
    "in_player": _near(hints.VIDEO),
    "in_margin": lambda it: 2 if (it.near | it.around) & hints.MARGIN else it.card.above & hints.MARGIN > 0,
    "in_body_text": lambda it: it.card.above & hints.BODY > 0,
    "advert_signs": lambda it: it.advert_signs,
    "avatar_signs": lambda it: it.avatar_signs,
    "declared_side": lambda it: it.spot.image.width or it.spot.image.height or 0,
    "is_square": lambda it: bool(it.spot.image.width) and it.spot.image.width == it.spot.image.height,
    "pictures_alike": lambda it: it.scene.frames[it.spot.frame],
    "times_shown": lambda it: it.scene.files[it.spot.image.versions[0].url],
    "described_in_metadata": lambda it: bool(it.spot.image.described or it.spot.image.credited),
}


def role_of(it: Setting) -> Role:
    """Of a picture that the model holds is not content."""
    if it.avatar_signs and it.linked_length < 30:
        return "avatar"
    return "advert" if it.advert_signs or (links_away(it) == 2 and not it.length) else "teaser"

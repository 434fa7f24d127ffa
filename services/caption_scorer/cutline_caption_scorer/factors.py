"""The evidence for and against one passage as one picture's caption. To add a factor, list it in FACTORS."""

from collections.abc import Callable
from functools import lru_cache

from cutline_caption_scorer import cues
from cutline_caption_scorer.candidates import Pairing
from cutline_caption_scorer.paper.factors import caption_word_balance
from cutline_caption_scorer.paper.words import words_of
from cutline_caption_scorer.reading import hints
from cutline_caption_scorer.reading.boxes import common_ancestor
from cutline_caption_scorer.reading.credits import is_name
from cutline_caption_scorer.reading.passages import Passage
from cutline_caption_scorer.reading.scene import PROSE, REACH, Scene

Factor = Callable[[Pairing, Scene], float]

_OPENING = 200
"""How much of a passage the wording factors read."""


@lru_cache(maxsize=64)
def _words(text: str) -> list[str]:
    return words_of(text[:_OPENING])


def _agreement(text: str, other: str | None) -> float:
    if not other:
        return -1
    one, two = set(_words(text)), set(_words(other))
    return 2 * len(one & two) / (len(one) + len(two) or 1)


def _beyond(pair: Pairing) -> Passage | None:
    """The next passage out from the picture."""
    side = pair.spot.after if pair.side > 0 else pair.spot.before
    for index, passage in enumerate(side[: REACH - 1 - (pair.side < 0)]):
        if passage is pair.passage and index + 1 < len(side):
            return side[index + 1]
    return None


def levels_up(pair: Pairing, _: Scene) -> float:
    """From the picture to the wrapper, not counting elements that wrap nothing else."""
    depth = pair.wrapper.depth
    return sum(
        box.depth > depth and box.tag not in ("source", "picture") and box.children > 1
        for box in pair.spot.lineage
    )


def levels_down(pair: Pairing, _: Scene) -> float:
    return pair.passage.box.block.depth - pair.wrapper.depth


def wrapper_text(pair: Pairing, _: Scene) -> float:
    """How much other text the wrapper holds near the picture. A tight wrapper holds none."""
    spot, depth, total = pair.spot, pair.wrapper.depth, 0.0
    for side in (spot.run[-1].after[:REACH], spot.run[0].before[: REACH - 1]):
        for other in side:
            if other is not pair.passage and other.text:
                if common_ancestor(spot.box, other.box).depth < depth:
                    break
                total += other.size
    return total - (pair.passage.size if pair.passage.lines > 1 and total >= pair.passage.size - 9 else 0)


def alone_with_picture(pair: Pairing, _: Scene) -> float:
    """The wrapper holds this picture and this text, unlinked, and nothing else that could be a caption."""
    if pair.wrapper.pictures > 1 or pair.passage.linked > 0.9 or pair.passage.text[-1] in ":：":
        return 0
    if any(each is not pair and each.wrapper.depth >= pair.wrapper.depth for each in pair.rivals):
        return 0
    return 1 if pair.passage.size > PROSE or in_pictures_block(pair, _) == 1 else 2


def wrapper_named(pair: Pairing, _: Scene) -> float:
    wrapper = pair.wrapper
    return 2 if wrapper.tag == "figure" or wrapper.hints & hints.CAPTION else wrapper.hints & hints.FIGURE > 0


def nearer_than_other_picture(pair: Pairing, _: Scene) -> float:
    """Whether the tree ties the text more closely to this picture (1) or to the one beyond the text (-1)."""
    other = pair.spot.run[-1].next if pair.side > 0 else pair.spot.run[0].previous
    if not other:
        return 0
    lead = pair.wrapper.depth - common_ancestor(other.box, pair.passage.box).depth
    return (lead > 0) - (lead < 0)


def touches_other_picture(pair: Pairing, _: Scene) -> float:
    other = pair.spot.next if pair.side > 0 else pair.spot.previous
    return other is not None and pair.passage in (other.before if pair.side > 0 else other.after)[:1]


def nearer_than_other_text(pair: Pairing, _: Scene) -> float:
    """Whether the tree ties this text more closely to the picture than any on the other side."""
    depths = [rival.wrapper.depth for rival in pair.rivals if rival.side != pair.side]
    lead = pair.wrapper.depth - max(depths, default=-1)
    return (lead > 0) - (lead < 0)


def rival_is_named(pair: Pairing, _: Scene) -> float:
    depth = pair.wrapper.depth
    return any(
        each is not pair and each.wrapper.depth >= depth and each.passage.box.caption for each in pair.rivals
    )


def side_habit(pair: Pairing, scene: Scene) -> float:
    """How many pictures have such a text on the side that the page prefers; below 0 if that is the other.

    Where texts and pictures alternate, only the two ends show which side it is.
    """
    style = pair.passage.style
    here, opposite = scene.habits[style, pair.side], scene.habits[style, -pair.side]
    return here if here > opposite else -opposite if opposite > here else 0


def album_line(pair: Pairing, scene: Scene) -> float:
    """Where pictures and short lines take turns, how many do, if this one is on the page's usual side."""
    if pair.rank or pair.passage.linked > 0.9 or pair.passage.size > PROSE or side_habit(pair, scene) <= 0:
        return 0
    return min(scene.dividers[pair.passage.style], 3)


def style_habit(pair: Pairing, scene: Scene) -> float:
    """The share of like pictures that have such a text on this side."""
    return min(1, (scene.habits[pair.passage.style, pair.side] - 1) / scene.frames[pair.spot.frame])


def styled_as_prose(pair: Pairing, scene: Scene) -> float:
    return min(scene.prose_styles[pair.passage.style], 3)


def unlike_next_text(pair: Pairing, _: Scene) -> float:
    """Above 0 if the next text out is set differently or lies outside the wrapper; below 0 if it runs on."""
    beyond = _beyond(pair)
    if not beyond or not beyond.text:
        return 0
    is_outside = common_ancestor(pair.spot.box, beyond.box).depth < pair.wrapper.depth
    return 1 if is_outside or beyond.style != pair.passage.style else -1


def shorter_than_next_text(pair: Pairing, _: Scene) -> float:
    beyond = _beyond(pair)
    return min(beyond.size / pair.passage.size, 8) if beyond and beyond.text else 1


def set_apart(pair: Pairing, scene: Scene) -> float:
    """How many signs show that the text next to a picture is not running text."""
    passage = pair.passage
    if pair.rank or passage.text[-1] in ":：" or passage.linked > 0.9 or heading_level(pair, scene) > 4:
        return 0
    return (
        3 * bool(passage.marks & hints.CAPTION)
        + 2 * bool(passage.marks & hints.EMPHASIS)
        + centred_with_picture(pair, scene)
        + (pair.side > 0 and passage.credit is not None)
        + 2 * bool(cues.NUMBERED.match(passage.text) or cues.PRESENTING.match(passage.text))
    )


def label_below(pair: Pairing, scene: Scene) -> float:
    """A phrase right under the picture that is neither a sentence nor the heading of what follows."""
    passage, level = pair.passage, heading_level(pair, scene)
    if pair.rank or pair.side < 0 or passage.linked > 0.9 or not 12 < passage.size < PROSE or level > 3:
        return 0
    if cues.BYLINE.match(passage.text) or pair.skipped:
        return 0
    if level:
        return level < 3 or passage.text.isupper()
    return 2 * (not ending(pair, scene) and not passage.marks & (hints.STRONG | hints.LIST | hints.META))


def centred_with_picture(pair: Pairing, _: Scene) -> float:
    text = (pair.passage.marks | pair.passage.box.block.hints | pair.wrapper.hints) & hints.CENTRED > 0
    return text and 1 + any(box.hints & hints.CENTRED for box in pair.spot.lineage[:4])


def in_pictures_block(pair: Pairing, _: Scene) -> float:
    """0 in another block; 1 in the picture's own line; 2 after one `<br>`; 3 after more."""
    if pair.passage.box.block is not pair.spot.box.block:
        return 0
    return 1 + min(pair.passage.breaks, 2) if pair.side > 0 else 1


def heading_level(pair: Pairing, _: Scene) -> float:
    block = pair.passage.box.block
    return (
        7 - int(block.tag[1]) if block.hints & hints.HEADING else 4 * (pair.passage.marks & hints.HEADING > 0)
    )


def ending(pair: Pairing, _: Scene) -> float:
    """1 for a full stop; below 0 for a mark that leads on, asks or exclaims."""
    last = pair.passage.text[-1]
    return 1 if last in ".。।" else -2 if last in ":：,…" else -1 if last in "?!？！" else 0


def sentences(pair: Pairing, _: Scene) -> float:
    text = pair.passage.text
    return text.count(". ") + text.count("。") + text.count("! ") + text.count("? ")


def caption_wording(pair: Pairing, _: Scene) -> float:
    text = pair.passage.text[:_OPENING]
    if cues.NUMBERED.match(text) or cues.PRESENTING.match(text):
        return 2
    return cues.POINTING.search(text.lower()) is not None


def addresses_reader(pair: Pairing, _: Scene) -> float:
    return len(cues.ADDRESSING.intersection(_words(pair.passage.text)))


def letter_share(pair: Pairing, _: Scene) -> float:
    opening = pair.passage.text[:30]
    return 1 - sum(map(str.isdigit, opening)) / len(opening)


def _named(*factors: Factor) -> dict[str, Factor]:
    return {factor.__name__: factor for factor in factors}


def _marked(hint: int) -> Factor:
    return lambda pair, _: pair.passage.marks & hint > 0


FACTORS: dict[str, Factor] = {
    # Where it stands
    "rivals": lambda pair, _: sum([each.wrapper.depth >= pair.wrapper.depth for each in pair.rivals]),
    "below": lambda pair, _: pair.side > 0,
    "texts_between": lambda pair, _: pair.rank,
    "pictures_between": lambda pair, _: pair.skipped,
    "pictures_together": lambda pair, _: len(pair.spot.run),
    "declared_as_caption": lambda pair, _: pair.tie == "declared",
    "on_both_sides": lambda pair, _: pair.tie == "around",
    "part_of_whole": lambda pair, _: any(each.tie == "around" and each is not pair for each in pair.rivals),
    "same_column": lambda pair, _: pair.tie == "column",
    "wrapper_pictures": lambda pair, _: pair.wrapper.pictures,
    "wrapper_children": lambda pair, _: min(pair.wrapper.children, 12),
    "alone_with_picture": alone_with_picture,
    "wrapper_is_table": lambda pair, _: pair.wrapper.tag in ("td", "tr", "tbody", "table", "dl"),
    "picture_floats": lambda pair, _: any(box.hints & hints.FLOATED for box in pair.spot.lineage[:2]),
    "lines": lambda pair, _: pair.passage.lines,
    **_named(levels_up, levels_down, wrapper_text, wrapper_named, in_pictures_block, centred_with_picture),
    **_named(nearer_than_other_picture, touches_other_picture, nearer_than_other_text, rival_is_named),
    # How the page sets it, and its other pictures' text
    **_named(
        set_apart, label_below, heading_level, styled_as_prose, unlike_next_text, shorter_than_next_text
    ),
    **_named(side_habit, style_habit, album_line),
    # What its markup calls it
    "named_as_caption": _marked(hints.CAPTION),
    "named_as_description": _marked(hints.DESCRIPTION | hints.FIGURE),
    "named_as_title": _marked(hints.TITLE),
    "named_as_byline": _marked(hints.BYLINE | hints.CREDIT | hints.AVATAR),
    "named_as_other": _marked(hints.META | hints.CONTROL | hints.MARGIN | hints.ADVERT | hints.TEASER),
    "named_as_body": _marked(hints.BODY),
    "list_item": _marked(hints.LIST),
    "hidden": _marked(hints.HIDDEN),
    "emphasis": _marked(hints.EMPHASIS),
    "bold": _marked(hints.STRONG),
    "link_share": lambda pair, _: pair.passage.linked,
    # What it says
    **_named(ending, sentences, caption_wording, addresses_reader, letter_share),
    "length": lambda pair, _: pair.passage.size,
    "has_credit": lambda pair, _: pair.credit is not None,
    "caption_words": lambda pair, _: caption_word_balance(_words(pair.passage.text)),
    "only_names": lambda pair, _: is_name(pair.passage.text) + 2 * ("/" in pair.passage.text[:40]),
    "reads_as_byline": lambda pair, _: cues.BYLINE.match(pair.passage.text) is not None,
    "repeats": lambda pair, scene: scene.repeats[pair.passage.text],
    "agrees_with_alt": lambda pair, _: _agreement(
        pair.passage.text, pair.spot.image.alt or pair.spot.image.title
    ),
    "agrees_with_metadata": lambda pair, _: _agreement(pair.passage.text, pair.spot.image.described),
    "agrees_with_page_title": lambda pair, scene: _agreement(pair.passage.text, scene.page.title),
}

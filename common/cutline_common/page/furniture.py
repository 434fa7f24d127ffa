"""Tells page furniture from markup alone. A wrong verdict loses a picture, so doubt means no verdict."""

import re
from itertools import islice
from typing import NamedTuple

from cutline_common.page.image import PageImage
from cutline_common.page.markup import Element
from cutline_common.urls import path_of

ICON_SIDE = 48
"""An image whose longer side is at most this is an icon."""
SPACER_SIDE = 4
"""An image whose shorter side is at most this is a spacer or a rule."""

_BOX_ELEMENTS = 200
"""Each image searches its box this far, so that a huge box costs no more than its size."""
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_DRAWN = frozenset({"gif", "png", "svg", "ico"})
_FILES = _DRAWN | {"jpg", "jpeg", "webp", "avif", "bmp"}
_NAMES = {
    "spacer": "spacer shim divider separator placeholder | blank pixel clear transparent trans rule hr",
    "button": "btn | button next prev previous back home top up close submit",
    "icon": "icon ico favicon sprite spinner loader | bullet arrow loading smiley emoji rss",
    "logo": "logo",
}
"""Words in file names. Those after the bar name pictures too, and count only where nothing else is said."""
_REASONS = {word: reason for reason, words in _NAMES.items() for word in words.split()}
_TELLING = frozenset(word for words in _NAMES.values() for word in words.partition("|")[0].split())
_SHAPES = frozenset({(16, 9), (9, 16), (21, 9), (4, 3), (3, 4), (3, 2), (2, 3)})
_FOREGROUND = frozenset({"img", "image", "amp-img", "amp-anim", "picture", "object", "embed", "a", "area"})
_YEAR = re.compile(r"(?:18|19|20)\d\d")
_COUNTER = re.compile(r"(?:^|[/_.-])(?:pixel|beacon|piwik|matomo|tracking|counter)(?:$|[/_.-])")
_SITE_CARD = frozenset({"logo", "default", "dummy", "fallback", "placeholder", "favicon"})
_VARIANTS = frozenset(
    {"x", "px", "dot", "small", "sm", "left", "right", "down", "on", "off", "nav", "site", "main"}
    | {"header", "footer", "white", "black", "red", "blue", "green", "grey", "gray", "dark", "light"}
)
_ICON_FOLDER = re.compile(r"/(?:icons?|buttons|smilies|smileys|emoji|emoticons)/")
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden")
_LOGO_CLASS = re.compile(r"(?<![a-z])(?<!has-)(?<!no-)(?<!with-)logo(?![a-z])|(?<!has)Logo(?![a-z])")


def size_reason(width: int | None, height: int | None) -> str | None:
    """The verdict on a size, whether declared or measured."""
    sides = [side for side in (width, height) if side is not None]
    if not sides:
        return None
    if min(sides) <= SPACER_SIDE:
        return "spacer"
    if len(sides) == 1:
        return "icon" if sides[0] <= ICON_SIDE // 2 else None
    return "icon" if max(sides) <= ICON_SIDE else None


def furniture(image: PageImage, lazy: bool) -> str | None:
    """`lazy` says that the markup offers more than a plain `src`."""
    path = path_of(image.versions[0].url)
    stem, _, extension = path.rpartition("/")[2].rpartition(".")
    name = _Name(path, [word.lower() for word in _WORD.findall(stem[:200])], extension.lower())
    element = image.element
    if element is None:
        return "logo" if len(name.words) <= 3 and not _SITE_CARD.isdisjoint(name.words) else None
    if element.tag == "input":
        return "button"
    if not lazy and not image.inline and _is_tracker(image, element, name):
        return "tracker"
    reason = (
        _by_size(image, element, name, lazy)
        or ("background" if _is_backdrop(element, name) else None)
        or ("logo" if _is_site_logo(image, element, name) else None)
        or _by_name(image, element, name)
    )
    return None if reason and _is_captioned(element) else reason


class _Name(NamedTuple):
    path: str
    words: list[str]
    extension: str


def _is_tracker(image: PageImage, element: Element, name: _Name) -> bool:
    if name.extension in _FILES:
        return False
    if image.width is not None:
        return image.width <= 1
    parent = element.getparent()
    if parent is not None and parent.tag == "noscript":
        holder = parent.getparent()
        if holder is not None and holder.tag in ("head", "body") and "?" in image.versions[0].url:
            return True
    return not image.alt and bool(_COUNTER.search(name.path) or _HIDDEN.search(element.get("style", "")))


def _by_size(image: PageImage, element: Element, name: _Name, lazy: bool) -> str | None:
    reason = size_reason(image.width, image.height)
    if reason is None or name.extension == "svg":
        return reason
    if (image.versions[0].width or 0) > 4 * ICON_SIDE:
        return None
    # Lazy and responsive images declare 0, 1x1 or a shape such as 16x9 until they load.
    if (image.width, image.height) in _SHAPES and name.extension not in _DRAWN:
        return None
    fills = image.width == 0 and "100%" in element.get("style", "")
    stretches = lazy or fills or element.get("layout") == "responsive"
    return (
        None
        if stretches and min(side for side in (image.width, image.height) if side is not None) < 12
        else reason
    )


def _is_backdrop(element: Element, name: _Name) -> bool:
    if element.tag in _FOREGROUND or element.get("role") == "img":
        return False
    is_named_so = "bg" in name.words or "background" in name.words
    return is_named_so or element.tag in ("body", "html") or name.extension in ("gif", "svg")


def _is_site_logo(image: PageImage, element: Element, name: _Name) -> bool:
    named = "logo" in name.words
    if (
        named
        and all(word == "logo" or word in _VARIANTS for word in name.words)
        and not _YEAR.search(name.path[-12:])
    ):
        return True
    if named or "logo" in (image.alt or "").lower().split():
        leads_home = image.link is not None and path_of(image.link).partition(".")[0] in ("/", "/index")
        if leads_home or (name.extension in _DRAWN and _is_in_chrome(element)):
            return True
    if min(image.width or 0, image.height or 0) > 6 * ICON_SIDE:
        return False
    holders = (element, *islice(element.iterancestors(), 2 if name.extension in _DRAWN else 1))
    names = " ".join([f"{each.get('class')} {each.get('id')}" for each in holders if each.tag != "body"])
    return "ogo" in names and bool(_LOGO_CLASS.search(names))


def _by_name(image: PageImage, element: Element, name: _Name) -> str | None:
    """Only for drawn formats: a JPEG called `icon` is a painting of a saint."""
    if name.extension not in _DRAWN or min(image.width or 0, image.height or 0) > 2 * ICON_SIDE:
        return None
    reasons = [_REASONS[word] for word in name.words if word in _REASONS]
    if reasons and all(word in _REASONS or word in _VARIANTS for word in name.words):
        # Unless it leads somewhere, `back.png` may be the back of a coin.
        is_doubtful = reasons[0] == "logo" or (reasons[0] == "button" and not image.link)
        if not is_doubtful:
            return reasons[0]
    telling = [_REASONS[word] for word in name.words if word in _TELLING]
    if telling and (
        name.extension == "svg" or _is_in_chrome(element) or (image.link and telling[0] != "logo")
    ):
        return telling[0]
    if _ICON_FOLDER.search(name.path) or (name.extension == "svg" and _is_in_chrome(element)):
        return "icon"
    return None


def _is_in_chrome(element: Element) -> bool:
    """Whether it is in the site's own frame. An article's header holds its lead picture."""
    tags = [ancestor.tag for ancestor in element.iterancestors("nav", "header", "footer", "article", "main")]
    return "nav" in tags or (bool(tags) and "article" not in tags and "main" not in tags)


def _is_captioned(element: Element) -> bool:
    """Whether it is the only image in a box with a caption, which nobody gives to furniture."""
    box = next(element.iterancestors("figure", "figcaption"), None)
    if box is None:
        holders = islice(element.iterancestors(), 2)
        box = next((each for each in holders if "wp-caption" in each.get("class", "").split()), None)
    if box is None or box.tag == "figcaption":
        return False
    tags = [each.tag for each in islice(box.iter(), _BOX_ELEMENTS)]
    return tags.count("img") <= 1 and (box.tag != "figure" or "figcaption" in tags)

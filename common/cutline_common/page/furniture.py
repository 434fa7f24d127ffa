"""Tells page furniture from markup alone. A wrong verdict loses a picture, so doubt means no verdict."""

import re
from itertools import islice

from cutline_common.page.image import PageImage
from cutline_common.page.markup import Element
from cutline_common.urls import path_of

ICON_SIDE = 48
"""An image whose longer side is at most this is an icon."""
SPACER_SIDE = 4
"""An image whose shorter side is at most this is a spacer or a rule."""

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_DRAWN = frozenset({"gif", "png", "svg", "ico"})
_FILES = _DRAWN | {"jpg", "jpeg", "webp", "avif", "bmp"}
_NAMES = {
    "spacer": "spacer blank pixel shim clear transparent trans divider separator rule hr placeholder",
    "button": "button btn next prev previous back home top close submit",
    "icon": "icon ico favicon bullet arrow sprite spinner loader loading smiley emoji rss",
    "logo": "logo",
}
_REASONS = {word: reason for reason, words in _NAMES.items() for word in words.split()}
_VARIANTS = frozenset(
    {"x", "px", "dot", "small", "sm", "left", "right", "up", "down", "on", "off", "nav", "site", "main"}
    | {"header", "footer", "white", "black", "red", "blue", "green", "grey", "gray", "dark", "light"}
)
_ICON_FOLDER = re.compile(r"/(?:icons?|buttons|smilies|smileys|emoji|emoticons)/")
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden")
_LOGO_CLASS = re.compile(r"(?<![a-z])logo(?![a-z])|Logo(?![a-z])")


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
    element = image.element
    if element is not None:
        if element.tag == "input":
            return "button"
        if element.tag in ("body", "html"):
            return "background"
    path = path_of(image.versions[0].url)
    stem, _, extension = path.rpartition("/")[2].rpartition(".")
    extension = extension.lower()
    reason = _by_size(image, lazy, extension) or _by_name(image, path, stem, extension)
    if reason and reason != "tracker" and element is not None and _is_captioned(element):
        return None
    return reason


def _by_size(image: PageImage, lazy: bool, extension: str) -> str | None:
    element = image.element
    if element is None:
        return None
    reason = size_reason(image.width, image.height)
    if extension not in _FILES and not lazy and not image.inline:
        if reason == "spacer" or (not image.alt and not image.width and _is_unseen(element)):
            return "tracker"
    if reason is None or (image.versions[0].width or 0) > 4 * ICON_SIDE:
        return None
    # Lazy and responsive images declare 0, 1x1 or a shape such as 16x9 until they load.
    only_a_shape = lazy or element.get("layout") == "responsive" or "%" in element.get("style", "")
    if only_a_shape and extension != "svg" and min(image.width or 0, image.height or 0) < 12:
        return None
    return reason


def _is_unseen(element: Element) -> bool:
    parent = element.getparent()
    if parent is not None and parent.tag == "noscript":
        holder = parent.getparent()
        return holder is not None and holder.tag in ("head", "body")
    return bool(_HIDDEN.search(element.get("style", "")))


def _by_name(image: PageImage, path: str, stem: str, extension: str) -> str | None:
    words = [word.lower() for word in _WORD.findall(stem[:200])]
    reasons = [_REASONS[word] for word in words if word in _REASONS]
    only_such_words = bool(reasons) and all(word in _REASONS or word in _VARIANTS for word in words)
    element = image.element
    if only_such_words and reasons == ["logo"] and not any(map(str.isdigit, stem)):
        return "logo"
    if element is not None and _is_site_logo(image, element, "logo" in reasons, extension):
        return "logo"
    if extension not in _DRAWN or min(image.width or 0, image.height or 0) > 2 * ICON_SIDE:
        return None
    if only_such_words and "logo" not in reasons:
        return reasons[0]
    if element is None or not (reasons or extension == "svg" or _ICON_FOLDER.search(path)):
        return None
    if _ICON_FOLDER.search(path) or _is_in_chrome(element):
        return reasons[0] if reasons else "icon"
    return "button" if image.link and not {"btn", "icon", "ico"}.isdisjoint(words) else None


def _is_site_logo(image: PageImage, element: Element, named_logo: bool, extension: str) -> bool:
    if named_logo or "logo" in (image.alt or "").lower().split():
        leads_home = image.link is not None and path_of(image.link).partition(".")[0] in ("/", "/index")
        if leads_home or (extension in _DRAWN and _is_in_chrome(element)):
            return True
    return any(
        _LOGO_CLASS.search(f"{holder.get('class', '')} {holder.get('id', '')}")
        for holder in (element, *islice(element.iterancestors(), 2))
        if holder.tag not in ("body", "html")
    )


def _is_in_chrome(element: Element) -> bool:
    return next(element.iterancestors("nav", "header", "footer", "button"), None) is not None


def _is_captioned(element: Element) -> bool:
    """Whether it is the only image of a figure with a caption, which nobody gives to furniture."""
    figure = next(element.iterancestors("figure", "figcaption", "button"), None)
    if figure is None or figure.tag != "figure" or len(list(islice(figure.iter("img"), 2))) > 1:
        return False
    return next(figure.iter("figcaption"), None) is not None

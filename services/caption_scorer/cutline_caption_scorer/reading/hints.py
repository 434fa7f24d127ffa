"""What the names that a site gives its elements say about them."""

import re
from functools import lru_cache

# Plain ints rather than an IntFlag, whose operators are many times slower.
CAPTION = 1 << 0
CREDIT = 1 << 1
BYLINE = 1 << 2
"""An author or a source, which may be the article's and not the picture's."""
DESCRIPTION = 1 << 3
TITLE = 1 << 4
FIGURE = 1 << 5
GALLERY = 1 << 6
TEASER = 1 << 7
AVATAR = 1 << 8
ADVERT = 1 << 9
MARGIN = 1 << 10
"""Menus, sidebars, footers and the like."""
BODY = 1 << 11
META = 1 << 12
CONTROL = 1 << 13
UNSEEN = 1 << 14
"""Text for screen readers, and page numbers: never part of a caption."""
HIDDEN = 1 << 15
EMPHASIS = 1 << 16
STRONG = 1 << 17
CENTRED = 1 << 18
HEADING = 1 << 19
VIDEO = 1 << 20
FLOATED = 1 << 21
LIST = 1 << 22

_WORDS = {
    CAPTION: r".*caption.*|.*legend[ae]?|cutline|.*unterschrift|bildtext|bildtekst|bu|didascalia|.*bijschrift"
    r"|onderschrift|epigrafe|kuvateksti|podpis|popisek|cap|capt|(im(g|age)|photo|pic|fig)(desc.*|te?xt|title)",
    CREDIT: r".*credits?|.*copyright.*|.*rights|photographer|fotograf.*|attribution|licen[cs]e|lic"
    r"|bildquelle|bildnachweis|urheber|credito",
    BYLINE: r"source|quelle|author|autor|auteur|byline|fuente|fonte|copy|distributor|provider",
    DESCRIPTION: r"desc|descr|description|beschreibung|info|infotext|annotation|label|subtitle|sub|note|txt",
    TITLE: r"title|titel|titre|titulo|headline|heading|kicker|hed",
    FIGURE: r"fig|figure|figcenter|figleft|figright|image|img|photo|foto|picture|pic|bild|media|illus.*"
    r"|thumbinner|imagen|plate",
    GALLERY: r".*galler[yi].*|galerie|slide.*|carousel|swiper|lightbox|album",
    TEASER: r".*teaser.*|related.*|recommend.*|promo.*|cards?|trending|popular|latest|more|recirc.*|outbrain"
    r"|taboola|tease|similar|next|prev|previous|listing|feed|stories|newsletter|suggest.*|crosslink.*",
    AVATAR: r".*avatar.*|authors?|autor|auteur|byline|profile|bio|headshot|contributor|comments?|user|writer",
    ADVERT: r"ads?|advert.*|sponsor.*|banner|werbung|anzeige|affiliate|partners?|publicidad|commercial",
    MARGIN: r"sidebar|footer|nav|navbar|navigation|menu|widget|aside|rail|masthead|modal|popup|paywall",
    BODY: r"body|entry|prose|richtext|paragraph|para|lead|intro|standfirst|summary|excerpt|dek",
    META: r"date|time|timestamp|meta|tags?|category|breadcrumbs?|share|sharing|social|price|duration",
    CONTROL: r"btn|button|toggle|zoom|enlarge|expand|magnify|counter|count|pagination|pager|close",
    UNSEEN: r"sronly|visuallyhidden|screenreader|offscreen|blind|pagenum|pageno|editsection",
    EMPHASIS: r"small|italic|smcap|smallcaps|muted|xs",
    CENTRED: r".*center|centered|centre",
    VIDEO: r"video|player|audio|podcast",
    FLOATED: r"(align|float)(left|right)",
}
_PATTERNS = [(hint, re.compile(pattern)) for hint, pattern in _WORDS.items()]
_KNOWN = re.compile("|".join(_WORDS.values()))
_WORD = re.compile(r"[A-Z]?[a-z]{2,30}")
_FOR_SCREEN_READERS = re.compile(r"sr-only|visually-?hidden|screen-?reader|a11y-hidden|show-for-sr", re.I)
_DENIAL = re.compile(r"(?:.*[-_])?(?:has|no|with|without)[-_]?(?:caption|\w*credit)", re.I)
_SMALL_TYPE = re.compile(r"font-size:(?:(?:xx?-)?small|(?:[89]|1[01])px|[6-9](?:\.\d)?pt|0?\.[6-8]|[6-8]\d%)")
_MOST_NAMES = 12

OF_TAG = {
    "figcaption": CAPTION,
    "caption": CAPTION,
    "figure": FIGURE,
    "cite": BYLINE | EMPHASIS,
    "address": BYLINE,
    "time": META,
    "center": CENTRED,
    "button": CONTROL,
    "label": CONTROL,
    "rt": UNSEEN,
    "noscript": UNSEEN,
    "li": LIST,
    **dict.fromkeys(("nav", "aside", "footer", "form"), MARGIN),
    **dict.fromkeys(("i", "em", "small", "font", "sub"), EMPHASIS),
    **dict.fromkeys(("b", "strong", "th", "dt"), STRONG),
    **dict.fromkeys(("h1", "h2", "h3", "h4", "h5", "h6"), HEADING),
}


@lru_cache(maxsize=8192)
def _of_word(word: str) -> int:
    word = word.lower()
    if not _KNOWN.fullmatch(word):
        return 0
    return sum(hint for hint, pattern in _PATTERNS if pattern.fullmatch(word))


@lru_cache(maxsize=16384)
def _of_name(name: str) -> int:
    hints = 0
    # A theme's `widget` stands in a sidebar, but a page builder calls every block `builder-widget`.
    for word in _WORD.findall(name.replace("-widget", "")):
        hints |= _of_word(word)
    if hints & (CAPTION | CREDIT) and _DENIAL.match(name):
        hints &= ~(CAPTION | CREDIT)
    return hints | UNSEEN if _FOR_SCREEN_READERS.search(name) else hints


@lru_cache(maxsize=16384)
def of_names(names: str) -> int:
    """The hints in a `class`, `id` or `itemprop` value."""
    hints = 0
    for name in names.split(maxsplit=_MOST_NAMES)[:_MOST_NAMES]:
        hints |= _of_name(name)
    return hints


@lru_cache(maxsize=1024)
def of_style(style: str) -> int:
    style = style.lower().replace(" ", "")
    return (
        HIDDEN * ("display:none" in style or "visibility:hidden" in style)
        | UNSEEN * ("clip:rect(0" in style or "clip:rect(1px" in style)
        | CENTRED * ("text-align:center" in style)
        | EMPHASIS * ("italic" in style or _SMALL_TYPE.search(style) is not None)
        | FLOATED * ("float:left" in style or "float:right" in style)
    )

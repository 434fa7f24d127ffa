"""Word lists, written after the paper's examples, and the splitting of texts and file names into words."""

import re

from cutline_common.urls import file_name


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


CAPTION_WORDS = _words("""
    caption photo photos photograph photographs photographed picture pictured pictures image snapshot portrait
    figure fig plate illustration drawing painting sketch diagram map view views viewed scene closeup detail
    panorama aerial overview shows show shown showing seen depicts depicted displays displayed illustrates
    taken looking looks facing poses posing stands standing sits sitting holds holding wearing walks speaks
    left right center centre top bottom middle front rear foreground background above below beside behind
    beneath underneath near inside outside atop alongside interior exterior during before after courtesy
    circa monday tuesday wednesday thursday friday saturday sunday morning afternoon evening night sunset
    january february april june july august september october november december
""")

NONCAPTION_WORDS = _words("""
    page pages return welcome home homepage index contents menu next previous click clicking select browse
    browser download downloads upload bytes kb mb gif jpeg jpg png html http https www com url link links
    site sites website web server online internet visited visitors visit hits counter updated modified revised
    copyright rights reserved disclaimer privacy policy terms cookies contact mail email webmaster phone fax
    address comments comment questions feedback suggestions please thanks thank subscribe newsletter login
    register password account search help faq information info department services available list lists
    share tweet advertisement sponsored read more continue related posted tags category archive price cart
    buy order free version software file files format database integers equation theorem therefore however
    hence moreover whether because although should must shall would could you your we our if etc
    = ? | @ » «
""")

COMMON_WORDS = _words("""
    a an the this that these those some any each every either neither no none all both few many much more most
    other another such own same and or but nor so yet if then than because although though unless whether
    while as of to for with without by about per via except despite regarding versus i me my mine myself we
    us our ours ourselves you your yours yourself yourselves he him his himself she her hers herself it its
    itself they them their theirs themselves who whom whose which what whatever whoever whichever when
    whenever where wherever why how there here not only also too very just even ever else thus hence therefore
    however am is are was were be been being have has had having do does did can could may might must shall
    should will would anybody anyone anything everybody everyone everything nobody nothing somebody someone
    something one two three four five six seven eight nine ten s t
""")
"""Prepositions of place and time are not among them, since those say something about a picture."""

_WORD = re.compile(r"[^\W_]+|[=?|@»«]")
_NAME_PART = re.compile(r"[A-Z]+(?![^\W\dA-Z_])|[A-Z]?[^\W\dA-Z_]+|\d+")
_NOT_A_CAPTION = re.compile(
    r"(?:fig(?:ure)?|plate|table|photo|image|page)\.? ?[\divx]*[.:]?$|[\W\d_]*$"
    r"|(?:return|back|go back|go|skip|jump) to\b|(?:last )?(?:updated|modified|revised)\b"
    r"|click (?:here|on|to|for)\b"
    r"|(?:home|back|next|previous|top|index|contents|menu|search|share|read more)(?: page)?\W*$"
    r"|(?:copyright|all rights reserved|send (?:mail|comments)|you are visitor|under construction)\b|©",
    re.IGNORECASE,
)


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def content_words(words: list[str]) -> list[str]:
    return [word for word in words if word.isalpha() and word not in COMMON_WORDS]


def is_excluded(text: str) -> bool:
    """Whether it is one of the obvious non-captions, such as "Figure 17" or "Return to the index"."""
    return bool(_NOT_A_CAPTION.match(text))


def name_in_words(url: str) -> str:
    """A file's name, cut at punctuation, digits and capitals: `StennisPic01.gif` gives "Stennis Pic 1"."""
    name = file_name(url)
    parts = _NAME_PART.findall(name.rpartition(".")[0] or name)
    return " ".join((part.lstrip("0") or "0") if part.isdigit() else part for part in parts)


def abbreviates(short: str, word: str) -> bool:
    """By cutting off the end (`lab`), or by leaving out letters after the first (`bldg`)."""
    if len(short) < 3 or len(short) >= len(word) or short[0] != word[0]:
        return False
    if word.startswith(short):
        return True
    letters = iter(word)
    return set(short[1:]).isdisjoint("aeiou") and all(letter in letters for letter in short)


def abbreviates_pair(short: str, first: str, second: str) -> bool:
    """By joining a piece of each word (`sledtrk`, `chinalake`), or their initials."""
    if short[0] != first[0] or len(short) > len(first) + len(second):
        return False
    return any(
        _is_piece(short[:cut], first) and _is_piece(short[cut:], second)
        for cut in range(1, min(len(short), 24))
    )


def _is_piece(piece: str, word: str) -> bool:
    return word.startswith(piece) or abbreviates(piece, word)

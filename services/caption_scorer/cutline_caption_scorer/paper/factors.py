"""The seven inputs of the caption neuron (the paper's Figure 8), each between 0 and 1."""

import re
from collections.abc import Callable
from itertools import pairwise

from pydantic import FiniteFloat, PositiveFloat

from cutline_caption_scorer.paper.candidates import Pair
from cutline_caption_scorer.paper.words import (
    CAPTION_WORDS,
    NONCAPTION_WORDS,
    abbreviates,
    abbreviates_pair,
    content_words,
    name_in_words,
    words_of,
)
from cutline_common.depictable import is_depictable
from cutline_common.neuron import sigmoid
from cutline_common.picture import Record

_SUGGESTIVE = re.compile(
    r"^(?:fig(?:ure)?|plate|photo)\.? ?\d+\w?\s*[:.–—-]|^[\[(].*[\])]$"
    r"|^(?:above|below|left|right|top|bottom) ?:"
    r"|\b(?:picture|photo|photograph|view|image|figure)s? (?:above|below|shows?|at (?:the )?(?:left|right))\b"
    r"|\b(?:shown|pictured|seen) (?:here|above|below)\b",
    re.IGNORECASE,
)
_UNSUGGESTIVE = re.compile(r"[?:]$|\w@\w|://|\bwww\.|\||\d ?(?:[km]b|bytes)\b", re.IGNORECASE)
_YEAR = re.compile(r"1[5-9]\d\d|20\d\d")
_MOST_NAME_WORDS = 12

Curve = tuple[FiniteFloat, PositiveFloat]
"""A sigmoid's centre and spread."""


class Sigmoids(Record):
    below: Curve
    above: Curve
    rivals: Curve
    long: Curve
    short: Curve
    caption_words: Curve
    file_name: Curve
    alt: Curve
    depictable: Curve


def distance(pair: Pair, curves: Sigmoids) -> float:
    if pair.place is None:
        return 0.5  # Figure 9 prints 0.95, but its totals hold only with this.
    return 1 - sigmoid(abs(pair.distance), *(curves.above if pair.distance < 0 else curves.below))


def rivals(pair: Pair, curves: Sigmoids) -> float:
    return 1 - sigmoid(pair.alike, *curves.rivals)


def emphasis(pair: Pair, _: Sigmoids) -> float:
    if pair.kind in ("caption", "figcaption", "link") or _SUGGESTIVE.search(pair.text):
        return 0.9
    if _UNSUGGESTIVE.search(pair.text):
        return 0.05
    return 0.2 if pair.place is None or pair.kind == "plaintext" else 0.5


def length(pair: Pair, curves: Sigmoids) -> float:
    size = len(pair.text)
    return 1 - sigmoid(size, *curves.long) if size > 19 else sigmoid(size, *curves.short)


def caption_words(pair: Pair, curves: Sigmoids) -> float:
    return sigmoid(caption_word_balance(words_of(pair.text)), *curves.caption_words)


def shared_words(pair: Pair, curves: Sigmoids) -> float:
    """The share of the file name's words that the text has or spells out, or of the alt text's if higher."""
    if pair.kind == "filename":
        return 0.2  # As in Figure 9: a name is no evidence for itself.
    words = content_words(words_of(pair.text))
    alt = set() if pair.kind == "alt" else set(content_words(words_of((pair.image.alt or "")[:1000])))
    in_name = name_share(words, pair.image.versions[0].url)
    in_alt = len(alt.intersection(words)) / (len(alt) or 1)
    return max(sigmoid(in_name, *curves.file_name), sigmoid(in_alt, *curves.alt))


def depictability(pair: Pair, curves: Sigmoids) -> float:
    if pair.kind == "filename":
        return 0.5  # As in Figure 9.
    return sigmoid(depictable_share(words_of(pair.text)), *curves.depictable)


def caption_word_balance(words: list[str]) -> int:
    return sum(
        (word in CAPTION_WORDS or bool(_YEAR.fullmatch(word))) - (word in NONCAPTION_WORDS) for word in words
    )


def name_share(words: list[str], url: str) -> float:
    """How much of a file's name the words have, or spell out."""
    name = content_words(words_of(name_in_words(url)))[:_MOST_NAME_WORDS]
    return sum(_is_spelled_out(part, words) for part in name) / (len(name) or 1)


def depictable_share(words: list[str]) -> float:
    content = content_words(words)
    return sum(map(is_depictable, content)) / (len(content) or 1)


def _is_spelled_out(part: str, words: list[str]) -> bool:
    return any(part == word or abbreviates(part, word) for word in words) or any(
        abbreviates_pair(part, first, second) for first, second in pairwise(words)
    )


FACTORS: dict[str, Callable[[Pair, Sigmoids], float]] = {
    factor.__name__: factor
    for factor in (distance, rivals, emphasis, length, caption_words, shared_words, depictability)
}

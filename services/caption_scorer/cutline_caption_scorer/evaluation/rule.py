"""When a found picture is a gold one, and when its caption is right."""

import re
import unicodedata
from collections import Counter
from collections.abc import Hashable, Sequence
from functools import lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

from cutline_caption_scorer.evaluation.gold import GoldImage

RIGHT_OVERLAP = 0.8
"""The token F1 from which two texts count as the same."""

_UNSPACED_SCRIPTS = (
    ("\u0e00", "\u0eff"),  # Thai and Lao
    ("\u1000", "\u109f"),  # Myanmar
    ("\u1780", "\u17ff"),  # Khmer
    ("\u3005", "\u3005"),  # the mark that repeats a kanji
    ("\u3040", "\u30ff"),  # kana
    ("\u3400", "\u9fff"),  # Han
    ("\U00020000", "\U0003ffff"),
)
_EXTENSIONS = (".jpg", ".jpeg", ".png", ".gif", ".webp", ".avif", ".svg")
_RESIZED = re.compile(r"(?:-scaled|-\d+x\d+|@\dx)+(\.\w+)$")
_RESIZING = frozenset("auto dpr fit format h height imwidth q quality resize w width".split())  # noqa: SIM905


def token_f1(one: str, other: str) -> float:
    """Over words in any order, or pairs of characters in scripts without spaces."""
    first, second = _tokens(one), _tokens(other)
    shared = (first & second).total()
    return 2 * shared / (first.total() + second.total()) if shared else 0.0


def same_text(one: str | None, other: str | None) -> bool:
    return token_f1(one or "", other or "") >= RIGHT_OVERLAP


def is_right(gold: GoldImage, caption: str | None, lenient: bool = False) -> bool:
    """Leniently, the caption may also have the credit left in."""
    accepted = [gold.caption, *gold.other_captions] if gold.caption else []
    if lenient and gold.credit:
        accepted += [f"{text} {gold.credit}" for text in accepted]
    return any(same_text(caption, text) for text in accepted)


def owners(gold: Sequence[GoldImage], found: Sequence[Sequence[str]]) -> list[int | None]:
    """For each found picture, given by its URLs, the index of the gold image that it shows."""
    names = _GoldNames(gold)
    return [names.owner(urls) for urls in found]


def match(gold: Sequence[GoldImage], found: Sequence[Sequence[str]]) -> dict[int, int]:
    """The one found picture that is judged for each gold image: the first, with exact URLs before resized."""
    names = _GoldNames(gold)
    exact: dict[int, int] = {}
    resized: dict[int, int] = {}
    for index, urls in enumerate(found):
        if (owner := names.owner(urls)) is not None:
            is_exact = any(names.index.get(_names(url).exact) == owner for url in urls)
            (exact if is_exact else resized).setdefault(owner, index)
    return resized | exact


class _Names(NamedTuple):
    exact: Hashable
    unsized: Hashable


class _GoldNames:
    def __init__(self, gold: Sequence[GoldImage]) -> None:
        self.index: dict[Hashable, int] = {}
        ambiguous = set()
        for position, image in enumerate(gold):
            for name in (name for url in image.urls for name in _names(url)):
                if self.index.setdefault(name, position) != position:
                    ambiguous.add(name)
        for name in ambiguous:
            del self.index[name]

    def owner(self, urls: Sequence[str]) -> int | None:
        """The first URL decides. If it is unknown, at least half must name one image and none another."""
        votes = [self._vote(url) for url in dict.fromkeys(urls)]
        if not votes or votes[0] is not None:
            return votes[0] if votes else None
        cast = [vote for vote in votes if vote is not None]
        return cast[0] if len(set(cast)) == 1 and 2 * len(cast) >= len(votes) else None

    def _vote(self, url: str) -> int | None:
        exact, unsized = _names(url)
        return self.index.get(exact, self.index.get(unsized))


@lru_cache(maxsize=2**16)
def _names(url: str) -> _Names:
    try:
        _, host, path, query, _ = urlsplit(url.strip())
    except ValueError:
        return _Names((True, url), (False, url))
    path = unicodedata.normalize("NFC", unquote(unquote(path)))
    parameters = sorted(parse_qsl(query, keep_blank_values=True))
    is_file = path.lower().endswith(_EXTENSIONS)
    naming = [] if is_file else [pair for pair in parameters if pair[0].lower() not in _RESIZING]
    return _Names(
        (True, host.lower(), path, *parameters), (False, host.lower(), _RESIZED.sub(r"\1", path), *naming)
    )


@lru_cache(maxsize=2**14)
def _tokens(text: str) -> Counter[str]:
    tokens: Counter[str] = Counter()
    folded = unicodedata.normalize("NFKC", text).casefold()
    visible = (character for character in folded if _class_of(character) != "invisible")
    for kind, characters in groupby(visible, _class_of):
        run = "".join(characters)
        if kind == "unspaced" and len(run) > 1:
            tokens.update(map("".join, pairwise(run)))
        elif kind != "gap":
            tokens[run] += 1
    return tokens


@lru_cache(maxsize=2**14)
def _class_of(character: str) -> str:
    category = unicodedata.category(character)
    if category == "Cf":
        return "invisible"
    if category[0] not in "LMN":
        return "gap"
    return "unspaced" if any(low <= character <= high for low, high in _UNSPACED_SCRIPTS) else "spaced"

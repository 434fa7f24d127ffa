"""Text to terms. It is done here, once, so that both back ends match and rank alike."""

import re
import threading
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache

import Stemmer

LANGUAGES = (
    *("en", "ar", "ca", "da", "de", "el", "es", "fi", "fr", "hu"),
    *("id", "it", "nl", "no", "pt", "ro", "ru", "sv", "tr"),
)
"""Those that are stemmed. A page in any other, or that declares none, is stemmed as English."""

EDITION = f"terms 1, stems {Stemmer.version()}"
"""Results that were made under another are made again. Raise its number when text gives other terms."""

HAN = "\u3005\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U000323af"
HIRAGANA = "\u3041-\u3096"
# Korean has spaces, but its particles are joined to the word.
UNSPACED = (HAN, HIRAGANA, "\u30a1-\u30ff", "\uac00-\ud7a3", "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff")
_ANY_UNSPACED = "".join(UNSPACED)
_TOKEN = re.compile(
    rf"([{_ANY_UNSPACED}][\u3099\u309a]?|\d{{1,40}}|[^ \d+#'{_ANY_UNSPACED}]{{1,40}}"
    r"(?:(?:\+\+|#)(?![^ \d']))?)(?:'s\b)?"
)
_UNSTEMMED = re.compile(rf"[\d{_ANY_UNSPACED}]")
# Accents, the optional vowel marks of Hebrew and Arabic, and invisible hints for line breaking.
_IGNORED = re.compile("[\u0300-\u036f\u0591-\u05c7\u0640\u064b-\u065f\u00ad\u200c\u200d\u2060\ufe00-\ufe0f]")
_PLAIN = dict(zip("øłđðıħ’ʼйæœþ", [*"olddih''й", "ae", "oe", "th"], strict=True))
_stemming = threading.Lock()


class _Folding(dict[int, str]):
    """A table for str.translate that folds case and accents, and makes spaces of what is not in a word."""

    def __missing__(self, code: int) -> str:
        letter = chr(code).casefold()
        if letter in _PLAIN:
            folded = _PLAIN[letter]
        elif unicodedata.category(chr(code))[0] not in "LMN" and not _IGNORED.match(letter):
            folded = unicodedata.normalize("NFKC", letter) if letter in "+#'＋＃" else " "
        elif "\uac00" <= letter <= "\ud7a3":
            folded = letter
        else:
            bare = _IGNORED.sub("", unicodedata.normalize("NFKD", letter).casefold())
            folded = "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in bare)
        self[code] = folded
        return folded


_FOLDING = _Folding()


def tokens(text: str) -> list[str]:
    """Folded words, numbers, and single characters of unspaced scripts."""
    return _TOKEN.findall(text.translate(_FOLDING))


def spans(text: str) -> Iterator[tuple[str, int, int]]:
    """The same tokens, each with its start and end in `text`."""
    pieces = [_FOLDING[ord(letter)] for letter in text]
    origins = [place for place, piece in enumerate(pieces) for _ in piece] + [len(text)]
    for found in _TOKEN.finditer("".join(pieces)):
        start, end = found.span(1)
        yield found[1], origins[start], max(origins[end], origins[end - 1] + 1)


def is_stemmed(token: str) -> bool:
    return not _UNSTEMMED.match(token)


def primary_language(tag: str | None) -> str | None:
    """`pt` for `pt-BR`."""
    found = re.match(r"[a-z]{2,3}(?![a-z])", (tag or "").strip().lower())
    return found[0] if found else None


@lru_cache(maxsize=256)
def stem_language(tag: str | None) -> str:
    language = primary_language(tag)
    if language in ("nb", "nn"):
        return "no"
    return language if language in LANGUAGES else "en"


@lru_cache(maxsize=10_000)
def term(token: str, language: str) -> str:
    """A stem names its language, so that one language's rules never join the words of another."""
    if not is_stemmed(token):
        return token
    with _stemming:
        return f"{language}:{_stemmer(language).stemWord(token)}"


def possible_terms(token: str) -> set[str]:
    """A query has no language, so its word stands for its stem in each."""
    return {term(token, language) for language in LANGUAGES}


@cache
def _stemmer(language: str) -> Stemmer.Stemmer:
    return Stemmer.Stemmer(language, 0)

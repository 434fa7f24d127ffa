"""The query language: words, "phrases", start*, -word, site:host and is:photo. It has no syntax errors."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from cutline_common.errors import InputError
from cutline_common.index.analysis import HAN, HIRAGANA, UNSPACED, is_stemmed, tokens

MAX_LENGTH = 1000
MAX_TOKENS = 100
MAX_STARS = 4
_LONGEST_HAN_WORD = 4

# None of these is a noun in another of the languages, as `die`, `war`, `door` and `van` are in English.
# The last line is for `photos of kelp`, which does not ask for every caption that says "photo".
_STOP_TEXT = """
a an and are as at be by for from in into is it its of on or that the their this to was were with
der das dem des ein eine einem einen einer und im am auf aus bei mit von vom zu zum zur fur
de het een en op aan bij naar te uit voor le la les un une du et au aux dans sur avec pour l d
el los las una y del al con por para il lo gli di da della dei nel e o os em do dos no na com
photo photos photograph photographs picture pictures image images foto fotos
"""
STOP_WORDS = frozenset(_STOP_TEXT.split())

_PART = re.compile(r'(-?)(?:"([^"]*)"|([^\s"]+))')
_QUOTES = str.maketrans(dict.fromkeys("“”„«»＂「」", '"'))
_SCRIPT = re.compile("|".join(f"([{letters}])" for letters in UNSPACED))


@dataclass(frozen=True)
class Word:
    tokens: tuple[str, ...]
    exact: bool = False
    """Its tokens must stand in a row, unstemmed."""

    @property
    def is_stop_word(self) -> bool:
        if self.exact:
            return _script(self.tokens[0]) == HIRAGANA and len(self.tokens) <= 2
        return STOP_WORDS.issuperset(self.tokens)


@dataclass
class Parsed:
    words: list[Word] = field(default_factory=list)
    phrases: list[Word] = field(default_factory=list)
    excluded: list[list[Word]] = field(default_factory=list)
    """A picture is left out if it has all the words of one list."""
    sites: list[str] = field(default_factory=list)
    excluded_sites: list[str] = field(default_factory=list)
    is_photo: bool | None = None
    starred: set[str] = field(default_factory=set)
    """Tokens that stand for every word that starts with them."""
    unfinished: str | None = None
    """The token of a plain word that the query ends in, if more letters could follow it."""


def parse(query: str) -> Parsed:
    if len(query) > MAX_LENGTH:
        raise InputError(f"the query has {len(query):,} characters; the limit is {MAX_LENGTH:,}")
    if len(tokens(query)) > MAX_TOKENS:
        raise InputError(f"the query has more than {MAX_TOKENS} words")
    parsed = Parsed()
    for minus, quoted, bare in _PART.findall(query.translate(_QUOTES)):
        parsed.unfinished = None
        name, _, value = bare.lower().partition(":")
        if name == "site" and value:
            (parsed.excluded_sites if minus else parsed.sites).append(value)
        elif name == "is" and value == "photo":
            parsed.is_photo = not minus
        elif found := tuple(tokens(quoted or bare)):
            words = [Word(found, exact=True)] if quoted else list(_words(found))
            last = None if words[-1].exact else found[-1]
            # One letter starts too many words. As an unfinished word it is safe, since a large index has it.
            if last and len(last) > 1 and bare.endswith("*") and _could_go_on(bare.rstrip("*"), last):
                parsed.starred.add(last)
            if minus:
                parsed.excluded.append(words)
            else:
                (parsed.phrases if quoted else parsed.words).extend(words)
                parsed.unfinished = last if last and _could_go_on(query, last) else None
    if len(parsed.starred) > MAX_STARS:
        raise InputError(f"the query has more than {MAX_STARS} words that end in *")
    parsed.words = list(dict.fromkeys(parsed.words))
    return parsed


def _could_go_on(text: str, token: str) -> bool:
    """Whether a text ends in the last letter of a token."""
    return is_stemmed(token) and tokens(text[-1]) == [token[-1]]


def _words(found: tuple[str, ...]) -> Iterator[Word]:
    """Split what was typed without a space. In Japanese, a change of script is a fair sign of a new word."""
    for script, grouped in groupby(found, _script):
        run = tuple(grouped)
        if script == HAN and len(run) > _LONGEST_HAN_WORD:
            yield from (Word(pair, exact=True) for pair in pairwise(run))
        else:
            yield Word(run, exact=bool(script) or (len(run) > 1 and not all(map(is_stemmed, run))))


def _script(token: str) -> str | None:
    found = _SCRIPT.match(token)
    return UNSPACED[found.lastindex - 1] if found and found.lastindex else None

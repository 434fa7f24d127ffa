"""A Search as queries for the engine."""

import math
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from cutline_common.errors import InputError
from cutline_common.index import keys
from cutline_common.index.analysis import possible_terms, primary_language
from cutline_common.index.document import PADDING, WEIGHTS
from cutline_common.index.facts import milliseconds
from cutline_common.index.query import STOP_WORDS, Parsed, Word, parse
from cutline_common.index.records import Filters, Search
from cutline_common.index.store import Best, Clauses, Engine, Order, Pattern, Phrase, Query, Range, Term

MAX_FILTER_VALUES = 50
_MAX_TERMS = 300
"""Shared among a query's words. OpenSearch refuses a query of more than 1,024 terms."""
_COMMONPLACE = 20_000
_NOTHING = Best(())


class Plan(NamedTuple):
    matches: Query
    tiers: Sequence[Query]
    """The same pictures: those that have every word, then those that have some."""
    order: Order
    marked: Sequence[Word]
    prefixes: tuple[str, ...]


def plan(engine: Engine, search: Search) -> Plan:
    parsed = parse(search.query)
    lexicon = _Lexicon(engine, parsed, search)
    within = [*_filters(search.filters), *_filters(Filters(sites=tuple(parsed.sites)))]
    without: list[Query] = [Clauses(every=[lexicon.word(w) for w in words]) for words in parsed.excluded]
    without += _filters(Filters(sites=tuple(parsed.excluded_sites)))
    if parsed.is_photo is not None:
        (within if parsed.is_photo else without).append(Term("is_photo", True))
    if search.query.strip() and parsed == Parsed():
        within.append(_NOTHING)
    if search.order == "uncertain":
        within.append(Term("corrected", False))

    needed = [word for word in parsed.words if not word.is_stop_word]
    if not needed and not parsed.phrases:
        needed = parsed.words
    words = [lexicon.word(word) for word in needed]
    phrases = [lexicon.word(phrase) for phrase in parsed.phrases]
    bonus = [lexicon.word(word) for word in parsed.words if word not in needed and lexicon.is_telling(word)]
    marked = [*needed, *parsed.phrases]

    if (len(words) < 2 and not (words and phrases)) or all(word.is_stop_word for word in needed):
        matches = Clauses([*words, *phrases], (), (), within, without)
        tiers = [Clauses([*words, *phrases], (), bonus, within, without)]
    else:
        # A phrase must always hold; beside one, a picture with none of the other words is a partial match.
        some, rest = ((), words) if phrases else (words, [])
        matches = Clauses(phrases, some, (), within, without)
        tiers = [
            Clauses([*words, *phrases], (), bonus, within, without),
            Clauses(phrases, some, [*rest, *bonus], within, [*without, Clauses(every=words)]),
        ]
    if search.order == "uncertain":
        return Plan(matches, [matches], "doubt", marked, lexicon.prefixes)
    if not any(map(lexicon.is_telling, marked)):
        return Plan(matches, [matches], "standing", marked, lexicon.prefixes)
    return Plan(matches, tiers, "score", marked, lexicon.prefixes)


class _Lexicon:
    """The terms that the index holds for a query's words."""

    def __init__(self, engine: Engine, parsed: Parsed, search: Search) -> None:
        words = [*parsed.words, *parsed.phrases, *(word for words in parsed.excluded for word in words)]
        tokens = [token for word in words for token in word.tokens]
        self._fields = [name for name in WEIGHTS if search.keywords or name != "keywords"]
        self._allowance = _MAX_TERMS // max(1, len(tokens))
        terms = {PADDING}.union(*map(possible_terms, tokens))
        self._counts = engine.frequencies(terms, self._fields) if tokens else {}
        self._documents = self._counts.get(("caption", PADDING), 0)
        self.prefixes = tuple(parsed.starred)
        if search.prefix and parsed.unfinished and not self._places(parsed.unfinished):
            self.prefixes += (parsed.unfinished,)

    def word(self, word: Word) -> Query:
        parts = [self._token(token) for token in word.tokens]
        if word.exact:
            row = Phrase(word.tokens) if len(parts) > 1 else Term("exact", word.tokens[0])
            telling = [
                part for part, token in zip(parts, word.tokens, strict=True) if token not in STOP_WORDS
            ]
            return Clauses(bonus=telling or parts, within=[row])
        return Clauses(every=parts) if len(parts) > 1 else parts[0]

    def is_telling(self, word: Word) -> bool:
        """A stop word in very many pictures would take most of a search's time, and hardly move a score."""
        if word.exact or not word.is_stop_word:
            return True
        return sum(count for token in word.tokens for count in self._places(token).values()) < _COMMONPLACE

    def _places(self, token: str) -> dict[tuple[str, str], int]:
        """The number of pictures for each field and term that stands for a token."""
        places = product(self._fields, sorted(possible_terms(token)))
        return {place: self._counts[place] for place in places if place in self._counts}

    def _token(self, token: str) -> Best:
        """Each engine weighs a term by its rarity in one field. The boost puts the word's rarity over all
        fields and languages in place of that, or a rare place would outweigh a better one."""
        if token in self.prefixes:
            in_caption = Pattern("caption", f"[a-z][a-z]:{token}.*", WEIGHTS["caption"])
            return Best([in_caption, Pattern("exact", f"{token}.*", WEIGHTS["candidates"])])
        counts = self._places(token)
        commonest = max(sum(n for (f, _), n in counts.items() if f == name) for name in self._fields)
        rarity = self._rarity(commonest)
        kept = sorted(counts, key=lambda place: -counts[place])[: self._allowance]
        return Best([Term(f, t, WEIGHTS[f] * rarity / self._rarity(counts[f, t])) for f, t in kept])

    def _rarity(self, count: int) -> float:
        return math.log(1 + (max(self._documents - count, 0) + 0.5) / (count + 0.5))


def _filters(filters: Filters) -> Iterator[Query]:
    alternatives: dict[str, Sequence[str]] = {
        "domains": [keys.typed_site(site) for site in filters.sites],
        "size": filters.sizes,
        "shape": filters.shapes,
        "format": [_format(name) for name in filters.formats],
        "language": [primary_language(tag) or "?" for tag in filters.languages],
    }
    for name, values in alternatives.items():
        if len(set(values)) > MAX_FILTER_VALUES:
            raise InputError(f"a filter can have at most {MAX_FILTER_VALUES} values")
        if values:
            yield Best([Term(name, value) for value in sorted(set(values))])
    for name, flag in (("has_caption", filters.has_caption), ("is_photo", filters.is_photo)):
        if flag is not None:
            yield Term(name, flag)
    if filters.since or filters.until:
        ends = (milliseconds(end) if end else None for end in (filters.since, filters.until))
        yield Range("captured_at", *ends)
    least = {
        "min_side": filters.min_side,
        "caption_score": filters.min_caption_score,
        "photo_score": filters.min_photo_score,
    }
    for name, low in least.items():
        if low and not 0 < low <= 1e9:
            raise InputError(
                f"{low} is out of range as the least {name.removeprefix('min_').replace('_', ' ')}"
            )
        if low:
            yield Range(name, low)


def _format(typed: str) -> str:
    name = typed.strip().lower().lstrip(".").encode("ascii", "replace").decode()
    return {"jpg": "jpeg", "tif": "tiff"}.get(name, name)

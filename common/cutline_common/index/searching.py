"""Answers to a Search: ranked pages of hits with facets and highlights, or every match as a stream."""

from collections import Counter
from collections.abc import Iterator, Sequence

from cutline_common.errors import InputError
from cutline_common.index.analysis import is_stemmed, spans, stem_language, term
from cutline_common.index.document import TRAITS
from cutline_common.index.planning import plan
from cutline_common.index.query import Word
from cutline_common.index.records import Hit, Result, Results, Search
from cutline_common.index.store import Clauses, Engine, Order, Query, Range

MAX_LIMIT = 1000
MAX_DEPTH = 10_000
_FACETS = {"site": 50, "language": 50, "year": 200, "traits": 2000}


def search(engine: Engine, request: Search) -> Results:
    if not 0 <= request.limit <= MAX_LIMIT:
        raise InputError(f"the limit must be from 0 to {MAX_LIMIT:,}")
    if not 0 <= request.offset <= MAX_DEPTH - request.limit:
        raise InputError(
            f"only the first {MAX_DEPTH:,} results can be paged; `cutline export` gives them all"
        )
    matches, tiers, order, marked = plan(engine, request)
    total, counts = engine.count(matches, _FACETS if request.facets else {})
    wanted, skip = min(request.limit, total - request.offset), request.offset
    hits: list[Hit] = []
    for tier in tiers:
        if len(hits) < wanted:
            found = engine.search(tier, order, skip, wanted - len(hits))
            hits += [_hit(record, value if order == "score" else 0, marked) for value, record in found]
            skip = max(0, skip - engine.count(tier, {})[0]) if skip and not found else 0
    return Results(total=total, results=tuple(hits), facets=_facets(counts) if request.facets else {})


def results(engine: Engine, request: Search) -> Iterator[Result]:
    _, tiers, order, _ = plan(engine, request)
    return (
        result
        for tier in tiers
        for result in stream(engine, tier, "doubt" if order == "doubt" else "standing")
    )


def stream(
    engine: Engine, query: Query, order: Order = "standing", size: int = MAX_LIMIT
) -> Iterator[Result]:
    """Each batch starts at the value where the last one ended, which a few results may share."""
    size = min(max(size, 10), MAX_LIMIT)
    below, given = None, set()
    while True:
        bounded = query if below is None else Clauses(within=[query, Range(order, high=below)])
        hits = engine.search(bounded, order, 0, size)
        batch = [Result.model_validate_json(record) for _, record in hits]
        yield from (result for result in batch if result.id not in given)
        if len(hits) < size:
            return
        below, given = hits[-1][0], {result.id for result in batch}


def _facets(counts: dict[str, dict[str, int]]) -> dict[str, dict[str, int]]:
    facets = {name: Counter(counts[name]) for name in _FACETS if name != "traits"}
    facets |= {name: Counter[str]() for name in TRAITS}
    for traits, count in counts["traits"].items():
        for name, value in zip(TRAITS, traits.split("|"), strict=True):
            if value:
                facets[name][value] += count
    return {name: dict(sorted(c.items(), key=lambda item: (-item[1], item[0]))) for name, c in facets.items()}


def _hit(record: str, score: float, marked: Sequence[Word]) -> Hit:
    hit = Hit.model_validate_json(record)
    highlights = (
        _highlights(hit.caption, stem_language(hit.language), marked) if hit.caption and marked else ()
    )
    return hit.model_copy(update={"score": score, "highlights": highlights})


def _highlights(caption: str, language: str, marked: Sequence[Word]) -> tuple[tuple[int, int], ...]:
    found = list(spans(caption))
    tokens = tuple(token for token, _, _ in found)
    terms = {term(token, language) for word in marked if not word.exact for token in word.tokens}
    places = {place for place, token in enumerate(tokens) if term(token, language) in terms}
    for row in (word.tokens for word in marked if word.exact):
        for start in range(len(tokens)):
            if tokens[start : start + len(row)] == row:
                places.update(range(start, start + len(row)))
    highlights: list[tuple[int, int]] = []
    for token, start, end in (found[place] for place in sorted(places)):
        if highlights and (
            start < highlights[-1][1] or (start == highlights[-1][1] and not is_stemmed(token))
        ):
            start = highlights.pop()[0]
        highlights.append((start, end))
    return tuple(highlights)

"""Answers to a Search: ranked pages of hits with facets and highlights, or every match as a stream."""

from collections import Counter
from collections.abc import Iterator, Mapping

from cutline_common.errors import InputError
from cutline_common.index.analysis import is_stemmed, spans, stem_language, term
from cutline_common.index.document import TRAITS
from cutline_common.index.planning import Plan, plan
from cutline_common.index.records import Hit, Result, Results, Search
from cutline_common.index.store import Answer, Clauses, Count, Engine, Order, Query, Range, Top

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
    planned = plan(engine, request)
    counted, found = _ask(engine, planned, request)
    hits = tuple(_hit(record, value, planned) for value, record in found)
    return Results(
        total=counted.total, results=hits, facets=_facets(counted.facets) if request.facets else {}
    )


def _ask(engine: Engine, planned: Plan, request: Search) -> tuple[Answer, list[tuple[float, str]]]:
    """The count and the hits: in one round trip, unless the page reaches into the partial matches."""
    count = Count(planned.matches, _FACETS if request.facets else {})
    if not request.limit:
        return engine.answer(count)[0], []
    top = Top(planned.tiers[0], planned.order, request.offset, request.limit)
    counts_all = planned.order == "score" and len(planned.tiers) == 1 and not request.facets
    answers = engine.answer(top) if counts_all else engine.answer(top, count)
    full, counted = answers[0], answers[-1]
    lacking = min(request.limit, counted.total - request.offset) - len(full.hits)
    if lacking <= 0 or len(planned.tiers) == 1:
        return counted, list(full.hits)
    (partial,) = engine.answer(Top(planned.tiers[1], "score", max(0, request.offset - full.total), lacking))
    return counted, [*full.hits, *partial.hits]


def results(engine: Engine, request: Search) -> Iterator[Result]:
    planned = plan(engine, request)
    order: Order = "doubt" if planned.order == "doubt" else "standing"
    return (result for tier in planned.tiers for result in stream(engine, tier, order))


def stream(
    engine: Engine, query: Query, order: Order = "standing", size: int = MAX_LIMIT
) -> Iterator[Result]:
    """Each batch starts at the value where the last one ended, which a few results may share."""
    size = min(max(size, 10), MAX_LIMIT)
    below, given = None, set()
    while True:
        bounded = query if below is None else Clauses(within=[query, Range(order, high=below)])
        hits = engine.answer(Top(bounded, order, 0, size))[0].hits
        batch = [Result.model_validate_json(record) for _, record in hits]
        yield from (result for result in batch if result.id not in given)
        if len(hits) < size:
            return
        below, given = hits[-1][0], {result.id for result in batch}


def _facets(counts: Mapping[str, Mapping[str, int]]) -> dict[str, dict[str, int]]:
    facets = {name: Counter(counts[name]) for name in _FACETS if name != "traits"}
    facets |= {name: Counter[str]() for name in TRAITS}
    for traits, count in counts["traits"].items():
        for name, value in zip(TRAITS, traits.split("|"), strict=True):
            if value:
                facets[name][value] += count
    return {name: dict(sorted(c.items(), key=lambda item: (-item[1], item[0]))) for name, c in facets.items()}


def _hit(record: str, value: float, planned: Plan) -> Hit:
    hit = Hit.model_validate_json(record)
    marks = _highlights(hit.caption, stem_language(hit.language), planned) if hit.caption else ()
    return hit.model_copy(update={"score": value if planned.order == "score" else 0, "highlights": marks})


def _highlights(caption: str, language: str, planned: Plan) -> tuple[tuple[int, int], ...]:
    if not (marked := planned.marked):
        return ()
    found = list(spans(caption))
    tokens = tuple(token for token, _, _ in found)
    terms = {term(token, language) for word in marked if not word.exact for token in word.tokens}
    places = {place for place, token in enumerate(tokens) if term(token, language) in terms}
    places.update(place for place, token in enumerate(tokens) if token.startswith(planned.prefixes))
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

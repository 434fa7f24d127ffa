"""Results as OpenSearch documents."""

import json
import time
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager

from cutline_common.index.opensearch.cluster import Action, Cluster, Json
from cutline_common.index.opensearch.mappings import SHOWN_FIELDS
from cutline_common.index.store import (
    Answer,
    Best,
    Clauses,
    Count,
    Document,
    Fact,
    Facts,
    Pattern,
    Phrase,
    Query,
    Range,
    Term,
    Top,
)

LEASE_SECONDS = 15
_FREQUENCIES = "term_vectors.*.terms.*.doc_freq"


class OpenSearchEngine:
    batch = 1000

    def __init__(self, cluster: Cluster, facts: Facts, edition: str, shards: int) -> None:
        self.edition = edition
        self._cluster = cluster
        self._facts = facts
        self._shards = shards

    def close(self) -> None:
        """The connections belong to the facts."""

    @contextmanager
    def turn(self) -> Iterator[int]:
        """A lease, timed on the waiter's own clock. The writes of one who outstays it lose by number."""
        held, since = None, time.monotonic()
        while True:
            lease = self._facts.get("meta", ["turn"]).get("turn")
            if lease != held:
                held, since = lease, time.monotonic()
            last, _, state = lease.body.partition(" ") if lease else ("0", "", "free")
            if state == "free" or time.monotonic() - since > LEASE_SECONDS:
                turn = int(last) + 1
                if mine := self._facts.swap([(Fact("meta", "turn", f"{turn} taken"), lease)])[0]:
                    break
            time.sleep(0.05)
        try:
            yield turn
        finally:
            self._facts.swap([(Fact("meta", "turn", f"{turn} free"), mine)])

    def prepare(self) -> None:
        """Opening the index has seen to that."""

    def is_abandoned(self, marks: Iterator[object]) -> bool:
        """A reader may have no right to write. The next writer's refresh merges what was left."""
        return False

    def apply(self, changes: Iterable[tuple[str, Document | None]], turn: int) -> None:
        self._cluster.bulk(self._cluster.name, (_action(id, document, turn) for id, document in changes))
        self._cluster.request("POST", f"/{self._cluster.name}/_refresh")

    def answer(self, *questions: Top | Count) -> list[Answer]:
        return list(map(_answer, self._cluster.searches(self._cluster.name, map(_body, questions))))

    def frequencies(self, terms: Collection[str], fields: Collection[str]) -> dict[tuple[str, str], int]:
        body = {
            "doc": dict.fromkeys(fields, " ".join(terms)),
            "term_statistics": True,
            **dict.fromkeys(("field_statistics", "positions", "offsets"), False),
        }
        path = f"/{self._cluster.name}/_termvectors?realtime=false&filter_path={_FREQUENCIES}"
        counts: Counter[tuple[str, str]] = Counter()
        # Term statistics are those of one shard.
        for shard in range(self._shards):
            reply = self._cluster.request("POST", f"{path}&preference=_shards:{shard}", body)
            for field, vector in reply.get("term_vectors", {}).items():
                counts.update({(field, term): found["doc_freq"] for term, found in vector["terms"].items()})
        return dict(counts)


def _action(id: str, document: Document | None, turn: int) -> Action:
    target = {"_id": id, "version": turn, "version_type": "external_gte"}
    if document is None:
        return {"delete": target}, None
    record = json.loads(document["record"])
    return {"index": target}, document | {name: record.get(part) for name, part in SHOWN_FIELDS.items()}


def _body(question: Top | Count) -> Json:
    if isinstance(question, Count):
        asked = {name: {"terms": {"field": name, "size": size}} for name, size in question.facets.items()}
        return {"query": _filter(question.query), "size": 0, "track_total_hits": True, "aggs": asked}
    body = {"from": question.offset, "size": question.limit, "_source": ["record"]}
    if question.order != "score":
        sort = [{question.order: "desc"}]
        return body | {"query": _filter(question.query), "sort": sort, "track_total_hits": False}
    weighted = {"query": _compile(question.query), "field_value_factor": {"field": "weight"}}
    return body | {"query": {"function_score": weighted}, "track_total_hits": True}


def _answer(reply: Json) -> Answer:
    found = reply["hits"]
    hits = [(hit.get("sort", [hit["_score"]])[0], hit["_source"]["record"]) for hit in found["hits"]]
    facets = {
        name: {bucket["key"]: bucket["doc_count"] for bucket in counted["buckets"]}
        for name, counted in reply.get("aggregations", {}).items()
    }
    return Answer(found["total"]["value"] if "total" in found else 0, hits, facets)


def _filter(query: Query) -> Json:
    return _compile(query, scored=False)


def _compile(query: Query, scored: bool = True) -> Json:
    """Without scores, alternatives are one plain `bool`, which Lucene runs a block at a time."""
    match query:
        case Term(field, value, boost):
            return {"term": {field: {"value": value, "boost": boost} if scored else value}}
        case Pattern(field, regex, score):
            return {"regexp": {field: {"value": regex, "boost": score}}}
        case Phrase(words):
            return {"match_phrase": {"exact": " ".join(words)}}
        case Range(field, low, high):
            return {"range": {field: {"gte": low, "lte": high}}}
        case Best(terms, share):
            if not (options := [_compile(term, scored) for term in terms]):
                return {"match_none": {}}
            best = {"dis_max": {"queries": options, "tie_breaker": share}}
            return best if scored else {"bool": {"should": options}}
        case Clauses(every, some, bonus, within, without):
            must = [_compile(part, scored) for part in every]
            if some:
                must.append({"bool": {"should": [_compile(part, scored) for part in some]}})
            clauses = {
                "must": must if must or within else [{"match_all": {}}],
                "should": list(map(_compile, bonus)) if scored else [],
                "filter": list(map(_filter, within)),
                "must_not": list(map(_filter, without)),
            }
            return {"bool": clauses}

"""Results as OpenSearch documents."""

import json
import time
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager

from cutline_common.index.opensearch.cluster import Action, Cluster, Json
from cutline_common.index.opensearch.mappings import SHOWN_FIELDS
from cutline_common.index.store import (
    Best,
    Clauses,
    Document,
    Fact,
    Facts,
    Order,
    Phrase,
    Query,
    Range,
    Term,
)

LEASE_SECONDS = 15
_FREQUENCIES = "term_vectors.*.terms.*.doc_freq"


class OpenSearchEngine:
    batch = 1000

    def __init__(self, cluster: Cluster, facts: Facts, shards: int) -> None:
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

    def is_abandoned(self) -> bool:
        """A reader may have no right to write. The next writer's refresh merges what was left."""
        return False

    def apply(self, changes: Iterable[tuple[str, Document | None]], turn: int) -> None:
        self._cluster.bulk(self._cluster.name, (_action(id, document, turn) for id, document in changes))
        self._cluster.request("POST", f"/{self._cluster.name}/_refresh")

    def search(self, query: Query, order: Order, offset: int, limit: int) -> list[tuple[float, str]]:
        body = {"from": offset, "size": limit, "_source": ["record"], "track_total_hits": False}
        if order == "score":
            weighted = {"query": _compile(query), "field_value_factor": {"field": "weight"}}
            body |= {"query": {"function_score": weighted}}
        else:
            body |= {"query": _compile(query), "sort": [{order: "desc"}]}
        found = self._cluster.request("POST", f"/{self._cluster.name}/_search?request_cache=true", body)[
            "hits"
        ]
        return [(hit.get("sort", [hit["_score"]])[0], hit["_source"]["record"]) for hit in found["hits"]]

    def count(self, query: Query, facets: Mapping[str, int]) -> tuple[int, dict[str, dict[str, int]]]:
        asked = {name: {"terms": {"field": name, "size": size}} for name, size in facets.items()}
        body = {"query": _compile(query), "size": 0, "track_total_hits": True, "aggs": asked}
        reply = self._cluster.search(self._cluster.name, body)
        counts = {
            name: {bucket["key"]: bucket["doc_count"] for bucket in reply["aggregations"][name]["buckets"]}
            for name in facets
        }
        return reply["hits"]["total"]["value"], counts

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


def _compile(query: Query) -> Json:
    match query:
        case Term(field, value, boost):
            return {"term": {field: {"value": value, "boost": boost}}}
        case Phrase(words):
            return {"match_phrase": {"exact": " ".join(words)}}
        case Range(field, low, high):
            return {"range": {field: {"gte": low, "lte": high}}}
        case Best(terms, share):
            options = list(map(_compile, terms))
            return {"dis_max": {"queries": options, "tie_breaker": share}} if options else {"match_none": {}}
        case Clauses(every, some, bonus, within, without):
            must = list(map(_compile, every))
            if some:
                must.append({"bool": {"should": list(map(_compile, some))}})
            parts = {"should": bonus, "filter": within, "must_not": without}
            clauses = {name: list(map(_compile, part)) for name, part in parts.items()}
            return {"bool": {"must": must if must or within else [{"match_all": {}}], **clauses}}

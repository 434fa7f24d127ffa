"""Facts as OpenSearch documents."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext

from cutline_common.batches import batched
from cutline_common.errors import UnavailableError
from cutline_common.index.opensearch.cluster import Action, Cluster, Json
from cutline_common.index.opensearch.mappings import facts_alias
from cutline_common.index.store import Crowd, Fact, Kind, Stored, portions

_WINDOW = 10_000
_DAYS = 40_000
_BY_RANK = ["rank", "key"]


class OpenSearchFacts:
    """A key or tag starts with its kind, and each fact has its bare kind as a tag too."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._alias = facts_alias(cluster)

    def close(self) -> None:
        self._cluster.close()

    def transaction(self) -> AbstractContextManager[None]:
        return nullcontext()

    def sync(self) -> None:
        self._cluster.request("POST", f"/{self._alias}/_refresh")

    def get(self, kind: Kind, ids: Collection[str]) -> dict[str, Stored]:
        found = {}
        for chunk in batched(ids, _WINDOW):
            body = {"ids": [f"{kind}:{id}" for id in chunk]}
            reply = self._cluster.request(
                "POST", f"/{self._alias}/_mget?_source=body", body, quick=kind == "meta"
            )
            for id, document in zip(chunk, reply["docs"], strict=True):
                if "error" in document:
                    cause = document["error"].get("reason")
                    raise UnavailableError(f"cannot read from {self._cluster.place}: {cause}")
                if document["found"]:
                    found[id] = _stored(document["_source"]["body"], document)
        return found

    def put(self, facts: Sequence[Fact]) -> None:
        self._cluster.bulk(self._alias, (_action(fact, "index", _revision(fact)) for fact in facts))

    def swap(self, changes: Sequence[tuple[Fact, Stored | None]]) -> list[Stored | None]:
        actions = (
            _action(fact, "index", before.version) if before else _action(fact, "create", {})
            for fact, before in changes
        )
        return [
            _stored(fact.body, outcome) if outcome and fact.body is not None else None
            for (fact, _), outcome in zip(changes, self._cluster.bulk(self._alias, actions), strict=True)
        ]

    def tagged(self, kind: Kind, tags: Collection[str], limit: int) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for part, size in _searches(self.count(kind, tags, limit + 1), limit):
            asked = {f"{kind}:{tag}": tag for tag in part}
            body = {"query": {"terms": {"tags": list(asked)}}, "size": size, "sort": _BY_RANK}
            for hit in self._cluster.search(self._alias, body | {"_source": ["tags", "body"]})["hits"][
                "hits"
            ]:
                for tag in asked.keys() & hit["_source"]["tags"]:
                    found.setdefault(asked[tag], []).append(hit["_source"]["body"])
        return {tag: bodies[:limit] for tag, bodies in found.items()}

    def scan(self, kind: Kind, tag: str | None = None, size: int = 200) -> Iterator[dict[str, Stored]]:
        body: Json = {
            "query": {"term": {"tags": kind if tag is None else f"{kind}:{tag}"}},
            "size": size,
            "sort": ["key"],
            "_source": ["body"],
            "seq_no_primary_term": True,
            "track_total_hits": False,
        }
        while hits := self._cluster.search(self._alias, body)["hits"]["hits"]:
            yield {hit["_id"][len(kind) + 1 :]: _stored(hit["_source"]["body"], hit) for hit in hits}
            if len(hits) < size:
                return
            body["search_after"] = hits[-1]["sort"]

    def count(self, kind: Kind, tags: Collection[str], limit: int) -> dict[str, int]:
        counts = {}
        for chunk in batched((f"{kind}:{tag}" for tag in tags), _WINDOW):
            counting = {"field": "tags", "include": chunk, "size": len(chunk), "execution_hint": "map"}
            body = {"query": {"terms": {"tags": chunk}}, "size": 0, "aggs": {"tags": {"terms": counting}}}
            for bucket in self._cluster.search(self._alias, body)["aggregations"]["tags"]["buckets"]:
                counts[bucket["key"][len(kind) + 1 :]] = min(bucket["doc_count"], limit)
        return counts

    def tally(self, crowd: str) -> Crowd:
        """Counts above 3,000 are estimates, good to about one in a hundred."""
        groups = {
            "terms": {"field": "group", "size": _WINDOW, "order": {"_key": "desc"}, "execution_hint": "map"},
            "aggs": {"members": {"cardinality": {"field": "member"}}},
        }
        days = {"terms": {"field": "day", "size": _DAYS}}
        body = {"query": {"term": {"crowd": crowd}}, "size": 0, "aggs": {"groups": groups, "days": days}}
        found = self._cluster.search(self._alias, body)["aggregations"]
        return Crowd(
            {bucket["key"]: bucket["members"]["value"] for bucket in found["groups"]["buckets"]},
            [bucket["key"] for bucket in found["days"]["buckets"]],
        )


def _searches(counts: dict[str, int], limit: int) -> Iterator[tuple[list[str], int]]:
    """Tags that one search can answer, and its size. A tag with too many facts goes alone."""
    yield from (([tag], limit) for tag, count in counts.items() if count > limit)
    few = {tag: count for tag, count in counts.items() if count <= limit}
    # Half of the window is left for facts that are written between the count and the search.
    yield from ((part, _WINDOW) for part in portions(few, _WINDOW // 2))


def _stored(body: str, reply: Json) -> Stored:
    return Stored(body, {"if_seq_no": reply["_seq_no"], "if_primary_term": reply["_primary_term"]})


def _revision(fact: Fact) -> Json:
    return {} if fact.revision is None else {"version": fact.revision, "version_type": "external_gte"}


def _action(fact: Fact, verb: str, condition: Json) -> Action:
    key = f"{fact.kind}:{fact.id}"
    if fact.body is None:
        return {"delete": {"_id": key, **condition}}, None
    tags = [fact.kind, *(f"{fact.kind}:{tag}" for tag in fact.tags)]
    source = {"key": key, "tags": tags, "rank": fact.rank, "body": fact.body}
    return {verb: {"_id": key, **condition}}, source | (fact.tally._asdict() if fact.tally else {})

"""The two OpenSearch indexes, and how they are made and recognised."""

import uuid
from typing import NamedTuple

from cutline_common.errors import StoreError
from cutline_common.index import store
from cutline_common.index.opensearch.cluster import Cluster, Json

SHOWN_FIELDS = {"caption_text": "caption", "url": "url", "page_url": "page_url"}
"""Copied from the record for people who read the index in Dashboards."""

_SETTINGS = {
    "auto_expand_replicas": "0-1",
    "refresh_interval": "30s",
    # A deletion's version must outlive any slow, older write.
    "gc_deletes": "10m",
}

RESULTS: Json = {
    "dynamic": "strict",
    "_source": {"excludes": list(store.TEXT_FIELDS)},
    "properties": {
        **{
            name: {"type": "text", "analyzer": "whitespace", "index_options": "freqs"}
            for name in store.TEXT_FIELDS
        },
        "exact": {"type": "text", "analyzer": "whitespace"},
        **{name: {"type": "keyword"} for name in store.TERM_FIELDS + store.FACET_FIELDS},
        **{name: {"type": "boolean"} for name in store.FLAG_FIELDS},
        **{name: {"type": "double"} for name in store.NUMBER_FIELDS},
        "captured_at": {"type": "date", "format": "strict_date_optional_time||epoch_millis"},
        **{name: {"type": "text", "index": False} for name in ("record", *SHOWN_FIELDS)},
    },
}
FACTS: Json = {
    "dynamic": "strict",
    "properties": {
        **{name: {"type": "keyword"} for name in ("key", "tags", "crowd", "group", "member")},
        **{name: {"type": "integer"} for name in ("rank", "day")},
        "body": {"type": "text", "index": False},
    },
}


def facts_alias(cluster: Cluster) -> str:
    return f"{cluster.name}-facts"


class Identity(NamedTuple):
    name: str
    """Random. It stays with the facts when the results are made anew."""
    edition: str
    shards: int


def identify(cluster: Cluster, create: bool) -> Identity:
    """An index that is missing, foreign or newer is refused."""
    found = _describe(cluster, cluster.name)
    if not found and create:
        # The results come last, so an index that has them is whole.
        _create(cluster, facts_alias(cluster), FACTS, uuid.uuid4().hex[:16])
        if facts := _describe(cluster, facts_alias(cluster)):
            _create(cluster, cluster.name, RESULTS, facts.name)
        found = _describe(cluster, cluster.name)
    if not found:
        raise store.no_index(cluster.place)
    if create:
        _wait_for_shards(cluster, cluster.name)
        _wait_for_shards(cluster, facts_alias(cluster))
    return found


def _wait_for_shards(cluster: Cluster, alias: str) -> None:
    """Another process may just have made the index, which is there, and yellow, before its shards start."""
    if found := _describe(cluster, alias):
        path = f"/_cluster/health/{alias}?wait_for_active_shards={found.shards}&timeout=20s"
        cluster.request("GET", path, allow=(408,))


def _describe(cluster: Cluster, alias: str) -> Identity | None:
    found = cluster.request("GET", f"/{alias}", quick=True, allow=(404,))
    if found.get("status") == 404:
        return None
    indexes = [index for index in found.values() if isinstance(index, dict)]
    meta = indexes[0].get("mappings", {}).get("_meta", {}) if len(indexes) == 1 else {}
    if "cutline_format" not in meta:
        raise StoreError(f"{cluster.place} is not a Cutline index")
    store.check_format(cluster.place, meta["cutline_format"])
    if alias == cluster.name and "record" not in indexes[0]["mappings"]["properties"]:
        raise StoreError(f"{cluster.place} holds the facts of another Cutline index: choose another name")
    settings = indexes[0]["settings"]["index"]
    return Identity(meta["identity"], settings["uuid"], int(settings["number_of_shards"]))


def _create(cluster: Cluster, alias: str, mapping: Json, identity: str) -> None:
    meta = {"cutline_format": store.FORMAT_VERSION, "identity": identity}
    body = {"settings": _SETTINGS, "mappings": mapping | {"_meta": meta}, "aliases": {alias: {}}}
    name = f"{alias}-v{store.FORMAT_VERSION}"
    error = cluster.request("PUT", f"/{name}", body, allow=(400,)).get("error")
    if error and error["type"] != "resource_already_exists_exception":
        raise cluster.failure(400, error["reason"])

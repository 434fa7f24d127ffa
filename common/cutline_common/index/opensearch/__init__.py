"""The index in OpenSearch: results behind the alias NAME, facts behind NAME-facts, and blobs elsewhere."""

import os
import uuid
from contextlib import ExitStack

from platformdirs import user_data_path

from cutline_common.blobs import Blobs
from cutline_common.errors import StoreError
from cutline_common.index.opensearch.cluster import Cluster
from cutline_common.index.opensearch.engine import OpenSearchEngine
from cutline_common.index.opensearch.facts import OpenSearchFacts
from cutline_common.index.opensearch.mappings import identify
from cutline_common.index.picture_index import PictureIndex
from cutline_common.index.store import Fact, Facts


def open_opensearch(place: str, create: bool, blobs: str | None, check_blobs: bool) -> PictureIndex:
    cluster = Cluster(place)
    with ExitStack() as on_failure:
        on_failure.callback(cluster.close)
        identity, edition, shards = identify(cluster, create)
        facts = OpenSearchFacts(cluster)
        home = user_data_path("cutline")
        root = blobs or os.environ.get("CUTLINE_BLOBS") or str(home / "blobs")
        # Each index has a part of the store to itself, so that a removal from one takes nothing from another.
        own = Blobs(f"{os.path.expanduser(root).rstrip('/')}/{identity}")  # noqa: PTH111 - it may be a URL
        if check_blobs and not _is_own(facts, own):
            raise StoreError(f"{root} is not the blob store of {cluster.place}: set CUTLINE_BLOBS to its own")
        on_failure.pop_all()
    engine = OpenSearchEngine(cluster, facts, edition, shards)
    return PictureIndex(cluster.place, facts, engine, own, home / identity)


def _is_own(facts: Facts, blobs: Blobs) -> bool:
    """The first store to be used gets a marker, which the index records. Its path may differ among hosts."""
    if not (recorded := facts.get("meta", ["blobs"])):
        marker = uuid.uuid4().hex
        blobs.put("meta", marker, b"cutline")
        facts.swap([(Fact("meta", "blobs", marker), None)])
        recorded = facts.get("meta", ["blobs"])
    return blobs.has("meta", recorded["blobs"].body)

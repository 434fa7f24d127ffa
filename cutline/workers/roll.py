"""Which workers are running, with which model and for which index."""

import time

from cutline_common.errors import StoreError, UnavailableError
from cutline_common.index import PictureIndex, open_index
from cutline_common.ledger.entries import STAGES
from cutline_common.ledger.redis import RedisLedger
from cutline_common.picture import Record

ANNOTATOR = "annotator"
SERVICES = (*STAGES, ANNOTATOR)
ROLL = "cutline:workers"
PRESENT_SECONDS = 10


class Presence(Record):
    service: str
    host: str
    pid: int
    place: str
    index: str
    model: str | None


def identity_of(index: PictureIndex) -> str:
    """The same for one index under any host name or mount point. OpenSearch's names its local folder."""
    return index.folder.name if "://" in index.place else str(index.folder.stat().st_ino)


def sign(ledger: RedisLedger, presence: Presence) -> None:
    ledger.command("ZADD", ROLL, time.time(), presence.model_dump_json())
    ledger.command("ZREMRANGEBYSCORE", ROLL, 0, time.time() - 3600)


def sign_off(ledger: RedisLedger, presence: Presence) -> None:
    ledger.command("ZREM", ROLL, presence.model_dump_json())


def present(ledger: RedisLedger) -> list[Presence]:
    lines = ledger.command("ZRANGEBYSCORE", ROLL, time.time() - PRESENT_SECONDS, "+inf")
    return [Presence.model_validate_json(line) for line in lines]


def check_index(ledger: RedisLedger, place: str | None) -> None:
    """One Redis database serves one index, or pages would land in the wrong one."""
    workers = present(ledger)
    if place is None:
        return
    try:
        with open_index(place, check_blobs=False) as index:
            identity = identity_of(index)
    except UnavailableError:
        raise
    except StoreError:  # The first worker creates it.
        identity = None
    for worker in workers:
        if worker.index != identity:
            raise StoreError(
                f"this broker's workers write to the index {worker.place}: "
                "name that one, or give each index its own Redis database, such as redis://HOST/1"
            )

"""Which workers are running, with which model and for which index."""

import time

from cutline_common.errors import StoreError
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
    index: str
    model: str | None


def index_name(place: str) -> str:
    """Hosts and paths differ from one machine to the next; the last part of a place does not."""
    return place.rstrip("/").rpartition("/")[2]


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
    for worker in present(ledger):
        if place and worker.index != index_name(place):
            raise StoreError(
                f"this broker's workers write to the index {worker.index!r}, not {index_name(place)!r}: "
                "give each index its own Redis database, such as redis://HOST/1"
            )

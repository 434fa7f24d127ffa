"""The work that is owed: each page, its stage, its attempts, and why it failed or was skipped."""

from pathlib import Path

from cutline_common.ledger.entries import Ledger


def open_ledger(broker: str | None, folder: Path | None = None) -> Ledger:
    """The workers' ledger in Redis or, with no broker, the one in an index's folder."""
    if broker:
        from cutline_common.ledger.redis import RedisLedger

        return RedisLedger(broker)
    from cutline_common.ledger.sqlite import SqliteLedger

    assert folder is not None
    return SqliteLedger(folder)

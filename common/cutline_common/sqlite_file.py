"""Opening a SQLite file that several processes share."""

import sqlite3
from pathlib import Path


def connect(path: Path, writable: bool) -> sqlite3.Connection:
    """The file must exist. Transactions are the caller's to begin, and any thread may use the connection."""
    # Without its log, a WAL database in a read-only folder opens only as immutable.
    mode = "mode=rw" if writable else "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1"
    address = f"{path.absolute().as_uri()}?{mode}"
    return sqlite3.connect(address, uri=True, timeout=120, isolation_level=None, check_same_thread=False)

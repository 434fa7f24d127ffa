"""The tables of the SQLite ledger, and the making of a new file."""

import sqlite3
import threading
from pathlib import Path

FORMAT_VERSION = 1
_SCHEMA = f"""
CREATE TABLE jobs (
    id TEXT PRIMARY KEY, finished INT DEFAULT 0, held INT DEFAULT 0, turn INT DEFAULT 0,
    logged INT DEFAULT 0);
CREATE TABLE records (job TEXT PRIMARY KEY, record TEXT);
CREATE TABLE seen (job TEXT, key TEXT, PRIMARY KEY (job, key)) WITHOUT ROWID;
CREATE TABLE held (
    job TEXT, phase INT, key TEXT, url TEXT, is_page INT, message TEXT,
    PRIMARY KEY (job, phase, key)) WITHOUT ROWID;
CREATE TABLE entries (
    job TEXT, key TEXT, url TEXT, stage TEXT, due REAL, token TEXT, attempts INT DEFAULT 0,
    strikes INT DEFAULT 0, message TEXT, PRIMARY KEY (job, key));
CREATE INDEX entries_due ON entries (job, stage, due);
CREATE TABLE depths (job TEXT, stage TEXT, n INT, PRIMARY KEY (job, stage)) WITHOUT ROWID;
CREATE TRIGGER entered AFTER INSERT ON entries BEGIN
    INSERT INTO depths VALUES (new.job, new.stage, 1) ON CONFLICT DO UPDATE SET n = n + 1; END;
CREATE TRIGGER departed AFTER DELETE ON entries BEGIN
    UPDATE depths SET n = n - 1 WHERE job = old.job AND stage = old.stage; END;
CREATE TABLE failed (job TEXT, key TEXT, url TEXT, stage TEXT, problem TEXT, message TEXT);
CREATE TABLE counts (job TEXT, name TEXT, n INT, PRIMARY KEY (job, name)) WITHOUT ROWID;
CREATE TABLE log (job TEXT, number INT, line TEXT, PRIMARY KEY (job, number)) WITHOUT ROWID;
CREATE TABLE notes (job TEXT, key TEXT, value TEXT, PRIMARY KEY (job, key)) WITHOUT ROWID;
CREATE TABLE holds (job TEXT, key TEXT, entry TEXT, token TEXT, PRIMARY KEY (job, key)) WITHOUT ROWID;
CREATE TABLE turns (host TEXT PRIMARY KEY, free REAL) WITHOUT ROWID;
PRAGMA user_version = {FORMAT_VERSION};
"""


def create_file(path: Path) -> None:
    """Move a whole file into place, so that no reader and no kill sees half a schema."""
    draft = path.with_name(f".ledger.{threading.get_native_id()}")
    path.parent.mkdir(parents=True, exist_ok=True)
    draft.unlink(missing_ok=True)
    draft.touch(mode=0o600)  # An unfinished job holds the user's login headers.
    db = sqlite3.connect(draft)
    db.executescript(f"PRAGMA synchronous = OFF; BEGIN; {_SCHEMA} COMMIT; PRAGMA journal_mode = WAL")
    db.close()
    if not path.exists():
        draft.rename(path)
    draft.unlink(missing_ok=True)

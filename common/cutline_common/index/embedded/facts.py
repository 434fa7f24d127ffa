"""Facts in one SQLite file."""

import json
import sqlite3
import threading
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from cutline_common.errors import StoreError, UnavailableError
from cutline_common.index.store import FORMAT_VERSION, Crowd, Fact, Kind, Stored, check_format
from cutline_common.sqlite_file import connect

_APPLICATION_ID = int.from_bytes(b"CUTL")

# A key or tag starts with its kind. `version` is never used twice, which makes compare-and-set sound.
_SCHEMA = f"""
PRAGMA journal_mode = WAL;
BEGIN;
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE facts (
    version INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL UNIQUE, rank INTEGER, tags TEXT,
    crowd TEXT, crowd_group TEXT, member TEXT, day INTEGER, body TEXT NOT NULL
);
CREATE TABLE tags (tag TEXT, rank INTEGER, key TEXT, PRIMARY KEY (tag, rank, key)) WITHOUT ROWID;
CREATE TABLE tallies (
    crowd TEXT, crowd_group TEXT, n INTEGER, PRIMARY KEY (crowd, crowd_group)
) WITHOUT ROWID;
CREATE TABLE days (crowd TEXT, day INTEGER, n INTEGER, PRIMARY KEY (crowd, day)) WITHOUT ROWID;
CREATE INDEX members ON facts (member) WHERE member IS NOT NULL;
CREATE TRIGGER added AFTER INSERT ON facts WHEN new.tags IS NOT NULL BEGIN
    INSERT INTO tags SELECT value, new.rank, new.key FROM json_each(new.tags);
    INSERT INTO tallies SELECT new.crowd, new.crowd_group, 1 WHERE new.member IS NOT NULL
        AND NOT EXISTS (SELECT 1 FROM facts WHERE member = new.member AND version != new.version)
        ON CONFLICT DO UPDATE SET n = n + 1;
    INSERT INTO days SELECT new.crowd, new.day, 1 WHERE new.day IS NOT NULL
        ON CONFLICT DO UPDATE SET n = n + 1;
END;
CREATE TRIGGER deleted AFTER DELETE ON facts WHEN old.tags IS NOT NULL BEGIN
    DELETE FROM tags WHERE tag IN (SELECT value FROM json_each(old.tags))
        AND rank = old.rank AND key = old.key;
    UPDATE tallies SET n = n - 1 WHERE crowd = old.crowd AND crowd_group = old.crowd_group
        AND NOT EXISTS (SELECT 1 FROM facts WHERE member = old.member);
    DELETE FROM tallies WHERE crowd = old.crowd AND crowd_group = old.crowd_group AND n = 0;
    UPDATE days SET n = n - 1 WHERE crowd = old.crowd AND day = old.day;
    DELETE FROM days WHERE crowd = old.crowd AND day = old.day AND n = 0;
END;
COMMIT;
"""
# Each commit reaches the disk before the ledger or the search folder can count on it, so a power cut leaves
# neither ahead of the facts. What is deleted is overwritten.
_SETTINGS = """
PRAGMA synchronous = FULL; PRAGMA checkpoint_fullfsync = ON; PRAGMA secure_delete = ON;
PRAGMA cache_size = -16000; PRAGMA temp_store = MEMORY;
PRAGMA wal_autocheckpoint = 10000; PRAGMA journal_size_limit = 64000000; PRAGMA recursive_triggers = ON;
"""
_INSERT = "INSERT OR REPLACE INTO facts VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)"
_DELETE = "DELETE FROM facts WHERE key = ?"


class SqliteFacts:
    """Writes are serial and atomic here, so revisions have nothing to guard and are not kept."""

    def __init__(self, path: Path, writable: bool) -> None:
        self._path = path
        self._writable = writable
        self._idle: list[sqlite3.Connection] = []
        self._thread = threading.local()
        if not path.exists():
            with self._explained():
                _create(path)
        ((application, version),) = self._rows("SELECT * FROM pragma_application_id, pragma_user_version")
        if (application, version) != (_APPLICATION_ID, FORMAT_VERSION):
            self.close()
            if application != _APPLICATION_ID:
                raise StoreError(f"{path} is not part of a Cutline index")
            check_format(str(path.parent), version)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        """The thread's own within a transaction; otherwise one from the pool."""
        if held := getattr(self._thread, "connection", None):
            yield held
            return
        with self._explained():
            connection = self._thread.connection = self._borrow()
            try:
                yield connection
            finally:
                self._thread.connection = None
                self._idle.append(connection)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            raise UnavailableError(f"cannot use {self._path}: {error}") from error
        except sqlite3.DatabaseError as error:
            raise StoreError(f"{self._path} is damaged: {error}") from error

    def _borrow(self) -> sqlite3.Connection:
        with suppress(IndexError):
            return self._idle.pop()
        connection = connect(self._path, self._writable)
        connection.executescript(_SETTINGS)
        return connection

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with self._connection() as connection:
            if connection.in_transaction:
                yield connection
            else:
                connection.execute("BEGIN IMMEDIATE")
                with connection:
                    yield connection

    def _rows(self, sql: str, *values: object) -> list[Any]:
        with self._connection() as connection:
            return connection.execute(sql, values).fetchall()

    def get(self, kind: Kind, ids: Collection[str]) -> dict[str, Stored]:
        sql = "SELECT value, body, version FROM json_each(?) CROSS JOIN facts ON facts.key = ? || value"
        rows = self._rows(sql, json.dumps(list(ids)), _prefix(kind))
        return {id: Stored(body, version) for id, body, version in rows}

    def put(self, facts: Sequence[Fact]) -> None:
        if facts:
            rows = [_row(fact) for fact in facts if fact.body is not None]
            with self.transaction() as connection:
                connection.executemany(_DELETE, [(_key(fact),) for fact in facts if fact.body is None])
                connection.executemany(_INSERT, rows)

    def swap(self, changes: Sequence[tuple[Fact, Stored | None]]) -> list[Stored | None]:
        outcomes: list[Stored | None] = []
        with self.transaction() as connection:
            for fact, before in changes:
                row = connection.execute("SELECT version FROM facts WHERE key = ?", (_key(fact),)).fetchone()
                stored = None
                if (row and row[0]) == (before and before.version):
                    if fact.body is None:
                        connection.execute(_DELETE, (_key(fact),))
                    else:
                        stored = Stored(fact.body, connection.execute(_INSERT, _row(fact)).lastrowid)
                outcomes.append(stored)
        return outcomes

    def tagged(self, kind: Kind, tags: Collection[str], limit: int) -> dict[str, list[str]]:
        sql = """
            SELECT value, body FROM json_each(?) AS asked CROSS JOIN facts WHERE facts.key IN (
                SELECT tags.key FROM tags WHERE tag = ? || asked.value ORDER BY tags.rank, tags.key LIMIT ?
            ) ORDER BY facts.rank, facts.key"""
        found: dict[str, list[str]] = {}
        for tag, body in self._rows(sql, json.dumps(list(tags)), _prefix(kind), limit):
            found.setdefault(tag, []).append(body)
        return found

    def scan(self, kind: Kind, tag: str | None = None, size: int = 200) -> Iterator[dict[str, Stored]]:
        prefix = _prefix(kind)
        if tag is None:
            scope = f"{prefix}~"
            sql = "SELECT 0, key, body, version FROM facts WHERE key < ?1 AND key > ?3 ORDER BY key LIMIT ?4"
        else:
            scope = prefix + tag
            sql = """SELECT tags.rank, key, body, version FROM tags CROSS JOIN facts USING (key)
                WHERE tag = ?1 AND (tags.rank, tags.key) > (?2, ?3) ORDER BY tags.rank, tags.key LIMIT ?4"""
        after = (-(2**62), prefix)
        while rows := self._rows(sql, scope, *after, size):
            yield {key[len(prefix) :]: Stored(body, version) for _, key, body, version in rows}
            after = rows[-1][:2]

    def count(self, kind: Kind, tags: Collection[str], limit: int) -> dict[str, int]:
        sql = """
            SELECT value, (SELECT count(*) FROM (SELECT 1 FROM tags WHERE tag = ? || asked.value LIMIT ?))
            FROM json_each(?) AS asked"""
        return dict(self._rows(sql, _prefix(kind), limit, json.dumps(list(tags))))

    def tally(self, crowd: str) -> Crowd:
        groups = self._rows("SELECT crowd_group, n FROM tallies WHERE crowd = ?", crowd)
        days = self._rows("SELECT day FROM days WHERE crowd = ?", crowd)
        return Crowd(dict(groups), [day for (day,) in days])

    def sync(self) -> None:
        """Every read here sees every finished write."""


def _create(path: Path) -> None:
    """The file appears whole, however many processes make it at once."""
    from filelock import FileLock

    draft = path.with_suffix(".draft")
    with FileLock(path.with_name("lock")):
        if not path.exists():
            draft.unlink(missing_ok=True)
            with closing(sqlite3.connect(draft)) as connection:
                connection.executescript(_SCHEMA)
            draft.rename(path)


def _prefix(kind: Kind) -> str:
    return kind[:2]


def _key(fact: Fact) -> str:
    return _prefix(fact.kind) + fact.id


def _row(fact: Fact) -> tuple[object, ...]:
    prefix = _prefix(fact.kind)
    tags = json.dumps([prefix + tag for tag in fact.tags]) if fact.tags else None
    return prefix + fact.id, fact.rank, tags, *(fact.tally or (None,) * 4), fact.body

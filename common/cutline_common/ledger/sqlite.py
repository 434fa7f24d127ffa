"""The ledger of one machine: a SQLite file that the runner's processes share."""

import json
import os
import sqlite3
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from cutline_common.errors import StoreError
from cutline_common.ledger.entries import (
    ALL_JOBS,
    FAILED,
    FETCHER,
    MAX_LOG,
    STAGES,
    Claim,
    JobState,
    Move,
    current_claim,
)
from cutline_common.ledger.sqlite_schema import FORMAT_VERSION, create_file
from cutline_common.messages import Task
from cutline_common.sqlite_file import connect

ENTER = "INSERT INTO entries (job, key, url, stage, due, attempts, message) VALUES (?, ?, ?, ?, ?, ?, ?)"
STATES = "SELECT id, finished, (SELECT coalesce(sum(n), 0) FROM depths WHERE job = id), held, turn FROM jobs"


class SqliteLedger:
    """One machine runs one job at a time, so claims and depths are those of `running` alone."""

    def __init__(self, folder: Path, running: str = "") -> None:
        self.running = running
        self._path = folder / "ledger.sqlite"
        self._lock = threading.RLock()
        with self._guard():
            if not self._path.exists():
                create_file(self._path)
            self._db = connect(self._path, writable=os.access(folder, os.W_OK))
            self._db.execute("PRAGMA synchronous = NORMAL")
        if self.rows("PRAGMA user_version") != [(FORMAT_VERSION,)]:
            self.close()
            raise StoreError(f"{self._path} was written by a later Cutline: upgrade to read it")

    @contextmanager
    def _guard(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except sqlite3.DatabaseError as error:
            raise StoreError(f"cannot use the ledger {self._path}: {error}") from error

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with self._guard(), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield self._db

    def rows(self, sql: str, *values: object) -> list[Any]:
        with self._guard():
            return self._db.execute(sql, values).fetchall()

    def create(self, job: str, record: str, tasks: Sequence[Task]) -> None:
        with self.transaction() as db:
            db.execute("INSERT INTO jobs (id) VALUES (?)", (job,))
            db.execute("INSERT INTO records VALUES (?, ?)", (job, record))
            _add(db, job, tasks)

    def state(self, job: str) -> JobState | None:
        return next(map(_state, self.rows(f"{STATES} WHERE id = ?", job)), None)

    def record(self, job: str) -> str | None:
        return next((text for (text,) in self.rows("SELECT record FROM records WHERE job = ?", job)), None)

    def states(self) -> list[JobState]:
        return [_state(row) for row in self.rows(f"{STATES} ORDER BY id")]

    def claim(self, stage: str, limit: int, token: str, lease: float) -> list[Claim]:
        if not self.is_due(stage):  # Idle workers ask often, and must not take the write lock for it.
            return []
        with self.transaction() as db:
            claims: list[Claim] = []
            for key, url, message, attempts, strikes in db.execute(
                """SELECT key, url, message, attempts, strikes FROM entries
                WHERE job = ? AND stage = ? AND due <= ? ORDER BY due LIMIT ?""",
                (self.running, stage, time.time(), limit),
            ).fetchall():
                if claims and (strikes or claims[0].strikes):
                    break
                claims.append(Claim(self.running, key, url, stage, message, token, attempts, strikes))
            db.executemany(
                "UPDATE entries SET due = ?, token = ?, strikes = strikes + 1 WHERE job = ? AND key = ?",
                [(time.time() + lease, token, claim.job, claim.key) for claim in claims],
            )
            return claims

    def renew(self, claims: Sequence[Claim], lease: float) -> None:
        with self.transaction() as db:
            db.executemany(
                "UPDATE entries SET due = ? WHERE job = ? AND key = ? AND token = ?",
                [(time.time() + lease, claim.job, claim.key, claim.token) for claim in claims],
            )

    def reclaim(self, blamed: str | None = None) -> bool:
        """End every lease. Only tokens that start with `blamed` keep their strike; say if any is left."""
        sql = """UPDATE entries SET due = 0, token = NULL, strikes = strikes - (instr(token, ?) IS NOT 1)
            WHERE job = ? AND token IS NOT NULL RETURNING strikes"""
        with self.transaction() as db:
            db.execute("DELETE FROM turns")
            return any(strikes for (strikes,) in self.rows(sql, blamed, self.running))

    def settle(self, moves: Sequence[Move]) -> list[str]:
        with self.transaction() as db:
            for move in moves:
                _apply(db, move)
        states = map(self.state, {move.claim.job for move in moves})
        return [state.id for state in states if state and not state.open]

    def is_due(self, stage: str) -> bool:
        sql = "SELECT 1 FROM entries WHERE job = ? AND stage = ? AND due <= ? LIMIT 1"
        return bool(self.rows(sql, self.running, stage, time.time()))

    def depths(self) -> dict[str, int]:
        found = self.rows("SELECT stage, sum(n) FROM depths WHERE ? IN ('', job) GROUP BY 1", self.running)
        return dict.fromkeys(STAGES, 0) | dict(found)

    def held(self, job: str, limit: int) -> list[tuple[str, bool]]:
        sql = """SELECT key, is_page FROM held
            WHERE job = ? AND phase = (SELECT min(phase) FROM held WHERE job = ?) ORDER BY key LIMIT ?"""
        return [(key, bool(is_page)) for key, is_page in self.rows(sql, job, job, limit)]

    def release(
        self, state: JobState, admit: Sequence[str], refuse: Sequence[str], counts: Mapping[str, int]
    ) -> None:
        with self.transaction() as db:
            if self.state(state.id) != state:
                return
            [(phase,)] = self.rows("SELECT min(phase) FROM held WHERE job = ?", state.id)
            take = "DELETE FROM held WHERE job = ? AND phase = ? AND key = ? RETURNING url, message"
            for key in admit:
                [(url, message)] = self.rows(take, state.id, phase, key)
                db.execute(ENTER, (state.id, key, url, FETCHER, time.time(), 0, message))
            for key in refuse:
                self.rows(take, state.id, phase, key)
            db.execute(
                "UPDATE jobs SET turn = turn + 1, held = held - ? WHERE id = ?",
                (len(admit) + len(refuse), state.id),
            )
            _count(db, state.id, counts)

    def finish(self, state: JobState, record: str, final_record: str) -> None:
        with self.transaction() as db:
            if self.state(state.id) != state:
                return
            if not self.failures(state.id, 1):
                record = final_record
                _clear(db, state.id, "seen", "notes", "holds")
            db.execute("PRAGMA secure_delete = ON")  # The record that is replaced may hold a login.
            db.execute("UPDATE records SET record = ? WHERE job = ?", (record, state.id))
            db.execute("UPDATE jobs SET finished = 1 WHERE id = ?", (state.id,))

    def retry(self, job: str) -> int:
        with self.transaction() as db:
            failed = self.rows("DELETE FROM failed WHERE job = ? RETURNING key, url, stage, message", job)
            db.executemany(ENTER, [(job, key, url, stage, 0, 0, text) for key, url, stage, text in failed])
            db.execute("DELETE FROM counts WHERE job = ? AND instr(name, ?) = 1", (job, FAILED))
            db.execute("UPDATE jobs SET finished = 0 WHERE id = ? AND ?", (job, len(failed)))
            return len(failed)

    def forget(self, job: str) -> None:
        with self.transaction() as db:
            if db.execute("DELETE FROM jobs WHERE id = ? AND finished", (job,)).rowcount:
                _clear(db, job, "records", "seen", "notes", "holds", "depths", "failed", "counts", "log")

    def counts(self, job: str) -> dict[str, int]:
        return dict(self.rows("SELECT name, n FROM counts WHERE job = ?", job))

    def log(self, job: str, start: int, limit: int) -> list[str]:
        sql = "SELECT line FROM log WHERE job = ? AND number >= ? ORDER BY number LIMIT ?"
        return [line for (line,) in self.rows(sql, job, start, limit)]

    def failures(self, job: str, limit: int) -> list[str]:
        return [text for (text,) in self.rows("SELECT problem FROM failed WHERE job = ? LIMIT ?", job, limit)]

    def notes(self, job: str) -> "SqliteNotes":
        return SqliteNotes(self, job)

    def close(self) -> None:
        with self._lock:
            self._db.close()


class SqliteNotes:
    def __init__(self, ledger: SqliteLedger, job: str) -> None:
        self._ledger = ledger
        self._job = job

    def read(self, keys: Sequence[str]) -> list[str | None]:
        sql = "SELECT key, value FROM notes WHERE job = ? AND key IN (SELECT value FROM json_each(?))"
        found = dict(self._ledger.rows(sql, self._job, json.dumps(list(keys))))
        return [found.get(key) for key in keys]

    def write(self, notes: Mapping[str, str]) -> None:
        with self._ledger.transaction() as db:
            db.executemany(
                "REPLACE INTO notes VALUES (?, ?, ?)", [(self._job, *note) for note in notes.items()]
            )
            db.executemany("DELETE FROM holds WHERE job = ? AND key = ?", [(self._job, key) for key in notes])

    def append(self, notes: Sequence[tuple[str, str]]) -> None:
        with self._ledger.transaction() as db:
            db.executemany(
                """INSERT INTO notes VALUES (?, ?, ?)
                ON CONFLICT DO UPDATE SET value = value || excluded.value""",
                [(self._job, *note) for note in notes],
            )

    def increment(self, key: str, by: int = 1) -> int:
        sql = """INSERT INTO notes VALUES (?, ?, ?)
            ON CONFLICT DO UPDATE SET value = value + excluded.value RETURNING value"""
        with self._ledger.transaction():
            return int(self._ledger.rows(sql, self._job, key, by)[0][0])

    def reserve(self, keys: Sequence[str]) -> list[bool]:
        claim = current_claim.get()
        sql = """REPLACE INTO holds SELECT :job, :key, :entry, :token
            WHERE NOT EXISTS (SELECT 1 FROM notes WHERE job = :job AND key = :key)
            AND NOT EXISTS (
                SELECT 1 FROM holds h
                JOIN entries e ON e.job = h.job AND e.key = h.entry AND e.token = h.token
                WHERE h.job = :job AND h.key = :key AND h.entry != :entry AND e.due > :now)"""
        values = {"job": self._job, "entry": claim.key, "token": claim.token, "now": time.time()}
        with self._ledger.transaction() as db:
            return [bool(db.execute(sql, values | {"key": key}).rowcount) for key in keys]

    def pace(self, host: str, interval: float) -> float:
        sql = """INSERT INTO turns VALUES (:host, :now + :interval)
            ON CONFLICT DO UPDATE SET free = max(free, :now) + :interval RETURNING free - :interval - :now"""
        with self._ledger.transaction() as db:
            [(wait,)] = db.execute(sql, {"host": host, "now": time.time(), "interval": interval}).fetchall()
        return max(0.0, float(wait))

    def add(self, tasks: Sequence[Task]) -> None:
        with self._ledger.transaction() as db:
            _add(db, self._job, tasks)


def _state(row: Sequence[Any]) -> JobState:
    return JobState(row[0], bool(row[1]), *row[2:])


def _add(db: sqlite3.Connection, job: str, tasks: Sequence[Task]) -> None:
    held = 0
    for task in tasks:
        if not db.execute("INSERT OR IGNORE INTO seen VALUES (?, ?)", (job, task.key)).rowcount:
            continue
        if task.phase:
            row = (job, task.phase, task.key, task.url, task.is_page, task.model_dump_json())
            held += db.execute("INSERT INTO held VALUES (?, ?, ?, ?, ?, ?)", row).rowcount
        else:
            db.execute(ENTER, (job, task.key, task.url, FETCHER, time.time(), 0, task.model_dump_json()))
    if held:
        db.execute("UPDATE jobs SET held = held + ? WHERE id = ?", (held, job))


def _apply(db: sqlite3.Connection, move: Move) -> None:
    job, key, url = move.claim.job, move.claim.key, move.claim.url
    leave = "DELETE FROM entries WHERE job = ? AND key = ? AND token = ?"
    if not db.execute(leave, (job, key, move.claim.token)).rowcount:
        return
    if move.state == "due":
        db.execute(ENTER, (job, key, url, move.stage, time.time() + move.delay, move.attempts, move.message))
    elif move.state == "failed":
        row = (job, key, url, move.stage, move.problem, move.message)
        db.execute("INSERT INTO failed VALUES (?, ?, ?, ?, ?, ?)", row)
    _add(db, job, move.tasks)
    _count(db, job, move.counts)
    for line in move.log:
        next_number = "UPDATE jobs SET logged = logged + 1 WHERE id = ? AND logged < ? RETURNING logged - 1"
        for (number,) in db.execute(next_number, (job, MAX_LOG)).fetchall():
            db.execute("INSERT INTO log VALUES (?, ?, ?)", (job, number, line))


def _count(db: sqlite3.Connection, job: str, counts: Mapping[str, int]) -> None:
    db.executemany(
        "INSERT INTO counts VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET n = n + excluded.n",
        [(owner, name, n) for owner in (job, ALL_JOBS) for name, n in counts.items()],
    )


def _clear(db: sqlite3.Connection, job: str, *tables: str) -> None:
    for table in tables:
        db.execute(f"DELETE FROM {table} WHERE job = ?", (job,))

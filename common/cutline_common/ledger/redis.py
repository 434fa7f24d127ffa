"""The workers' ledger, in the Redis that is also their broker. Its atomic steps are in redis.lua."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import redis
from pydantic_core import to_json

from cutline_common.errors import InputError, UnavailableError
from cutline_common.ledger.entries import FAILED, MAX_LOG, STAGES, Claim, JobState, Move, current_claim
from cutline_common.messages import Task

CONNECT_SECONDS = 3
REPLY_SECONDS = 10


class RedisLedger:
    def __init__(self, url: str) -> None:
        try:
            self._address = urlsplit(url).netloc.rpartition("@")[2]  # Never the password.
            self._redis = redis.Redis.from_url(
                url,
                decode_responses=True,
                socket_connect_timeout=CONNECT_SECONDS,
                socket_timeout=REPLY_SECONDS,
            )
        except ValueError as error:
            raise InputError("the broker must be a URL such as redis://127.0.0.1:6379/0") from error
        self._script = self._redis.register_script(Path(__file__).with_suffix(".lua").read_text())

    @contextmanager
    def _guard(self) -> Iterator[None]:
        try:
            yield
        except redis.RedisError as error:
            raise UnavailableError(f"cannot use the broker at {self._address}: {error}") from error

    def step(self, name: str, *arguments: object) -> Any:
        with self._guard():
            return self._script(args=[name, to_json(arguments)])

    def command(self, *words: object) -> Any:
        with self._guard():
            return self._redis.execute_command(*words)  # type: ignore[no-untyped-call]

    def create(self, job: str, record: str, tasks: Sequence[Task]) -> None:
        self.step("create", job, record, _rows(tasks))

    def state(self, job: str) -> JobState | None:
        return next(map(_state, self.step("states", job)), None)

    def record(self, job: str) -> str | None:
        text: str | None = self.command("HGET", _own(job, "state"), "record")
        return text

    def states(self) -> list[JobState]:
        return [_state(row) for row in self.step("states")]

    def claim(self, stage: str, limit: int, token: str, lease: float) -> list[Claim]:
        return [
            Claim(job, key, url, stage, message, token, int(attempts), strikes)
            for job, key, url, message, attempts, strikes in self.step("claim", stage, limit, token, lease)
        ]

    def renew(self, claims: Sequence[Claim], lease: float) -> None:
        self.step("renew", [_lease(claim) for claim in claims], lease)

    def settle(self, moves: Sequence[Move]) -> list[str]:
        rows = [vars(move) | {"claim": _lease(move.claim), "tasks": _rows(move.tasks)} for move in moves]
        return list(self.step("settle", rows, MAX_LOG))

    def is_due(self, stage: str) -> bool:
        return bool(self.step("is_due", stage))

    def depths(self) -> dict[str, int]:
        return dict(zip(STAGES, self.step("depths", STAGES), strict=True))

    def held(self, job: str, limit: int) -> list[tuple[str, bool]]:
        return [(key, bool(is_page)) for key, is_page in self.step("held", job, limit)]

    def release(
        self, state: JobState, admit: Sequence[str], refuse: Sequence[str], counts: Mapping[str, int]
    ) -> None:
        self.step("release", state.id, state.turn, admit, refuse, counts)

    def finish(self, state: JobState, record: str, final_record: str) -> None:
        self.step("finish", state.id, state.turn, record, final_record)

    def retry(self, job: str) -> int:
        return int(self.step("retry", job, FAILED))

    def forget(self, job: str) -> None:
        self.step("forget", job)

    def counts(self, job: str) -> dict[str, int]:
        return {name: int(n) for name, n in self.command("HGETALL", _own(job, "counts")).items()}

    def log(self, job: str, start: int, limit: int) -> list[str]:
        return list(self.command("LRANGE", _own(job, "log"), start, start + limit - 1)) if limit else []

    def failures(self, job: str, limit: int) -> list[str]:
        return list(self.command("LRANGE", _own(job, "problems"), 0, limit - 1)) if limit else []

    def notes(self, job: str) -> "RedisNotes":
        return RedisNotes(self, job)

    def close(self) -> None:
        self._redis.close()


class RedisNotes:
    def __init__(self, ledger: RedisLedger, job: str) -> None:
        self._ledger = ledger
        self._job = job

    def read(self, keys: Sequence[str]) -> list[str | None]:
        return list(self._ledger.command("HMGET", _own(self._job, "notes"), *keys)) if keys else []

    def write(self, notes: Mapping[str, str]) -> None:
        self._ledger.step("write", self._job, notes)

    def append(self, notes: Sequence[tuple[str, str]]) -> None:
        self._ledger.step("append", self._job, notes)

    def increment(self, key: str, by: int = 1) -> int:
        return int(self._ledger.command("HINCRBY", _own(self._job, "notes"), key, by))

    def reserve(self, keys: Sequence[str]) -> list[bool]:
        claim = current_claim.get()
        return [
            bool(taken) for taken in self._ledger.step("reserve", self._job, keys, claim.key, claim.token)
        ]

    def pace(self, host: str, interval: float) -> float:
        return float(self._ledger.step("pace", host, interval))

    def add(self, tasks: Sequence[Task]) -> None:
        self._ledger.step("add", self._job, _rows(tasks))


def _own(job: str, name: str) -> str:
    return f"cutline:job:{job}:{name}"


def _rows(tasks: Sequence[Task]) -> list[tuple[str, str, int, bool, str]]:
    return [(task.key, task.url, task.phase, task.is_page, task.model_dump_json()) for task in tasks]


def _lease(claim: Claim) -> tuple[str, str, str, str]:
    return claim.job, claim.key, claim.stage, claim.token


def _state(row: Sequence[Any]) -> JobState:
    return JobState(row[0], row[1] == "1", *map(int, row[2:]))

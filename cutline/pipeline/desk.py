"""One process's dealings with the ledger: claiming work, keeping its leases, and reporting back."""

import logging
import os
import secrets
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from cutline.pipeline import moves
from cutline_common.errors import ModelError, StoreError, UnavailableError
from cutline_common.index import PictureIndex
from cutline_common.ledger import counters, jobs
from cutline_common.ledger.entries import Claim, Ledger, Move
from cutline_common.messages import Drop, Job

LEASE_SECONDS = 30
POLL_SECONDS = 0.01
TEND_SECONDS = 2

log = logging.getLogger(__name__)


class Desk:
    """`patience` is how many seconds to wait for an unreachable store. None waits out any outage."""

    def __init__(self, ledger: Ledger, index: PictureIndex | None, patience: float | None) -> None:
        self.ledger = ledger
        self._index = index
        self._patience = patience
        self._outages: dict[str, float] = {}
        self._claimed_at: dict[Claim, float] = {}
        self._jobs: dict[str, Job] = {}
        self._tended_at = 0.0
        self._closed = threading.Event()
        threading.Thread(target=self._keep_leases, daemon=True).start()

    def job(self, id: str) -> Job:
        if id not in self._jobs:
            self._jobs[id] = jobs.record_of(self.ledger, id).job
        return self._jobs[id]

    def claim(self, stage: str, limit: int) -> list[Claim]:
        self._tend()
        claims = self.ledger.claim(stage, limit, f"{os.getpid()}-{secrets.token_hex(6)}", LEASE_SECONDS)
        self._claimed_at.update(dict.fromkeys(claims, time.monotonic()))
        if claims and claims[0].strikes >= moves.TRIES:
            what = "source" if claims[0].url in self.job(claims[0].job).sources else "page"
            drop = Drop(what=what, url=claims[0].url, reason="kills its worker", detail=f"at the {stage}")
            self.settle([moves.set_aside(claims[0], drop)])
            return self.claim(stage, limit)
        return claims

    def after_error(self, claim: Claim, error: Exception, is_source: bool = False) -> Move:
        if self._patience is not None and (moves.is_outage(error) or isinstance(error, ModelError)):
            lasted = time.monotonic() - self._outages.setdefault(claim.key, time.monotonic())
            if not isinstance(error, UnavailableError) or lasted > self._patience:
                raise error
        return moves.after_error(claim, error, is_source)

    def settle(self, outcomes: Sequence[Move]) -> None:
        timed = [self._timed(move, len(outcomes)) for move in outcomes]
        try:
            idle = self._settle_when_possible(timed)
        finally:
            for move in outcomes:
                del self._claimed_at[move.claim]
        for move in outcomes:
            fields = {"stage": move.claim.stage, "job": move.claim.job, "url": move.claim.url}
            log.info("settled", extra=fields | {"state": move.state, "drops": move.log})
        self._advance(idle)

    def close(self) -> None:
        self._closed.set()

    def _settle_when_possible(self, outcomes: Sequence[Move]) -> list[str]:
        """Finished work outwaits a restart of the broker, so that it is not done again."""
        deadline = time.monotonic() + LEASE_SECONDS
        while time.monotonic() < deadline:
            with suppress(UnavailableError):
                return self.ledger.settle(outcomes)
            time.sleep(0.5)
        return self.ledger.settle(outcomes)

    def _timed(self, move: Move, batch: int) -> Move:
        spent = (time.monotonic() - self._claimed_at[move.claim]) / batch
        return replace(
            move, counts={**move.counts, counters.microseconds(move.claim.stage): int(spent * 1e6)}
        )

    def _tend(self) -> None:
        """Move on any job that a worker left between settling its last entry and advancing it."""
        if time.monotonic() - self._tended_at > TEND_SECONDS:
            self._tended_at = time.monotonic()
            self._jobs.clear()
            self._advance([state.id for state in self.ledger.states() if state.is_idle])

    def _advance(self, idle: Sequence[str]) -> None:
        for job in idle:
            jobs.advance(self.ledger, job, self._before_finishing)

    def _before_finishing(self) -> None:
        if self._index:
            self._index.refresh()
            if not any(self.ledger.depths().values()):  # A page in flight may need the bytes.
                self._index.sweep()

    def _keep_leases(self) -> None:
        while not self._closed.wait(LEASE_SECONDS / 4):
            with suppress(StoreError):  # The main thread meets the same fault, and reports it.
                self.ledger.renew(list(self._claimed_at), LEASE_SECONDS)

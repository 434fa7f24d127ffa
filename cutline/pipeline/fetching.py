"""The first stage: many tasks at once in one event loop."""

import asyncio
import os
import time
from collections.abc import Callable
from contextlib import AsyncExitStack

from cutline.pipeline import moves, stored_pages
from cutline.pipeline.desk import POLL_SECONDS, Desk
from cutline_common.blobs import Blobs
from cutline_common.errors import InputError
from cutline_common.index import PictureIndex
from cutline_common.ledger import jobs
from cutline_common.ledger.counters import PAGES_READ
from cutline_common.ledger.entries import FETCHER, STAGES, Claim, Move, current_claim
from cutline_common.messages import Drop, Fetched, Task
from cutline_fetcher.stage import Fetcher

WIDTH = 32
"""Tasks in flight in one process."""


def max_waiting() -> int:
    """Back-pressure: fetchers stop while this many pages wait for the later stages."""
    text = os.environ.get("CUTLINE_MAX_WAITING", "1000")
    if not text.isdecimal() or not int(text):
        raise InputError(f"CUTLINE_MAX_WAITING must be a number above 0, not {text!r}")
    return int(text)


class Fetching:
    def __init__(
        self, desk: Desk, blobs: Blobs, index: PictureIndex | None, waiting: int, width: int = WIDTH
    ) -> None:
        self._desk = desk
        self._blobs = blobs
        self._index = index
        self._waiting = waiting
        self._width = width
        self._flights: dict[asyncio.Task[Move], Claim] = {}
        self._fetchers: dict[str, tuple[Fetcher, AsyncExitStack]] = {}

    def run(self, stopping: Callable[[], bool], linger: float) -> None:
        """Work until told to stop, or until there has been nothing to do for `linger` seconds."""
        asyncio.run(self._run(stopping, linger))

    async def _run(self, stopping: Callable[[], bool], linger: float) -> None:
        busy_at = time.monotonic()
        try:
            while True:
                if not stopping():
                    await self._take_off()
                if self._flights:
                    await self._land()
                    busy_at = time.monotonic()
                elif stopping() or time.monotonic() - busy_at >= linger:
                    return
                else:
                    await asyncio.sleep(POLL_SECONDS)
        finally:
            for flight in self._flights:
                flight.cancel()
            await asyncio.gather(*self._flights, return_exceptions=True)
            self._flights.clear()
            await self._close_idle_fetchers()

    async def _take_off(self) -> None:
        if len(self._flights) >= self._width:
            return
        depths = self._desk.ledger.depths()
        room = min(self._width, self._waiting - sum(depths[stage] for stage in STAGES[1:])) - len(
            self._flights
        )
        for claim in self._desk.claim(FETCHER, room) if room > 0 else ():
            # A task on its last try runs alone, so that if it kills the process no other is blamed.
            alone = claim.strikes == moves.TRIES - 1
            if alone:
                await self._land_all()
            await self._open_fetcher(claim.job)
            self._flights[asyncio.create_task(self._fly(claim))] = claim
            if alone:
                await self._land_all()

    async def _land(self) -> None:
        done, _ = await asyncio.wait(self._flights, timeout=POLL_SECONDS * 2, return_when="FIRST_COMPLETED")
        if landed := [flight for flight in self._flights if flight in done]:
            self._desk.settle([flight.result() for flight in landed])
        for flight in landed:
            del self._flights[flight]

    async def _land_all(self) -> None:
        while self._flights:
            await self._land()

    async def _fly(self, claim: Claim) -> Move:
        current_claim.set(claim)
        is_source = False
        try:
            task = Task.model_validate_json(claim.message)
            is_source = task.url == task.source
            fetched = await self._fetch(claim.job, task)
            if fetched.gone and self._index:
                await asyncio.to_thread(self._index.drop_pages, fetched.gone)
        except Exception as error:  # noqa: BLE001 (one page's fault must not end the run)
            return self._desk.after_error(claim, error, is_source)
        counts = {PAGES_READ: 1} if fetched.page else {}
        return moves.onward(claim, fetched.page, fetched.drops, fetched.tasks, counts)

    async def _fetch(self, job: str, task: Task) -> Fetched:
        if not task.cleans_up and jobs.is_cancelled(self._desk.ledger, job):
            dropped = Drop(what="page", url=task.url, reason=jobs.CANCELLED, routine=True)
            return Fetched(drops=(dropped,) if task.is_page else ())
        if task.kind in stored_pages.KINDS and self._index:
            return await asyncio.to_thread(stored_pages.read, task, self._index, self._desk.ledger.notes(job))
        return await self._fetchers[job][0].fetch(task)

    async def _open_fetcher(self, job: str) -> None:
        if job not in self._fetchers:
            await self._close_idle_fetchers()
            stack = AsyncExitStack()
            fetcher = Fetcher(self._desk.job(job), self._desk.ledger.notes(job), self._blobs, self._index)
            self._fetchers[job] = await stack.enter_async_context(fetcher), stack

    async def _close_idle_fetchers(self) -> None:
        for job in self._fetchers.keys() - {claim.job for claim in self._flights.values()}:
            await self._fetchers.pop(job)[1].aclose()

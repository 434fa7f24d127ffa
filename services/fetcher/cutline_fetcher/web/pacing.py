"""How often each host is asked, by all fetchers together."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from functools import lru_cache

from cutline_common.errors import TransientError
from cutline_common.ledger.notes import Notes
from cutline_fetcher.web.guard import Route, site_key
from cutline_fetcher.web.reply import BUSY, LONGEST_PAUSE, Reply

DEFAULT_DELAY = 0.25
HOST_CONNECTIONS = 6
CONNECTIONS = 128
FIRST_BACK_OFF = 0.5
LAST_BACK_OFF = 4
_PAUSE_CHECK = 0.05
_REMEMBERED_HOSTS = 10_000


@dataclass
class _Host:
    connections: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(HOST_CONNECTIONS))
    queue: asyncio.Lock = field(default_factory=asyncio.Lock)
    paused_until: float = 0
    checked_at: float = 0
    back_off: float = 0


class Pacer:
    def __init__(self, notes: Notes, delay: float | None) -> None:
        self._notes = notes
        self._delay = delay
        self._host = lru_cache(_REMEMBERED_HOSTS)(lambda name: _Host())
        self._connections = asyncio.Semaphore(CONNECTIONS)

    def connection(self, route: Route) -> asyncio.Semaphore:
        """To be held before the turn is booked, so that no other wait can bunch requests up after it."""
        return self._host(site_key(route.origin)).connections

    @asynccontextmanager
    async def turn(self, route: Route, crawl_delay: float) -> AsyncIterator[None]:
        name = site_key(route.origin)
        host = self._host(name)
        usual = 0 if route.zone == "loopback" else DEFAULT_DELAY
        interval = max(crawl_delay, usual if self._delay is None else self._delay)
        # A process books one turn at a time, so that a pause also holds the requests that are queued.
        async with AsyncExitStack() as held:
            async with host.queue:
                await self._sit_out_pause(name, host)
                await held.enter_async_context(self._connections)
                while interval:
                    await asyncio.sleep(self._notes.pace(name, interval))
                    if not await self._sit_out_pause(name, host):
                        break
            yield

    def heed(self, route: Route, reply: Reply) -> None:
        """Rest a host that says it is busy: as long as it asks, or else twice as long as last time."""
        name, now = site_key(route.origin), time.time()
        host = self._host(name)
        if reply.status not in BUSY:
            host.back_off = 0
            return
        if host.paused_until <= now:
            host.back_off = min(2 * host.back_off or FIRST_BACK_OFF, LAST_BACK_OFF)
        rest = host.back_off if reply.retry_after is None else reply.retry_after
        self._read_pause(name, host)
        if now + rest > host.paused_until:
            host.paused_until = now + rest
            self._notes.write({f"pause:{name}": str(host.paused_until)})

    async def _sit_out_pause(self, name: str, host: _Host) -> bool:
        waited = False
        while True:
            if time.time() - host.checked_at > _PAUSE_CHECK:
                self._read_pause(name, host)
            rest = host.paused_until - time.time()
            if rest <= 0:
                return waited
            if rest > LONGEST_PAUSE:
                raise TransientError("host is busy", f"it needs a rest of {rest:.0f} s")
            await asyncio.sleep(rest)
            waited = True

    def _read_pause(self, name: str, host: _Host) -> None:
        [until] = self._notes.read([f"pause:{name}"])
        host.paused_until, host.checked_at = max(host.paused_until, float(until or 0)), time.time()

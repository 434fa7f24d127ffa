"""robots.txt, as RFC 9309 has it."""

import asyncio
import json
import time
from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

from protego import Protego

from cutline_common.errors import RefusedError, TransientError
from cutline_fetcher.optouts import AGENT
from cutline_fetcher.web.guard import Guard, Route
from cutline_fetcher.web.once import Once
from cutline_fetcher.web.reply import Ask, Reply

FORBIDDEN = "forbidden by robots.txt"
MAX_CRAWL_DELAY = 300
_ASK = Ask("text/plain,*/*;q=0.5", 512 * 1024, truncate=True)
_REDIRECTS = 5
_KEEP_RULES = 24 * 3600
_KEEP_FAILURE = 300
_CACHED_HOSTS = 1000


class _Answer(NamedTuple):
    rules: Protego | tuple[str, str]
    """Or the reason and detail of a failure, which forbids everything for now."""
    expires: float
    generation: int


class Robots:
    def __init__(self, guard: Guard, once: Once, send: Callable[[Route, Ask], Awaitable[Reply]]) -> None:
        self._guard = guard
        self._once = once
        self._send = send
        self._answers: dict[str, _Answer] = {}
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def rules(self, route: Route) -> Protego:
        answer = self._answers.get(route.origin)
        if answer is None or answer.expires < time.time():
            async with self._locks.setdefault(route.origin, asyncio.Lock()):
                answer = await self._renewed(route)
        if isinstance(answer.rules, tuple):
            raise TransientError(*answer.rules)
        return answer.rules

    async def crawl_delay(self, route: Route) -> float:
        """Raise unless the address may be fetched."""
        rules = await self.rules(route)
        if not rules.can_fetch(route.url, AGENT):
            raise RefusedError(FORBIDDEN)
        delay = rules.crawl_delay(AGENT) or 0
        if delay > MAX_CRAWL_DELAY:
            raise RefusedError("Crawl-delay too long", f"{delay:g} s; the limit is {MAX_CRAWL_DELAY}")
        return delay

    async def _renewed(self, route: Route) -> _Answer:
        """A note is written once, so an answer that has expired is followed by one of the next generation."""
        answer = self._answers.get(route.origin)
        while answer is None or answer.expires < time.time():
            answer = await self._load(route, answer.generation + 1 if answer else 0)
        if len(self._answers) >= _CACHED_HOSTS:
            del self._answers[next(iter(self._answers))]
        self._answers[route.origin] = answer
        return answer

    async def _load(self, route: Route, generation: int) -> _Answer:
        route = route._replace(url=f"{route.origin}/robots.txt")
        note: dict[str, Any] = {}
        for _ in range(_REDIRECTS + 1):
            note = await self._hop(route, generation)
            if "to" not in note:
                break
            try:
                route = await self._guard.route(note["to"], route.access)
            except TransientError as error:
                return _Answer(_failure(error), time.time() + _KEEP_FAILURE, generation)
            except RefusedError:
                break
        rules = tuple(note["failure"]) if "failure" in note else Protego.parse(note.get("text", ""))
        return _Answer(rules, note["expires"], generation)

    async def _hop(self, route: Route, generation: int) -> dict[str, Any]:
        async def download(_: str) -> str:
            return json.dumps(await self._download(route, generation))

        note: dict[str, Any] = json.loads(await self._once.one(f"robots:{generation}:{route.url}", download))
        return note

    async def _download(self, route: Route, generation: int) -> dict[str, Any]:
        started = time.time()
        try:
            reply = await self._send(route, _ASK)
            if reply.is_outage:
                reply.check()
        except RefusedError as error:
            # A quick failure is tried again soon, and a slow one seldom.
            keep = max(0.5 * 4 ** min(generation, 9), 10 * (time.time() - started))
            return {"failure": _failure(error), "expires": time.time() + min(keep, _KEEP_FAILURE)}
        found = (
            {"to": reply.location} if reply.location else {"text": reply.body.decode("utf-8-sig", "replace")}
        )
        return {**found, "expires": started + _KEEP_RULES}


def _failure(error: RefusedError) -> tuple[str, str]:
    if error.reason in ("cannot connect", "proxy failed", "TLS error", "bad request", "host is busy"):
        return error.reason, error.detail
    return "robots.txt unreachable", str(error)

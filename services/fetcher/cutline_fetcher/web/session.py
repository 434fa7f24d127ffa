"""The one way to the network: every request is guarded, allowed by robots.txt and paced."""

from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from cutline_common.errors import RefusedError
from cutline_fetcher.context import Context
from cutline_fetcher.web.addresses import Addresses
from cutline_fetcher.web.guard import Access, Guard, Route
from cutline_fetcher.web.once import Once
from cutline_fetcher.web.outages import Outage
from cutline_fetcher.web.pacing import Pacer
from cutline_fetcher.web.reply import BUSY, NO_ANSWER, Ask, Reply
from cutline_fetcher.web.robots import Robots

if TYPE_CHECKING:
    from cutline_fetcher.web.client import Client


class Permit(NamedTuple):
    route: Route
    crawl_delay: float


class Session:
    def __init__(self, context: Context) -> None:
        self._headers = {name.title(): value for name, value in context.job.headers}
        self._public_headers = {name: value for name, value in self._headers.items() if name == "User-Agent"}
        self._addresses = Addresses()
        self._pacer = Pacer(context.notes, context.job.delay)
        self._client: Client | None = None
        self._outage = lru_cache(10_000)(lambda origin, kind: Outage())
        self.guard = Guard(context.job, self._addresses)
        self.once = Once(context.notes)
        self.robots = Robots(self.guard, self.once, self._send)

    async def close(self) -> None:
        if self._client is not None:
            await self._client.close()

    async def permit(self, url: str, access: Access) -> Permit:
        """This may wait for another fetcher's robots.txt, so call it before reserving anything."""
        route = await self.guard.route(url, access)
        return Permit(route, await self.robots.crawl_delay(route))

    async def get(self, permit: Permit, ask: Ask) -> Reply:
        """One request. A redirect is not followed, since its target needs a permit of its own."""
        return await self._send(permit.route, ask, permit.crawl_delay)

    async def _send(self, route: Route, ask: Ask, crawl_delay: float = 0) -> Reply:
        if self._client is None:
            from cutline_fetcher.web.client import Client

            self._client = Client(self._addresses)
        headers = self._headers if route.named else self._public_headers
        # Pages and images are judged apart, since a site's image server often fails alone.
        outage = self._outage(route.origin, ask.accept)
        async with self._pacer.connection(route):
            with outage.attempt():
                async with self._pacer.turn(route, crawl_delay):
                    try:
                        reply = await self._client.get(route, ask, headers)
                    except RefusedError as error:
                        outage.record(answered=error.reason not in NO_ANSWER)
                        raise
        outage.record(answered=reply.status not in BUSY)
        self._pacer.heed(route, reply)
        return reply

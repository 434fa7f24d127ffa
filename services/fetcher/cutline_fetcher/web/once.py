"""Work that is done once in a job, among all its fetchers."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import TypeVar

from cutline_common.ledger.notes import Notes

FIRST_POLL, LAST_POLL = 0.005, 0.25

T = TypeVar("T")
Maker = Callable[[str], Awaitable[str]]


class Once:
    """Whoever reserves a key makes its note, and the others wait for it.

    A maker must not call `Once` itself. So nobody waits while holding a key, and there is no deadlock.
    """

    def __init__(self, notes: Notes) -> None:
        self._notes = notes
        self._making: dict[str, asyncio.Event] = {}

    async def one(self, key: str, make: Maker) -> str:
        return (await self.each([key], make))[key]

    async def each(self, keys: Iterable[str], make: Maker) -> dict[str, str]:
        found: dict[str, str] = {}
        missing, poll = list(dict.fromkeys(keys)), FIRST_POLL
        while missing:
            found |= await self._make_free(missing, make)
            if theirs := [key for key in missing if key not in found]:
                notes = zip(theirs, self._notes.read(theirs), strict=True)
                found |= {key: note for key, note in notes if note is not None}
            if missing := [key for key in theirs if key not in found]:
                await self._wait(missing[0], poll)
                poll = min(2 * poll, LAST_POLL)
        return found

    async def _make_free(self, keys: list[str], make: Maker) -> dict[str, str]:
        free = [key for key in keys if key not in self._making]
        mine = (
            [key for key, taken in zip(free, self._notes.reserve(free), strict=True) if taken] if free else []
        )
        if not mine:
            return {}
        done = asyncio.Event()
        self._making |= dict.fromkeys(mine, done)
        try:
            made = dict(zip(mine, await together([make(key) for key in mine]), strict=True))
            self._notes.write(made)
            return made
        finally:
            for key in mine:
                del self._making[key]
            done.set()

    async def _wait(self, key: str, poll: float) -> None:
        if done := self._making.get(key):
            await done.wait()
        else:
            await asyncio.sleep(poll)


async def together(work: Sequence[Awaitable[T]]) -> list[T]:
    """Like `gather`, but one failure cancels the rest; unlike a TaskGroup, it raises that error itself."""
    if len(work) == 1:
        return [await work[0]]
    running = [asyncio.ensure_future(each) for each in work]
    try:
        return await asyncio.gather(*running)
    finally:
        for each in running:
            each.cancel()

"""The fetcher's tasks: their kinds, their order, and how each was reached."""

import json
from functools import lru_cache
from typing import NamedTuple, Self

from cutline_common.errors import RefusedError
from cutline_common.messages import Drop, Job, Task

BATCH = 1000
"""Tasks that are added to the ledger at a time."""

# Phases that come after every depth of a crawl, in this order.
SPARE_PHASE, REVISIT_PHASE, SETTLE_PHASE = range(1_000_000_001, 1_000_000_004)


class Trail(NamedTuple):
    """How a task was reached, which decides what it may do. It travels in `Task.detail`."""

    named: bool = False
    """The user gave this address, or one that redirects to it, so a failure is the source's."""
    listed: bool = False
    """A list or sitemap that the user gave has this address, so it may be on any site."""
    follow: bool = False
    """Whether the page's links are followed."""
    home: str = ""
    """The origin that the user's own list gave, which counts as named."""
    inside: bool = False
    """Whatever gave this address is on a private network itself."""
    hops: tuple[str, ...] = ()
    """The addresses that redirected here."""
    barren: int = 0
    """How many pages in a row, on the way here, brought no new picture."""
    parent: str = ""
    """The shape of the address of the page that links here."""
    nesting: int = 0
    """How many sitemaps led here."""
    site: str = ""
    """The site whose robots.txt named the first of them."""

    @classmethod
    def of(cls, task: Task) -> Self:
        trail = cls(*json.loads(task.detail or "[]"))
        return trail._replace(hops=tuple(trail.hops))


@lru_cache(16)
def _packed(trail: Trail) -> str:
    return json.dumps(trail, separators=(",", ":"))


def page_task(job: Job, url: str, source: str, depth: int, trail: Trail, least_phase: int = 0) -> Task:
    """A limited crawl goes one depth at a time, so that every run reads the same pages."""
    limited = job.depth is not None or job.max_pages is not None
    return Task(
        key=f"page:{url}",
        kind="page",
        url=url,
        source=source,
        depth=depth,
        phase=max(depth + 1 if limited else 0, least_phase),
        detail=_packed(trail),
    )


def file_task(job: Job, url: str, source: str, depth: int, trail: Trail, least_phase: int = 0) -> Task:
    """A page read from disk. With a base URL, its `url` is a web address."""
    return page_task(job, url, source, depth, trail, least_phase).model_copy(update={"kind": "file"})


def sitemap_task(job: Job, url: str, source: str, trail: Trail) -> Task:
    """Under `max_pages`, a sitemap that the user did not give is read only if links leave room."""
    spare = job.max_pages is not None and not trail.listed
    task = chore("sitemap", url, source, SPARE_PHASE if spare else 0, _packed(trail))
    key = f"page:{url}" if url in job.sources else task.key
    return task.model_copy(update={"key": key, "is_page": spare})


def chore(kind: str, url: str, source: str, phase: int = 0, detail: str = "") -> Task:
    """A task that reads no page itself."""
    return Task(
        key=f"{kind}:{url}", kind=kind, url=url, source=source, phase=phase, is_page=False, detail=detail
    )


def revisit(source: str, kind: str = "page") -> Task:
    """Last of all, read the source's known pages that this run has not come to, as tasks of `kind`."""
    return chore("revisit", source, source, REVISIT_PHASE, kind)


def refusal(task: Task, error: RefusedError) -> Drop:
    named = task.url == task.source or (task.kind in ("page", "file") and Trail.of(task).named)
    return Drop(what="source" if named else "page", url=task.url, reason=error.reason, detail=error.detail)


def skipped(url: str, reason: str, detail: str = "") -> Drop:
    """A page that is left out by design."""
    return Drop(what="page", url=url, reason=reason, detail=detail, routine=True)

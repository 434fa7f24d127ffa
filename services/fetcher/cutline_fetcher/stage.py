"""The fetcher stage: one Task in, and out come a page with its image bytes and the tasks that follow."""

import asyncio
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Self

from cutline_common.blobs import Blobs
from cutline_common.errors import RefusedError, TransientError
from cutline_common.ledger.notes import Notes
from cutline_common.messages import Fetched, Job, Task
from cutline_fetcher.context import Context
from cutline_fetcher.local.pages import LocalPages
from cutline_fetcher.local.paths import expand_path
from cutline_fetcher.tasks import BATCH, REVISIT_PHASE, Trail, file_task, is_web, page_task, refusal
from cutline_fetcher.web.guard import origin_of
from cutline_fetcher.web.lockouts import settle

if TYPE_CHECKING:
    from cutline_common.index import PictureIndex
    from cutline_fetcher.archives import Archives
    from cutline_fetcher.web.pages import WebPages


class Fetcher:
    """Runs many tasks of one job at once, in one event loop. `index` tells what earlier runs found."""

    def __init__(self, job: Job, notes: Notes, blobs: Blobs, index: "PictureIndex | None") -> None:
        self._context = Context(job, notes, blobs, index)
        self._local = LocalPages(self._context)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        if "_web" in vars(self):
            await self._web.close()
        if "_archives" in vars(self):
            self._archives.close()

    @cached_property
    def _web(self) -> "WebPages":
        from cutline_fetcher.web.pages import WebPages

        return WebPages(self._context)

    @cached_property
    def _archives(self) -> "Archives":
        from cutline_fetcher.archives import Archives

        return Archives(self._context.job, self._context.notes, self._context.blobs)

    async def fetch(self, task: Task) -> Fetched:
        """Raises TransientError if the task should be tried again. Any other refusal is one of the drops."""
        try:
            match task.kind:
                case "page" | "sitemap":
                    return await self._web.run(task)
                case "settle":
                    return settle(self._context, task)
                case "revisit":
                    return await asyncio.to_thread(self._revisit, task)
                case _ if not self._context.job.trusted:
                    raise RefusedError("local file", "a job sent over HTTP may name only public URLs")
                case "file":
                    return self._local.run(task)
                case "path":
                    return await asyncio.to_thread(
                        expand_path, self._context, task, self._local.site(task.source)
                    )
                case _:
                    return await asyncio.to_thread(self._archives.run, task)
        except TransientError:
            raise
        except RefusedError as error:
            return Fetched(drops=(refusal(task, error),))

    def _revisit(self, task: Task) -> Fetched:
        """Owe every known page again. The ledger ignores those that the job has come to already."""
        job, index = self._context.job, self._context.index
        make = file_task if task.detail == "file" else page_task
        tasks = (
            make(job, page.url, task.source, page.depth, _revisit_trail(task, page.url), REVISIT_PHASE)
            for page in (index.pages(task.source) if index is not None else ())
            if page.capture is None and (job.depth is None or page.depth <= job.depth)
        )
        while batch := list(islice(tasks, BATCH)):
            self._context.notes.add(batch)
        return Fetched()


def _revisit_trail(task: Task, url: str) -> Trail:
    """A page that came from the user's own list counts as named, as it did then."""
    return Trail() if is_web(task.source) else Trail(home=origin_of(url))

"""The fetcher stage: one Task in, and out come a page with its image bytes and the tasks that follow."""

import asyncio
from functools import cached_property
from typing import TYPE_CHECKING, Self

from cutline_common.blobs import Blobs
from cutline_common.errors import RefusedError, TransientError
from cutline_common.ledger.notes import Notes
from cutline_common.messages import Fetched, Job, Task
from cutline_fetcher.context import Context
from cutline_fetcher.local.pages import LocalPages
from cutline_fetcher.local.paths import expand_path
from cutline_fetcher.repeats import told_once
from cutline_fetcher.revisits import revisit_known_pages
from cutline_fetcher.tasks import refusal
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

    @cached_property
    def _web(self) -> "WebPages":
        from cutline_fetcher.web.pages import WebPages

        return WebPages(self._context)

    @cached_property
    def _archives(self) -> "Archives":
        from cutline_fetcher.archives import Archives

        context = self._context
        return Archives(context.job, context.notes, context.blobs, context.index)

    async def fetch(self, task: Task) -> Fetched:
        """Raises TransientError if the task should be tried again. Any other refusal is one of the drops."""
        fetched = await self._run(task)
        return fetched.model_copy(update={"drops": told_once(self._context, fetched.drops)})

    async def _run(self, task: Task) -> Fetched:
        try:
            match task.kind:
                case "page" | "sitemap":
                    return await self._web.run(task)
                case "settle":
                    return settle(self._context, task)
                case "revisit":
                    return await asyncio.to_thread(revisit_known_pages, self._context, task)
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

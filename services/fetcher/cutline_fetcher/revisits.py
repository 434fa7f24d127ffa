"""The last look at a source's known pages, which finds those that were deleted along with their links."""

from cutline_common.batches import batched
from cutline_common.messages import Fetched, Task
from cutline_fetcher.context import Context
from cutline_fetcher.tasks import BATCH, REVISIT_PHASE, Trail, file_task, page_task
from cutline_fetcher.web.guard import origin_of


def revisit_known_pages(context: Context, task: Task) -> Fetched:
    """Owe every known page again; the ledger ignores those that the job has come to. Blocking."""
    job, make = context.job, file_task if task.detail == "file" else page_task
    known = (
        page
        for page in (context.index.pages(task.source) if context.index is not None else ())
        if page.capture is None and (job.depth is None or page.depth <= job.depth)
    )
    for pages in batched(known, BATCH):
        # A host counts as named only if the user's own list names it in this job too.
        homes = context.notes.read([f"home:{origin_of(page.url)}" for page in pages])
        trails = (
            Trail(home=origin_of(page.url) if home else "") for page, home in zip(pages, homes, strict=True)
        )
        context.notes.add(
            [
                make(job, page.url, task.source, page.depth, trail, REVISIT_PHASE)
                for page, trail in zip(pages, trails, strict=True)
            ]
        )
    return Fetched()

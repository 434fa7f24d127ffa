"""Runs the fetcher alone over a real ledger, with several Fetchers at once, and collects what it gives."""

import asyncio
from collections import Counter
from contextlib import AsyncExitStack, closing
from dataclasses import dataclass, field
from itertools import cycle

from cutline_common.blobs import Blobs
from cutline_common.errors import TransientError
from cutline_common.ledger import jobs
from cutline_common.ledger.entries import FETCHER, Move, current_claim
from cutline_common.messages import Drop, Job, Task
from cutline_fetcher.sources import seeds, source_of
from cutline_fetcher.stage import Fetcher
from tests.support.notes import finish, start_job


@dataclass
class Crawl:
    blobs: Blobs
    pages: dict = field(default_factory=dict)
    drops: list = field(default_factory=list)

    @property
    def names(self):
        """The pages' addresses after their last slash, sorted."""
        return sorted(url.rpartition("/")[2] for url in self.pages)

    @property
    def images(self):
        return [image for page in self.pages.values() for image in page.images]

    @property
    def reasons(self):
        return Counter((drop.what, drop.reason) for drop in self.drops)


def crawl(folder, *sources, fetchers=2, **options):
    job = Job(sources=tuple(source_of(str(source)) for source in sources), **options)
    ledger, job = start_job(folder, job, seeds(job))
    with closing(ledger):
        return asyncio.run(_run(ledger, job, Crawl(Blobs(folder)), fetchers))


async def _run(ledger, job, result, count):
    async with AsyncExitStack() as stack:
        made = [Fetcher(job, ledger.notes(job.id), result.blobs, None) for _ in range(count)]
        fetchers, running = cycle([await stack.enter_async_context(each) for each in made]), set()
        while not ledger.state(job.id).finished:
            for claim in ledger.claim(FETCHER, 32, "test", 600) if len(running) < 32 else ():
                running.add(asyncio.create_task(_step(ledger, next(fetchers), claim, result)))
            if running:
                done, running = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
                await asyncio.gather(*done)
            jobs.advance(ledger, job.id, lambda: None)
    return result


async def _step(ledger, fetcher, claim, result):
    current_claim.set(claim)
    task = Task.model_validate_json(claim.message)
    try:
        fetched = await fetcher.fetch(task)
    except TransientError as error:
        if claim.attempts < 2:
            ledger.settle([Move(claim, "due", FETCHER, claim.message, claim.attempts + 1)])
        else:
            what = "source" if task.url == task.source else "page"
            result.drops.append(Drop(what=what, url=task.url, reason=error.reason, detail=error.detail))
            ledger.settle([Move(claim, "done", FETCHER)])
        return
    if fetched.page:
        assert fetched.page.url not in result.pages
        result.pages[fetched.page.url] = fetched.page
    result.drops += fetched.drops
    finish(ledger, claim, fetched)


def page(*images, links=(), head="", caption="A view of {}."):
    """HTML that shows each image in a figure."""
    figures = "".join(
        f'<figure><img src="{image}"><figcaption>{caption.format(image)}</figcaption></figure>'
        for image in images
    )
    anchors = "".join(f'<a href="{link}">more</a> ' for link in links)
    return f"<!doctype html><head><title>Views</title>{head}</head><body>{figures}<p>{anchors}</body>"


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder

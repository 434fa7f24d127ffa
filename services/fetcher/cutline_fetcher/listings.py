"""From a sitemap or list to the tasks that it calls for, a batch at a time."""

from collections.abc import Iterator

from cutline_common.batches import batched
from cutline_common.errors import RefusedError
from cutline_common.messages import Drop, Fetched, Task
from cutline_fetcher.context import Context
from cutline_fetcher.documents import Kind
from cutline_fetcher.listed import note_failure, note_read
from cutline_fetcher.sitemaps import Entry, as_json_ld, sitemap_entries
from cutline_fetcher.sources import web_address
from cutline_fetcher.tasks import BATCH, Trail, page_task, refusal, sitemap_task, skipped
from cutline_fetcher.url_lists import list_entries
from cutline_fetcher.web.guard import origin_of, site_key
from cutline_fetcher.web.traps import first_linked

MAX_SITEMAP_NESTING = 4
MAX_SITEMAPS = 50_000


def expand(context: Context, task: Task, trail: Trail, kind: Kind, data: bytes) -> Fetched:
    """`trail` is that of the entries. Blocking: call it in a thread."""
    drops: list[Drop] = []
    entries = _until_damage(sitemap_entries(data) if kind == "sitemap" else list_entries(data), task, drops)
    addresses = 0
    for batch in batched(entries, BATCH):
        outcomes = [(entry, _outcome(context, task, trail, kind, entry)) for entry in batch]
        tasks = [(entry, each) for entry, each in outcomes if isinstance(each, Task)]
        if listed := {
            f"listed:{each.url}": as_json_ld(entry.images) for entry, each in tasks if entry.images
        }:
            context.notes.write(listed)
        if task.kind == "path":
            context.notes.write({f"home:{origin_of(each.url)}": "1" for _, each in tasks})
        context.notes.add([each for _, each in tasks])
        if trail.follow:
            first_linked(context, [each.url for _, each in tasks])  # So that links to them use up no limit.
        refused = [each for _, each in outcomes if isinstance(each, Drop)]
        addresses += len(tasks) + sum(drop.routine for drop in refused)
        drops += refused
    has_failed = any(drop.url == task.url and not drop.routine for drop in drops)
    if not addresses and not any(drop.url == task.url for drop in drops):
        detail = (
            "the sitemap lists no page" if kind == "sitemap" else "it is not a page, sitemap or list of URLs"
        )
        drops.append(refusal(task, RefusedError("no addresses", detail)))
        has_failed = drops[-1].what == "source"  # Among a site's sitemaps, one for news is often empty.
    if has_failed:
        note_failure(context, task.source)
    elif kind == "sitemap":
        note_read(context)
    return Fetched(drops=tuple(drops))


def _until_damage(entries: Iterator[Entry], task: Task, drops: list[Drop]) -> Iterator[Entry]:
    try:
        yield from entries
    except RefusedError as error:
        drops.append(refusal(task, error))


def _outcome(context: Context, task: Task, trail: Trail, kind: Kind, entry: Entry) -> Task | Drop:
    url = web_address(entry.address)
    if url is None:
        place = f"{task.url}, line {entry.line}"
        return Drop(what="page", url=entry.address[:200], reason="not a web address", detail=place)
    if task.kind == "path":
        trail = trail._replace(home=origin_of(url))
    if entry.is_sitemap:
        if trail.nesting > MAX_SITEMAP_NESTING or context.notes.increment("sitemaps") > MAX_SITEMAPS:
            return Drop(what="page", url=url, reason="too many sitemaps")
        return sitemap_task(context.job, url, task.source, trail)
    if not trail.listed and site_key(url) != trail.site:
        return skipped(url, "on another site")
    if not context.patterns.allows_page(url):
        return skipped(url, "excluded")
    # Held until every sitemap is read, so that each page finds the pictures that are listed for it.
    least_phase = 1 if kind == "sitemap" else 0
    return page_task(context.job, url, task.source, 0 if trail.listed else 1, trail, least_phase)

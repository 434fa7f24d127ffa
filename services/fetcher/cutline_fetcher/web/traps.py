"""An end to endless links: calendars, faceted filters, paths that repeat.

A page is barren if it brings no picture that is new to the job, and a link at the end of two barren pages
in a row is a suspect. A site has a budget of suspects, in all and for each shape of address. A new picture
refills the budgets that led to it, so a blog's long run of "older posts" pages is never cut. A trap differs
from page to page in its numbers and a real site in its words, so a page with a new title costs a tenth.

A trap that invents pictures is ended by `branching`, or else by the limits on all links.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from cutline_common.errors import RefusedError
from cutline_common.messages import FetchedImage, Task
from cutline_common.urls import path_of
from cutline_fetcher.context import Context
from cutline_fetcher.tasks import Trail
from cutline_fetcher.web.guard import site_key
from cutline_fetcher.web.wording import title_words

# The summary shows reasons alone, so these say what to do.
TRAP = "crawler trap; if it is not one, give --max-pages"
TOO_MANY = "too many linked pages; --max-pages reads more"
REPEATS = "path repeats itself"

SUSPECT_AFTER = 2
SHAPE_BUDGET = 1000
SITE_BUDGET = 3000
MAX_REPEATS = 5
MAX_DEPTH = 2000
MAX_LINKED_PAGES = 100_000
_COST = 10


def shape_of(url: str) -> str:
    """Coarse on purpose, since a trap may vary anything: the first folder, and whether there is a query."""
    folder, slash, _ = path_of(url)[1:].partition("/")
    return f"{re.sub('[0-9]+', '0', folder[:40]) if slash else ''}/{'?' if '?' in url else ''}"


def ration(
    context: Context, task: Task, links: list[str], linked: Trail, on_new: Callable[[list[str]], None]
) -> tuple[list[str], list[str]]:
    """A page's links to queue, and those refused. Suspects are counted apart, so they crowd nothing out."""
    if context.job.max_pages is not None or not links:
        return links, []
    new = first_linked(context, links)
    if not linked.barren:
        on_new(new)
    pool = f"linked:{site_key(task.url)}:{_is_suspect(context, linked)}"
    excess = context.notes.increment(pool, len(new)) - MAX_LINKED_PAGES
    if excess <= 0 and task.depth < MAX_DEPTH:
        return links, []  # Not `new` alone: this task may have been killed before it queued them.
    room = max(0, len(new) - excess) if task.depth < MAX_DEPTH else 0
    return new[:room], new[room:]


def first_linked(context: Context, urls: Sequence[str]) -> list[str]:
    """Those that no link or sitemap has given before."""
    return [key.removeprefix("link:") for key in context.first_seen([f"link:{url}" for url in urls])]


def admit(context: Context, url: str, trail: Trail) -> None:
    """Raise if a page that a link led to is not worth a request."""
    if max(Counter(filter(None, path_of(url).split("/"))).values(), default=0) > MAX_REPEATS:
        raise RefusedError(REPEATS)
    for key, budget in _budgets(url).items() if _is_suspect(context, trail) else ():
        if context.notes.increment(key, _COST) > budget * _COST:
            raise RefusedError(TRAP, "a long run of pages like it brought no new picture")


def barren_run(
    context: Context, url: str, trail: Trail, title: str | None, images: Sequence[FetchedImage]
) -> int:
    """Record what the page brought, and return how many pages in a row are barren, this one included."""
    names = {image.sha256 if context.job.pixels else image.url for image in images}
    if context.first_seen([f"shown:{name}" for name in names if name]):
        context.notes.write(dict.fromkeys([*_budgets(url), f"barren:{site_key(url)}:{trail.parent}"], "0"))
        return 0
    if _is_suspect(context, trail) and context.first_seen([f"title:{title_words(title)}"]):
        for key in _budgets(url):
            context.notes.increment(key, 1 - _COST)
    return trail.barren + 1


def _is_suspect(context: Context, trail: Trail) -> bool:
    return trail.barren >= SUSPECT_AFTER and context.job.max_pages is None


def _budgets(url: str) -> dict[str, int]:
    site = site_key(url)
    return {f"barren:{site}:{shape_of(url)}": SHAPE_BUDGET, f"barren:{site}": SITE_BUDGET}

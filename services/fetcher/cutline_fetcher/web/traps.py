"""An end to endless links: calendars, faceted filters, paths that repeat.

A page is barren if it brings no picture that is new to the job. A link at the end of several barren pages
in a row is a suspect, and a site has a budget of suspects, in all and for each shape of address. A new
picture refills the budgets that led to it, so a blog's long run of "older posts" pages is never cut.
"""

import re
from collections import Counter
from collections.abc import Sequence

from cutline_common.errors import RefusedError
from cutline_common.ledger.notes import Notes
from cutline_common.messages import FetchedImage
from cutline_common.urls import path_of
from cutline_fetcher.tasks import Trail
from cutline_fetcher.web.guard import site_key

TRAP = "crawler trap"
SUSPECT_AFTER = 3
SHAPE_BUDGET = 1000
SITE_BUDGET = 3000
MAX_REPEATS = 5
MAX_LINKED_PAGES = 1_000_000


def shape_of(url: str) -> str:
    """Coarse on purpose, since a trap may vary anything: the first folder, and whether there is a query."""
    folder, slash, _ = path_of(url)[1:].partition("/")
    return f"{re.sub('[0-9]+', '0', folder[:40]) if slash else ''}/{'?' if '?' in url else ''}"


def admit(notes: Notes, url: str, trail: Trail, budgeted: bool) -> None:
    """Raise if a page that a link led to is not worth a request."""
    site = site_key(url)
    if max(Counter(filter(None, path_of(url).split("/"))).values(), default=0) > MAX_REPEATS:
        raise RefusedError(TRAP, "the path repeats itself")
    if not budgeted:
        return
    if trail.barren >= SUSPECT_AFTER and (
        notes.increment(f"barren:{site}:{shape_of(url)}") > SHAPE_BUDGET
        or notes.increment(f"barren:{site}") > SITE_BUDGET
    ):
        raise RefusedError(
            TRAP, "too many pages like it brought no new picture; --max-pages lifts this limit"
        )
    if notes.increment(f"linked:{site}") > MAX_LINKED_PAGES:
        raise RefusedError("too many pages", f"over {MAX_LINKED_PAGES:,} on one site; --max-pages lifts this")


def barren_run(notes: Notes, url: str, trail: Trail, images: Sequence[FetchedImage], pixels: bool) -> int:
    """Record the page's pictures, and return how many pages in a row are barren, this one included."""
    names = {image.sha256 if pixels else image.url for image in images} - {None}
    keys = [f"shown:{name[:24] if pixels else name}" for name in names if name]
    new = [key for key, taken in zip(keys, notes.reserve(keys), strict=True) if taken] if keys else []
    if not new:
        return trail.barren + 1
    site = site_key(url)
    budgets = (f"barren:{site}", f"barren:{site}:{shape_of(url)}", f"barren:{site}:{trail.parent}")
    notes.write(dict.fromkeys([*new, *budgets], "0"))
    return 0

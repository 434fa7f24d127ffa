"""Known pages that now refuse us, redirect or ask for a login.

One such page has been withdrawn or moved, and leaves the index. Most of a site at once means that a
login has expired, which must remove nothing. So each is set aside, and settled when the crawl is over.
"""

import re

from cutline_common.messages import Drop, Fetched, FetchedPage, Task
from cutline_common.urls import is_web
from cutline_fetcher.context import Context
from cutline_fetcher.reading import Reading, read
from cutline_fetcher.tasks import SETTLE_PHASE, Trail, chore
from cutline_fetcher.web.guard import site_key

_LOGIN_ADDRESS = re.compile(
    r"(?<![a-z])((log|sign)[_-]?[io]n|o?auth(orize|enticate)?|sso|saml)(?![a-z])", re.IGNORECASE
)

_OUTAGE_NOTICE = re.compile(
    r"(under|for|scheduled|en)\s+maintenance|maintenance\s+mode|temporarily\s+(unavailable|down|offline)"
    r"|be\s+(right\s+)?back\s+(soon|shortly)|database\s+connection|wartungs(arbeiten|modus)"
    r"|en\s+mantenimiento|in\s+manutenzione|em\s+manutenção|in\s+onderhoud|メンテナンス中|维护中",
    re.IGNORECASE,
)


def is_outage_notice(context: Context, html: str, reading: Reading, earlier: FetchedPage | None) -> bool:
    """Many sites send their maintenance page with status 200, in place of a page and all its pictures."""
    known = {image.url for image in earlier.images} if earlier else set()
    if not earlier or not known or len(reading.pictures) > 1 or not context.blobs.has("html", earlier.html):
        return False
    if any(known.intersection(picture.urls) for picture in reading.pictures):
        return False
    return bool(_OUTAGE_NOTICE.search(html)) and not _OUTAGE_NOTICE.search(context.blobs.html(earlier.html))


def is_login_wall(context: Context, task: Task, reading: Reading, earlier: FetchedPage | None) -> bool:
    """A login form that a start page redirects to, or that has taken the place of a page's pictures."""
    if earlier is None:
        trail = Trail.of(task)
        bare = reading.asks_password or not reading.pictures  # Single sign-on asks for the name first.
        return bare and trail.named and bool(trail.hops) and bool(_LOGIN_ADDRESS.search(task.url))
    if not reading.asks_password:
        return False
    known = {image.url for image in earlier.images}
    new = sum(known.isdisjoint(picture.urls) for picture in reading.pictures)
    lost = known.difference(*(picture.urls for picture in reading.pictures))
    if not lost or new > 1 or not context.blobs.has("html", earlier.html):
        return False
    # Many sites have a login box on every page.
    return not read(context.blobs.html(earlier.html), earlier.base_url, follow=False).asks_password


def set_aside(context: Context, task: Task, answer: str) -> Task:
    """`answer` is what came in place of the page: a reason, or the address that it redirects to."""
    context.notes.increment(_counter(task.url, answer))
    context.notes.increment(f"locked:{site_key(task.url)}")
    return chore("settle", task.url, task.source, SETTLE_PHASE, answer)


def count_open(context: Context, task: Task, earlier: FetchedPage) -> None:
    """A known page is still there. Front and login pages are often public, so they count for less."""
    telling = earlier.images and not Trail.of(task).named
    context.notes.increment(f"{'open' if telling else 'front'}:{site_key(task.url)}")


def settle(context: Context, task: Task) -> Fetched:
    site, answer = site_key(task.url), task.detail
    counts = context.notes.read(
        [_counter(task.url, answer), f"locked:{site}", f"open:{site}", f"front:{site}"]
    )
    alike, locked, still_open, fronts = (int(count or 0) for count in counts)
    if not still_open:
        site_wide = locked > 1 or not fronts
    else:
        # A crawl that logs in may find only its members' pages locked, however few they are.
        site_wide = alike > (1 if context.job.headers else still_open)
    if site_wide and not _has_moved(context, task.url, answer):
        detail = "other pages answer so too, as if a login had expired; its pictures stay in the index"
        return Fetched(drops=(Drop(what="page", url=task.url, reason="locked out", detail=detail),))
    return Fetched(gone=context.gone(task.url))


def _counter(url: str, answer: str) -> str:
    return f"locked:{site_key(url)}:{'redirect' if is_web(answer) else answer}"


def _has_moved(context: Context, url: str, answer: str) -> bool:
    """Whether all the page's pictures are now indexed under the address that it redirects to."""
    old, new = context.earlier(url), context.earlier(answer) if is_web(answer) else None
    if old is None or new is None:
        return False
    return {image.sha256 for image in old.images} <= {image.sha256 for image in new.images}

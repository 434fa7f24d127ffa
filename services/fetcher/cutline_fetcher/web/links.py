"""Where a crawl goes from a page: its links, or its redirect."""

import re
from functools import partial

from cutline_common.errors import RefusedError
from cutline_common.messages import Drop, Job, Task
from cutline_common.urls import is_web
from cutline_fetcher.context import Context
from cutline_fetcher.documents import may_be_page
from cutline_fetcher.reading import Reading
from cutline_fetcher.tasks import Trail, page_task, sitemap_task
from cutline_fetcher.web import branching, traps
from cutline_fetcher.web.guard import site_key
from cutline_fetcher.web.reply import MAX_REDIRECTS

OFF_SITE = "redirects to another site"
_REMEMBERED_LINKS = 20_000

_TRACKING = re.compile(
    r"(utm_\w+|fbclid|gclid|msclkid|mc_[ce]id|phpsessid|jsessionid|replytocom)=", re.IGNORECASE
)
_PATH_SESSION = re.compile(r";jsessionid=[^/?]*", re.IGNORECASE)
# Following such a link with the user's login would end it.
_LOG_OUT = re.compile(r"[/=_.:-](log|sign)[_-]?(out|off)(\.\w+)?/?($|[?&])", re.IGNORECASE)


def plain(url: str) -> str:
    """Without the parameters that track a visitor, which would make one page look like many."""
    path, mark, query = _PATH_SESSION.sub("", url).partition("?")
    kept = "&".join(part for part in query.split("&") if not _TRACKING.match(part))
    return f"{path}{mark}{kept}" if kept else path


def ends_login(job: Job, url: str) -> bool:
    return bool(job.headers and _LOG_OUT.search(url))


class Links:
    """Owes a task for each link. Most links are a site's menu again, so those owed lately are remembered."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._owed: set[str] = set()

    def follow(self, task: Task, reading: Reading, html: str, trail: Trail, least_phase: int) -> list[Drop]:
        """`trail` is that of the linked pages."""
        site, job, links = site_key(task.url), self._context.job, reading.links
        new = [link for link in links if link not in self._owed and is_web(link) and site_key(link) == site]
        urls = [
            url for url in dict.fromkeys(map(plain, new)) if may_be_page(url) and not ends_login(job, url)
        ]
        mark = partial(branching.mark_links, self._context, task, reading.title, html)
        urls, refused = traps.ration(self._context, task, urls, trail, mark)
        if urls:
            self._context.notes.add(
                [page_task(job, url, task.source, task.depth + 1, trail, least_phase) for url in urls]
            )
        if len(self._owed) > _REMEMBERED_LINKS:
            self._owed.clear()
        self._owed.update(new)
        return [Drop(what="page", url=url, reason=traps.TOO_MANY) for url in refused]


def redirect_task(context: Context, task: Task, target: str, inside: bool) -> Task:
    """The target is a task of its own, so it is read once however many addresses lead to it."""
    trail = Trail.of(task)
    hops = (*trail.hops, task.url)
    if target in hops or len(hops) > MAX_REDIRECTS:
        raise RefusedError("redirect loop")
    trail = trail._replace(hops=hops, inside=inside)
    if task.kind == "sitemap":
        return sitemap_task(context.job, target, task.source, trail)
    if site_key(target) != site_key(task.url) and not (trail.named or trail.listed):
        raise RefusedError(OFF_SITE, target[:200])
    return page_task(context.job, target, task.source, task.depth, trail)

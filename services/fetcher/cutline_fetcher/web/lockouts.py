"""Known pages that now refuse us, redirect or ask for a login.

One such page has been withdrawn or moved, and leaves the index. Most of a site at once means that a
login has expired, which must remove nothing. So each is set aside, and settled when the crawl is over.
So is a page that has gone blank, since a whole site that does so is behind a stand-in.
"""

from cutline_common.messages import Drop, Fetched, FetchedPage, Task
from cutline_common.urls import is_web
from cutline_fetcher.context import Context
from cutline_fetcher.tasks import SETTLE_PHASE, Trail, chore, page_task
from cutline_fetcher.web.guard import site_key
from cutline_fetcher.web.wording import title_words

_BLANK = "titled "
_AGAIN = "again:"


def set_aside(context: Context, task: Task, answer: str) -> Task:
    """`answer` is what came in place of the page: a reason, or the address that it redirects to."""
    context.notes.increment(_counter(task.url, answer))
    context.notes.increment(f"locked:{site_key(task.url)}")
    return chore("settle", task.url, task.source, SETTLE_PHASE, answer)


def set_blank_aside(context: Context, task: Task, title: str | None) -> Task:
    """Such a page has been counted as open, which it is unless the whole site answers with its title."""
    answer = _BLANK + title_words(title)
    if not Trail.of(task).named:
        context.notes.increment(_counter(task.url, answer))
    return chore("settle", task.url, task.source, SETTLE_PHASE, answer)


def read_again(context: Context, task: Task) -> Task:
    """For a page that is set aside, but has other pictures to show if it is taken out of the index."""
    trail = Trail.of(task)._replace(follow=False, parent="")
    again = page_task(context.job, task.url, task.source, task.depth, trail, SETTLE_PHASE + 1)
    return again.model_copy(update={"key": _AGAIN + task.url})


def has_stayed(context: Context, task: Task) -> bool:
    """Whether this task is to read a page again that was left in the index after all."""
    return task.key.startswith(_AGAIN) and context.earlier(task.url) is not None


def count_bare(context: Context, task: Task, title: str | None) -> None:
    """A page whose pictures only a sitemap names cannot go blank, but may give the stand-in's title too."""
    if not Trail.of(task).named:
        context.notes.increment(f"bare:{_counter(task.url, _BLANK + title_words(title))}")


def count_open(context: Context, task: Task, title: str | None, earlier: FetchedPage | None) -> None:
    """A page is still there. Front and login pages are often public, so they count for less."""
    site, named = site_key(task.url), Trail.of(task).named
    if named:
        context.notes.write({f"front title:{site}": _BLANK + title_words(title)})
    if earlier:
        context.notes.increment(f"{'open' if earlier.images and not named else 'front'}:{site}")


def settle(context: Context, task: Task) -> Fetched:
    site, answer = site_key(task.url), task.detail
    counts = context.notes.read(
        [_counter(task.url, answer), f"locked:{site}", f"open:{site}", f"front:{site}"]
    )
    alike, locked, still_open, fronts = (int(count or 0) for count in counts)
    if answer.startswith(_BLANK):
        front, bare = context.notes.read([f"front title:{site}", f"bare:{_counter(task.url, answer)}"])
        site_wide = alike > 1 and int(bare or 0) >= still_open and front in (None, answer)
    elif not still_open:
        site_wide = locked > 1 or not fronts
    else:
        # A crawl that logs in may find only its members' pages locked, however few they are.
        site_wide = alike > (1 if context.job.headers else still_open)
    if site_wide and not _has_moved(context, task.url, answer):
        detail = "other pages answer so too, as in an outage or an expired login; its pictures stay"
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

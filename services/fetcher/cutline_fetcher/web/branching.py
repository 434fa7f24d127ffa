"""An end to traps that invent a new picture for each page, and branch.

A page is a fan if it has a new picture and two new links, but says what an earlier page said, apart from
its numbers. A real site may have many fans, but they lead to pages that are none: twenty levels of nothing
but fans would be a million pages. So a sample of each level is read first, and the rest is put off. It is
read too, unless the sample went down all the levels and met hardly anything but fans.

Pages are judged by family, which is the wording of the fan that links to them. So a numbered gallery is not
cut along with a trap on the same site.
"""

from collections.abc import Sequence

from cutline_common.blobs import digest
from cutline_common.errors import RefusedError
from cutline_common.messages import Task
from cutline_fetcher.context import Context
from cutline_fetcher.web.guard import site_key
from cutline_fetcher.web.traps import TRAP
from cutline_fetcher.web.wording import page_words, title_words

LEVELS = 20
SAMPLE = 100
"""Pages of one level of one site."""
MOSTLY = 0.9
_LATER = "later:"
_LATER_PHASE = 2


def put_off(context: Context, task: Task) -> Task | None:
    """The task to run later in place of this one, if any. Raise if its turn has come, and it is in a trap."""
    level, family = _descent(context, task.url)
    if not level:
        return None
    site = site_key(task.url)
    if task.key.startswith(_LATER):
        groups = (site, f"{site}:{family}")
        if _is_wide_and_deep(context, site) and all(_is_mostly_fans(context, group) for group in groups):
            raise RefusedError(TRAP, "pages that differ only in their numbers branch without end")
        return None
    if level > LEVELS:
        # What is put off waits until all else is done, which a long row of pages would do once for each.
        if not _is_wide_and_deep(context, site):
            return None
    elif context.notes.increment(f"level:{site}:{level}") <= SAMPLE:
        _count(context, "sampled", site, family)
        return None
    return task.model_copy(update={"key": _LATER + task.url, "phase": _LATER_PHASE})


def mark_links(context: Context, task: Task, title: str | None, html: str, new: Sequence[str]) -> None:
    """For a page with a new picture, before its `new` links are queued."""
    if len(new) < 2 or context.job.depth is not None:
        return
    if context.first_seen([f"fan title:{title_words(title)}"]):
        return  # Most real pages end here, which spares reading their text.
    wording = digest(" ".join(sorted(page_words(html))).encode(errors="replace"))[:16]
    if context.first_seen([f"wording:{wording}"]):
        return
    level, family = _descent(context, task.url)
    if level and not task.key.startswith(_LATER):
        _count(context, "fans", site_key(task.url), family)
    context.notes.write({f"descent:{url}": f"{level + 1} {wording}" for url in new})


def _descent(context: Context, url: str) -> tuple[int, str]:
    """How many fans in a row led to a page, and the wording of the last."""
    level, _, family = (context.notes.read([f"descent:{url}"])[0] or "0").partition(" ")
    return int(level), family


def _count(context: Context, what: str, site: str, family: str) -> None:
    context.notes.increment(f"{what}:{site}")
    context.notes.increment(f"{what}:{site}:{family}")


def _is_wide_and_deep(context: Context, site: str) -> bool:
    return int(context.notes.read([f"level:{site}:{LEVELS}"])[0] or 0) > SAMPLE


def _is_mostly_fans(context: Context, group: str) -> bool:
    fans, sampled = (int(count or 0) for count in context.notes.read([f"fans:{group}", f"sampled:{group}"]))
    return fans > MOSTLY * sampled

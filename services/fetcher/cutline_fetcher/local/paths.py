"""What a path that the user named turns out to be, and the tasks that it calls for."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from cutline_common.batches import batched
from cutline_common.errors import RefusedError
from cutline_common.messages import Drop, Fetched, Task
from cutline_fetcher.context import Context
from cutline_fetcher.documents import (
    ARCHIVE_NAME,
    HEAD_BYTES,
    MAX_DOCUMENT_BYTES,
    PAGE_NAME,
    is_html,
    kind_of,
    unpacked,
)
from cutline_fetcher.local.site import LocalSite, read_file
from cutline_fetcher.tasks import BATCH, Trail, chore, file_task, revisit

_PERHAPS_PAGE_NAME = re.compile(r"^[^.]*$|\.(php\d?|aspx?|jsp|cfm|cgi|html?)(\?.*)?$", re.IGNORECASE)


def expand_path(context: Context, task: Task, site: LocalSite) -> Fetched:
    """Blocking: call it in a thread."""
    path = Path(task.url)
    if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises for a name that is too long.)
        return _expand_folder(context, task, site)
    if not PAGE_NAME.search(path.name) and os.path.isfile(path) and _is_archive(path):  # noqa: PTH113
        return Fetched(tasks=(chore("archive", task.url, task.source),))
    data = unpacked(read_file(task.url, MAX_DOCUMENT_BYTES)[0])
    kind = kind_of(data)
    if kind == "page" or (kind == "text" and PAGE_NAME.search(path.name)):
        trail = Trail(named=True, follow=context.job.depth is not None)
        page = file_task(context.job, site.url_of(task.url), task.source, 0, trail)
        return Fetched(tasks=(page, revisit(task.source, "file")))
    if kind == "other":
        raise RefusedError(
            "unknown kind of file", "it is binary (it has NUL bytes), or XML that is not a sitemap"
        )
    from cutline_fetcher.listings import expand

    trail = Trail(listed=True, follow=context.job.depth is not None, nesting=1)
    return expand(context, task, trail, kind, data).model_copy(update={"tasks": (revisit(task.source),)})


def _is_archive(path: Path) -> bool:
    from cutline_fetcher.archives import is_archive

    return is_archive(path)


def _expand_folder(context: Context, task: Task, site: LocalSite) -> Fetched:
    drops: list[Drop] = []
    tasks = (
        chore("archive", str(path), task.source)
        if ARCHIVE_NAME.search(path.name)
        else file_task(context.job, site.url_of(str(path)), task.source, 0, Trail())
        for path in _readable_files(Path(task.url), context.blobs.place, drops)
    )
    found = 0
    for batch in batched(tasks, BATCH):
        context.notes.add(batch)
        found += len(batch)
    # An unmounted disk looks like an empty folder, so an empty folder removes nothing.
    if not found:
        raise RefusedError("no pages", drops[0].detail if drops else "the folder has no HTML file or archive")
    return Fetched(tasks=(revisit(task.source, "file"),), drops=tuple(drops))


def _readable_files(top: Path, blobs: str, drops: list[Drop]) -> Iterator[Path]:
    """Pages and archives, leaving out hidden files, linked folders and Cutline's own store."""

    def report(error: OSError) -> None:
        url = os.fsencode(error.filename).decode(errors="replace")
        drops.append(Drop(what="page", url=url, reason="unreadable folder", detail=error.strerror or ""))

    store = str(Path(blobs).absolute())
    for folder, folders, names in os.walk(top, onerror=report):
        folders[:] = sorted(name for name in folders if name[0] != "." and f"{folder}{os.sep}{name}" != store)
        for name in sorted(name for name in names if name[0] != "."):
            if (
                PAGE_NAME.search(name)
                or ARCHIVE_NAME.search(name)
                or (_PERHAPS_PAGE_NAME.search(name) and _begins_as_html(Path(folder, name)))
            ):
                yield Path(folder, name)


def _begins_as_html(path: Path) -> bool:
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return is_html(file.read(HEAD_BYTES))
    except OSError:
        return False

"""WARC, ARC and WACZ files, read in three phases and with no network.

0. `scan` goes through each file once, and lists its captures in the job's `catalogue`.
1. `pages` reads each page by its offset, and `joining` finds its pictures in any of the files. Pages that
   `earlier` runs indexed are joined again if these files have pictures for them.
2. `copies` clears away the records that were copied out of files with no random access.
"""

from typing import TYPE_CHECKING

from cutline_common.blobs import Blobs
from cutline_common.ledger.notes import Notes
from cutline_common.messages import Fetched, Job, Task
from cutline_fetcher.archives.starts import is_archive

if TYPE_CHECKING:
    from collections.abc import Callable

    from cutline_common.index import PictureIndex

__all__ = ["Archives", "is_archive"]


class Archives:
    """Runs one job's archive tasks, from any number of threads."""

    def __init__(self, job: Job, notes: Notes, blobs: Blobs, index: "PictureIndex | None") -> None:
        # A crawl needs `is_archive` alone, and should not wait for warcio to load.
        from cutline_fetcher.archives.copies import Copies
        from cutline_fetcher.archives.earlier import Earlier
        from cutline_fetcher.archives.pages import PageReader
        from cutline_fetcher.archives.scan import Scanner
        from cutline_fetcher.context import Context

        copies, earlier = Copies(job, blobs), Earlier(index)
        pages = PageReader(Context(job, notes, blobs, index), copies, earlier)
        self._runners: dict[str, Callable[[Task], Fetched]] = {
            "archive": Scanner(notes, copies, earlier).scan,
            "archived page": pages.read,
            "earlier page": pages.rejoin,
            "archive copies": copies.delete,
        }

    def run(self, task: Task) -> Fetched:
        return self._runners[task.kind](task)

"""`cutline.Index`."""

import os
from collections.abc import Iterable
from types import TracebackType
from typing import Any, Self

from cutline.crews import ThisMachine, Workers
from cutline_common.index import PictureIndex, open_index
from cutline_common.index.records import Filters, Hit, Search
from cutline_common.ledger.status import JobStatus
from cutline_common.picture import checked

Source = str | os.PathLike[str]


class Index:
    """An index in a folder, or in OpenSearch. The first `add` creates it."""

    def __init__(self, place: Source | None = None, *, broker: str | None = None) -> None:
        self._named = None if place is None else os.fspath(place)
        self._place = self._named or "cutline-index"
        self._broker = broker
        self._opened: PictureIndex | None = None

    def add(
        self, *sources: Source | Iterable[Source], model: Source | Iterable[Source] = (), **options: Any
    ) -> JobStatus:
        """Index URLs, files and folders, and return when all is searchable.

        The options are those of `cutline index`, such as `depth` and `max_pages`. A source that cannot be
        read raises nothing: see `unread_sources` and `problems` in the result.
        """
        from cutline import background
        from cutline.pipeline.submitting import job_from

        if isinstance(options.get("headers"), dict):
            options["headers"] = tuple(options["headers"].items())
        job = job_from([text for each in sources for text in _texts(each)], **options)
        if self._broker:
            workers = Workers(self._broker, self._named, _texts(model))
            return workers.complete(workers.submit(job), lambda ledger, job: None)
        machine = ThisMachine(self._place, _texts(model))
        return background.run(machine.submit(job), self._place, machine.models)

    def search(
        self, query: str = "", limit: int = 10, *, offset: int = 0, keywords: bool = True, **filters: Any
    ) -> list[Hit]:
        """The best matches. The filters are fields of `Filters`, such as `has_caption=True`."""
        self._opened = self._opened or open_index(self._place, check_blobs=False)
        chosen = checked(Filters, **filters)
        search = checked(Search, query=query, limit=limit, offset=offset, keywords=keywords, filters=chosen)
        return list(self._opened.search(search).results)

    def close(self) -> None:
        if self._opened:
            self._opened.close()
            self._opened = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self.close()


def _texts(one_or_many: Source | Iterable[Source]) -> list[str]:
    many = [one_or_many] if isinstance(one_or_many, str | os.PathLike) else one_or_many
    return [os.fspath(each) for each in many]

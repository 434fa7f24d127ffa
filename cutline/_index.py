"""`cutline.Index`."""

import os
from collections.abc import Iterable
from types import TracebackType
from typing import Any, Self, TypeVar

from pydantic import ValidationError

from cutline.crews import ThisMachine, Workers
from cutline_common.errors import InputError
from cutline_common.index import PictureIndex, open_index
from cutline_common.index.records import Filters, Hit, Search
from cutline_common.ledger.status import JobStatus
from cutline_common.messages import Job
from cutline_common.picture import Record

Source = str | os.PathLike[str]


class Index:
    """An index in a folder, or in OpenSearch. The first `add` creates it."""

    def __init__(self, place: Source = "cutline-index", *, broker: str | None = None) -> None:
        self._place = os.fspath(place)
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
        from cutline_fetcher.sources import source_of

        if not (named := [source_of(source) for each in sources for source in _texts(each)]):
            raise InputError("name at least one source")
        if isinstance(options.get("headers"), dict):
            options["headers"] = tuple(options["headers"].items())
        job = _checked(Job, sources=named, **options)
        if self._broker:
            workers = Workers(self._broker, self._place, _texts(model))
            return workers.complete(workers.submit(job), lambda ledger, job: None)
        machine = ThisMachine(self._place, _texts(model))
        return background.run(machine.submit(job), self._place, machine.models)

    def search(
        self, query: str = "", limit: int = 10, *, offset: int = 0, keywords: bool = True, **filters: Any
    ) -> list[Hit]:
        """The best matches. The filters are fields of `Filters`, such as `has_caption=True`."""
        self._opened = self._opened or open_index(self._place, check_blobs=False)
        chosen = _checked(Filters, **filters)
        search = _checked(Search, query=query, limit=limit, offset=offset, keywords=keywords, filters=chosen)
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


R = TypeVar("R", bound=Record)


def _checked(record: type[R], **fields: Any) -> R:
    try:
        return record.model_validate(fields, extra="forbid")
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{first['loc'][0]}: {first['msg']}") from error

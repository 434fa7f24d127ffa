"""Records as a visitor sees them."""

from typing import Any, TypeVar

from cutline_common.index.records import Detail, Result
from cutline_common.ledger.status import JobStatus
from cutline_common.picture import Picture, Provenance

P = TypeVar("P", bound=Picture)


def without_paths(picture: P) -> P:
    """Each local file keeps its name and loses its folders."""
    changes: dict[str, Any] = {
        "page_url": _address(picture.page_url),
        "url": _address(picture.url),
        "urls": tuple(map(_address, picture.urls)),
        "page_capture": _capture(picture.page_capture),
        "image_capture": _capture(picture.image_capture),
    }
    if isinstance(picture, Result):
        changes["pages"] = tuple(map(_address, picture.pages))
    if isinstance(picture, Detail):
        changes["sightings"] = tuple(
            sighting.model_copy(update={"picture": without_paths(sighting.picture)})
            for sighting in picture.sightings
        )
    return picture.model_copy(update=changes)


def counts_only(job: JobStatus) -> JobStatus:
    return job.model_copy(update={"sources": (), "failures": (), "problems": ()})


def _address(url: str) -> str:
    return f"file:///{_name(url)}" if url.startswith("file:") else url


def _capture(capture: Provenance | None) -> Provenance | None:
    return capture and capture.model_copy(update={"file": _name(capture.file)})


def _name(path: str) -> str:
    return path.rpartition("/")[2]

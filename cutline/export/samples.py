"""A sample is a picture as a training script wants it: an upright JPEG, a caption and a flat record."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from cutline_common.batches import batched
from cutline_common.blobs import Blobs
from cutline_common.errors import RefusedError
from cutline_common.index import keys
from cutline_common.index.records import Result

AT_ONCE = 16


@dataclass(frozen=True)
class Sample:
    result: Result
    jpeg: bytes
    size: tuple[int, int]
    is_original: bool

    def record(self, key: str) -> dict[str, Any]:
        """With img2dataset's names. Loaders take each type from the first rows, so nothing is null."""
        result = self.result
        return {
            "key": key,
            "id": result.id,
            "url": result.url,
            "caption": result.caption or "",
            "caption_score": result.caption_score or 0.0,
            "credit": result.credit or "",
            "alt": result.alt or "",
            "keywords": ", ".join(keyword.word for keyword in result.keywords),
            "is_photo": bool(result.is_photo),
            "photo_score": result.photo_score or 0.0,
            "width": self.size[0],
            "height": self.size[1],
            "original_width": result.width or 0,
            "original_height": result.height or 0,
            "sha256": result.sha256 or "",
            "page_url": result.page_url,
            "page_title": result.page_title or "",
            "language": result.language or "",
            "captured_at": result.captured_at.isoformat(timespec="seconds") if result.captured_at else "",
            "status": "success",
        }


def samples_of(results: Iterable[Result], blobs: Blobs, with_uncaptioned: bool) -> Iterator[Sample | str]:
    """For each result in turn, its sample or the reason why it has none. Threads hide a bucket's delay."""

    def load(result: Result) -> Sample | str:
        if not result.caption and not with_uncaptioned:
            return "no caption"
        return _sample(result, blobs)

    with ThreadPoolExecutor(4) as pool:
        for batch in batched(results, AT_ONCE):
            yield from pool.map(load, batch)


def _sample(result: Result, blobs: Blobs) -> Sample | str:
    from cutline.export.jpegs import plain_jpeg

    if not result.sha256 or not result.has_thumbnail:
        return "no pixels"
    if result.id == keys.pair(result.sha256, result.url):
        return "placeholder image"
    reason = "stored image is missing"
    for shelf in ("originals", "thumbnails"):
        if (data := blobs.get(shelf, result.sha256)) is not None:
            try:
                return Sample(result, *plain_jpeg(data), is_original=shelf == "originals")
            except RefusedError as error:
                reason = error.reason
    return reason

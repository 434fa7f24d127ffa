"""Measures in the blob store, so that an image is decoded once however many pages show it."""

from collections.abc import Iterator, Sequence

from pydantic import ValidationError

from cutline_common.blobs import Blobs
from cutline_common.errors import StoreError
from cutline_image_scorer.measures import Measures, measure_each


def stored_measures(blobs: Blobs, sha256: str) -> Measures | None:
    record = blobs.get("measures", sha256)
    try:
        return Measures.model_validate_json(record) if record else None
    except ValidationError as error:
        raise StoreError(
            f"the measures of image {sha256} in {blobs.place} are damaged, or from a newer Cutline"
        ) from error


def measure_once(blobs: Blobs, hashes: Sequence[str]) -> dict[str, Measures]:
    """The writes are in an order that leaves nothing half done if the process dies between any two."""
    found: dict[str, Measures] = {}
    missing = Measures(refusal=("image bytes missing", blobs.place))

    def unmeasured() -> Iterator[tuple[str, bytes]]:
        for sha256 in hashes:
            if measures := stored_measures(blobs, sha256):
                found[sha256] = measures
            elif (data := blobs.get("incoming", sha256)) is not None:
                yield sha256, data
            else:
                # Another worker may have finished with it between the two reads.
                found[sha256] = stored_measures(blobs, sha256) or missing

    for sha256, measures, thumbnail in measure_each(unmeasured()):
        if thumbnail:
            blobs.put("thumbnails", sha256, thumbnail)
        blobs.put("measures", sha256, measures.model_dump_json().encode())
        found[sha256] = measures
    for sha256, measures in found.items():
        if measures is not missing:
            blobs.delete("incoming", sha256)
    return found

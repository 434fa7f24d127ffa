"""All that one decode of an image yields. It depends on no model, so any model can score it later."""

from typing import Literal

from pydantic import ValidationError

from cutline_common.blobs import Blobs
from cutline_common.errors import RefusedError, StoreError
from cutline_common.imaging import decode, is_svg, to_jpeg
from cutline_common.likeness import fingerprint
from cutline_common.messages import Embedded
from cutline_common.picture import Record
from cutline_image_scorer.embedded import embedded_text
from cutline_image_scorer.factors import factors_of


class Measures(Record):
    format_version: Literal[1] = 1
    refusal: tuple[str, str] | None = None
    """The reason and the detail, if the bytes are unusable."""
    format: str = ""
    width: int | None = None
    height: int | None = None
    factors: dict[str, float] = {}
    """Empty for SVG, which has no pixels."""
    fingerprint: str | None = None
    embedded: Embedded | None = None


def measure(data: bytes) -> tuple[Measures, bytes | None]:
    """The measures and the thumbnail."""
    if is_svg(data):
        return Measures(format="svg"), None
    try:
        decoded = decode(data)
    except RefusedError as error:
        return Measures(refusal=(error.reason, error.detail)), None
    measures = Measures(
        format=decoded.format,
        width=decoded.width,
        height=decoded.height,
        factors=factors_of(decoded),
        fingerprint=fingerprint(decoded),
        embedded=embedded_text(decoded),
    )
    return measures, to_jpeg(decoded.image)


def measures_of(data: bytes) -> Measures:
    """Only what a model needs. Unusable bytes raise RefusedError."""
    return Measures(format="svg") if is_svg(data) else Measures(factors=factors_of(decode(data)))


def stored_measures(blobs: Blobs, sha256: str) -> Measures | None:
    record = blobs.get("measures", sha256)
    try:
        return Measures.model_validate_json(record) if record else None
    except ValidationError as error:
        raise StoreError(
            f"the measures of image {sha256} in {blobs.place} are damaged, or from a newer Cutline"
        ) from error


def measure_once(blobs: Blobs, sha256: str) -> Measures:
    """The writes are in an order that leaves nothing half done if the process dies between any two."""
    measures = stored_measures(blobs, sha256)
    if measures is None:
        data = blobs.get("incoming", sha256)
        if data is None:
            # Another worker may have finished with it between the two reads.
            return stored_measures(blobs, sha256) or Measures(refusal=("image bytes missing", blobs.place))
        measures, thumbnail = measure(data)
        if thumbnail:
            blobs.put("thumbnails", sha256, thumbnail)
        blobs.put("measures", sha256, measures.model_dump_json().encode())
    blobs.delete("incoming", sha256)
    return measures

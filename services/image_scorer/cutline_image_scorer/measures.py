"""All that one decode of an image yields. It depends on no model, so any model can score it later."""

from collections.abc import Iterable, Iterator
from typing import Literal

from cutline_common.errors import RefusedError
from cutline_common.imaging import Decoded, decode, is_svg, to_jpeg
from cutline_common.likeness import fingerprint
from cutline_common.messages import Embedded
from cutline_common.picture import Record
from cutline_image_scorer.embedded import embedded_text
from cutline_image_scorer.factors import factors_of

BATCH = 16
_MOST_HELD = 6_000_000
"""Bytes and pixels of the originals in a batch, since Pillow's files hold on to them."""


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


Measured = tuple[str, Measures, bytes | None]
"""A file's key, its measures and its thumbnail."""


def measure_each(files: Iterable[tuple[str, bytes]]) -> Iterator[Measured]:
    """Not in order. A few images go through each step together, which keeps its code in the CPU's cache."""
    batch: dict[str, Decoded] = {}
    held = 0
    for key, data in files:
        if is_svg(data):
            yield key, Measures(format="svg"), None
            continue
        try:
            batch[key] = decode(data)
        except RefusedError as error:
            yield key, Measures(refusal=(error.reason, error.detail)), None
            continue
        held += len(data) + _bulk(batch[key])
        if len(batch) == BATCH or held > _MOST_HELD:
            yield from _measured(batch)
            batch, held = {}, 0
    yield from _measured(batch)


def _bulk(decoded: Decoded) -> int:
    """A small PNG can unpack to megabytes of text."""
    texts = (value for value in decoded.file.info.values() if isinstance(value, str | bytes))
    return decoded.width * decoded.height + sum(map(len, texts))


def _measured(batch: dict[str, Decoded]) -> Iterator[Measured]:
    factors = {key: factors_of(decoded) for key, decoded in batch.items()}
    fingerprints = {key: fingerprint(decoded) for key, decoded in batch.items()}
    embedded = {key: embedded_text(decoded) for key, decoded in batch.items()}
    thumbnails = {key: to_jpeg(decoded.image) for key, decoded in batch.items()}
    for key, decoded in batch.items():
        measures = Measures(
            format=decoded.format,
            width=decoded.width,
            height=decoded.height,
            factors=factors[key],
            fingerprint=fingerprints[key],
            embedded=embedded[key],
        )
        yield key, measures, thumbnails[key]


def measures_of(data: bytes) -> Measures:
    """Only what a model needs. Unusable bytes raise RefusedError."""
    return Measures(format="svg") if is_svg(data) else Measures(factors=factors_of(decode(data)))

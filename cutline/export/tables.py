"""JSON Lines and Parquet, with a row for each picture."""

from collections.abc import Iterable, Sequence
from importlib.util import find_spec
from io import BufferedIOBase
from typing import Any, BinaryIO

from cutline_common.batches import batched
from cutline_common.errors import MissingExtraError
from cutline_common.index.records import Result
from cutline_common.terminal import json_line

ROW_GROUP = 5_000
_FIELDS = set(Result.model_fields)


def has_parquet() -> bool:
    return find_spec("pyarrow") is not None


def write_json_lines(results: Iterable[Result], file: BinaryIO | BufferedIOBase) -> None:
    for result in results:
        file.write(json_line(result.model_dump_json(include=_FIELDS)).encode() + b"\n")


def write_parquet(results: Iterable[Result], file: BinaryIO) -> None:
    if not has_parquet():
        raise MissingExtraError("parquet", "Parquet")
    import pyarrow as pa
    from pyarrow.parquet import ParquetWriter

    schema, rows = _schema(), (result.model_dump() for result in results)
    with ParquetWriter(file, schema) as writer:
        for group in batched(rows, ROW_GROUP):
            writer.write_table(pa.Table.from_pylist(group, schema))


def write_flat_parquet(rows: Sequence[dict[str, Any]], file: BinaryIO) -> None:
    """For rows with no nulls and no empty lists, whose types can be seen."""
    import pyarrow as pa
    from pyarrow.parquet import write_table

    write_table(pa.Table.from_pylist(rows), file)


def _schema() -> Any:
    """Stated, since a column that is null throughout one export must keep its type."""
    import pyarrow as pa

    text, score, flag, number, time = (
        pa.string(),
        pa.float64(),
        pa.bool_(),
        pa.int64(),
        pa.timestamp("us", "UTC"),
    )
    provenance = pa.struct({"file": text, "offset": number, "captured_at": time, "replay_url": text})
    return pa.schema(
        {
            **dict.fromkeys(("id", "url", "caption", "credit", "alt", "role", "format", "sha256"), text),
            **dict.fromkeys(("page_url", "page_title", "language"), text),
            **dict.fromkeys(("caption_score", "photo_score"), score),
            **dict.fromkeys(("is_photo", "no_ai", "has_thumbnail"), flag),
            **dict.fromkeys(("width", "height", "page_count"), number),
            **dict.fromkeys(("urls", "pages"), pa.list_(text)),
            **dict.fromkeys(("page_capture", "image_capture"), provenance),
            "captured_at": time,
            "captions": pa.list_(pa.struct({"text": text, "kind": text, "score": score})),
            "keywords": pa.list_(pa.struct({"word": text, "score": score})),
            "correction": pa.struct({"caption": text, "is_photo": flag}),
            # Not a map, which the `datasets` package cannot read.
            "models": pa.struct({"image": text, "caption": text, "keywords": text}),
        }
    )

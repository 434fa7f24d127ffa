"""WebDataset shards as img2dataset lays them out, and Hugging Face's imagefolder."""

import io
import json
import tarfile
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from cutline.export.places import durable
from cutline.export.samples import Sample
from cutline.export.tables import has_parquet, write_flat_parquet
from cutline_common.terminal import json_line

SHARD_SIZE = 10_000


def write_webdataset(samples: Iterable[Sample], folder: Path) -> None:
    for shard, members in groupby(_keyed(samples), key=lambda keyed: keyed[0][:-4]):
        records = []
        with durable(folder / f"{shard}.tar") as file, tarfile.open(fileobj=file, mode="w") as tar:
            for key, sample in members:
                records.append(record := sample.record(key))
                _add(tar, f"{key}.jpg", sample.jpeg)
                _add(tar, f"{key}.txt", record["caption"].encode())
                _add(tar, f"{key}.json", _json(record))
        if has_parquet():
            with durable(folder / f"{shard}.parquet") as file:
                write_flat_parquet(records, file)


def write_imagefolder(samples: Iterable[Sample], folder: Path) -> None:
    with durable(folder / "metadata.jsonl") as metadata:
        for key, sample in _keyed(samples):
            (folder / f"{key}.jpg").write_bytes(sample.jpeg)
            record = sample.record(key)
            metadata.write(
                _json({"file_name": f"{key}.jpg", "text": record.pop("caption"), **record}) + b"\n"
            )


def _keyed(samples: Iterable[Sample]) -> Iterator[tuple[str, Sample]]:
    """Five digits of shard, and four of position."""
    for number, sample in enumerate(samples):
        shard, position = divmod(number, SHARD_SIZE)
        yield f"{shard:05}{position:04}", sample


def _add(tar: tarfile.TarFile, name: str, data: bytes) -> None:
    member = tarfile.TarInfo(name)
    member.size = len(data)
    tar.addfile(member, io.BytesIO(data))


def _json(record: dict[str, Any]) -> bytes:
    return json_line(json.dumps(record, ensure_ascii=False)).encode()

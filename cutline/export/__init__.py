"""Writing an index's pictures as a table or a data set, a row at a time."""

import gzip
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from cutline.export import folders, places, tables
from cutline.export.samples import Sample, samples_of
from cutline_common.blobs import Blobs
from cutline_common.index.records import Result


@dataclass
class Export:
    """One export, and the count of what went into it."""

    with_noai: bool = False
    with_uncaptioned: bool = False
    """Of image-text pairs only. A table has every picture."""
    written: int = 0
    thumbnails: int = 0
    left_out: Counter[str] = field(default_factory=Counter)

    def to_stream(self, results: Iterable[Result], stream: BinaryIO) -> None:
        tables.write_json_lines(self._rows(results), stream)

    def to_file(self, results: Iterable[Result], form: str, path: Path, overwrite: bool) -> None:
        with places.new_file(path, overwrite) as file:
            if form == "parquet":
                tables.write_parquet(self._rows(results), file)
            elif path.suffix.lower() == ".gz":
                with gzip.GzipFile(filename="", mode="wb", compresslevel=6, fileobj=file, mtime=0) as packed:
                    tables.write_json_lines(self._rows(results), packed)
            else:
                self.to_stream(results, file)

    def to_folder(
        self, results: Iterable[Result], blobs: Blobs, form: str, path: Path, overwrite: bool
    ) -> None:
        write = folders.write_webdataset if form == "webdataset" else folders.write_imagefolder
        with places.new_folder(path, overwrite) as draft:
            write(self._samples(results, blobs), draft)

    def _permitted(self, results: Iterable[Result]) -> Iterator[Result]:
        for result in results:
            if result.no_ai and not self.with_noai:
                self.left_out["marked noai or noimageai"] += 1
            else:
                yield result

    def _rows(self, results: Iterable[Result]) -> Iterator[Result]:
        for result in self._permitted(results):
            self.written += 1
            yield result

    def _samples(self, results: Iterable[Result], blobs: Blobs) -> Iterator[Sample]:
        for sample in samples_of(self._permitted(results), blobs, self.with_uncaptioned):
            if isinstance(sample, str):
                self.left_out[sample] += 1
            else:
                self.written += 1
                self.thumbnails += not sample.is_original
                yield sample

"""Getting a record back after the scan.

A file that was gzipped whole, or deflated into a zip, can only be read from its start. To keep the time
linear, the scan copies its pages and pictures to the blob store, and a last task deletes those copies.
"""

from collections.abc import Sequence
from io import BytesIO

from cutline_common.blobs import Blobs, digest
from cutline_common.errors import RefusedError
from cutline_common.messages import Fetched, Job, Task
from cutline_fetcher.archives.captures import Capture, capture_of
from cutline_fetcher.archives.records import Damage, Record, read_records
from cutline_fetcher.archives.tape import Tape
from cutline_fetcher.archives.volumes import open_volume


class Copies:
    def __init__(self, job: Job, blobs: Blobs) -> None:
        self._job = job
        self._blobs = blobs

    def put(self, capture: Capture, raw: bytes) -> str:
        key = self._key(capture)
        self._blobs.put("incoming", key, raw)
        return key

    def deletion(self, keys: Sequence[str], scan: Task) -> Task:
        return Task(
            key=f"archive copies:{keys[0]}:{len(keys)}",
            kind="archive copies",
            url=scan.url,
            source=scan.source,
            phase=2,
            cleans_up=True,
            is_page=False,
            detail=" ".join(keys),
        )

    def delete(self, task: Task) -> Fetched:
        for key in task.detail.split():
            self._blobs.delete("incoming", key)
        return Fetched()

    def record_of(self, capture: Capture) -> Record:
        """From the archive itself where that has random access, and otherwise from the copy."""
        if capture.direct:
            with open_volume(capture.volume) as tape:
                tape.seek(capture.offset)
                return _expected(tape, capture)
        if (raw := self._blobs.get("incoming", self._key(capture))) is None:
            raise RefusedError(
                "unreadable archive", "the record's working copy is gone: index the file again"
            )
        return _expected(Tape(BytesIO(raw).read), capture)

    def _key(self, capture: Capture) -> str:
        return digest(f"{self._job.id} {capture.address}".encode())


def _expected(tape: Tape, capture: Capture) -> Record:
    record = next(read_records(tape, lambda _: True), None)
    if isinstance(record, Damage):
        raise RefusedError(record.reason, record.cause)
    found = record and capture_of(record, capture.volume)
    if not record or not found or (found.url, found.time) != (capture.url, capture.time):
        raise RefusedError("unreadable archive", "the file has changed since it was scanned")
    return record

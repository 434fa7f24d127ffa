"""One pass over an archive: list its captures, and owe a task for each page.

A task reads one slice of a file and hands on the next as a new task, so an interrupted scan loses one
slice at most, and each piece of damage is counted once.
"""

import json
import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from cutline_common.errors import RefusedError
from cutline_common.ledger.notes import Notes
from cutline_common.messages import Drop, Fetched, Task
from cutline_fetcher.archives.captures import Capture, capture_of, has_failed, is_other_type
from cutline_fetcher.archives.catalogue import enter
from cutline_fetcher.archives.copies import Copies
from cutline_fetcher.archives.earlier import Earlier
from cutline_fetcher.archives.records import MAX_RECORD, Damage, Record, Spot, read_records
from cutline_fetcher.archives.volumes import members, open_volume, shown_name

SLICE_BYTES = 64 << 20
BATCH = 500
MAX_DAMAGE = 1000
"""Damaged records in one slice, after which the rest of the file is given up."""


def damage_at(volume: str, spot: Spot, reason: str, cause: str) -> Drop:
    detail = f"at offset {spot.offset + spot.inside}: {cause}"
    return Drop(what="record", url=shown_name(volume), reason=reason, detail=detail)


@dataclass(frozen=True)
class Scanner:
    notes: Notes
    copies: Copies
    earlier: Earlier

    def scan(self, task: Task) -> Fetched:
        volume, start = json.loads(task.detail) if task.detail else (Path(task.url).as_uri(), 0)
        piece = _Slice(task, volume, self)
        try:
            if not task.detail and (inside := members(volume)):
                return Fetched(tasks=tuple(_scan_from(task, member, 0) for member in inside))
            following = piece.read(start)
        except RefusedError as error:
            piece.drops.append(
                Drop(what="source", url=shown_name(volume), reason=error.reason, detail=error.detail)
            )
            following = None
        piece.flush()
        tasks = () if following is None else (_scan_from(task, volume, following),)
        return Fetched(tasks=tasks, drops=tuple(piece.drops))


def _scan_from(task: Task, volume: str, offset: int) -> Task:
    detail = json.dumps([volume, offset])
    return task.model_copy(update={"key": f"archive:{detail}", "detail": detail})


def _needs_copy(record: Record) -> bool:
    return not record.spot.direct and not is_other_type(record)


@lru_cache(maxsize=64)
def _failed_reply(volume: str, status: str) -> Drop:
    """One object for all such replies, of which a file may hold millions."""
    reason = f"HTTP {status}" if re.fullmatch("[1-5][0-9][0-9]", status) else "no HTTP status"
    return Drop(what="record", url=shown_name(volume), reason=reason, routine=True)


class _Slice:
    def __init__(self, task: Task, volume: str, scanner: Scanner) -> None:
        self._task = task
        self._volume = volume
        self._notes = scanner.notes
        self._copies = scanner.copies
        self._earlier = scanner.earlier
        self._entries: list[tuple[Capture, str]] = []
        self._tasks: list[Task] = []
        self._copied: list[str] = []
        self._damaged = 0
        self.drops: list[Drop] = []

    def read(self, start: int) -> int | None:
        """Return where the next slice begins, if there is one."""
        is_archive = start > 0
        with open_volume(self._volume) as tape:
            tape.seek(start)
            for item in read_records(tape, _needs_copy):
                if isinstance(item, Damage):
                    self._report(item)
                    is_archive = is_archive or item.reason == "cut-off archive"
                elif item.spot.direct and item.spot.offset >= start + SLICE_BYTES:
                    return item.spot.offset
                else:
                    self._take(item)
                    is_archive = True
        if not is_archive:
            cause = self.drops[0].detail if self.drops else "it is empty"
            self.drops.clear()
            raise RefusedError("not a web archive", cause)
        return None

    def flush(self) -> None:
        if self._entries:
            enter(self._notes, self._entries)
        images = [capture for capture, _ in self._entries if capture.kind != "page"]
        for page_id, url in self._earlier.pages_wanting(images).items():
            self._owe("earlier page", page_id, url, page_id)
        if self._copied:
            self._tasks.append(self._copies.deletion(self._copied, self._task))
        if self._tasks:
            self._notes.add(self._tasks)
        self._entries, self._tasks, self._copied = [], [], []

    def _report(self, damage: Damage) -> None:
        self.drops.append(damage_at(self._volume, damage.spot, damage.reason, damage.cause))
        self._damaged += 1
        if self._damaged >= MAX_DAMAGE:
            stop = damage.spot.offset + damage.spot.inside
            raise RefusedError("too much damage", f"{MAX_DAMAGE} bad records; stopped at offset {stop}")

    def _take(self, record: Record) -> None:
        try:
            capture = capture_of(record, self._volume)
            if capture and record.size > MAX_RECORD:
                raise RefusedError("too large", f"{capture.url} is over {MAX_RECORD >> 20} MB")
        except RefusedError as error:
            self._report(Damage(record.spot, error.reason, error.detail))
            return
        if capture is None:
            if has_failed(record):
                self.drops.append(_failed_reply(self._volume, record.status or ""))
            return
        if record.raw and not capture.revisit and not capture.location:
            self._copied.append(self._copies.put(capture, record.raw))
        self._entries.append((capture, record.fields.get("warc-record-id", "").strip("<>")))
        if capture.kind == "page":
            self._owe("archived page", capture.address, capture.url, capture.to_json())
        if len(self._entries) >= BATCH:
            self.flush()

    def _owe(self, kind: str, name: str, url: str, detail: str) -> None:
        source = self._task.source
        self._tasks.append(
            Task(key=f"{kind}:{name}", kind=kind, url=url, source=source, phase=1, detail=detail)
        )

"""A job as the command line, the API and the web page show it."""

from collections import Counter
from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Literal

from cutline_common.ledger import counters
from cutline_common.ledger.entries import JobState, Ledger
from cutline_common.ledger.jobs import record_of
from cutline_common.messages import Drop
from cutline_common.picture import Record

PROBLEMS_RETURNED = 100

Watcher = Callable[[Ledger, str], None]
"""Called with a job's id, again and again while the job runs."""


class Tally(Record):
    what: str
    reason: str
    count: int


class JobStatus(Record):
    id: str
    sources: tuple[str, ...]
    """Empty for a rescore."""
    state: Literal["unfinished", "finished"]
    started_at: datetime
    finished_at: datetime | None
    owed: int
    """Pages and sources still to be worked on. It grows as links are found."""
    pages: int
    pictures: int
    photographs: int
    captions: int
    outages: int = 0
    """How often a page had to wait for an unusable index, blob store or disk."""
    skipped: tuple[Tally, ...]
    failed: tuple[Tally, ...]
    """Set aside after three tries; `cutline retry` takes them up again."""
    failures: tuple[Drop, ...] = ()
    """The first of those that are set aside."""
    problems: tuple[Drop, ...] = ()
    """The first skips and failures as they happened, routine ones apart."""

    @property
    def unread_sources(self) -> int:
        return sum(tally.count for tally in (*self.skipped, *self.failed) if tally.what == "source")


def status_of(ledger: Ledger, state: JobState, problems: int = 0) -> JobStatus:
    record, counts = record_of(ledger, state.id), ledger.counts(state.id)
    failures = [Drop.model_validate_json(line) for line in ledger.failures(state.id, problems)]
    logged = [Drop.model_validate_json(line) for line in ledger.log(state.id, 0, problems)]
    return JobStatus(
        id=state.id,
        sources=record.job.sources,
        state="finished" if state.finished else "unfinished",
        started_at=record.started_at,
        finished_at=record.finished_at if state.finished else None,
        owed=state.open + state.held,
        pages=counts.get(counters.PAGES, 0),
        pictures=counts.get(counters.PICTURES, 0),
        photographs=counts.get(counters.PHOTOGRAPHS, 0),
        captions=counts.get(counters.CAPTIONS, 0),
        outages=sum(n for (_, reason), n in counters.named(counts, "retried") if reason == counters.OUTAGE),
        skipped=_tallies(counts, "skipped"),
        failed=_tallies(counts, "failed"),
        failures=tuple(failures),
        problems=tuple(logged),
    )


def _tallies(counts: Mapping[str, int], family: str) -> tuple[Tally, ...]:
    totals: Counter[tuple[str, str]] = Counter()
    for (_stage, what, reason), n in counters.named(counts, family):
        totals[what, reason] += n
    return tuple(Tally(what=what, reason=reason, count=n) for (what, reason), n in totals.most_common())

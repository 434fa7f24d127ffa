"""The life of a job, on either ledger: submitted, released phase by phase, finished."""

import secrets
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime

from cutline_common.blobs import digest
from cutline_common.errors import InputError
from cutline_common.ledger.counters import PAGES_READ, skipped
from cutline_common.ledger.entries import FETCHER, JobState, Ledger
from cutline_common.messages import Job, Task
from cutline_common.picture import Record

RELEASE_AT_ONCE = 5_000
KEPT_JOBS = 200
CANCELLED = "cancelled"


class JobRecord(Record):
    job: Job
    recipe: str
    """Equal for two runs of the same command."""
    models: tuple[str, ...] = ()
    """On one machine, the choices that the job began with, for `retry`."""
    keywords: str | None = None
    """Likewise its keyword model. That runs after the job, so the job can be resumed with another."""
    started_at: datetime
    finished_at: datetime | None = None


def record_of(ledger: Ledger, job: str) -> JobRecord:
    if (text := ledger.record(job)) is None:
        raise InputError(f"there is no job {job!r}; cutline status lists them")
    return JobRecord.model_validate_json(text)


def submit(
    ledger: Ledger,
    job: Job,
    seeds: Sequence[Task],
    models: Mapping[str, str] | None = None,
    keywords: str | None = None,
) -> Job:
    """Start a job, or take up the unfinished one that has the same sources, options and models.

    `models` gives the version of each choice.
    """
    models = models or {}
    recipe = digest(" ".join([job.model_dump_json(), *models.values()]).encode())
    states = ledger.states()
    for age, state in enumerate(reversed(states)):
        record = record_of(ledger, state.id)
        if record.recipe == recipe and not state.finished and not is_cancelled(ledger, state.id):
            return record.job
        if record.recipe == recipe or age >= KEPT_JOBS:
            ledger.forget(state.id)
    now = datetime.now(UTC)
    job = job.model_copy(update={"id": f"{now:%Y%m%d-%H%M%S-%f}"[:-3] + secrets.token_hex(2)})
    record = JobRecord(job=job, recipe=recipe, models=tuple(models), keywords=keywords, started_at=now)
    ledger.create(job.id, record.model_dump_json(), seeds)
    advance(ledger, job.id, lambda: None)
    return job


def cancel(ledger: Ledger, job: str) -> None:
    """Fetch no more. What is fetched is still indexed, and the job then finishes."""
    ledger.notes(job).write({CANCELLED: "1"})


def is_cancelled(ledger: Ledger, job: str) -> bool:
    return ledger.notes(job).read([CANCELLED]) != [None]


def advance(ledger: Ledger, job: str, before_finishing: Callable[[], None]) -> None:
    """If the job has nothing open, release its next held tasks or finish it. Any worker may call this."""
    while (state := ledger.state(job)) and state.is_idle:
        if state.held:
            _release(ledger, state)
        else:
            before_finishing()
            _finish(ledger, state)


def _release(ledger: Ledger, state: JobState) -> None:
    """Admit no more pages than `max_pages` has room for. A dead link leaves its room to the next turn."""
    held = ledger.held(state.id, RELEASE_AT_ONCE)
    pages = [key for key, is_page in held if is_page]
    if is_cancelled(ledger, state.id):
        counts = {skipped(FETCHER, "page", CANCELLED): len(pages)} if pages else {}
        ledger.release(state, [key for key, is_page in held if not is_page], pages, counts)
        return
    limit = record_of(ledger, state.id).job.max_pages
    room = len(pages) if limit is None else max(0, limit - ledger.counts(state.id).get(PAGES_READ, 0))
    admit = [key for key, is_page in held if not is_page] + pages[:room]
    refuse = [] if room else pages
    counts = {skipped(FETCHER, "page", "over --max-pages"): len(refuse)} if refuse else {}
    ledger.release(state, admit, refuse, counts)


def _finish(ledger: Ledger, state: JobState) -> None:
    record = record_of(ledger, state.id).model_copy(update={"finished_at": datetime.now(UTC)})
    without_logins = record.job.model_copy(update={"headers": (), "proxy": None})
    final = record.model_copy(update={"job": without_logins})
    ledger.finish(state, record.model_dump_json(), final.model_dump_json())

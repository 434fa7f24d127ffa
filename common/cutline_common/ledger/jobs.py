"""The life of a job, on either ledger: submitted, released phase by phase, finished."""

import secrets
from collections.abc import Callable, Sequence
from datetime import UTC, datetime

from cutline_common.blobs import digest
from cutline_common.ledger.counters import PAGES_READ, skipped
from cutline_common.ledger.entries import FETCHER, JobState, Ledger
from cutline_common.messages import Job, Task
from cutline_common.picture import Record

RELEASE_AT_ONCE = 5_000
KEPT_JOBS = 200


class JobRecord(Record):
    job: Job
    recipe: str
    """Equal for two runs of the same command."""
    started_at: datetime
    finished_at: datetime | None = None


def record_of(state: JobState) -> JobRecord:
    return JobRecord.model_validate_json(state.record)


def submit(ledger: Ledger, job: Job, seeds: Sequence[Task], models: Sequence[str] = ()) -> Job:
    """Start a job, or take up the unfinished one that has the same sources, options and model versions."""
    recipe = digest(" ".join([job.model_dump_json(), *models]).encode())
    states = ledger.states()
    for age, state in enumerate(reversed(states)):
        record = record_of(state)
        if record.recipe == recipe and not state.finished:
            return record.job
        if record.recipe == recipe or age >= KEPT_JOBS:
            ledger.forget(state.id)
    now = datetime.now(UTC)
    job = job.model_copy(update={"id": f"{now:%Y%m%d-%H%M%S-%f}"[:-3] + secrets.token_hex(2)})
    ledger.create(job.id, JobRecord(job=job, recipe=recipe, started_at=now).model_dump_json(), seeds)
    advance(ledger, job.id, lambda: None)
    return job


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
    limit = record_of(state).job.max_pages
    room = len(pages) if limit is None else max(0, limit - ledger.counts(state.id).get(PAGES_READ, 0))
    admit = [key for key, is_page in held if not is_page] + pages[:room]
    refuse = [] if room else pages
    counts = {skipped(FETCHER, "page", "over --max-pages"): len(refuse)} if refuse else {}
    ledger.release(state, admit, refuse, counts)


def _finish(ledger: Ledger, state: JobState) -> None:
    record = record_of(state).model_copy(update={"finished_at": datetime.now(UTC)})
    without_logins = record.job.model_copy(update={"headers": (), "proxy": None})
    final = record.model_copy(update={"job": without_logins})
    ledger.finish(state, record.model_dump_json(), final.model_dump_json())

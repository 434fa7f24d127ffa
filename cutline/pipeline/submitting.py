"""From what the user typed to a job in a ledger."""

from collections.abc import Mapping, Sequence
from typing import Any

from cutline.pipeline import stored_pages
from cutline_common.errors import InputError
from cutline_common.ledger import jobs
from cutline_common.ledger.entries import Ledger
from cutline_common.messages import LOGIN, Job
from cutline_common.picture import checked
from cutline_fetcher.sources import seeds, source_of


def job_from(sources: Sequence[str], **options: Any) -> Job:
    if not sources:
        raise InputError("name at least one source")
    return checked(Job, sources=[_source(typed) for typed in sources], **options)


def submit(ledger: Ledger, job: Job, models: Mapping[str, str] | None = None) -> Job:
    return jobs.submit(ledger, job, seeds(job) if job.sources else [stored_pages.SEED], models)


def _source(typed: str) -> str:
    if not typed.strip():
        raise InputError("a source is empty; write . for the current folder")
    if LOGIN.match(typed):
        raise InputError("a source has a login in its URL: send it with --header 'Authorization: Basic ...'")
    source = source_of(typed)
    if source != source.encode(errors="replace").decode():
        raise InputError(f"the name {source!a} is not UTF-8: rename it, or index a folder that holds it")
    return source

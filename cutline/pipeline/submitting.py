"""From what the user typed to a job in a ledger."""

import json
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
    job = checked(Job, sources=[_source(typed) for typed in sources], **options)
    for name, value in job:
        if not _is_unicode(json.dumps(value, ensure_ascii=False)):
            raise InputError(f"{name}: the text is not UTF-8")
    return job


def submit(
    ledger: Ledger, job: Job, models: Mapping[str, str] | None = None, keywords: str | None = None
) -> Job:
    return jobs.submit(ledger, job, seeds(job) if job.sources else [stored_pages.SEED], models, keywords)


def _source(typed: str) -> str:
    if not typed.strip():
        raise InputError("a source is empty; write . for the current folder")
    if LOGIN.match(typed):
        raise InputError("a source has a login in its URL: send it with --header 'Authorization: Basic ...'")
    source = source_of(typed)
    if not _is_unicode(source):
        raise InputError(f"the name {source!a} is not UTF-8: rename it, or index a folder that holds it")
    return source


def _is_unicode(text: str) -> bool:
    """Bytes of an argument that are not UTF-8 arrive as lone surrogates."""
    return text == text.encode(errors="replace").decode()

"""Entering a job in a ledger."""

from collections.abc import Sequence

from cutline.pipeline import stored_pages
from cutline_common.ledger import jobs
from cutline_common.ledger.entries import Ledger
from cutline_common.messages import Job
from cutline_fetcher.sources import seeds


def submit(ledger: Ledger, job: Job, model_versions: Sequence[str] = ()) -> Job:
    return jobs.submit(ledger, job, seeds(job) if job.sources else [stored_pages.SEED], model_versions)

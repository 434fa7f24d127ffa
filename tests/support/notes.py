"""A job in a real ledger, for tests that call the fetcher themselves."""

from cutline_common.ledger import jobs
from cutline_common.ledger.entries import FETCHER, Move, current_claim
from cutline_common.ledger.sqlite import SqliteLedger


def start_job(folder, job, seeds):
    ledger = SqliteLedger(folder)
    job = jobs.submit(ledger, job, seeds)
    ledger.running = job.id
    return ledger, job


def claims(ledger):
    """Yield each claim of the job in turn, phases included. Pass each to `finish` before the next."""
    while True:
        jobs.advance(ledger, ledger.running, lambda: None)
        if not (found := ledger.claim(FETCHER, 1, "test", 600)):
            return
        current_claim.set(found[0])
        yield found[0]


def finish(ledger, claim, fetched):
    counts = {"pages read": 1} if fetched.page else {}
    ledger.settle([Move(claim, "done", FETCHER, tasks=fetched.tasks, counts=counts)])

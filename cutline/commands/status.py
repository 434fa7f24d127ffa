from contextlib import closing
from typing import TYPE_CHECKING

import click

from cutline.commands import jobs, options
from cutline_common.terminal import count

if TYPE_CHECKING:
    from cutline_common.ledger.status import JobStatus

FAILURES_SHOWN = 20


@click.command()
@click.argument("job", required=False)
@options.index
@options.broker
@click.option("--problems", is_flag=True, help="List each page and image that was skipped or failed.")
@options.as_json
def command(job: str | None, place: str, broker: str | None, problems: bool, as_json: bool) -> None:
    """Show what the index holds, and how its jobs went.

    With --broker: the workers, their queues and their jobs. --json prints one line for each job.
    """
    from cutline_common.ledger.entries import MAX_LOG
    from cutline_common.ledger.status import status_of
    from cutline_common.terminal import json_line, printable

    with closing(jobs.crew_for(place, broker).ledger()) as ledger:
        limit = MAX_LOG if problems else FAILURES_SHOWN
        statuses = [status_of(ledger, state, limit) for state in jobs.chosen(ledger, job)]
    if as_json:
        lines = [json_line(status.model_dump_json()) for status in statuses]
    else:
        lines = _workers(broker) if broker else _totals(place)
        lines += [line for status in statuses for line in _job(status, problems)]
    for line in lines:
        click.echo(printable(line))


def _totals(place: str) -> list[str]:
    from cutline_common.index import open_index

    with open_index(place, check_blobs=False) as index:
        totals = index.statistics()
    return [
        f"The index holds {count(totals.pictures, 'distinct picture')} from {count(totals.pages, 'page')}: "
        f"{count(totals.photographs, 'photograph')}, {totals.captioned:,} with a caption, "
        f"{totals.with_keywords:,} with keywords, {totals.corrected:,} corrected."
    ]


def _workers(broker: str) -> list[str]:
    from cutline.workers.roll import SERVICES, present
    from cutline_common.ledger.redis import RedisLedger

    with closing(RedisLedger(broker)) as ledger:
        workers, depths = present(ledger), ledger.depths()
    lines = []
    for service in SERVICES:
        staff = [worker for worker in workers if worker.service == service]
        parts = [count(len(staff), "worker"), *sorted({worker.model for worker in staff if worker.model})]
        lines.append(
            f"{service:15} " + ", ".join(parts + [f"{n:,} open" for n in [depths.get(service)] if n])
        )
    return lines


def _job(status: "JobStatus", problems: bool) -> list[str]:
    from cutline.progress import problem_line, summary

    sources = " ".join(status.sources[:3]) + (" ..." if status.sources[3:] else "") or "(rescore)"
    state = "finished" if status.state == "finished" else f"unfinished, {status.owed:,} to go"
    totals, *reasons = summary(status)
    listed = dict.fromkeys([*status.failures, *(status.problems if problems else ())])
    heading = ["", f"Job {status.id} ({state}): {sources}", f"  {totals}"]
    return heading + reasons + [f"    {problem_line(drop)}" for drop in listed]

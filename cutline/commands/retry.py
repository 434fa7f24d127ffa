import sys
from contextlib import closing

import click

from cutline.commands import jobs, options


@click.command()
@click.argument("job", required=False)
@options.index
@options.broker
@options.as_json
def command(job: str | None, place: str, broker: str | None, as_json: bool) -> None:
    """Try failed pages again, and take up unfinished work: of one JOB, or of all."""
    from cutline_common.ledger.entries import MAX_LOG

    crew = jobs.crew_for(place, broker)
    with closing(crew.ledger()) as ledger:
        owing = {
            each.id: len(ledger.log(each.id, 0, MAX_LOG))
            for each in jobs.chosen(ledger, job)
            if ledger.failures(each.id, 1) or not each.finished
        }
        for id in owing:
            ledger.retry(id)
    if owing:
        jobs.name_missing_workers(crew)
    else:
        click.echo("Nothing has failed, and nothing is unfinished.", err=True)
    outcomes = [
        jobs.see_through(jobs.crew_of(id, place, broker, annotates=True), id, as_json, told)
        for id, told in owing.items()
    ]
    if not all(outcomes):
        sys.exit(1)

import sys
from contextlib import closing

import click

from cutline.commands import jobs, options


@click.command()
@click.argument("job", required=False)
@options.index
@options.broker
@options.models
@options.as_json
def command(job: str | None, place: str, broker: str | None, models: tuple[str, ...], as_json: bool) -> None:
    """Try the failed pages of one JOB again, or those of all jobs."""
    crew = jobs.crew_for(place, broker, models)
    with closing(crew.ledger()) as ledger:
        reopened = [state.id for state in jobs.chosen(ledger, job) if ledger.retry(state.id)]
    if not reopened:
        click.echo("Nothing has failed.", err=True)
    outcomes = [jobs.see_through(crew, id, as_json) for id in reopened]
    if not all(outcomes):
        sys.exit(1)

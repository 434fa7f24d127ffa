from contextlib import closing

import click

from cutline.commands import jobs, options


@click.command()
@click.argument("job")
@options.index
@options.broker
@options.as_json
def command(job: str, place: str, broker: str | None, as_json: bool) -> None:
    """End a job early. What it has fetched is still indexed."""
    from cutline_common.ledger.jobs import cancel

    crew = jobs.crew_of(job, place, broker, annotates=False)
    with closing(crew.ledger()) as ledger:
        if not jobs.chosen(ledger, job)[0].finished:
            cancel(ledger, job)
            jobs.name_missing_workers(crew)
    jobs.see_through(crew, job, as_json)

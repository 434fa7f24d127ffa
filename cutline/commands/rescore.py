import click

from cutline.commands import jobs, options


@click.command()
@options.index
@options.broker
@options.models
@jobs.detach
@options.as_json
def command(place: str, broker: str | None, models: tuple[str, ...], detach: bool, as_json: bool) -> None:
    """Apply other models to an index, without fetching.

    Search stays up, and corrections stay. Images and captions are both scored again, by 'default' where
    --model gives no other. With --broker, the workers' own models apply.
    """
    from cutline_common.messages import Job

    jobs.run_job(jobs.crew_for(place, broker, models), Job(sources=()), detach, as_json)

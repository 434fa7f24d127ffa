"""What the commands that run jobs have in common."""

import sys
from collections.abc import Sequence
from contextlib import closing
from typing import TYPE_CHECKING

import click

from cutline.commands import options

if TYPE_CHECKING:
    from cutline.crews import Crew
    from cutline_common.ledger.entries import JobState, Ledger
    from cutline_common.messages import Job

detach = click.option("--detach", is_flag=True, help="With --broker: print the job's id and do not wait.")


def _headers(ctx: click.Context, param: click.Parameter, lines: Sequence[str]) -> tuple[tuple[str, str], ...]:
    pairs = [line.partition(":") for line in lines]
    if not all(name.strip() and colon for name, colon, _ in pairs):
        raise click.BadParameter("write it as 'Name: value'")
    return tuple((name.strip(), value.strip()) for name, _, value in pairs)


PATTERN = "Text anywhere in the URL; * is any text, and a last $ is the end."
# A command takes these as `**job`, and gives them to `submitting.job_from`.
source_options = options.together(
    click.argument("sources", metavar="SOURCE...", nargs=-1, required=True),
    click.option("--depth", type=click.IntRange(0), help="Follow links this many steps from a source."),
    click.option("--max-pages", type=click.IntRange(1), help="Stop after this many pages."),
    click.option("--base-url", metavar="URL", help="The web address of a local file or folder."),
    click.option("--include", multiple=True, metavar="PATTERN", help=f"Only pages that match. {PATTERN}"),
    click.option("--exclude", multiple=True, metavar="PATTERN", help="No pages or images that match."),
    click.option(
        "--header",
        "headers",
        multiple=True,
        metavar="'NAME: VALUE'",
        callback=_headers,
        help="Send this to the hosts that you named, as for a login.",
    ),
    click.option("--proxy", metavar="URL", help="An HTTP proxy."),
    click.option("--delay", type=click.FloatRange(0, 3600), help="Seconds between requests to one host."),
    click.option("--replay-prefix", metavar="URL", help="A pywb-style prefix, for links into an archive."),
)


def crew_for(place: str, broker: str | None, models: Sequence[str] = ()) -> "Crew":
    from cutline.crews import ThisMachine, Workers

    if not broker:
        return ThisMachine(place, models)
    return Workers(broker, place if options.names_index() else None, models)


def see_through(crew: "Crew", job: str, as_json: bool, told: int = 0) -> bool:
    """Show the job until it ends, and say whether every source was read."""
    from cutline.progress import Display, conclude

    try:
        with closing(Display(told)) as display:
            status = crew.complete(job, display)
    except KeyboardInterrupt:
        click.echo("\n" + crew.WHEN_INTERRUPTED.format(job=job), err=True)
        sys.exit(130)
    conclude(status, as_json)
    return not status.unread_sources


def run_job(crew: "Crew", job: "Job", detached: bool, as_json: bool) -> bool:
    from cutline.crews import Workers

    if detached and not isinstance(crew, Workers):
        raise click.UsageError("--detach needs --broker")
    id = crew.submit(job)
    name_missing_workers(crew)
    if detached:
        click.echo(f'{{"id":"{id}"}}' if as_json else id)
    return detached or see_through(crew, id, as_json)


def name_missing_workers(crew: "Crew") -> None:
    for stage in crew.unstaffed():
        click.echo(f"No {stage} is running. The job waits for: cutline worker {stage}", err=True)


def chosen(ledger: "Ledger", job: str | None) -> "list[JobState]":
    states = [state for state in ledger.states() if job in (None, state.id)]
    if job is not None and not states:
        raise click.BadParameter(f"there is no job {job!r}; cutline status lists them", param_hint="JOB")
    return states


def crew_of(job: str, place: str, broker: str | None, *, annotates: bool) -> "Crew":
    """The crew to go on with a job, with the models that it began with."""
    from cutline_common.ledger.jobs import record_of

    with closing(crew_for(place, broker).ledger()) as ledger:
        [state] = chosen(ledger, job)
        record = record_of(ledger, state.id)
    keywords = [record.keywords] if annotates and record.keywords else []
    return crew_for(place, broker, [*record.models, *keywords])

import sys
from functools import partial
from typing import Any

import click

from cutline.commands import jobs, options, serve


@click.command()
@jobs.source_options
@options.index
@options.broker
@options.models
@click.option("--keep-originals", is_flag=True, help="Keep full-size images, for export.")
@click.option("--serve", "serving", is_flag=True, help="Show the results in a web page as they come.")
@serve.host
@serve.port
@serve.token
@jobs.detach
@options.as_json
def command(
    place: str,
    broker: str | None,
    models: tuple[str, ...],
    serving: bool,
    detach: bool,
    as_json: bool,
    **job: Any,
) -> None:
    """Find the pictures of sites, folders and archives, and index them.

    SOURCE is a URL, an HTML file, a folder, a WARC, ARC or WACZ file, a sitemap or a list of URLs.
    The same command resumes an interrupted run, or brings a finished one up to date.
    """
    from cutline.pipeline.submitting import job_from

    address = {name: job.pop(name) for name in ("host", "port", "token")}
    crew = jobs.crew_for(place, broker, models)
    work = partial(jobs.run_job, crew, job_from(**job), detach, as_json)
    if not (serve.during(work, place, crew, **address) if serving else work()):
        sys.exit(1)

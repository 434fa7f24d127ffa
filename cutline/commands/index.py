import sys
from typing import Any

import click

from cutline.commands import jobs, options


@click.command()
@jobs.source_options
@options.index
@options.broker
@options.models
@click.option("--keep-originals", is_flag=True, help="Keep full-size images, for export.")
@jobs.detach
@options.as_json
def command(
    place: str, broker: str | None, models: tuple[str, ...], detach: bool, as_json: bool, **job: Any
) -> None:
    """Find the pictures of sites, folders and archives, and index them.

    SOURCE is a URL, an HTML file, a folder, a WARC, ARC or WACZ file, a sitemap or a list of URLs.
    The same command resumes an interrupted run, or brings a finished one up to date.
    """
    crew = jobs.crew_for(place, broker, models)
    if not jobs.run_job(crew, jobs.job_from(**job), detach, as_json):
        sys.exit(1)

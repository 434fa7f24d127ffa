import sys
from typing import TYPE_CHECKING, Any

import click

from cutline.commands import jobs, options

if TYPE_CHECKING:
    from cutline_common.messages import AssignedPage, Drop, ScoredPage


@click.command()
@jobs.source_options
@click.option("--no-pixels", is_flag=True, help="Fetch no image.")
@click.option("--explain", is_flag=True, help="Add each candidate caption with its factors and score.")
@options.models
def command(no_pixels: bool, explain: bool, models: tuple[str, ...], depth: int | None, **job: Any) -> None:
    """Print the pictures of pages as JSON Lines. No index is written.

    Links are followed only with --depth.
    """
    from cutline.extracting import extract_job
    from cutline.pipeline.models import Models
    from cutline.pipeline.submitting import job_from
    from cutline.progress import problem_line, tally_lines
    from cutline_common.terminal import json_line

    picked = Models.pick(models, ("image", "caption"))

    def report(drop: "Drop") -> None:
        click.echo(problem_line(drop), err=True)

    def show(scored: "ScoredPage", assigned: "AssignedPage") -> None:
        for line in _lines(scored, assigned, explain):
            click.echo(json_line(line))

    status = extract_job(
        job_from(depth=depth or 0, pixels=not no_pixels, **job), picked, explain, show, report
    )
    for line in tally_lines(status):
        click.echo(line, err=True)
    if status.unread_sources:
        sys.exit(1)


def _lines(scored: "ScoredPage", assigned: "AssignedPage", explain: bool) -> list[str]:
    from pydantic_core import to_json

    if not explain:
        return [each.picture.model_dump_json() for each in assigned.pictures]
    candidates = {image.position: image.candidates for image in scored.images}
    return [
        to_json(dict(each.picture) | {"candidates": candidates[each.position]}).decode()
        for each in assigned.pictures
    ]

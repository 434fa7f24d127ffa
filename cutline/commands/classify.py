import sys
from pathlib import Path

import click

from cutline.commands import options
from cutline.commands.image_work import load_scorer, model_option
from cutline.commands.output import as_json_line, note
from cutline_common.errors import RefusedError
from cutline_common.terminal import printable


@click.command("classify")
@click.argument("files", metavar="IMAGE...", nargs=-1, required=True)
@model_option
@options.as_json
def command(files: tuple[str, ...], choice: str, as_json: bool) -> None:
    """Say whether each image is a photograph, and how likely that is."""
    from cutline_common.imaging import read_file

    scorer, failed = load_scorer(choice), False
    for file in files:
        try:
            score = scorer.score(Path(file).name, read_file(Path(file)))
        except RefusedError as error:
            note(f"Cannot read {file}: {error}")
            failed = True
            continue
        is_photo = score >= scorer.threshold
        if as_json:
            result = {"file": file, "is_photo": is_photo, "photo_score": round(score, 4)}
            click.echo(as_json_line(result))
        else:
            click.echo(f"{'photo' if is_photo else 'graphic':8}{score:.2f}  {printable(file)}")
    if failed:
        sys.exit(1)

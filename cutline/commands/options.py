"""Options that several commands share."""

from pathlib import Path

import click

index = click.option(
    "--index",
    "place",
    metavar="PLACE",
    envvar="CUTLINE_INDEX",
    default="cutline-index",
    show_default=True,
    show_envvar=True,
    help="A folder, or an OpenSearch URL with an index name.",
)
broker = click.option(
    "--broker", metavar="URL", envvar="CUTLINE_BROKER", show_envvar=True, help="The workers' Redis URL."
)
models = click.option(
    "--model",
    "models",
    metavar="NAME|FILE",
    multiple=True,
    help="'default', 'paper' or a file from `cutline train`. Repeat it for files of several kinds.",
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON Lines.")
worst = click.option(
    "--worst", type=click.IntRange(0), default=10, show_default=True, help="Mistakes to list."
)
curves = click.option(
    "--curves",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Draw precision against recall in this PNG, beside the paper's model.",
)
model_out = click.option(
    "--out", type=click.Path(dir_okay=False, path_type=Path), required=True, help="The model to write."
)
from_corrections = click.option(
    "--from-index", is_flag=True, help="Learn from the corrections in the index, as well or instead."
)

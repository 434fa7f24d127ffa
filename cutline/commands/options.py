"""Options that several commands share."""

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

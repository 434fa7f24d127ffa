"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path

import click
from click.core import ParameterSource

Decorator = Callable[[Callable[..., None]], Callable[..., None]]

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
base_model = click.option(
    "--model",
    "choice",
    metavar="NAME|FILE",
    default="default",
    help="The model to build on: 'default', 'paper' (trained by the Adaline rule) or one of your own.",
)
from_corrections = click.option(
    "--from-index", is_flag=True, help="Learn from the corrections in the index, as well or instead."
)


def together(*options: Decorator) -> Decorator:
    """Several options as one decorator, listed by --help in this order."""

    def add(command: Callable[..., None]) -> Callable[..., None]:
        for option in reversed(options):
            command = option(command)
        return command

    return add


def names_index() -> bool:
    """Whether --index or CUTLINE_INDEX gave the place."""
    return click.get_current_context().get_parameter_source("place") != ParameterSource.DEFAULT

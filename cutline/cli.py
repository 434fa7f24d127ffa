"""The `cutline` command."""

import gc
import os
import sys

import click

from cutline.commands.group import Commands
from cutline_common.errors import CutlineError
from cutline_common.terminal import printable

NAMES = (
    *("index", "search", "serve", "extract", "classify", "annotate", "export"),
    *("status", "retry", "cancel", "remove", "rescore", "copy", "train", "evaluate", "worker"),
)

cli = click.version_option(package_name="cutline", prog_name="cutline")(
    Commands("", NAMES, "Find the photographs on web pages and the text that describes each one.")
)


def main() -> None:
    # The cores are filled by processes. BLAS threads would only spin on our small matrices.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(50_000)  # Imports and merges make many small objects, and few cycles.
    try:
        cli(prog_name="cutline")
    except (CutlineError, OSError) as error:
        click.echo(f"Error: {printable(str(error))}", err=True)
        sys.exit(1)

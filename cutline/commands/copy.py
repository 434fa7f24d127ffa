import click

from cutline_common.terminal import count, printable


@click.command("copy", short_help="Copy a whole index to another folder or OpenSearch index.")
@click.argument("source", metavar="FROM")
@click.argument("target", metavar="TO")
@click.option(
    "--to-blobs", metavar="FOLDER|URL", help="The blob store for TO in OpenSearch, if not CUTLINE_BLOBS."
)
def command(source: str, target: str, to_blobs: str | None) -> None:
    """Copy an index with its thumbnails, pages, corrections, keywords and removals.

    FROM and TO are each a folder or an OpenSearch URL. What TO holds already is kept, so a copy that was
    cut short can be run again.
    """
    from rich.console import Console
    from rich.progress import Progress

    from cutline_common.index import open_index
    from cutline_common.index.copying import copy_index

    console = Console(stderr=True)
    with open_index(source) as old, open_index(target, create=True, blobs=to_blobs) as new:
        with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
            task = progress.add_task("Copying pages", total=old.statistics().pages)
            copy_index(old, new, lambda pages: progress.advance(task, pages))
        totals = new.statistics()
        held = f"{count(totals.pictures, 'picture')} from {count(totals.pages, 'page')}"
        click.echo(printable(f"{new.place} now holds {held}"))

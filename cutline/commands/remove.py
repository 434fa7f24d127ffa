import os
from pathlib import Path

import click

from cutline.commands import options
from cutline_common.terminal import count, printable


@click.command("remove", short_help="Take pictures, pages or sites out of the index, for good.")
@click.argument("targets", metavar="TARGET...", nargs=-1, required=True)
@options.index
def command(targets: tuple[str, ...], place: str) -> None:
    """Take pictures, pages or sites out of the index, with their stored bytes. Later crawls leave them out.

    TARGET is a picture's id, the URL or file of an image or a page, a folder, or site:HOST. A removal cannot
    be undone.
    """
    from cutline_common.index import open_index

    with open_index(place) as index:
        for target in targets:
            is_path = os.path.lexists(target)
            removed = index.remove(_address(target) if is_path else target)
            done = f"removed {count(removed, 'picture')}" if removed else "no picture found there"
            unless = ", but not under --base-url: for that, give its URL" if is_path and not removed else ""
            click.echo(f"{printable(target)}: {done}; later crawls will leave it out{unless}")


def _address(path: str) -> str:
    """Links are not followed, since `cutline index` names a file by the path that it was given."""
    url = Path(os.path.normpath(Path(path).absolute())).as_uri()
    return f"{url}/" if Path(path).is_dir() else url

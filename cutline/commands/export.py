import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from cutline.commands import options
from cutline.commands.filters import filter_options, filters_from
from cutline.commands.output import note
from cutline_common.terminal import count

if TYPE_CHECKING:
    from cutline.export import Export

FOLDERS = ("webdataset", "imagefolder")


@click.command("export")
@options.index
@click.option(
    "--format",
    "form",
    type=click.Choice(["jsonl", "parquet", *FOLDERS], case_sensitive=False),
    help="The default is jsonl, or parquet if --out ends in .parquet.",
)
@click.option(
    "--out", type=click.Path(path_type=Path), help="A file or folder. Without it, jsonl is printed."
)
@click.option("--overwrite", is_flag=True, help="Replace what an earlier export left at --out.")
@click.option("--query", default="", help="Only what this search finds.")
@filter_options
@click.option("--with-noai", is_flag=True, help="Also list pictures that opted out of AI use (jsonl only).")
def command(
    place: str,
    form: str | None,
    out: Path | None,
    overwrite: bool,
    query: str,
    with_noai: bool,
    **filters: Any,
) -> None:
    """Write the pictures as a table, or as image-text pairs.

    jsonl and parquet have a row for each picture. webdataset and imagefolder hold the pictures that have a
    caption: at full size if they were indexed with --keep-originals, and otherwise as thumbnails.
    Pictures marked noai or noimageai are left out.
    """
    from cutline.export import Export
    from cutline_common.index import open_index
    from cutline_common.index.records import Search

    out = None if out == Path("-") else out
    form = form or _form_of(out)
    if form != "jsonl" and out is None:
        raise click.UsageError(f"--format {form} needs --out")
    if form != "jsonl" and with_noai:
        raise click.UsageError("--with-noai is for a jsonl dump, not for a data set")
    search = Search(query=query, filters=filters_from(**filters))
    export = Export(with_noai, with_uncaptioned=search.filters.has_caption is False)
    with open_index(place) as index:
        quiet = out is None or not sys.stderr.isatty()
        with click.progressbar(
            index.results(search), file=sys.stderr, hidden=quiet, show_pos=True, update_min_steps=100
        ) as results:
            if out is None:
                export.to_stream(results, sys.stdout.buffer)
                sys.stdout.flush()
            elif form in FOLDERS:
                export.to_folder(results, index.blobs, form, out, overwrite)
            else:
                export.to_file(results, form, out, overwrite)
        if search != Search():
            others = index.search(Search(limit=0)).total - export.written - export.left_out.total()
            export.left_out["outside the query or filters"] = others
    _summarise(export, form, out)


def _form_of(out: Path | None) -> str:
    ending = out.suffix.lower() if out else ""
    if ending in (".csv", ".tsv", ".xlsx", ".tar", ".zip"):
        raise click.UsageError(f"no format is one {ending} file: choose one with --format")
    return "parquet" if ending == ".parquet" else "jsonl"


def _summarise(export: "Export", form: str, out: Path | None) -> None:
    from cutline.export.tables import has_parquet

    lines = [f"Exported {count(export.written, 'picture')}{f' to {out}' if out else ''}."]
    lines += [f"  left out, {reason}: {n:,}" for reason, n in export.left_out.most_common() if n > 0]
    if export.thumbnails:
        lines.append(f"  as thumbnails: {export.thumbnails:,} (index with --keep-originals for full size)")
    if form == "webdataset" and not has_parquet():
        lines.append("  no Parquet file beside each shard: that needs the parquet extra")
    for line in lines:
        note(line)

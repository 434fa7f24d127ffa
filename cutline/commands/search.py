from typing import TYPE_CHECKING, Any

import click

from cutline.commands import options
from cutline.commands.filters import filter_options, filters_from

if TYPE_CHECKING:
    from cutline_common.index.records import Hit


@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("words", metavar="QUERY", nargs=-1)
@options.index
@click.option("--limit", type=click.IntRange(1), default=10, show_default=True)
@click.option("--keywords/--no-keywords", default=True, help="Whether generated keywords can match.")
@filter_options
@options.as_json
def command(
    words: tuple[str, ...], place: str, limit: int, keywords: bool, as_json: bool, **filters: Any
) -> None:
    """Find pictures by their text.

    QUERY takes words, "exact phrases", -word to leave out, site:HOST and is:photo.
    """
    from cutline_common.index import open_index
    from cutline_common.index.records import Search
    from cutline_common.terminal import json_line

    for word in words:  # Unknown options are let through for the sake of -word alone.
        if word.startswith("--"):
            raise click.NoSuchOption(word)
    search = Search(query=" ".join(words), filters=filters_from(**filters), keywords=keywords, limit=limit)
    with open_index(place, check_blobs=False) as index:
        found = index.search(search)
    for hit in found.results:
        click.echo(json_line(hit.model_dump_json()) if as_json else _described(hit))
    if not as_json:
        shown = f"{len(found.results):,} of {found.total:,} shown." if found.total else "No pictures match."
        click.echo(shown, err=True)


def _described(hit: "Hit") -> str:
    from cutline_common.terminal import printable

    facts = [
        {True: "photograph", False: "graphic", None: "no pixels"}[hit.is_photo],
        hit.width and f"{hit.width}x{hit.height}",
        hit.credit and f"credit: {hit.credit}",
        hit.keywords and "generated keywords: " + " ".join(keyword.word for keyword in hit.keywords),
        f"id {hit.id}",
    ]
    elsewhere = f" and {hit.page_count - 1:,} more" if hit.page_count > 1 else ""
    details = [hit.url, f"on {hit.page_url}{elsewhere}", ", ".join(str(fact) for fact in facts if fact)]
    heading = hit.caption or f"(no caption) {hit.alt or hit.page_title or ''}"
    lines = [click.style(printable(heading), bold=True), *(f"    {printable(line)}" for line in details)]
    return "\n".join(lines) + "\n"

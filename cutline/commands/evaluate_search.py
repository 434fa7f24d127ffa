from pathlib import Path
from typing import Any

import click

from cutline.commands import options
from cutline.commands.output import as_json_line
from cutline_common.terminal import printable

_METHODS = {"captions": "captions", "whole_pages": "whole pages"}


@click.command("search")
@click.argument("data", type=click.Path(path_type=Path))
@click.option("--index", "place", metavar="PLACE", help="Search this index instead of indexing DATA afresh.")
@options.models
@options.worst
@options.as_json
def command(data: Path, place: str | None, models: tuple[str, ...], worst: int, as_json: bool) -> None:
    """Score search against DATA, a queries.jsonl or its folder, beside a search of whole pages.

    Each line is {"query": "...", "relevant": [image files or URLs]}. The sites in the same folder are
    indexed into a temporary index.
    """
    from tempfile import TemporaryDirectory

    from cutline import Index
    from cutline import search_evaluation as evaluation
    from cutline_common.errors import InputError
    from cutline_common.index import open_index

    if place and models:
        raise click.UsageError("--model has no effect on an index that is built already")
    path = data / "queries.jsonl" if data.is_dir() else data
    questions = evaluation.read_questions(path)
    with TemporaryDirectory() as scratch:
        if not place:
            Index(scratch).add(evaluation.sites_in(path.parent), model=models)
        with open_index(place or scratch) as index:
            if not index.statistics().pictures:
                raise InputError(
                    f"there are no pictures to search in {index.place if place else path.parent}"
                )
            ours = [evaluation.by_captions(index, question) for question in questions]
            theirs = list(evaluation.by_whole_pages(index, questions))
    ranks = [{"query": q.query, "rank": a.rank} for q, a in zip(questions, ours, strict=True) if a.rank != 1]
    result = {
        "queries": len(questions),
        "captions": evaluation.summary(ours),
        "whole_pages": evaluation.summary(theirs),
        "mistakes": sorted(ranks, key=lambda mistake: 1 / float(mistake["rank"] or "inf"))[:worst],
    }
    click.echo(as_json_line(result) if as_json else _as_text(result))


def _as_text(result: dict[str, Any]) -> str:
    row = "{:14}{mrr:6.3f}{precision:11.3f}{page_precision:16.3f}"
    lines = [
        f"Queries: {result['queries']}; first ten results",
        "",
        f"{'search of':14}   MRR  precision  page precision",
        *(row.format(label, **result[method]) for method, label in _METHODS.items()),
    ]
    if result["mistakes"]:
        lines += ["", "Not answered first"]
        lines += [f"{mistake['rank'] or 'none':>6}  {mistake['query']}" for mistake in result["mistakes"]]
    return "\n".join(map(printable, lines))

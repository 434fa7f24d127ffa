from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from cutline.commands import options
from cutline.commands.output import check_folder, note, report_model
from cutline_common.errors import InputError
from cutline_common.terminal import count

if TYPE_CHECKING:
    from cutline_caption_scorer.evaluation.gold import GoldPage
    from cutline_caption_scorer.model import TreeModel

_MOST_NAMED = 10


@click.command("caption")
@click.argument("data", type=click.Path(path_type=Path), nargs=-1)
@options.from_corrections
@options.model_out
@options.base_model
@click.option("--alone", is_flag=True, help="Learn captions from your labels only, not on top of that model.")
@options.index
def command(
    data: tuple[Path, ...], from_index: bool, out: Path, choice: str, alone: bool, place: str
) -> None:
    """Learn which text is a picture's caption.

    DATA is a gold.jsonl, or its folder: one saved page a line, with each picture's caption or null.
    """
    from cutline_caption_scorer import paper
    from cutline_caption_scorer.evaluation.gold import read_gold
    from cutline_caption_scorer.model import CaptionModel, TreeModel, load_model

    if not data and not from_index:
        raise click.UsageError("give DATA, --from-index or both")
    check_folder(out)
    base = load_model(choice)
    labelled = [page for path in data for page in read_gold(path)]
    corrected = _corrections(place) if from_index else []
    model: CaptionModel
    if isinstance(base, TreeModel):
        model = _train_trees(labelled, corrected, base, alone)
    else:
        model = paper.train([*labelled, *corrected], "paper-retrained", None if alone else base)
    model.write(out)
    report_model(out, model.version, model.trained_on)


def _corrections(place: str) -> list["GoldPage"]:
    from cutline_caption_scorer.corrections import corrected_pages
    from cutline_common.index import open_index

    with open_index(place) as index:
        if pages := corrected_pages(index):
            return pages
    raise InputError("no caption in the index has been corrected; do that in `cutline serve`")


def _train_trees(
    labelled: Sequence["GoldPage"], corrected: Sequence["GoldPage"], base: "TreeModel", alone: bool
) -> "TreeModel":
    from cutline_caption_scorer.training import lesson_of, tabulate, train

    pages = [*labelled, *corrected]
    tables = [tabulate(lesson_of(page), base.factors, far=True) for page in pages]
    unused = [(page, page.images[n]) for page, table in zip(pages, tables, strict=True) for n in table.unused]
    for page, image in unused[:_MOST_NAMED]:
        note(f"{page.where or page.url}: not used: {image.urls[0]} is not on the page with that text near it")
    if len(unused) > _MOST_NAMED:
        note(f"not used either: {count(len(unused) - _MOST_NAMED, 'more picture')}")
    model = train(tables[: len(labelled)], tables[len(labelled) :], base, alone)
    if (model.captions, model.layouts) == (base.captions, base.layouts):
        note("The model is unchanged: it agrees with the labels, or too few corrections share a layout.")
    return model

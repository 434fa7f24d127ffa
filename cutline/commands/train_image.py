from pathlib import Path
from typing import TYPE_CHECKING

import click

from cutline.commands import options
from cutline.commands.image_work import read_each
from cutline.commands.output import check_folder, report_model
from cutline_common.errors import InputError

if TYPE_CHECKING:
    from cutline_image_scorer.labels import Example


@click.command("image")
@click.argument("data", type=click.Path(path_type=Path), required=False)
@options.from_corrections
@options.model_out
@options.base_model
@click.option("--alone", is_flag=True, help="Learn from your labels only, keeping nothing of that model.")
@options.index
def command(data: Path | None, from_index: bool, out: Path, choice: str, alone: bool, place: str) -> None:
    """Learn to tell photographs from graphics.

    DATA is a labels.csv, or its folder, with the columns `file` and `label` (photo or graphic).
    """
    from cutline_image_scorer.model import load_model
    from cutline_image_scorer.training import train

    if data is None and not from_index:
        raise click.UsageError("give DATA, --from-index or both")
    check_folder(out)
    base = load_model(choice)
    examples = _corrections(place) if from_index else []
    examples += _labelled(data, vary=base.trees is not None) if data else []
    model = train(examples, base, alone)
    model.write(out)
    report_model(out, model.version, model.trained_on)


def _labelled(data: Path, vary: bool) -> list["Example"]:
    from cutline_image_scorer.labels import read_labels
    from cutline_image_scorer.training import examples_of, variations_for

    labels = read_labels(data)
    variations = variations_for(len(labels)) if vary else 0
    examples: list[Example] = []
    read_each(
        labels,
        lambda label, image: examples.extend(examples_of(label.path.name, image, label.is_photo, variations)),
    )
    return examples


def _corrections(place: str) -> list["Example"]:
    from cutline_common.index import open_index
    from cutline_image_scorer.labels import corrected_examples

    with open_index(place) as index:
        examples = list(corrected_examples(index.corrected(), index.blobs))
    if not examples:
        raise InputError(
            "no picture in the index is marked as a photograph or not; do that in `cutline serve`"
        )
    return examples

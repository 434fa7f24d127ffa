import sys
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

import click
from click.core import ParameterSource

from cutline.commands import options
from cutline.commands.output import as_json_line, note, with_progress
from cutline_common.batches import batched
from cutline_common.errors import ModelError, RefusedError
from cutline_common.terminal import printable

if TYPE_CHECKING:
    from PIL import Image

    from cutline_annotator.model import KeywordModel
    from cutline_common.picture import Keyword

BATCH = 32


@click.command("annotate")
@click.argument("files", metavar="[IMAGE]...", nargs=-1)
@click.option(
    "--model", "choice", metavar="FILE|siglip", help="A file from `cutline train keywords`, or 'siglip'."
)
@click.option(
    "--words",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="With --model siglip: your own words, one on each line, in place of the built-in ones.",
)
@click.option("--top", type=click.IntRange(1), default=5, show_default=True, help="Keywords for each IMAGE.")
@click.option("--show", is_flag=True, help="Draw the regions behind each keyword, as a PNG for each IMAGE.")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="keyword-regions",
    show_default=True,
    help="The folder for --show.",
)
@options.index
@options.as_json
def command(
    files: tuple[str, ...],
    choice: str | None,
    words: Path | None,
    top: int,
    show: bool,
    out: Path,
    place: str,
    as_json: bool,
) -> None:
    """Give keywords to images, or with no IMAGE to the pictures of an index.

    An IMAGE always gets --top keywords, each with its probability. An index takes only the confident ones.
    """
    if files and _given("place"):
        raise click.UsageError("give IMAGE files or --index, not both")
    if not files and (show or _given("top")):
        raise click.UsageError("--show and --top need IMAGE files")
    if words and choice != "siglip":
        raise click.UsageError("--words needs --model siglip; a trained model has its own words")
    model = _load(choice, words)
    if not files:
        _annotate_index(place, model, as_json)
    elif _annotate_files(files, model, top, out if show else None, as_json) < len(files):
        sys.exit(1)


def _given(parameter: str) -> bool:
    return click.get_current_context().get_parameter_source(parameter) == ParameterSource.COMMANDLINE


def _load(choice: str | None, words: Path | None) -> "KeywordModel":
    from cutline_annotator.examples import read_words
    from cutline_annotator.model import HOW_TO_GET_A_MODEL, KeywordModel, load_model

    if choice is None:
        raise ModelError(HOW_TO_GET_A_MODEL)
    return KeywordModel.untrained(read_words(words)) if words else load_model(choice)


def _annotate_index(place: str, model: "KeywordModel", as_json: bool) -> None:
    from cutline_annotator.stage import annotate_index
    from cutline_common.index import open_index

    with open_index(place) as index:
        batches = iter(lambda: annotate_index(index, model, 4 * BATCH), 0)
        done = sum(with_progress(batches, "Annotating"))
        totals = index.statistics()
    if as_json:
        counts = {"annotated": done, "pictures": totals.pictures, "with_keywords": totals.with_keywords}
        click.echo(as_json_line(counts))
    else:
        click.echo(
            f"Annotated {done:,}; {totals.with_keywords:,} of {totals.pictures:,} pictures have keywords"
        )


def _annotate_files(
    files: Sequence[str], model: "KeywordModel", top: int, out: Path | None, as_json: bool
) -> int:
    """Returns how many could be read."""
    done = 0
    drawn: set[Path] = set()
    for batch in batched(files, BATCH):
        if not (readable := list(_readable(batch))):
            continue
        bags = model.describe([image for _, image in readable])
        for (file, image), bag, keywords in zip(readable, bags, model.top(bags, top), strict=True):
            drawing = _new_name(out, Path(file).stem, drawn) if out else None
            if drawing:
                from cutline_annotator.drawing import draw_regions

                draw_regions(model, image, bag, keywords).save(drawing)
            _print(file, keywords, drawing, as_json)
        done += len(readable)
    return done


def _readable(files: Sequence[str]) -> Iterator[tuple[str, "Image.Image"]]:
    from cutline_common.imaging import decode, read_file

    for file in files:
        try:
            yield file, decode(read_file(Path(file))).image
        except RefusedError as error:
            note(f"Cannot read {file}: {error}")


def _new_name(folder: Path, stem: str, taken: set[Path]) -> Path:
    """Images from different folders may share a name."""
    folder.mkdir(parents=True, exist_ok=True)
    names = (folder / f"{stem}{f'-{number}' if number > 1 else ''}.regions.png" for number in count(1))
    taken.add(name := next(name for name in names if name not in taken))
    return name


def _print(file: str, keywords: Sequence["Keyword"], drawing: Path | None, as_json: bool) -> None:
    if as_json:
        record = {"file": file, "keywords": [keyword.model_dump() for keyword in keywords]}
        click.echo(as_json_line(record | ({"drawing": str(drawing)} if drawing else {})))
    else:
        words = ", ".join(f"{keyword.word} {keyword.score:.2f}" for keyword in keywords)
        click.echo(printable(f"{file}: {words}" + (f" (drawn in {drawing})" if drawing else "")))

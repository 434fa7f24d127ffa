from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from cutline.commands import options
from cutline.commands.image_work import load_scorer
from cutline.commands.keyword_work import look_at, report_skipped
from cutline.commands.output import as_json_line, check_folder, note
from cutline_common.errors import RefusedError
from cutline_common.terminal import count, printable

if TYPE_CHECKING:
    from cutline_annotator.examples import Example
    from cutline_annotator.methods import Method
    from cutline_annotator.training import HeldOut

SAMPLE = 200
FEWEST_GRAPHICS = 0.02


@click.command("keywords")
@click.argument("data", type=click.Path(path_type=Path), required=False)
@click.option(
    "--from-index", is_flag=True, help="Learn from the index's confident captions, in place of DATA."
)
@options.model_out
@click.option(
    "--method",
    type=click.Choice(["default", "paper", "vision", "siglip"]),
    default="default",
    show_default=True,
    help="'vision' is the most accurate. 'siglip' learns nothing: DATA is a list of words to look for. "
    "Both need the vision extra, and download pretrained models.",
)
@options.index
@options.as_json
def command(
    data: Path | None, from_index: bool, out: Path, method: "Method", place: str, as_json: bool
) -> None:
    """Learn keywords from pictures that are labelled only as wholes.

    DATA has a row for each picture: its file, a tab or comma, and its keywords.
    """
    if from_index == (data is not None):
        raise click.UsageError("give DATA or --from-index, and not both")
    check_folder(out)
    if method != "siglip":
        with _examples(data, place) as (examples, unit):
            _learn(method, examples, unit, data.name if data else "an index", out, as_json)
    elif data:
        _write_untrained(data, out)
    else:
        raise click.UsageError("--method siglip takes a list of words; to learn from an index, use vision")


def _learn(
    method: "Method", examples: list["Example"], unit: str, source: str, out: Path, as_json: bool
) -> None:
    from cutline_annotator.training import train

    pictures = look_at(method, examples)
    # The pretrained networks have seen graphics of every kind.
    photographs_only = method != "vision" and not _has_graphics(examples)
    model, held_out = train(method, pictures, source, photographs_only)
    model.write(out)
    _print_words(held_out, as_json)
    click.echo(_verdict(held_out, unit, model.header.threshold), err=True)
    note(f"Wrote {out}: {count(len(model.header.words), 'word')} from {count(len(pictures), 'picture')}")


def _write_untrained(data: Path, out: Path) -> None:
    from cutline_annotator.examples import read_words
    from cutline_annotator.model import KeywordModel

    words = read_words(data)
    KeywordModel.untrained(words).write(out)
    note(f"Wrote {out}: {count(len(words), 'word')}")


@contextmanager
def _examples(data: Path | None, place: str) -> Iterator[tuple[list["Example"], str]]:
    """With the unit by which they are held out. An index stays open while its thumbnails are read."""
    from cutline_annotator.captions import read_index
    from cutline_annotator.examples import read_list
    from cutline_common.index import open_index

    if data:
        yield read_list(data / "train.tsv" if data.is_dir() else data, report_skipped), "pictures"
    else:
        with open_index(place) as index:
            yield read_index(index, report_skipped)


def _has_graphics(examples: list["Example"]) -> bool:
    """A collection of maps or drawings must be able to teach its own words."""
    from cutline_annotator.stage import SURELY_GRAPHIC

    scorer, graphic = load_scorer("default"), []
    for example in examples[:: len(examples) // SAMPLE + 1]:
        with suppress(RefusedError):  # It has been named already.
            graphic.append(scorer.score("", example.read()) < SURELY_GRAPHIC)
    return sum(graphic) > FEWEST_GRAPHICS * len(graphic)


def _print_words(held_out: "HeldOut", as_json: bool) -> None:
    """Each word, as it would have been indexed for the held-out pictures."""
    if not as_json:
        click.echo(f"{'word':<24}{'held out':>9}{'given':>7}{'right':>7}{'precision':>11}")
    for word, tally in sorted(held_out.words.items(), key=lambda item: (-item[1].proposed, -item[1].wanted)):
        if as_json:
            counts = {"held_out": tally.wanted, "given": tally.proposed, "right": tally.right}
            precision = round(tally.precision, 4) if tally.proposed else None
            click.echo(as_json_line({"word": word, **counts, "precision": precision}))
        else:
            shown = f"{tally.precision:.2f}" if tally.proposed else "-"
            click.echo(
                f"{printable(word):<24}{tally.wanted:>9}{tally.proposed:>7}{tally.right:>7}{shown:>11}"
            )


def _verdict(held_out: "HeldOut", unit: str, threshold: float | None) -> str:
    held = f"Held out {count(held_out.pictures, 'picture')}"
    if unit != "pictures":
        held += f", by whole {unit}"
    if threshold is None:
        return (
            f"{held}: too few of their keywords were sure and right, so this model will index none. "
            "It needs more pictures, or --method vision."
        )
    return (
        f"{held}: at a score of {threshold:.2f} or more, {held_out.with_keywords:,} got keywords, "
        f"and {held_out.total.precision:.0%} of those keywords were right."
    )

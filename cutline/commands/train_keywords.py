import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from cutline.commands import options
from cutline.commands.keyword_work import look_at, report_skipped
from cutline_common.errors import InputError
from cutline_common.terminal import json_line, printable

if TYPE_CHECKING:
    from cutline_annotator.examples import Labelled
    from cutline_annotator.methods import Method
    from cutline_annotator.training import HeldOut


@click.command("keywords")
@click.argument("data", type=click.Path(path_type=Path), required=False)
@click.option(
    "--from-index", is_flag=True, help="Learn from the index's confident captions, in place of DATA."
)
@click.option(
    "--out", type=click.Path(dir_okay=False, path_type=Path), required=True, help="The model to write."
)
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
    if not out.parent.is_dir():
        raise InputError(f"cannot write {out}: there is no folder {out.parent}")
    if method == "siglip":
        if data is None:
            raise click.UsageError(
                "--method siglip takes a list of words; to learn from an index, use vision"
            )
        return _write_untrained(data, out)

    from cutline_annotator.training import train

    pictures, unit = _from_list(method, data) if data else _from_index(method, place)
    model, held_out = train(method, pictures, data.name if data else "an index")
    model.write(out)
    _print_words(held_out, as_json)
    click.echo(_verdict(held_out, unit, model.header.threshold), err=True)
    click.echo(
        printable(f"Wrote {out}: {len(model.header.words):,} words from {len(pictures):,} pictures"), err=True
    )
    return None


def _write_untrained(data: Path, out: Path) -> None:
    from cutline_annotator.examples import read_words
    from cutline_annotator.model import KeywordModel

    words = read_words(data)
    KeywordModel.untrained(words).write(out)
    click.echo(printable(f"Wrote {out}: {len(words):,} words"), err=True)


def _from_list(method: "Method", data: Path) -> tuple[list["Labelled"], str]:
    from cutline_annotator.examples import read_list

    return look_at(
        method, read_list(data / "train.tsv" if data.is_dir() else data, report_skipped)
    ), "pictures"


def _from_index(method: "Method", place: str) -> tuple[list["Labelled"], str]:
    from cutline_annotator.captions import read_index
    from cutline_common.index import open_index

    with open_index(place) as index:
        examples, unit = read_index(index, report_skipped)
        return look_at(method, examples), unit


def _print_words(held_out: "HeldOut", as_json: bool) -> None:
    """Each word, as it would have been indexed for the held-out pictures."""
    if not as_json:
        click.echo(f"{'word':<24}{'held out':>9}{'given':>7}{'right':>7}{'precision':>11}")
    for word, tally in sorted(held_out.words.items(), key=lambda item: (-item[1].proposed, -item[1].wanted)):
        if as_json:
            counts = {"held_out": tally.wanted, "given": tally.proposed, "right": tally.right}
            precision = round(tally.precision, 4) if tally.proposed else None
            click.echo(json_line(json.dumps({"word": word, **counts, "precision": precision})))
        else:
            shown = f"{tally.precision:.2f}" if tally.proposed else "-"
            click.echo(
                f"{printable(word):<24}{tally.wanted:>9}{tally.proposed:>7}{tally.right:>7}{shown:>11}"
            )


def _verdict(held_out: "HeldOut", unit: str, threshold: float | None) -> str:
    held = f"Held out {held_out.pictures:,} pictures" + (f", by whole {unit}" if unit != "pictures" else "")
    if threshold is None:
        return (
            f"{held}: too few of their keywords were sure and right, so this model will index none. "
            "It needs more pictures, or --method vision."
        )
    return (
        f"{held}: at a score of {threshold:.2f} or more, {held_out.with_keywords:,} got keywords, "
        f"and {held_out.total.precision:.0%} of those keywords were right."
    )

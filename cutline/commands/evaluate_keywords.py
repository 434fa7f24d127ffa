from pathlib import Path
from typing import TYPE_CHECKING, cast, get_args

import click

from cutline.commands import options
from cutline.commands.keyword_work import look_at, report_skipped
from cutline.commands.output import as_json_line, note
from cutline_common.errors import InputError
from cutline_common.terminal import count, printable

if TYPE_CHECKING:
    from cutline_annotator.evaluation import Scores
    from cutline_annotator.examples import Labelled
    from cutline_annotator.model import KeywordModel

MISTAKES = 8


@click.command("keywords")
@click.argument("data", type=click.Path(path_type=Path))
@click.option(
    "--model",
    "choice",
    metavar="FILE|METHOD",
    default="default",
    show_default=True,
    help="A file from `cutline train keywords`, or a method to try: default, paper, vision or siglip.",
)
@options.as_json
def command(data: Path, choice: str, as_json: bool) -> None:
    """Score keywords by the Corel-5k protocol: five for each picture, averaged over words.

    DATA is a labelled list, or a folder with train.tsv and test.tsv. A METHOD is first trained on train.tsv,
    or on four fifths of a single list.
    """
    from cutline_annotator.evaluation import evaluate

    scores = evaluate(*_model_and_test(data, choice))
    if as_json:
        shares = {"precision": scores.precision, "recall": scores.recall, "f": scores.f}
        counts = {"n_plus": scores.n_plus, "words": len(scores.words), "pictures": scores.pictures}
        click.echo(as_json_line({name: round(share, 4) for name, share in shares.items()} | counts))
    else:
        click.echo(scores)
        _print_mistakes(scores)


def _model_and_test(data: Path, choice: str) -> tuple["KeywordModel", list["Labelled"]]:
    from cutline_annotator.examples import read_list, vocabulary_of
    from cutline_annotator.methods import Method
    from cutline_annotator.model import KeywordModel, load_model
    from cutline_annotator.training import split, train

    both = (data / "test.tsv").is_file()
    if data.is_dir() and not both:
        data /= "train.tsv"
    test = read_list(data / "test.tsv" if both else data, report_skipped)
    if choice not in get_args(Method):
        model = load_model(choice)
        if not both and model.header.trained_on.endswith(f" of {data.name}"):
            warning = (
                f"Warning: {choice} was trained on {data.name}; if this is that list, the scores flatter it"
            )
            note(warning)
        return model, look_at(model.header.name, test)
    method = cast(Method, choice)
    training = read_list(data / "train.tsv", report_skipped) if both else None
    if method == "siglip":
        return KeywordModel.untrained(vocabulary_of(training or test)), look_at(method, test)
    if training:
        kept, held = look_at(method, training), look_at(method, test)
    else:
        kept, held = split(look_at(method, test))
        if not kept:
            raise InputError(f"{data} has too few pictures to hold any out; give a trained --model")
        note(f"Training on {count(len(kept), 'picture')} and testing on the other {len(held):,}")
    return train(method, kept, data.name)[0], held


def _print_mistakes(scores: "Scores") -> None:
    missed = {word: tally.wanted - tally.right for word, tally in scores.words.items()}
    wrong = {word: tally.proposed - tally.right for word, tally in scores.words.items()}
    for title, counts in (("Most often missed", missed), ("Most often wrong", wrong)):
        worst = sorted(counts.items(), key=lambda item: -item[1])[:MISTAKES]
        if listed := ", ".join(f"{word} {times}" for word, times in worst if times):
            click.echo(printable(f"{title}: {listed}"))

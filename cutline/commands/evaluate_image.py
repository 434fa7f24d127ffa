from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from cutline.commands import options
from cutline.commands.image_work import load_scorer, model_option, read_each
from cutline.commands.output import as_json_line, check_folder
from cutline_common.terminal import count, printable

if TYPE_CHECKING:
    from cutline_image_scorer.labels import Label


@click.command("image")
@click.argument("data", type=click.Path(path_type=Path))
@model_option
@options.worst
@options.curves
@options.as_json
def command(data: Path, choice: str, worst: int, curves: Path | None, as_json: bool) -> None:
    """Score the telling of photographs from graphics against DATA, a labels.csv or its folder."""
    from cutline_common.blobs import digest
    from cutline_common.charts import draw_curves
    from cutline_image_scorer.evaluation import Trial, Verdict
    from cutline_image_scorer.labels import read_labels

    if curves:
        check_folder(curves)
    scorers = [load_scorer(name) for name in dict.fromkeys([choice, "paper"] if curves else [choice])]
    verdicts: list[list[Verdict]] = [[] for _ in scorers]
    seen: list[bool] = []

    def judge(label: "Label", image: bytes) -> None:
        for scorer, given in zip(scorers, verdicts, strict=True):
            given.append(Verdict(label.file, label.is_photo, scorer.score(label.path.name, image)))
        seen.append(scorers[0].has_seen(digest(image)))

    read_each(read_labels(data), judge)
    trials = {
        each.version: Trial(given, each.threshold) for each, given in zip(scorers, verdicts, strict=True)
    }
    trial = trials[scorers[0].version]
    tally = trial.tally()
    result = {
        "model": scorers[0].version,
        "images": len(seen),
        "photos": tally.wanted,
        "images_trained_on": sum(seen),
        **{name: round(getattr(tally, name), 4) for name in ("precision", "recall", "f1")},
        "mistakes": [
            {"file": file, "label": "photo" if is_photo else "graphic", "photo_score": round(score, 4)}
            for file, is_photo, score in trial.mistakes()[:worst]
        ],
    }
    click.echo(as_json_line(result) if as_json else _as_text(result))
    if any(seen):
        click.echo(
            f"Note: this model was trained on {sum(seen):,} of the {count(len(seen), 'image')},"
            " so it will do worse on new ones than these figures say.",
            err=True,
        )
    if curves:
        draw_curves({version: each.curve() for version, each in trials.items()}, curves, "Photographs")


def _as_text(result: dict[str, Any]) -> str:
    images, photos = count(result["images"], "image"), count(result["photos"], "photograph")
    lines = [
        f"{result['model']} on {images}, with {photos} among them",
        f"precision {result['precision']:.3f}  recall {result['recall']:.3f}  F1 {result['f1']:.3f}",
    ]
    if result["mistakes"]:
        lines += ["", "Worst mistakes", "score  label    file"]
        lines += [
            f"{each['photo_score']:5.2f}  {each['label']:9}{each['file']}" for each in result["mistakes"]
        ]
    return "\n".join(map(printable, lines))

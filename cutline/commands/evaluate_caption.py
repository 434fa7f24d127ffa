from pathlib import Path
from typing import Any

import click

from cutline.commands import options
from cutline.commands.output import as_json_line, check_folder
from cutline_common.terminal import count, printable

_PARTS = {
    "no_figcaption": "  outside figcaption",
    "lenient": "  credit may stay in",
    "credits": "credits",
}


@click.command("caption")
@click.argument("data", type=click.Path(path_type=Path))
@click.option(
    "--model",
    "choice",
    metavar="NAME|FILE",
    default="default",
    help="'default', 'paper' or a file from `cutline train caption`.",
)
@options.worst
@options.curves
@click.option("--sweep", "sweeps", is_flag=True, help="Also try other settings of the final phase.")
@options.as_json
def command(data: Path, choice: str, worst: int, curves: Path | None, sweeps: bool, as_json: bool) -> None:
    """Score captions and credits against DATA, a gold.jsonl or its folder."""
    from cutline.caption_evaluation import sweep, trial
    from cutline_caption_scorer.evaluation import report
    from cutline_caption_scorer.evaluation.gold import read_gold
    from cutline_caption_scorer.model import load_model
    from cutline_common.charts import draw_curves

    if curves:
        check_folder(curves)
    model = load_model(choice)
    tried = trial(read_gold(data), model)
    verdicts = tried.verdicts()
    result = {
        "model": model.version,
        "pages": len(tried.gold),
        "pages_trained_on": tried.pages_trained_on(),
        **report.summary(verdicts),
        "mistakes": report.worst_mistakes(verdicts, worst),
        **({"sweep": list(sweep(tried))} if sweeps else {}),
    }
    click.echo(as_json_line(result) if as_json else _as_text(result))
    if result["pages_trained_on"]:
        click.echo(
            f"Note: {result['pages_trained_on']} of the {result['pages']} pages are of sites that this model"
            " was trained on, so it will do worse on new sites than these figures say.",
            err=True,
        )
    if curves:
        shown = [tried] if choice == "paper" else [tried, trial(tried.gold, load_model("paper"))]
        draw_curves({each.model.version: each.curve() for each in shown}, curves, "Captions")


def _as_text(result: dict[str, Any]) -> str:
    parts = {"captions": result, **{label: result[key] for key, label in _PARTS.items()}}
    lines = [
        f"{result['model']} on {count(result['pages'], 'page')}: "
        f"found {result['found']:,} of {count(result['images'], 'image')}",
        "",
        f"{'':22}precision  recall     F1   gold",
        *(
            f"{label:22}{part['precision']:9.3f}{part['recall']:8.3f}{part['f1']:7.3f}{part['wanted']:7}"
            for label, part in parts.items()
        ),
        "",
        "score       captions  right",
        *(
            f"{band['from']:.1f} to {band['to']:.1f}"
            f"{band['captions']:10}{band['right'] / band['captions']:7.0%}"
            for band in result["calibration"]
            if band["captions"]
        ),
    ]
    if "sweep" in result:
        lines += ["", *_table(result["sweep"])]
    if result["mistakes"]:
        lines += ["", "Worst mistakes", *(line for each in result["mistakes"] for line in _mistake(each))]
    return "\n".join(map(printable, lines))


def _table(rows: list[dict[str, Any]]) -> list[str]:
    def cell(value: float | None) -> str:
        return "-" if value is None else f"{value:.3f}" if isinstance(value, float) else str(value)

    widths = {name: max(len(name), 5) for name in rows[0]}
    head = "  ".join(name.replace("_", " ").rjust(width) for name, width in widths.items())
    return [
        head,
        *("  ".join(cell(row[name]).rjust(width) for name, width in widths.items()) for row in rows),
    ]


def _mistake(mistake: dict[str, Any]) -> list[str]:
    said = "no caption" if mistake["found"] else "the image was not found"
    if mistake["caption"]:
        said = f"{mistake['caption']} ({mistake['score']:.2f})"
    return [
        f"{mistake['page']}  {mistake['url']}",
        f"  said:   {said}",
        f"  wanted: {mistake['wanted'] or 'no caption'}",
    ]

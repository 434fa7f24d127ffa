"""Rebuild the shipped caption model, or cross-validate its recipe.

usage: python scripts/caption_model/rebuild.py DATA [--cross-validate OUT]

DATA holds captions/news and captions/mixed. With --cross-validate nothing is shipped: each page is read by
models that never saw its site, and OUT gets their predictions as JSON Lines, for any scorer to judge.
"""

import argparse
import csv
import hashlib
import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from generated import generated_lesson

from cutline.caption_evaluation import judge_pages
from cutline_caption_scorer import paper
from cutline_caption_scorer.evaluation import report
from cutline_caption_scorer.evaluation.gold import GoldPage, read_gold
from cutline_caption_scorer.evidence import ALL_FACTORS
from cutline_caption_scorer.model import DEFAULT_FILE, CaptionModel, TreeModel
from cutline_caption_scorer.training import CAPTION_GROWTH, Examples, Lesson, Table, grow, lesson_of, tabulate
from cutline_common.curves import folds
from cutline_common.trees import Growth

SETS = ("news", "mixed")
ROLE_GROWTH = Growth(rounds=150, depth=4, rate=0.1, damping=2)
GENERATED_PAGES = 1600
GENERATED_WEIGHT = 0.25
DISGUISED_WEIGHT = 0.4


def read_roles() -> dict[str, dict[str, str]]:
    """Model-labelled roles of pictures that the gold does not list, by page and by the hash of their URL."""
    roles: dict[str, dict[str, str]] = defaultdict(dict)
    with Path(__file__).with_name("roles.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            roles[row["page"]][row["url_sha256"]] = row["role"]
    return roles


def tables_of(gold: GoldPage, roles: dict[str, str]) -> list[Table]:
    """The page as it is, and again as a site would have it that names none of its elements."""
    lesson = lesson_of(gold)
    listed = {position for shown, _ in lesson.captions for position in shown}
    labelled: dict[str | None, set[int]] = defaultdict(set)
    for image in lesson.page.images:
        if image.position not in listed:
            labelled[roles.get(hashlib.sha256(image.urls[0].encode()).hexdigest()[:10])].add(image.position)
    lesson = replace(lesson, asides=labelled["aside"], content=labelled["content"])
    return [tabulate(lesson), weighted(tabulate(disguised(lesson)), DISGUISED_WEIGHT)]


def disguised(lesson: Lesson) -> Lesson:
    for element in lesson.page.root.iter("*"):
        names = f"{element.tag!s} {element.get('class', '')}"
        if "hidden" in names or "sr-only" in names or element.tag == "img":
            continue
        if element.tag in ("figure", "figcaption") or element.get("class"):
            element.set("class", f"n{int(hashlib.sha256(names.encode()).hexdigest()[:6], 16)}")
        if element.tag in ("figure", "figcaption"):
            element.tag = "div"
        for name in ("id", "itemprop", "data-testid", "data-component"):
            element.attrib.pop(name, "")
    return lesson


def weighted(table: Table, factor: float) -> Table:
    def scaled(examples: Examples) -> Examples:
        return replace(examples, weights=[weight * factor for weight in examples.weights])

    return replace(table, captions=scaled(table.captions), asides=scaled(table.asides))


def build(real: Sequence[Table], generated: Sequence[Table]) -> TreeModel:
    tables = [*real, *generated]
    return TreeModel(
        name="default",
        factors=ALL_FACTORS,
        trained_on=f"{len(real) // 2} saved pages (news labelled by the Fundus contributors; other pages and"
        f" all roles model-labelled) and {len(generated)} generated pages",
        sites=tuple(sorted({table.site for table in real})),
        captions=grow((table.captions for table in tables), CAPTION_GROWTH),
        asides=grow((table.asides for table in tables), ROLE_GROWTH),
    )


def describe(label: str, verdicts: Sequence[report.Verdict]) -> str:
    every, credits = report.captions(verdicts), report.credits(verdicts)
    bare = report.captions([each for each in verdicts if not each.gold.in_figcaption])
    sure = [each.is_right for each in verdicts if each.score >= report.CONFIDENT]
    return (
        f"{label:22} P {every.precision:.3f} R {every.recall:.3f} F1 {every.f1:.3f}"
        f"  no figcaption {bare.f1:.3f}  credits {credits.f1:.3f}"
        f"  confident: {sum(sure)} right of {len(sure)}, of {every.proposed} captions"
    )


def write_predictions(verdicts: Sequence[report.Verdict], path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        for each in verdicts:
            if each.picture:
                row = {"page_id": each.page.id, "urls": each.picture.urls, "caption": each.caption}
                file.write(json.dumps(row) + "\n")


def cross_validate(
    sets: dict[str, list[GoldPage]], tables: list[list[Table]], generated: list[Table], out: Path
) -> None:
    pages = [page for name in SETS for page in sets[name]]
    fold_of = folds([page.site for page in pages])
    models: dict[str, list[CaptionModel]] = defaultdict(list)
    for fold in range(max(fold_of) + 1):
        rest = [index for index, other in enumerate(fold_of) if other != fold]
        models["default"].append(build([table for index in rest for table in tables[index]], generated))
        models["paper"].append(paper.published())
        models["paper-retrained"].append(paper.train([pages[index] for index in rest], "retrained"))
    held_out = {page.site: fold for page, fold in zip(pages, fold_of, strict=True)}
    out.mkdir(parents=True, exist_ok=True)
    for method, by_fold in models.items():
        for name in SETS:
            verdicts = [
                each for page in sets[name] for each in judge_pages([page], by_fold[held_out[page.site]])
            ]
            write_predictions(verdicts, out / f"{name}-{method}.jsonl")
            print(describe(f"{name}-{method}", verdicts))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--cross-validate", type=Path, metavar="OUT")
    arguments = parser.parse_args()
    sets, roles = {name: read_gold(arguments.data / "captions" / name) for name in SETS}, read_roles()
    tables = [tables_of(page, roles[page.id]) for name in SETS for page in sets[name]]
    generated = [
        weighted(tabulate(generated_lesson(seed)), GENERATED_WEIGHT) for seed in range(GENERATED_PAGES)
    ]
    if arguments.cross_validate:
        cross_validate(sets, tables, generated, arguments.cross_validate)
    else:
        model = build([table for pair in tables for table in pair], generated)
        model.write(DEFAULT_FILE)
        print(f"{model.version} written to {DEFAULT_FILE}")


if __name__ == "__main__":
    main()

"""Runs the caption scorer and the assigner over gold pages, at their own settings and at others."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from cutline._extract import score_markup
from cutline_assigner.paper import PUBLISHED, FinalPhase
from cutline_assigner.stage import THRESHOLD, assign
from cutline_caption_scorer.evaluation import report
from cutline_caption_scorer.evaluation.gold import GoldPage
from cutline_caption_scorer.model import CaptionModel
from cutline_caption_scorer.paper import PaperModel
from cutline_common.curves import Tally
from cutline_common.messages import ScoredPage
from cutline_common.urls import site_of

_THRESHOLDS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
# Figure 10's rows, less those that move only the image sigmoid: saved pages come without pixels.
_FIGURE_10 = (
    *((centre, 0.5, 3, 3) for centre in (0.4, 0.6, 0.8, 1.0, 1.2)),
    *((1.0, spread, 3, 3) for spread in (0.3, 0.7)),
    *((1.0, 0.5, most, 3) for most in (2, 4, 6)),
    *((1.0, 0.5, most, distance) for most, distance in ((3, 2), (3, 4), (6, 4))),
)


class Trial(NamedTuple):
    """Gold pages as one model scored them."""

    model: CaptionModel
    gold: Sequence[GoldPage]
    scored: list[ScoredPage]

    def verdicts(self, threshold: float = THRESHOLD, phase: FinalPhase = PUBLISHED) -> list[report.Verdict]:
        return [
            verdict
            for page, scored in zip(self.gold, self.scored, strict=True)
            for verdict in report.judge(
                page, [each.picture for each in assign(scored, threshold, phase).pictures]
            )
        ]

    def curve(self) -> list[Tally]:
        return report.recall_precision(self.verdicts(0.01, PUBLISHED._replace(threshold=0)))

    def pages_trained_on(self) -> int:
        """How many of the pages are of sites that the model has seen."""
        seen = set(self.model.sites)
        return sum(site_of(page.url) in seen for page in self.gold)


def trial(gold: Sequence[GoldPage], model: CaptionModel) -> Trial:
    return Trial(model, gold, [score_markup(page.read(), model) for page in gold])


def judge_pages(gold: Sequence[GoldPage], model: CaptionModel) -> list[report.Verdict]:
    return trial(gold, model).verdicts()


def sweep(base: Trial) -> Iterator[dict[str, Any]]:
    """One row for each setting of the final phase that suits the model."""
    if isinstance(base.model, PaperModel):
        yield from _figure_10(base, base.model)
        return
    for threshold in _THRESHOLDS:
        yield {"threshold": threshold, **report.figures(report.captions(base.verdicts(threshold)))}


def _figure_10(base: Trial, model: PaperModel) -> Iterator[dict[str, Any]]:
    trials = {model.max_distance: base}
    for centre, spread, most, distance in _FIGURE_10:
        if distance not in trials:
            trials[distance] = trial(base.gold, model.model_copy(update={"max_distance": distance}))
        phase = FinalPhase(caption_centre=centre, spread=spread, most_captions=most)
        unbounded = trials[distance].verdicts(phase=phase._replace(threshold=0))
        yield {
            "centre": centre,
            "spread": spread,
            "most_captions": most,
            "most_lines": distance,
            **report.along_curve(report.recall_precision(unbounded, every_kept=True)),
            "f1": round(report.captions(trials[distance].verdicts(phase=phase)).f1, 4),
        }

"""Figures from the pictures that were found and the gold that lists them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from cutline_caption_scorer.evaluation.gold import GoldImage, GoldPage
from cutline_caption_scorer.evaluation.rule import is_right, match, same_text
from cutline_common.curves import Tally, curve
from cutline_common.picture import HIDDEN_KINDS, Picture

CONFIDENT = 0.9
_SCORE_BANDS = ((0.0, 0.5), (0.5, 0.7), (0.7, CONFIDENT), (CONFIDENT, 1.0))


class Verdict(NamedTuple):
    """One gold image, and the picture that was found for it."""

    page: GoldPage
    gold: GoldImage
    picture: Picture | None

    @property
    def caption(self) -> str | None:
        return self.picture.caption if self.picture else None

    @property
    def credit(self) -> str | None:
        return self.picture.credit if self.picture else None

    @property
    def score(self) -> float:
        return (self.picture.caption_score or 0.0) if self.picture else 0.0

    @property
    def is_right(self) -> bool:
        return is_right(self.gold, self.caption)


def judge(page: GoldPage, pictures: Sequence[Picture]) -> list[Verdict]:
    """Pictures that the gold does not list are not judged."""
    matched = match(page.images, [picture.urls for picture in pictures])
    return [
        Verdict(page, gold, pictures[matched[index]] if index in matched else None)
        for index, gold in enumerate(page.images)
    ]


def captions(verdicts: Sequence[Verdict], lenient: bool = False) -> Tally:
    return Tally(
        right=sum(is_right(verdict.gold, verdict.caption, lenient) for verdict in verdicts),
        proposed=sum(bool(verdict.caption) for verdict in verdicts),
        wanted=sum(bool(verdict.gold.caption) for verdict in verdicts),
    )


def credits(verdicts: Sequence[Verdict]) -> Tally:
    return Tally(
        right=sum(same_text(verdict.credit, verdict.gold.credit) for verdict in verdicts),
        proposed=sum(bool(verdict.credit) for verdict in verdicts),
        wanted=sum(bool(verdict.gold.credit) for verdict in verdicts),
    )


def summary(verdicts: Sequence[Verdict]) -> dict[str, Any]:
    """Precision, recall and F1 of all captions, and then of each part."""
    return {
        "images": len(verdicts),
        "found": sum(verdict.picture is not None for verdict in verdicts),
        **figures(captions(verdicts)),
        "no_figcaption": figures(captions([each for each in verdicts if not each.gold.in_figcaption])),
        "lenient": figures(captions(verdicts, lenient=True)),
        "credits": figures(credits(verdicts)),
        "calibration": _calibration(verdicts),
    }


def worst_mistakes(verdicts: Sequence[Verdict], count: int) -> list[dict[str, Any]]:
    """Wrong captions, the most confident first, and then missed ones."""
    wrong = [each for each in verdicts if (each.caption or each.gold.caption) and not each.is_right]
    return [
        {
            "page": verdict.page.id,
            "url": verdict.gold.urls[0],
            "found": verdict.picture is not None,
            "caption": verdict.caption,
            "score": verdict.score if verdict.caption else None,
            "wanted": verdict.gold.caption,
        }
        for verdict in sorted(wrong, key=lambda verdict: -verdict.score)[:count]
    ]


def recall_precision(verdicts: Sequence[Verdict], every_kept: bool = False) -> list[Tally]:
    """With `every_kept`, all of a picture's visible captions are proposals, as in the paper."""
    proposals = []
    for verdict in verdicts:
        if not every_kept:
            proposals += [(verdict.score, verdict.is_right)] if verdict.caption else []
            continue
        is_open = True
        for kept in verdict.picture.captions if verdict.picture else ():
            if kept.kind not in HIDDEN_KINDS:
                right = is_open and is_right(verdict.gold, kept.text)
                is_open = is_open and not right
                proposals.append((kept.score, right))
    return curve(proposals, captions(verdicts).wanted)


def along_curve(tallies: Sequence[Tally]) -> dict[str, float | None]:
    """The columns of the paper's Figure 10. A precision is None where its recall is never reached."""
    reached = [tally for tally in tallies if tally.right]
    return {
        "precision_at_0.2": next((round(t.precision, 4) for t in reached if t.recall >= 0.2), None),
        "at_equal_recall": next((round(t.precision, 4) for t in reached if t.recall >= t.precision), None),
        "precision_at_0.7": next((round(t.precision, 4) for t in reached if t.recall >= 0.7), None),
        "most_recall": round(reached[-1].recall, 4) if reached else 0.0,
    }


def figures(tally: Tally) -> dict[str, float]:
    shares = {"precision": tally.precision, "recall": tally.recall, "f1": tally.f1}
    return {name: round(share, 4) for name, share in shares.items()} | {"wanted": tally.wanted}


def _calibration(verdicts: Sequence[Verdict]) -> list[dict[str, float]]:
    """For each band of scores, how many captions fall in it and how many of those are right."""
    said = [verdict for verdict in verdicts if verdict.caption]
    bands = []
    for low, high in _SCORE_BANDS:
        inside = [each for each in said if low <= each.score < high or each.score == high == 1]
        bands.append(
            {"from": low, "to": high, "captions": len(inside), "right": sum(each.is_right for each in inside)}
        )
    return bands

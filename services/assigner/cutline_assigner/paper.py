"""MARIE-3's final phase: rate each pair by a product, and take the best pairs first."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from cutline_assigner.matching import Span, visible
from cutline_common.messages import Candidate, ScoredImage
from cutline_common.neuron import sigmoid


class FinalPhase(NamedTuple):
    """The paper's best values. It gives no threshold; this one keeps what its Figure 11 keeps."""

    image_centre: float = 0.8
    caption_centre: float = 1.0
    spread: float = 0.5
    most_captions: int = 3
    threshold: float = 0.25


PUBLISHED = FinalPhase()


def rate(image: ScoredImage, photo_score: float | None, phase: FinalPhase) -> ScoredImage:
    """Score each candidate by the product for its pair; without pixels, by its text alone."""
    photo = (
        1.0
        if photo_score is None
        else _moved(photo_score, PUBLISHED.image_centre, phase.image_centre, phase.spread)
    )
    candidates = []
    for candidate in image.candidates:
        text = _moved(candidate.score, PUBLISHED.caption_centre, phase.caption_centre, phase.spread)
        candidates.append(candidate.model_copy(update={"score": photo * text}))
    return image.model_copy(update={"candidates": tuple(candidates)})


def best_first(images: Sequence[ScoredImage], threshold: float, most: int) -> list[list[Candidate]]:
    """Each image's visible captions, best first, under the Caption-Scope Nonintersection Principle.

    The scopes of one image together form one stretch of the page, so a new scope can only meet those of
    its two neighbours. Keeping them apart also gives each caption to one image.
    """
    order = sorted(
        (index for index, image in enumerate(images) if visible(image)), key=lambda i: images[i].place
    )
    stretches: list[Span] = [(images[index].place, images[index].place) for index in order]
    pairs = [
        (rank, span, candidate)
        for rank, index in enumerate(order)
        for span, candidate in visible(images[index])
        if candidate.score >= threshold
    ]
    chosen: list[list[Candidate]] = [[] for _ in images]
    for rank, span, candidate in sorted(pairs, key=lambda pair: -pair[2].score):
        first, last = min(span[0], stretches[rank][0]), max(span[1], stretches[rank][1])
        meets_previous = rank > 0 and stretches[rank - 1][1] >= first
        meets_next = rank + 1 < len(order) and stretches[rank + 1][0] <= last
        if len(chosen[order[rank]]) < most and not meets_previous and not meets_next:
            chosen[order[rank]].append(candidate)
            stretches[rank] = first, last
    return chosen


def _moved(score: float, published_centre: float, centre: float, spread: float) -> float:
    """Scorers give a neuron's output through the published sigmoid. This gives it through another."""
    output = published_centre + PUBLISHED.spread * math.atanh(max(-0.999999, min(0.999999, 2 * score - 1)))
    return sigmoid(output, centre, spread)

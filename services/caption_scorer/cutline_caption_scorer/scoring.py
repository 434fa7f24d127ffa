"""Scores a page's candidates in one batch, and keeps those that are worth passing on."""

import re
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from typing import NamedTuple

from cutline_caption_scorer import layouts, roles
from cutline_caption_scorer.candidates import Pairing, own_credit
from cutline_caption_scorer.evidence import Evidence, add_pairings, survey
from cutline_caption_scorer.hidden import hidden_candidates, hidden_credit
from cutline_caption_scorer.model import TreeModel
from cutline_caption_scorer.reading import hints
from cutline_caption_scorer.reading.controls import is_control
from cutline_caption_scorer.reading.credits import split_credit
from cutline_caption_scorer.reading.scene import PROSE, Scene
from cutline_common.messages import Candidate, Embedded, ScoredImage
from cutline_common.page import Page, PageImage
from cutline_common.page.markup import text_of
from cutline_common.picture import Role
from cutline_common.trees import logistic

MOST_VISIBLE = 4
CONTEXT_SCORE = 0.2
"""For a heading or a link's text, which says what a picture is about without being its caption."""
SURELY_ASIDE = 0.85
"""From this probability on, the text round a teaser, an avatar or an advert is not read for a caption."""
_LONGEST_RUNNER_UP = 400
_OF_A_FILE = re.compile(
    r"\b(?:click|here|download|resolution|size|version|jpe?g|png|gif)\b|\d ?[km]b|\d ?[x×] ?\d", re.I
)


class _Mark(NamedTuple):
    score: float
    factors: dict[str, float]
    effects: dict[str, float]


@dataclass(slots=True)
class _Verdict:
    place: int
    role: Role = "content"
    credit: str | None = None
    candidates: list[Candidate] = field(default_factory=list)


def score_images(
    page: Page,
    positions: Sequence[int],
    model: TreeModel,
    embedded: Mapping[int, Embedded | None],
    explain: bool = False,
) -> tuple[ScoredImage, ...]:
    with closing(Scene(page, set(positions))) as scene:
        verdicts = _judge(scene, set(positions), model, explain)
    end = max((verdict.place for verdict in verdicts.values()), default=0) + 1000
    scored = []
    for position in positions:
        image, inside = page.images[position], embedded.get(position)
        verdict = verdicts.get(position) or _unshown(image, end + position)
        candidates = [*verdict.candidates, *hidden_candidates(image, inside)]
        candidates.sort(key=lambda candidate: -candidate.score)
        scored.append(
            ScoredImage(
                position=position,
                place=verdict.place,
                urls=image.urls,
                alt=image.alt,
                credit=verdict.credit or hidden_credit(image, inside),
                role=verdict.role,
                candidates=tuple(candidates),
            )
        )
    return tuple(scored)


def _judge(scene: Scene, positions: set[int], model: TreeModel, explain: bool) -> dict[int, _Verdict]:
    pictures = survey(scene, positions, model.factors)
    asides = model.asides.predict([picture.row for picture in pictures]).tolist()
    learned = layouts.for_site(model.layouts, scene.site)
    unsure = [
        picture
        for picture, aside in zip(pictures, asides, strict=True)
        if learned or _may_have_caption(picture.setting, aside)
    ]
    add_pairings(scene, unsure, model.factors, far=bool(learned))
    marks = _marks(unsure, model, learned, explain)
    return {each.position: _verdict(each, aside, marks) for each, aside in zip(pictures, asides, strict=True)}


def _may_have_caption(setting: roles.Setting, aside: float) -> bool:
    has_plain_text = setting.length > 20 and not setting.linked_length and not setting.inside & hints.HEADING
    return aside < SURELY_ASIDE or bool(setting.inside & hints.CAPTION) or (has_plain_text and aside < 0.99)


def _marks(
    pictures: Sequence[Evidence], model: TreeModel, learned: Mapping[str, float], explain: bool
) -> dict[Pairing, _Mark]:
    pairs = [pair for picture in pictures for pair in picture.pairings]
    rows = [row for picture in pictures for row in picture.rows]
    logits, offsets = model.captions.logits(rows), [0.0] * len(pairs)
    if learned and pairs:
        offsets = [sum(learned.get(key, 0) for key in layouts.keys_of(pair)) for pair in pairs]
        logits[[pair.tie == "far" for pair in pairs]] = layouts.FAR_LOGIT
        logits += offsets
    marks = [_Mark(score, {}, {}) for score in logistic(logits).round(4).tolist()]
    if explain:
        moves = model.captions.effects(rows).round(3).tolist()
        for mark, row, moved, offset in zip(marks, rows, moves, offsets, strict=True):
            mark.factors.update(zip(model.factors, [round(float(value), 3) for value in row], strict=True))
            mark.effects.update(zip(model.factors, moved, strict=True))
            if offset:
                mark.factors["learned_layout"], mark.effects["learned_layout"] = 1, round(offset, 3)
    return dict(zip(pairs, marks, strict=True))


def _verdict(picture: Evidence, aside: float, marks: Mapping[Pairing, _Mark]) -> _Verdict:
    setting = picture.setting
    ranked = sorted(picture.pairings, key=lambda pair: -marks[pair].score)[:MOST_VISIBLE]
    best = marks[ranked[0]].score if ranked else 0
    verdict = _Verdict(
        setting.spot.place, credit=own_credit(setting.spot) if picture.pairings or aside < 0.5 else None
    )
    if aside > 0.5 > best:
        verdict.role = roles.role_of(setting)
    for pair in ranked:
        mark = marks[pair]
        is_own = pair.rank == 0 and pair.wrapper.pictures == 1 and pair.passage.size < PROSE
        if best < 0.5 and is_own and verdict.role == "content":
            mark = mark._replace(score=max(mark.score, CONTEXT_SCORE))
        verdict.candidates.append(_candidate(pair, mark))
    if best < 0.5:
        scene, is_content = setting.scene, verdict.role == "content"
        heading = scene.headings.get(setting.spot.box.element) if is_content else setting.headline
        if heading is not None:
            _add_heading(_shortened(scene.opening_of(heading)), verdict)
    return verdict


def _candidate(pair: Pairing, mark: _Mark) -> Candidate:
    passage = pair.passage
    in_flow = passage.place > 0 and pair.tie != "column"
    place = passage.place if in_flow else pair.spot.place
    return Candidate(
        text=passage.text if mark.score > CONTEXT_SCORE else _shortened(passage.text),
        kind=_kind(pair),
        score=mark.score,
        credit=pair.credit,
        span=(place, place),
        shared=not in_flow or len(pair.spot.run) > 1,
        factors=mark.factors,
        effects=mark.effects,
    )


def _kind(pair: Pairing) -> str:
    box = pair.passage.box
    if box.caption:
        return "figcaption" if box.caption.tag == "figcaption" else "caption"
    if pair.tie == "column":
        return "column"
    return box.block.tag if box.block.hints & hints.HEADING else "nearby text"


def _shortened(text: str) -> str:
    if len(text) <= _LONGEST_RUNNER_UP:
        return text
    start = text[:_LONGEST_RUNNER_UP]
    return f"{start.rpartition(' ')[0] or start}…"


def _add_heading(text: str, verdict: _Verdict) -> None:
    """The heading of a picture's section, or a teaser's headline."""
    if text and not any(each.text == text and each.score >= CONTEXT_SCORE for each in verdict.candidates):
        verdict.candidates = [each for each in verdict.candidates if each.text != text]
        verdict.candidates.append(_context(text, "heading", CONTEXT_SCORE, verdict.place))


def _context(text: str, kind: str, score: float, place: int) -> Candidate:
    return Candidate(
        text=text, kind=kind, score=score, span=(place, place), shared=True, factors={}, effects={}
    )


def _unshown(image: PageImage, place: int) -> _Verdict:
    """The text of a link to an image file captions it, if it says more than "download"."""
    verdict = _Verdict(place)
    text = _shortened(text_of(image.element) or "") if image.is_link and image.element is not None else None
    if text and not is_control(text):
        text, verdict.credit = split_credit(text)
        describes = " " in text and not _OF_A_FILE.search(text)
        if text:
            verdict.candidates.append(_context(text, "link", 0.6 if describes else CONTEXT_SCORE, place))
    return verdict

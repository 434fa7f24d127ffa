"""Scores a page's candidates in one batch, and keeps those that are worth passing on."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from cutline_caption_scorer import layouts, roles
from cutline_caption_scorer.candidates import Pairing, own_credit
from cutline_caption_scorer.evidence import Evidence, gather
from cutline_caption_scorer.hidden import hidden_candidates
from cutline_caption_scorer.model import TreeModel
from cutline_caption_scorer.reading import hints
from cutline_caption_scorer.reading.controls import is_control
from cutline_caption_scorer.reading.credits import split_credit
from cutline_common.messages import Candidate, Embedded, ScoredImage
from cutline_common.page import Page, PageImage
from cutline_common.page.markup import text_of
from cutline_common.picture import Role
from cutline_common.trees import logistic
from cutline_common.urls import site_of

MOST_VISIBLE = 4
CONTEXT_SCORE = 0.2
"""For a heading or a link's text, which says what a picture is about without being its caption."""
_LONGEST_RUNNER_UP = 400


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
    verdicts = dict(_judge(page, set(positions), model, explain))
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
                credit=verdict.credit or image.credited or (inside.credit if inside else None),
                role=verdict.role,
                candidates=tuple(candidates),
            )
        )
    return tuple(scored)


def _judge(
    page: Page, positions: set[int], model: TreeModel, explain: bool
) -> Iterator[tuple[int, _Verdict]]:
    learned = layouts.for_site(model.layouts, site_of(page.url))
    pictures = gather(page, positions, model.factors, far=bool(learned))
    pairs = [pair for picture in pictures for pair in picture.pairings]
    rows = [row for picture in pictures for row in picture.rows]
    logits = model.captions.logits(rows)
    offsets = [0.0] * len(pairs)
    if learned:
        offsets = [sum(learned.get(key, 0) for key in layouts.keys_of(pair)) for pair in pairs]
        logits[[pair.tie == "far" for pair in pairs]] = layouts.FAR_LOGIT
        logits += offsets
    scores = dict(zip(pairs, logistic(logits).round(4).tolist(), strict=True))
    reasons = dict(zip(pairs, _reasons(model, rows, offsets), strict=True)) if explain else {}
    asides = model.asides.predict([picture.row for picture in pictures]).tolist()
    for picture, aside in zip(pictures, asides, strict=True):
        yield picture.setting.spot.image.position, _verdict(picture, aside, scores, reasons)


Reasons = tuple[dict[str, float], dict[str, float]]


def _reasons(model: TreeModel, rows: list[list[float]], offsets: list[float]) -> Iterator[Reasons]:
    for row, moved, offset in zip(rows, model.captions.effects(rows).round(3).tolist(), offsets, strict=True):
        values = {name: round(float(value), 3) for name, value in zip(model.factors, row, strict=True)}
        effects = dict(zip(model.factors, moved, strict=True))
        if offset:
            values["learned_layout"], effects["learned_layout"] = 1, round(offset, 3)
        yield values, effects


def _verdict(
    picture: Evidence, aside: float, scores: Mapping[Pairing, float], reasons: Mapping[Pairing, Reasons]
) -> _Verdict:
    spot = picture.setting.spot
    ranked = sorted(picture.pairings, key=scores.__getitem__, reverse=True)[:MOST_VISIBLE]
    best = scores[ranked[0]] if ranked else 0
    verdict = _Verdict(spot.place, credit=own_credit(spot))
    if aside > max(0.5, best):
        verdict.role = roles.role_of(picture.setting)
        ranked = [pair for pair in ranked if pair.passage in picture.setting.own or scores[pair] > 0.05]
    for pair in ranked:
        score = scores[pair]
        if best < 0.5 and _names_picture(pair, verdict.role):
            score = max(score, CONTEXT_SCORE)
        verdict.candidates.append(_candidate(pair, score, *reasons.get(pair, ({}, {}))))
    if best < 0.5 and verdict.role == "content":
        _add_heading(picture, verdict)
    return verdict


def _names_picture(pair: Pairing, role: Role) -> bool:
    """A teaser's headline, the name beside an avatar, or the first text after an uncaptioned picture."""
    if role == "content":
        return pair.rank == 0 and pair.passage.size < _LONGEST_RUNNER_UP and pair.wrapper.pictures == 1
    return pair.wrapper.pictures == 1 and bool(
        pair.passage.linked or pair.passage.marks & (hints.HEADING | hints.TITLE)
    )


def _candidate(pair: Pairing, score: float, values: dict[str, float], effects: dict[str, float]) -> Candidate:
    passage = pair.passage
    in_flow = passage.place > 0 and pair.tie != "column"
    place = passage.place if in_flow else pair.spot.place
    return Candidate(
        text=passage.text if score > CONTEXT_SCORE else _shortened(passage.text),
        kind=_kind(pair),
        score=score,
        credit=pair.credit,
        span=(place, place),
        shared=not in_flow or len(pair.spot.run) > 1,
        factors=values,
        effects=effects,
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


def _add_heading(picture: Evidence, verdict: _Verdict) -> None:
    scene, spot = picture.setting.scene, picture.setting.spot
    heading = scene.headings.get(spot.box.element)
    said = [] if heading is None else scene.within(heading)
    if heading is not None and said and (text := _shortened(said[0].text)):
        known = [each for each in verdict.candidates if each.text == text]
        if not known or known[0].score < CONTEXT_SCORE:
            verdict.candidates = [each for each in verdict.candidates if each.text != text]
            verdict.candidates.append(_context(text, str(heading.tag), CONTEXT_SCORE, spot.place))


def _context(text: str, kind: str, score: float, place: int) -> Candidate:
    return Candidate(
        text=text, kind=kind, score=score, span=(place, place), shared=True, factors={}, effects={}
    )


def _unshown(image: PageImage, place: int) -> _Verdict:
    """The text of a link to an image file captions it, if it says more than "download"."""
    verdict = _Verdict(place)
    text = text_of(image.element) if image.is_link and image.element is not None else None
    if text and not is_control(text):
        text, verdict.credit = split_credit(_shortened(text))
        describes = " " in text and not any(word in text.lower() for word in _OF_A_FILE)
        if text:
            verdict.candidates.append(_context(text, "link", 0.6 if describes else CONTEXT_SCORE, place))
    return verdict


_OF_A_FILE = ("click", "here", "download", "resolution", "size", "version", "jpg", "jpeg", "png", "kb", "mb)")

"""What labels taught about one site's own markup, which general factors cannot express."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from cutline_caption_scorer.candidates import Pairing
from cutline_caption_scorer.reading.boxes import Box
from cutline_caption_scorer.reading.lines import Reach

Layouts = dict[str, dict[str, float]]
"""By site, how much each layout adds to a candidate's logit."""

EVERY_SITE = "*"
FAR = Reach(lines=12, characters=5000)
"""How much is read on each side of a picture where a layout may apply."""
FAR_LOGIT = -5.0
"""The trees judge nearby text only."""

_SURE_LOGIT = 1.0
_DAMPING = 0.03
_SWEEPS = 30
_DIGITS = re.compile(r"\d+")


class Case(NamedTuple):
    site: str
    keys: tuple[str, str]
    logit: float
    right: bool
    proof: float
    """A layout is learned once its misjudged cases add up to 1."""


def keys_of(pair: Pairing) -> tuple[str, str]:
    """The path from the wrapper down to the text, without and with its distance from the picture."""
    passage = pair.passage
    side = "around" if pair.tie == "around" else "after" if pair.side > 0 else "before"
    path = [
        box
        for box in passage.box.lineage()
        if box.depth > pair.wrapper.depth and (box.block is box or box.names)
    ]
    key = f"{side}: {' > '.join(map(_selector, [pair.wrapper, *path[::-1]]))}"
    return key, f"{key}; past {pair.rank} texts and {pair.skipped} pictures{', joined' * (passage.lines > 1)}"


def _selector(box: Box) -> str:
    return ".".join([box.tag, *_DIGITS.sub("", box.names).split()[:2]])


def for_site(layouts: Layouts, site: str) -> Mapping[str, float]:
    """A local file belongs to no site, and may be a copy of any."""
    weights: dict[str, float] = {}
    for name in layouts if not site else (site,):
        weights |= layouts.get(name, {}) if name != EVERY_SITE else {}
    for key, weight in layouts.get(EVERY_SITE, {}).items():
        weights[key] = weights.get(key, 0) + weight
    return weights


def learn(cases: Sequence[Case], known: Layouts) -> Layouts:
    """`known`, with further weight for the layouts that are still misjudged."""
    by_site = {site: for_site(known, site) for site in {case.site for case in cases}}
    cases = [
        case._replace(logit=case.logit + sum(by_site[case.site].get(key, 0) for key in case.keys))
        for case in cases
    ]
    proof: dict[tuple[str, str], float] = defaultdict(float)
    missed_on: dict[str, set[str]] = defaultdict(set)
    for case in cases:
        if case.logit < _SURE_LOGIT if case.right else case.logit > -_SURE_LOGIT:
            for key in case.keys:
                proof[case.site, key] += case.proof
                missed_on[key].update([case.site] * case.right)
    members: dict[tuple[str, str], list[int]] = defaultdict(list)
    for index, case in enumerate(cases):
        for key in case.keys:
            if len(missed_on[key]) > 1 and _is_named(key):
                members[EVERY_SITE, key].append(index)
            if proof[case.site, key] > 0.99:
                members[case.site, key].append(index)
    layouts = {site: dict(weights) for site, weights in known.items()}
    for (site, key), weight in _fit(cases, members).items():
        weights = layouts.setdefault(site, {})
        weights[key] = round(weights.get(key, 0) + weight, 3)
    return layouts


def _is_named(key: str) -> bool:
    """A caption with a class of its own, on several sites, is a template that others will have too."""
    return "." in key.rpartition(" > ")[2] and " > " in key


def _fit(cases: Sequence[Case], members: Mapping[tuple[str, str], list[int]]) -> dict[tuple[str, str], float]:
    """Logistic regression by Newton steps, one weight at a time."""
    logits, weights = [case.logit for case in cases], dict.fromkeys(members, 0.0)
    for _ in range(_SWEEPS):
        for layout, indexes in members.items():
            chances = [(math.tanh(logits[index] / 2) + 1) / 2 for index in indexes]
            pull = sum(cases[index].right for index in indexes) - sum(chances) - _DAMPING * weights[layout]
            step = max(-1.0, min(1.0, pull / (sum(chance * (1 - chance) for chance in chances) + _DAMPING)))
            weights[layout] += step
            for index in indexes:
                logits[index] += step
    return weights

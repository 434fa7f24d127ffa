"""What labels taught about one site's own markup, which general factors cannot express."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from cutline_caption_scorer.candidates import Pairing
from cutline_caption_scorer.reading.boxes import Box

Layouts = dict[str, dict[str, float]]
"""By site, how much each layout adds to a candidate's logit."""

EVERY_SITE = "*"
REACH = 12
"""Lines read on each side of a picture where a layout may apply."""
FAR_LOGIT = -5.0
"""The trees judge nearby text only."""

_DAMPING = 0.03
_SWEEPS = 30
_DIGITS = re.compile(r"\d+")


class Case(NamedTuple):
    site: str
    keys: tuple[str, str]
    logit: float
    right: bool


def keys_of(pair: Pairing) -> tuple[str, str]:
    """The path from the wrapper down to the text, without and with its distance from the picture."""
    path = [box for box in pair.passage.box.lineage() if box.depth > pair.wrapper.depth][::-1]
    steps = " > ".join(
        map(
            _selector,
            [pair.wrapper, *(box for box in path if box.depth <= pair.passage.box.block.depth or box.names)],
        )
    )
    key = f"{'after' if pair.side > 0 else 'before'}: {steps}"
    return (
        key,
        f"{key}; text {pair.rank + 1}, {pair.passage.lines > 1 and 'lines' or 'line'}, past {pair.skipped}",
    )


def _selector(box: Box) -> str:
    return ".".join([box.tag, *_DIGITS.sub("", box.names).split()[:2]])


def for_site(layouts: Layouts, site: str) -> Mapping[str, float]:
    """A local file belongs to no site, and may be a copy of any."""
    chosen = (EVERY_SITE, site) if site else layouts
    return {key: weight for name in chosen for key, weight in layouts.get(name, {}).items()}


def learn(cases: Sequence[Case]) -> Layouts:
    """Weights for the layouts that were misjudged. One that several sites share holds for every site."""
    misjudged = [case for case in cases if (case.logit < 1 if case.right else case.logit > -1)]
    sites: dict[str, set[str]] = defaultdict(set)
    for case in misjudged:
        for key in case.keys:
            sites[key].add(case.site)
    members: dict[tuple[str, str], list[int]] = defaultdict(list)
    for index, case in enumerate(cases):
        for key in case.keys:
            if len(sites[key]) > 1:
                members[EVERY_SITE, key].append(index)
            elif case.site in sites[key]:
                members[case.site, key].append(index)
    layouts: Layouts = defaultdict(dict)
    for (site, key), weight in _fit(cases, members).items():
        layouts[site][key] = round(weight, 3)
    return dict(layouts)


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

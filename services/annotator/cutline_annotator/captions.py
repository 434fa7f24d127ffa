"""A collection teaches itself: the depictable words of its confident captions are the labels."""

import heapq
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING, NamedTuple

import Stemmer

from cutline_annotator.examples import MAX_PICTURES, MAX_WORDS, Example, Report
from cutline_annotator.stage import thumbnail
from cutline_annotator.training import FOLDS
from cutline_annotator.vision import vocabulary
from cutline_common.depictable import is_depictable
from cutline_common.errors import InputError
from cutline_common.index.records import Filters, Result, Search
from cutline_common.urls import site_of

if TYPE_CHECKING:
    from cutline_common.index import PictureIndex

CONFIDENT = 0.5
_WORD = re.compile(r"[^\W\d_]{3,}")
# Each has some physical sense in WordNet, but in a caption it speaks of the picture or does grammar's work.
_NOT_SUBJECTS = frozenset(
    """
    photo photos photograph photographs image images picture pictures view views figure figures fig shot plate
    source file page click detail scene left right top bottom centre center front back side middle behind down
    inside outside background foreground have does can may must being see set there here more well still
    two three four five six seven eight nine ten first second third last small great high low part thing
    way day
    """.split()  # noqa: SIM905
)


class _Captioned(NamedTuple):
    score: float
    sha256: str
    url: str
    page_url: str
    words: list[str]


def depictable_in(caption: str) -> list[str]:
    return [word for word in _WORD.findall(caption.lower()) if _is_subject(word)]


def read_index(index: "PictureIndex", report: Report) -> tuple[list[Example], str]:
    """The examples, and what their groups are: sites, pages or pictures."""
    passed: Counter[str] = Counter()
    results = index.results(Search(filters=Filters(has_caption=True)))
    chosen = heapq.nlargest(MAX_PICTURES, _usable(results, passed))
    if (surplus := passed.pop("", 0) - len(chosen)) > 0:
        passed[f"beyond the {MAX_PICTURES:,} most confident"] = surplus
    for reason, count in passed.most_common():
        report(f"{count:,} of the captioned pictures: {reason}")
    if not chosen:
        raise InputError(f"{index.place} has no picture with a confident English caption to learn from")
    spellings = _spellings(chosen, report)
    unit, groups = _groups(chosen)
    examples = [
        Example(each.url, partial(thumbnail, index.blobs, each.sha256), words, group)
        for each, group in zip(chosen, groups, strict=True)
        if (words := frozenset(spellings[word] for word in each.words if word in spellings))
    ]
    return examples, unit


def _usable(results: Iterable[Result], passed: Counter[str]) -> Iterator[_Captioned]:
    """Counts every picture under the reason for passing it over, or under the empty string."""
    for result in results:
        corrected = result.correction is not None and result.correction.caption is not None
        score = 1 if corrected else result.caption_score or 0
        words = depictable_in(result.caption or "")
        objections = {
            "no pixels": not result.has_thumbnail,
            "marked noai": result.no_ai,
            "a teaser, avatar or advert": result.role != "content" and not corrected,
            "an unsure caption": score < CONFIDENT,
            "not in English": not (result.language or "en").lower().startswith("en"),
            "no depictable word": not words,
        }
        reason = next((reason for reason, holds in objections.items() if holds), "")
        passed[reason] += 1
        if not reason and result.sha256:
            yield _Captioned(score, result.sha256, result.url, result.page_url, words)


def _spellings(pictures: Sequence[_Captioned], report: Report) -> dict[str, str]:
    """ "Boat" and "boats" are one keyword, spelt as the captions most often spell it."""
    stem = Stemmer.Stemmer("english").stemWord
    counts = Counter(word for picture in pictures for word in picture.words)
    commonest: dict[str, str] = {}
    for word, _ in counts.most_common():
        commonest.setdefault(stem(word), word)
    if len(commonest) > MAX_WORDS:
        report(f"{len(commonest) - MAX_WORDS:,} words: beyond the {MAX_WORDS:,} commonest")
    kept = dict(list(commonest.items())[:MAX_WORDS])
    return {word: kept[stem(word)] for word in counts if stem(word) in kept}


def _groups(pictures: Sequence[_Captioned]) -> tuple[str, list[str]]:
    """The largest unit that can be held out: there must be enough of them, and none may dominate."""
    pages = [picture.page_url for picture in pictures]
    for unit, groups in (("sites", [site_of(page) for page in pages]), ("pages", pages)):
        sizes = Counter(groups)
        if len(sizes) >= FOLDS and max(sizes.values()) <= len(groups) / 2:
            return unit, groups
    return "pictures", [picture.sha256 for picture in pictures]


@cache
def _is_subject(word: str) -> bool:
    """WordNet does not count people, clouds or a sunset as objects; the built-in vocabulary does."""
    forms = (word, f"{word}s", word.removesuffix("s"))
    return word not in _NOT_SUBJECTS and (is_depictable(word) or any(form in vocabulary() for form in forms))

"""Learn keywords from labelled pictures, and calibrate them on pictures that were held out."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
from scipy.special import expit

from cutline_annotator import storage, vision
from cutline_annotator.bags import Flags, Floats, Indices
from cutline_annotator.calibration import choose_threshold, fit_weights
from cutline_annotator.evidence import Evidence
from cutline_annotator.examples import Labelled, vocabulary_of
from cutline_annotator.methods import USUAL_WEIGHTS, Method
from cutline_annotator.model import KeywordModel, indexable
from cutline_common.curves import Tally, folds

FOLDS = 5
ENOUGH_HELD_OUT = 600
"""Folds are held out in turn until they hold this many pictures."""


@dataclass(frozen=True)
class HeldOut:
    """What would have been indexed for pictures that the model had not seen."""

    pictures: int
    with_keywords: int
    words: dict[str, Tally]

    @property
    def total(self) -> Tally:
        return Tally(*map(sum, zip(*self.words.values(), strict=True)))


def train(
    method: Method, pictures: Sequence[Labelled], trained_on: str, photographs_only: bool = False
) -> tuple[KeywordModel, HeldOut]:
    """The model is fitted to all the pictures; its probabilities and threshold come from held-out ones."""
    words = vocabulary_of(pictures)
    bags, labels = [picture.bag for picture in pictures], label_matrix(pictures, words)
    texts = vision.word_vectors(words) if method == "vision" else None
    held, known, factors = _held_out_factors(method, pictures, labels, texts)
    truth = labels[held]
    weights, intercept = fit_weights(method, factors[known], truth[known])
    scores = expit(factors @ np.array(weights, dtype=np.float32) + intercept) * known
    evidence = Evidence.fit(method, bags, labels, texts)
    eligible = indexable(scores, evidence.priors, 1e-9)
    threshold = choose_threshold(scores[eligible], truth[eligible])
    header = storage.Header(
        name=method,
        trained_on=f"{len(pictures)} pictures of {trained_on}",
        factors=tuple(USUAL_WEIGHTS[method][0]),
        words=tuple(words),
        weights=tuple(weights),
        intercept=intercept,
        threshold=threshold,
        photographs_only=photographs_only,
        digest=storage.digest(evidence),
    )
    said = indexable(scores, evidence.priors, threshold)
    report = HeldOut(
        len(held), int(said.any(axis=1).sum()), dict(zip(words, _tallies(said, truth), strict=True))
    )
    return KeywordModel(header, evidence), report


def split(pictures: Sequence[Labelled], fold: int = 0) -> tuple[list[Labelled], list[Labelled]]:
    """Four fifths to train on, and one to test on. No group is in both."""
    held = _fold_numbers(pictures) == fold
    return list(compress(pictures, ~held)), list(compress(pictures, held))


def _fold_numbers(pictures: Sequence[Labelled]) -> Indices:
    """Groups are dealt out in the order of their hashes, since neighbours by name tend to be alike."""
    return np.array(
        folds([hashlib.sha256(picture.group.encode()).hexdigest() for picture in pictures], FOLDS)
    )


def label_matrix(pictures: Sequence[Labelled], words: Sequence[str]) -> Flags:
    columns = {word: column for column, word in enumerate(words)}
    labels = np.zeros((len(pictures), len(words)), dtype=np.bool_)
    for row, picture in enumerate(pictures):
        labels[row, [columns[word] for word in picture.words]] = True
    return labels


def _tallies(said: Flags, truth: Flags) -> list[Tally]:
    """One for each word."""
    return list(map(Tally, *(flags.sum(axis=0).tolist() for flags in (said & truth, said, truth))))


def _held_out_factors(
    method: Method, pictures: Sequence[Labelled], labels: Flags, texts: Floats | None
) -> tuple[Indices, Flags, Floats]:
    """The held-out pictures, the words that the rest could teach, and those words' factors."""
    names = tuple(USUAL_WEIGHTS[method][0])
    splits = list(_splits(_fold_numbers(pictures)))
    held = np.array([row for _, rows in splits for row in rows], dtype=np.intp)
    known = np.zeros((len(held), labels.shape[1]), dtype=np.bool_)
    factors = np.zeros((*known.shape, len(names)), dtype=np.float32)
    for kept, rows in splits:
        taught = labels[kept].any(axis=0)
        bags = [pictures[row].bag for row in kept]
        evidence = Evidence.fit(
            method, bags, labels[kept][:, taught], None if texts is None else texts[taught]
        )
        places = np.ix_(np.isin(held, rows), taught)
        known[places] = True
        factors[places] = evidence.factors(names, [pictures[row].bag for row in rows])
    return held, known, factors


def _splits(fold_of: Indices) -> Iterator[tuple[Indices, Indices]]:
    """The smallest folds go first, so one dominant site stays in the training part if it can."""
    numbers, sizes = np.unique(fold_of, return_counts=True)
    held = 0
    for fold in numbers[np.argsort(sizes, kind="stable")] if len(numbers) > 1 else ():
        rows = np.flatnonzero(fold_of == fold)
        yield np.flatnonzero(fold_of != fold), rows[:: len(rows) // (3 * ENOUGH_HELD_OUT) + 1]
        held += len(rows)
        if held >= ENOUGH_HELD_OUT:
            return

"""The factors that speak for a word in a picture."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import expit

from cutline_annotator.bags import Bag, Flags, Floats
from cutline_annotator.instances import RegionModel, floored_support, log_posteriors
from cutline_annotator.methods import Method
from cutline_annotator.ridge import Ridge
from cutline_annotator.vision import siglip_part

BATCH = 64


@dataclass(frozen=True)
class Evidence:
    """All that was learnt of the words. A method leaves out the parts that it has no use for."""

    priors: Floats
    """The share of the training pictures that have each word."""
    regions: RegionModel | None = None
    whole: Ridge | None = None
    texts: Floats | None = None
    """Each word's SigLIP vector."""

    @classmethod
    def fit(cls, method: Method, bags: Sequence[Bag], labels: Flags, texts: Floats | None) -> Self:
        priors = labels.mean(axis=0, dtype=np.float32)
        if method == "paper":
            return cls(priors, RegionModel.fit_as_published(bags, labels))
        targets = labels if texts is None else labels - _first_guess(bags, texts)
        whole = Ridge.fit(np.stack([bag.whole for bag in bags]), targets)
        return cls(priors, RegionModel.fit(bags, labels), whole, texts)

    def factors(self, names: Sequence[str], bags: Sequence[Bag]) -> Floats:
        """Indexed by picture, word and factor."""
        batches = (_Batch(self, bags[start : start + BATCH]) for start in range(0, len(bags), BATCH))
        return np.concatenate(
            [
                np.stack([FACTORS[name](batch) for name in names], axis=-1, dtype=np.float32)
                for batch in batches
            ]
        )


def _first_guess(bags: Sequence[Bag], texts: Floats) -> Floats:
    """SigLIP's untrained guess. The head learns only to correct it, which helps words with few examples."""
    guess: Floats = expit(0.8 * siglip_part(bags) @ texts.T - 6)
    return guess


@dataclass
class _Batch:
    evidence: Evidence
    bags: Sequence[Bag]

    @cached_property
    def whole(self) -> Floats:
        assert self.evidence.whole is not None
        learnt = self.evidence.whole.predict(np.stack([bag.whole for bag in self.bags]))
        return (
            learnt if self.evidence.texts is None else learnt + _first_guess(self.bags, self.evidence.texts)
        )

    def pooled(self, pool: Callable[[Floats, Floats], Floats]) -> Floats:
        assert self.evidence.regions is not None
        likelihoods = self.evidence.regions.log_likelihoods(self.bags)
        return np.stack([pool(rows, self.evidence.priors) for rows in likelihoods])

    def text_match(self) -> Floats:
        assert self.evidence.texts is not None
        return siglip_part(self.bags) @ self.evidence.texts.T


FACTORS: dict[str, Callable[[_Batch], Floats]] = {
    "regions": lambda batch: batch.pooled(floored_support),
    # Log posteriors run to many thousands below zero. This tames them and keeps their order.
    "posterior": lambda batch: -np.log1p(-batch.pooled(log_posteriors)),
    "whole picture": lambda batch: batch.whole,
    "log whole picture": lambda batch: np.log(np.maximum(batch.whole, 0) + 0.02),
    "text match": _Batch.text_match,
    "frequency": lambda batch: np.tile(np.log(batch.evidence.priors), (len(batch.bags), 1)),
}

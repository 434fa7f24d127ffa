"""A keyword model: what it holds, and how it scores pictures."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from PIL import Image
from scipy.special import expit

from cutline_annotator import networks, storage, vision
from cutline_annotator.bags import Bag, Flags, Floats, Indices
from cutline_annotator.calibration import LOWEST_THRESHOLD
from cutline_annotator.evidence import Evidence
from cutline_annotator.methods import PRETRAINED, USUAL_WEIGHTS, describe
from cutline_annotator.storage import Header
from cutline_common.errors import ModelError
from cutline_common.model_file import BUILT_IN
from cutline_common.picture import Keyword

HOW_TO_GET_A_MODEL = (
    "no keyword model is built in. Train one with `cutline train keywords --from-index --out keywords.npz` "
    "(or from a labelled list) and give it as --model, or use `--model siglip`, which needs no training "
    "but downloads 0.8 GB and needs the vision extra"
)
MOST_INDEXED = 5
RARITY = 0.35
"""Words are chosen by probability / frequency ** RARITY. By probability alone, all would get "sky"."""


@dataclass(frozen=True)
class KeywordModel:
    header: Header
    evidence: Evidence

    @classmethod
    def untrained(cls, words: Sequence[str]) -> Self:
        """SigLIP's own match of these words to pictures."""
        evidence = Evidence(np.full(len(words), 0.5, dtype=np.float32), texts=vision.word_vectors(words))
        weights, intercept = USUAL_WEIGHTS["siglip"]
        header = Header(
            name="siglip",
            trained_on="nothing",
            factors=tuple(weights),
            words=tuple(words),
            weights=tuple(weights.values()),
            intercept=intercept,
            threshold=LOWEST_THRESHOLD,
            digest=storage.digest(evidence),
        )
        return cls(header, evidence)

    @property
    def version(self) -> str:
        if self.header.name == "siglip":
            # Each machine rounds the words' vectors in its own way, and all must agree on the version.
            return self.header.model_copy(update={"digest": ""}).version
        return self.header.version

    def write(self, path: Path) -> None:
        storage.write(path, self.header, self.evidence)

    def warm(self) -> None:
        """Load the pretrained networks now, so that a missing one stops the work before it starts."""
        self.describe([Image.new("RGB", (8, 8))])

    def describe(self, images: Sequence[Image.Image]) -> list[Bag]:
        return describe(self.header.name, images)

    def logits(self, bags: Sequence[Bag]) -> Floats:
        """The log odds of each word, with a row for each picture."""
        factors = self.evidence.factors(self.header.factors, bags)
        return factors @ np.array(self.header.weights, dtype=np.float32) + self.header.intercept

    def choose(self, logits: Floats, count: int) -> Indices:
        """For each picture, the `count` words that tell the most about it."""
        rarity = 0 if self.header.name == "paper" else RARITY
        merit = -np.logaddexp(0, -logits.astype(np.float64)) - rarity * np.log(self.evidence.priors)
        return np.argsort(-merit, axis=1, kind="stable")[:, :count]

    def top(self, bags: Sequence[Bag], count: int) -> list[list[Keyword]]:
        """Always `count` words (or all that the model has), however unsure, the likeliest first."""
        logits = self.logits(bags)
        return list(map(self._keywords, logits, self.choose(logits, count)))

    def confident(self, bags: Sequence[Bag]) -> list[list[Keyword]]:
        """The words that are sure enough to index: often none."""
        logits = self.logits(bags)
        sure = indexable(expit(logits), self.evidence.priors, self.header.threshold)
        return list(map(self._keywords, logits, map(np.flatnonzero, sure)))

    def photo_scores(self, bags: Sequence[Bag]) -> list[float] | None:
        """The same pass that gives SigLIP's keywords tells photographs from graphics."""
        return (
            vision.photo_head().scores(vision.siglip_part(bags)) if self.header.name in PRETRAINED else None
        )

    def _keywords(self, logits: Floats, words: Indices) -> list[Keyword]:
        return [
            Keyword(word=self.header.words[word], score=round(float(expit(logits[word])), 4))
            for word in sorted(words, key=lambda word: -logits[word])
        ]


def indexable(scores: Floats, priors: Floats, threshold: float | None) -> Flags:
    """A picture's few best words, if they pass the threshold.

    A word that every training picture had is never indexed: nothing showed the model what it is not.
    """
    passing = (scores >= (threshold or np.inf)) & (priors < 1)
    np.put_along_axis(passing, np.argsort(-scores * passing, axis=1)[:, MOST_INDEXED:], False, axis=1)
    return passing


def load_model(name_or_path: str) -> KeywordModel:
    """`siglip`, or a file from `cutline train keywords`. Networks load at first use, or in `warm`."""
    if name_or_path in BUILT_IN:
        raise ModelError(HOW_TO_GET_A_MODEL)
    if name_or_path == "siglip":
        networks.require_extra()
        return KeywordModel.untrained(vision.vocabulary())
    model = KeywordModel(*storage.read(Path(name_or_path)))
    if model.header.name in PRETRAINED:
        networks.require_extra()
    return model

"""The Corel-5k protocol: five words for each picture, with precision and recall averaged over words."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from cutline_annotator.examples import Labelled
from cutline_annotator.model import KeywordModel
from cutline_common.curves import Tally
from cutline_common.errors import InputError

WORDS_A_PICTURE = 5


@dataclass(frozen=True)
class Scores:
    pictures: int
    words: dict[str, Tally]
    """The words that are both in the vocabulary and on some test picture."""

    @property
    def precision(self) -> float:
        return fmean(tally.precision for tally in self.words.values())

    @property
    def recall(self) -> float:
        return fmean(tally.recall for tally in self.words.values())

    @property
    def f(self) -> float:
        """The harmonic mean of the two means, as in the literature."""
        return 2 * self.precision * self.recall / (self.precision + self.recall) if self.n_plus else 0

    @property
    def n_plus(self) -> int:
        """How many words were right at least once."""
        return sum(tally.right > 0 for tally in self.words.values())

    def __str__(self) -> str:
        shares = f"P {100 * self.precision:.1f}  R {100 * self.recall:.1f}  F {100 * self.f:.1f}"
        return f"{shares}  N+ {self.n_plus} of {len(self.words)} words, on {self.pictures} pictures"


def evaluate(model: KeywordModel, pictures: Sequence[Labelled]) -> Scores:
    return score(top_words(model, pictures), [picture.words for picture in pictures], model.header.words)


def top_words(model: KeywordModel, pictures: Sequence[Labelled]) -> list[set[str]]:
    chosen = model.top([picture.bag for picture in pictures], WORDS_A_PICTURE)
    return [{keyword.word for keyword in keywords} for keywords in chosen]


def score(said: Sequence[set[str]], truth: Sequence[Collection[str]], vocabulary: Iterable[str]) -> Scores:
    proposed = Counter(word for words in said for word in words)
    wanted = Counter(word for words in truth for word in words)
    right = Counter(
        word for words, true in zip(said, truth, strict=True) for word in words.intersection(true)
    )
    words = {word: Tally(right[word], proposed[word], wanted[word]) for word in vocabulary if wanted[word]}
    if not words:
        raise InputError("the test pictures have none of the model's words")
    return Scores(len(truth), words)

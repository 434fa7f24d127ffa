"""How well scores agree with labels."""

from collections.abc import Sequence
from typing import NamedTuple

from cutline_common.curves import Tally, curve, tally


class Verdict(NamedTuple):
    file: str
    is_photo: bool
    """According to its label."""
    score: float


class Trial(NamedTuple):
    verdicts: Sequence[Verdict]
    threshold: float

    def tally(self) -> Tally:
        said = (verdict.score >= self.threshold for verdict in self.verdicts)
        return tally(said, (verdict.is_photo for verdict in self.verdicts))

    def curve(self) -> list[Tally]:
        return curve((verdict.score, verdict.is_photo) for verdict in self.verdicts)

    def mistakes(self) -> list[Verdict]:
        """The most confident first."""
        wrong = (each for each in self.verdicts if (each.score >= self.threshold) != each.is_photo)
        return sorted(wrong, key=lambda each: -abs(each.score - self.threshold))

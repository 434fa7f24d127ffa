"""What the API is given. Running jobs and models is other services' work, so it comes as functions."""

from collections.abc import Callable
from dataclasses import dataclass

from cutline_common.index import PictureIndex
from cutline_common.index.records import Sighting
from cutline_common.ledger.entries import Ledger
from cutline_common.messages import Candidate, Job
from cutline_common.picture import Record


class Explanation(Record):
    """A picture's candidate captions, scored again from the stored page."""

    model: str
    stored_model: str | None
    """The version that chose the caption. Where it is not `model`, the scores may differ from the stored."""
    candidates: tuple[Candidate, ...]


@dataclass(frozen=True)
class Backend:
    index: PictureIndex
    ledger: Ledger | None
    """None where the index is read-only, and so has no jobs."""
    submit: Callable[[Job], str]
    explain: Callable[[Sighting], Explanation]


@dataclass(frozen=True)
class Settings:
    token: str | None = None
    """Without one, nothing can be changed."""
    hosts: tuple[str, ...] = ()
    """The names that the server answers to, beside `localhost` and numeric addresses."""
    origins: tuple[str, ...] = ()
    """The sites whose pages may read from it."""
    prefix: str = ""
    """Empty, or a path with no slash at its end."""
    public: bool = False
    """Whether people on other machines can reach it."""

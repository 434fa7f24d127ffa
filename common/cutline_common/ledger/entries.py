"""What a ledger stores, and the atomic steps that each back end provides.

An entry is one task of one job. It is held, then due at each stage in turn, and ends done or failed:

    held -> fetcher -> image-scorer -> caption-scorer -> assigner -> done
"""

from collections.abc import Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Literal, Protocol

from cutline_common.ledger.notes import Notes
from cutline_common.messages import Task

FETCHER, IMAGE_SCORER, CAPTION_SCORER, ASSIGNER = STAGES = (
    "fetcher",
    "image-scorer",
    "caption-scorer",
    "assigner",
)
MAX_LOG = 10_000
"""Drops that a job lists one by one. All are counted."""
FAILED = "failed\t"
"""Starts the names of the counters that `retry` takes back."""
ALL_JOBS = ""
"""The job whose counters add up every job's, and never fall."""


@dataclass(frozen=True)
class Claim:
    """A lease on one entry. Once another worker has claimed the entry, a move on this claim does nothing."""

    job: str
    key: str
    url: str
    stage: str
    message: str
    token: str
    attempts: int
    """Earlier tries at this stage that ended in an error."""
    strikes: int
    """Earlier claims in a row whose worker never answered."""


current_claim: ContextVar[Claim] = ContextVar("current_claim")
"""The claim that `Notes.reserve` ties its holds to."""


@dataclass(frozen=True)
class Move:
    """What came of a claim. It is applied whole and at most once, so counters are exact."""

    claim: Claim
    state: Literal["due", "done", "failed"]
    stage: str
    message: str = ""
    attempts: int = 0
    delay: float = 0
    problem: str = ""
    """Why it failed, as a Drop in JSON."""
    tasks: Sequence[Task] = ()
    counts: Mapping[str, int] = field(default_factory=dict)
    log: Sequence[str] = ()


@dataclass(frozen=True)
class JobState:
    id: str
    finished: bool
    open: int
    """Entries that are due or claimed."""
    held: int
    turn: int
    """How often held entries were released."""

    @property
    def is_idle(self) -> bool:
        """Whether it waits for `jobs.advance`."""
        return not self.open and not self.finished


class Ledger(Protocol):
    def create(self, job: str, record: str, tasks: Sequence[Task]) -> None: ...

    def state(self, job: str) -> JobState | None: ...

    def record(self, job: str) -> str | None:
        """Apart from `state`, which is read often, since a job may name very many sources."""

    def states(self) -> list[JobState]:
        """Every job, oldest first."""

    def claim(self, stage: str, limit: int, token: str, lease: float) -> list[Claim]:
        """Lease due entries, those of dead workers first. An entry with strikes comes alone."""

    def renew(self, claims: Sequence[Claim], lease: float) -> None: ...

    def settle(self, moves: Sequence[Move]) -> list[str]:
        """Apply the moves, and return the jobs that now have nothing open."""

    def is_due(self, stage: str) -> bool: ...

    def depths(self) -> dict[str, int]:
        """The number of open entries at each stage."""

    def held(self, job: str, limit: int) -> list[tuple[str, bool]]:
        """Key and `is_page` of the first held entries of the lowest phase, in order of key."""

    def release(
        self, state: JobState, admit: Sequence[str], refuse: Sequence[str], counts: Mapping[str, int]
    ) -> None:
        """Make held entries due, or drop them, unless the job has moved on since `state`."""

    def finish(self, state: JobState, record: str, final_record: str) -> None:
        """End a job that owes nothing.

        If entries failed, all that `retry` needs stays, with `record`. If not, only the counts,
        the log and `final_record` do.
        """

    def retry(self, job: str) -> int:
        """Make failed entries due again, and say how many."""

    def forget(self, job: str) -> None:
        """Delete a finished job."""

    def counts(self, job: str) -> dict[str, int]: ...

    def log(self, job: str, start: int, limit: int) -> list[str]: ...

    def failures(self, job: str, limit: int) -> list[str]: ...

    def notes(self, job: str) -> Notes: ...

    def close(self) -> None: ...

"""What the fetchers of one job share."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from cutline_common.messages import Task


class Notes(Protocol):
    """Small texts kept in the ledger until the job ends. Each call is one atomic round trip."""

    def read(self, keys: Sequence[str]) -> list[str | None]: ...

    def write(self, notes: Mapping[str, str]) -> None: ...

    def append(self, notes: Sequence[tuple[str, str]]) -> None:
        """Add each text to the end of its key's note. A task that is run again appends again."""

    def increment(self, key: str, by: int = 1) -> int: ...

    def reserve(self, keys: Sequence[str]) -> list[bool]:
        """Take each key that has no note and that no other task holds, in order to write its note.

        The hold ends with the task that took it, also if that task fails or its worker dies.
        """

    def pace(self, host: str, interval: float) -> float:
        """Book the host's next turn, among all fetchers and jobs. Return the seconds until then."""

    def add(self, tasks: Sequence[Task]) -> None:
        """Owe these tasks now, for a source too large to list in one `Fetched`."""

"""One HTTP request and its reply, free of the client library."""

from collections.abc import Callable
from typing import NamedTuple

from cutline_common.errors import RefusedError, TransientError
from cutline_common.messages import Validators

BUSY = (429, 503)
NO_ANSWER = ("cannot connect", "timed out", "too slow")
MAX_REDIRECTS = 10
LONGEST_PAUSE = 120
"""A host that asks for a longer rest is not waited for: its requests fail until the rest is over."""


class Ask(NamedTuple):
    accept: str
    limit: int
    """Bytes of body, after decompression."""
    validators: Validators | None = None
    truncate: bool = False
    """Keep the start of a longer body, in place of refusing it."""
    wanted: Callable[[bytes], bool] = bool
    """Given the first bytes of the body, whether the rest is worth reading."""


class Reply(NamedTuple):
    status: int
    body: bytes = b""
    content_type: str = ""
    location: str | None = None
    """Set for a redirect; absolute."""
    validators: Validators | None = None
    robots_tags: tuple[str, ...] = ()
    retry_after: float | None = None

    @property
    def is_outage(self) -> bool:
        return self.status in (408, 429) or self.status >= 500

    def check(self) -> None:
        """Raise unless the reply is a success, a redirect or "not modified"."""
        if self.is_outage:
            wait = self.retry_after or 0
            raise TransientError(f"HTTP {self.status}", retry_after=wait if wait <= LONGEST_PAUSE else 0)
        if self.status not in (200, 203, 304) and not self.location:
            raise RefusedError(f"HTTP {self.status}")

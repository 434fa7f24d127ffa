"""Giving up on a host that has stopped answering, so that a run ends long before each request times out."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from cutline_common.errors import TransientError

DOWN = "host is down"
FAILURES = 12
SECONDS = 30


class Outage:
    """After a long run of failures, one request at a time probes, and the rest fail at once."""

    def __init__(self) -> None:
        self._failures = 0
        self._since = 0.0
        self._probing = False

    @property
    def _is_on(self) -> bool:
        return self._failures >= FAILURES and time.monotonic() - self._since >= SECONDS

    @contextmanager
    def attempt(self) -> Iterator[None]:
        if not self._is_on:
            yield
            return
        if self._probing:
            raise TransientError(DOWN, f"its last {self._failures} requests failed")
        self._probing = True
        try:
            yield
        finally:
            self._probing = False

    def record(self, answered: bool) -> None:
        if not self._failures:
            self._since = time.monotonic()
        self._failures = 0 if answered else self._failures + 1

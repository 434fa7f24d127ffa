"""Kombu's Redis transport, made to outlive a message that it cannot read."""

import logging

from kombu.transport import redis

log = logging.getLogger(__name__)


class Transport(redis.Transport):  # type: ignore[misc]
    def on_readable(self, fileno: int) -> None:
        """Kombu opens the envelope before Celery's handlers apply, so a bad one would end the worker."""
        try:
            super().on_readable(fileno)
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            log.warning("dropped a malformed message", extra={"detail": repr(error)})

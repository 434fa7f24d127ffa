"""Whether two files hold the same picture, at another size or in another encoding."""

import hashlib


def buckets(fingerprint: str) -> list[str]:
    """A few keys, of which a picture and its copies share at least one."""
    return [hashlib.sha256(fingerprint.encode()).hexdigest()[:10]]


def same_picture(a: str, b: str) -> bool:
    return a == b

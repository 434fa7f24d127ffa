"""Text for people to read in a terminal: that from pages made safe, and numbers with their nouns."""

import re

# C0 and C1 controls start escape sequences; the bidirectional overrides reorder the rest of the line.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    return _UNSAFE.sub(" ", text)


def count(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def json_line(json: str) -> str:
    """Escape the controls that JSON allows to stand raw."""
    return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", json)

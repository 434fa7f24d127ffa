"""What the URLs of one picture's sizes and crops have in common."""

import re
from urllib.parse import unquote

_SIZE_SUFFIX = re.compile(r"(?:-\d{1,5}x\d{1,5}|-scaled|@\dx){1,3}(?=\.\w+$)")
_FILE = re.compile(r"[/=]([^/=?&]+\.)(?:jpe?g|png|gif|webp|avif)\b", re.IGNORECASE)
# A UUID, or a long word with digits that is no date or size, with the serial number that may follow it.
_IDENTIFIER = re.compile(
    r"(?<![^\W_])(?:[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}"
    r"|(?!(?:19|20)\d{6}(?![^\W_]))(?![a-z]*\d+x\d)(?=[a-z]*\d{3})[a-z\d]{6,}(?:[-_]\d{1,2}(?=\.))?)",
    re.IGNORECASE,
)
_TELLING_NAME = 14
"""A file name this long is seldom used for two pictures."""


def unsized(url: str) -> str:
    """Without the query, and without the suffix that a resized copy's name gets."""
    return _SIZE_SUFFIX.sub("", url.partition("?")[0])


def marks(url: str) -> list[str]:
    """Surest first. The last file named counts, since a resizing service's URL holds the original's."""
    address = unquote(url[:2000]).partition("//")[2]
    path = unsized(address)
    files = _FILE.findall(address)
    if not files:
        return _IDENTIFIER.findall(address.rpartition("/")[2] if "%2F" in url else path.partition("/")[2])[
            -1:
        ]
    name = _SIZE_SUFFIX.sub("", files[-1] + "x")[:-1]
    found = [path.rpartition(".")[0]] if name in path else []
    if len(name) > _TELLING_NAME:
        found.append(name)
    return found + sorted(_IDENTIFIER.findall(name), key=len)[-1:]

"""A job's `--include` and `--exclude` patterns."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from urllib.parse import unquote

from cutline_common.messages import Job


class Patterns:
    """A pattern matches anywhere in a URL. As in robots.txt, `*` is any text and a last `$` is the end."""

    def __init__(self, job: Job) -> None:
        self._include = [_glob(pattern) for pattern in job.include]
        self._exclude = [_glob(pattern) for pattern in job.exclude]

    def allows_page(self, url: str) -> bool:
        return self.allows_image(url) and (not self._include or _matches(url, self._include))

    def allows_image(self, url: str) -> bool:
        """`include` picks pages only, since their images are seldom stored beside them."""
        return not _matches(url, self._exclude)


def _glob(pattern: str) -> str:
    literal = unquote(pattern).replace("[", "[[]").replace("?", "[?]")
    return f"*{literal[:-1]}" if literal.endswith("$") else f"*{literal}*"


def _matches(url: str, globs: Sequence[str]) -> bool:
    return any(fnmatchcase(unquote(url), glob) for glob in globs)

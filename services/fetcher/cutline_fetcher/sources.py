"""From what the user typed to a job's first tasks."""

import os
import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

from cutline_common.messages import Job, Task
from cutline_common.urls import is_web, resolve
from cutline_fetcher.tasks import Trail, chore, page_task, revisit

_BARE_ADDRESS = re.compile(
    r"(?P<host>(?P<local>localhost|\d+(\.\d+){3}|\[[\da-f:]+\])|([\w-]+\.)+(?P<ending>[^\W\d_][\w-]+))"
    r"(?P<port>:\d+)?([/?#].*)?",
    re.IGNORECASE,
)
# A mistyped file name must not be taken for a host.
_FILE_ENDINGS = re.compile(
    r"[sx]?html?|php|aspx?|txt|[ct]sv|xml|gz|zip|w?arc|wacz|jsonl?|xlsx?|list|lst|urls|pdf|jpe?g|png|gif",
    re.IGNORECASE,
)


def source_of(typed: str) -> str:
    """A command-line argument as an http(s) URL or an absolute path."""
    if re.match(r"\s*https?://", typed, re.IGNORECASE):
        return web_address(typed) or typed
    if typed.startswith("file://"):
        typed = unquote(urlsplit(typed).path)
    elif not os.path.lexists(typed.partition("/")[0] or "/") and (url := web_address(typed)):
        return url
    return os.path.normpath(Path(typed).absolute())


def web_address(text: str) -> str | None:
    """An http(s) URL as people write one: `example.org/a` means https, and a numbered host or port, http."""
    text = text.strip()
    if bare := _BARE_ADDRESS.fullmatch(text):
        if _FILE_ENDINGS.fullmatch(bare["ending"] or ""):
            return None
        plain = (bare["local"] or bare["port"]) and bare["port"] != ":443"
        text = f"http://{text}" if plain else f"https://{text}"
    url = resolve(text, text) if is_web(text[:8].lower()) else None
    return url if url and is_web(url) else None


def seeds(job: Job) -> list[Task]:
    tasks = []
    for source in dict.fromkeys(job.sources):
        if is_web(source):
            trail = Trail(named=True, follow=True)
            tasks.append(page_task(job, web_address(source) or source, source, 0, trail))
        else:
            tasks.append(chore("path", source, source))
    return tasks + [revisit(source) for source in dict.fromkeys(job.sources) if is_web(source)]

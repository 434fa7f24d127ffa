"""A folder as a site: the addresses of its files, and the files that its pages may read.

Paths are text here, since pathlib would cost more than reading the files does.
"""
# ruff: noqa: PTH113, PTH116, PTH118, PTH120, PTH123

import os
import posixpath
import stat
from datetime import UTC, datetime
from urllib.parse import quote, unquote

from cutline_common.errors import RefusedError
from cutline_common.urls import is_web, path_of, resolve
from cutline_fetcher.documents import PAGE_NAME, too_large
from cutline_fetcher.sources import web_address
from cutline_fetcher.web.guard import site_key

NOT_FOUND = "file not found"
_URL_SAFE = "/!$&'()*+,;=:@[]~"


class LocalSite:
    """`source` is a folder, or one HTML file whose folder is the site. `base_url` is its web address."""

    def __init__(self, source: str, base_url: str | None, alone: bool) -> None:
        self._named = source if os.path.isfile(source) else None
        self._folder = os.path.join(os.path.dirname(source) if self._named else source, "")
        self._real_folder = os.path.join(os.path.realpath(self._folder), "")
        base = base_url and (web_address(base_url) or resolve(base_url, ""))
        if base_url and not base:
            raise RefusedError("bad --base-url", f"{base_url!r} is not a web address")
        self._named_url = base if alone and self._named else None
        if base and not self._named and not path_of(base).endswith("/"):
            base = resolve(base, f"{path_of(base)}/")
        self._base = (base and resolve(base, ".")) or _escaped("file://", self._folder)
        self._base_path = posixpath.join(_decoded_path(self._base), "")

    def is_present(self) -> bool:
        try:
            with os.scandir(self._folder) as entries:
                return any(entries)
        except OSError:
            return False

    def has_address(self, url: str) -> bool:
        return bool(self._paths(url))

    def url_of(self, path: str) -> str:
        if path == self._named and self._named_url:
            return self._named_url
        return _escaped(self._base, path.removeprefix(self._folder))

    def true_url(self, url: str) -> str:
        """In a file, `/x.jpg` resolves to `file:///x.jpg`, but means the site's own x.jpg."""
        if is_web(url) or url.startswith(self._base) or not (paths := self._paths(url)):
            return url
        return self.url_of(paths[0])

    def page_at(self, url: str) -> str | None:
        """The HTML file that a link leads to."""
        paths = self._paths(url)
        files = (path if PAGE_NAME.search(path) else os.path.join(path, "index.html") for path in paths)
        return next(filter(os.path.lexists, files), None)

    def read(self, url: str, limit: int) -> tuple[bytes, datetime]:
        paths = self._paths(url)
        if not paths and is_web(url):
            raise RefusedError("not a local file", "pages in files touch no network")
        path = next(filter(os.path.lexists, paths), None)
        if paths and not path:
            raise RefusedError(NOT_FOUND)
        if not path or (path != self._named and not os.path.realpath(path).startswith(self._real_folder)):
            raise RefusedError("outside the folder", "name a folder that holds both it and the page")
        return read_file(path, limit)

    def _paths(self, url: str) -> list[str]:
        """Where in the folder the file may be, likeliest first; nowhere if the address leads out of it."""
        if self._named and url == self._named_url:
            return [self._named]
        if is_web(url) != is_web(self._base) or (is_web(url) and site_key(url) != site_key(self._base)):
            return []
        wanted = _decoded_path(url)
        rooted = self._folder + wanted.lstrip("/")
        if f"{wanted}/".startswith(self._base_path):
            beside = self._folder + wanted[len(self._base_path) :]
            # wget keeps the query in a file's name.
            query = url.partition("?")[2]
            queried = [f"{beside}?{unquote(query).replace('/', '%2F')}"] if query else []
            return [*queried, beside, rooted]
        # Once resolved, `../x.jpg` differs from `/x.jpg` only in that it begins as the folder's path does.
        climbs = not is_web(url) and wanted.split("/")[:2] == self._base_path.split("/")[:2]
        return [] if climbs and not os.path.lexists(rooted) else [rooted]


def read_file(path: str, limit: int) -> tuple[bytes, datetime]:
    """The bytes and modification time of a regular file."""
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise RefusedError("not a regular file")
        if status.st_size > limit:
            raise too_large(limit)
        with open(path, "rb", buffering=0) as file:
            return file.read(), datetime.fromtimestamp(status.st_mtime, UTC)
    except FileNotFoundError as error:
        raise RefusedError(NOT_FOUND) from error
    except (OSError, ValueError) as error:
        raise RefusedError("unreadable file", getattr(error, "strerror", None) or str(error)) from error


def _decoded_path(url: str) -> str:
    return posixpath.normpath(unquote(path_of(url), errors="surrogateescape"))


def _escaped(base: str, path: str) -> str:
    escaped = quote(os.fsencode(path), _URL_SAFE)
    return base + escaped if base == "file://" else resolve(base, f"./{escaped}") or base

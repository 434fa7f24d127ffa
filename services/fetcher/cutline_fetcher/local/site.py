"""A folder as a site: the addresses of its files, and the files that its pages may read."""

import os
import posixpath
import stat
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import quote, unquote

from cutline_common.errors import RefusedError
from cutline_common.urls import path_of, resolve
from cutline_fetcher.documents import IMAGE_NAME, PAGE_NAME, too_large
from cutline_fetcher.sources import web_address
from cutline_fetcher.tasks import is_web
from cutline_fetcher.web.guard import site_key

NOT_FOUND = "file not found"
_MAX_CLIMB = 6
_URL_SAFE = "/!$&'()*+,;=:@[]~"


class LocalSite:
    """`source` is a folder or one HTML file, and `base_url` is the address that it has on the web."""

    def __init__(self, source: Path, base_url: str | None, alone: bool) -> None:
        is_folder = not os.path.isfile(source)  # noqa: PTH113 (Path.is_file raises for a name too long.)
        self._folder = source if is_folder else source.parent
        self._real_folder = os.path.realpath(self._folder)
        self._roots = [self._folder] if is_folder else _enclosing(self._folder)
        self._real_top = os.path.realpath(self._roots[-1])
        self._named = None if is_folder else source
        base = base_url and (web_address(base_url) or resolve(base_url, ""))
        if base_url and not base:
            raise RefusedError("bad --base-url", f"{base_url!r} is not a web address")
        self._named_url = base if alone and not is_folder else None
        if base and is_folder and not path_of(base).endswith("/"):
            base = resolve(base, f"{path_of(base)}/")
        self._base = (base and resolve(base, ".")) or _escaped(
            "file://", f"{self._folder}/".replace("//", "/")
        )

    def is_present(self) -> bool:
        try:
            with os.scandir(self._folder) as entries:
                return any(entries)
        except OSError:
            return False

    def url_of(self, path: Path) -> str:
        if path == self._named and self._named_url:
            return self._named_url
        return _escaped(self._base, os.path.relpath(path, self._folder))

    def true_url(self, url: str) -> str:
        """In a file, `/x.jpg` resolves to `file:///x.jpg`, but means the site's own x.jpg."""
        if is_web(url) or url.startswith(self._base) or not (paths := self.paths(url)):
            return url
        return self.url_of(next((path for path in paths if os.path.lexists(path)), paths[0]))

    def paths(self, url: str) -> list[Path]:
        """Where the file may be, likeliest first; nowhere if the address is on another site."""
        if self._named and url == self._named_url:
            return [self._named]
        if is_web(url) != is_web(self._base) or (is_web(url) and site_key(url) != site_key(self._base)):
            return []
        wanted, base = (
            posixpath.normpath(unquote(path_of(each), errors="surrogateescape")) for each in (url, self._base)
        )
        beside = Path(os.path.normpath(self._folder / posixpath.relpath(wanted, base)))
        rooted = [root / wanted.lstrip("/") for root in self._roots]
        if not beside.is_relative_to(self._roots[-1]):
            return rooted
        # wget keeps the query in a file's name.
        query = url.partition("?")[2]
        queried = [Path(f"{beside}?{unquote(query).replace('/', '%2F')}")] if query else []
        return [*queried, beside, *rooted]

    def page_at(self, url: str) -> Path | None:
        """The HTML file that a link leads to."""
        files = (path if PAGE_NAME.search(path.name) else path / "index.html" for path in self.paths(url))
        return next(filter(os.path.lexists, files), None)

    def read(self, url: str, limit: int) -> tuple[bytes, datetime]:
        paths = self.paths(url)
        if not paths:
            raise RefusedError("not a local file", "pages in files touch no network")
        for path in paths:
            if os.path.lexists(path):
                self._check_reach(path)
                return read_file(path, limit)
        raise RefusedError(NOT_FOUND)

    def _check_reach(self, path: Path) -> None:
        real = os.path.realpath(path)
        if path == self._named or _within(real, self._real_folder):
            return
        if not (_within(real, self._real_top) and (IMAGE_NAME.search(real) or PAGE_NAME.search(real))):
            raise RefusedError("outside the folder")


def read_file(path: Path, limit: int) -> tuple[bytes, datetime]:
    """The bytes and modification time of a regular file."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise RefusedError("not a regular file")
        if status.st_size > limit:
            raise too_large(limit)
        return path.read_bytes(), datetime.fromtimestamp(status.st_mtime, UTC)
    except FileNotFoundError as error:
        raise RefusedError(NOT_FOUND) from error
    except (OSError, ValueError) as error:
        raise RefusedError("unreadable file", getattr(error, "strerror", None) or str(error)) from error


def _enclosing(folder: Path) -> list[Path]:
    """The folders that a single page may draw on: its own, the one above, and those up to an index page.

    A home folder, or one as high as /tmp or /var, is never taken for part of a site.
    """
    home = Path(os.path.expanduser("~"))  # noqa: PTH111 (Path.home raises for a user without one.)
    above = [
        each for each in folder.parents[:_MAX_CLIMB] if len(each.parts) > 2 and not home.is_relative_to(each)
    ]
    fronts = [place for place, each in enumerate(above) if os.path.lexists(each / "index.html")]
    return [folder, *above[: max(fronts, default=0) + 1]]


def _within(path: str, folder: str) -> bool:
    return path.startswith(folder.rstrip(os.sep) + os.sep)


def _escaped(base: str, path: str) -> str:
    escaped = quote(os.fsencode(path), _URL_SAFE)
    return base + escaped if base == "file://" else resolve(base, f"./{escaped}") or base

"""The ids and tags of facts. Each is derived from what it names, so a repeated write lands in one place."""

import re
from functools import lru_cache
from hashlib import blake2b
from urllib.parse import unquote

from cutline_common.errors import InputError
from cutline_common.messages import FetchedPage

LENGTH = 24
_WEB_START = re.compile(r"^https?://(www\.)?")


def key(*parts: str) -> str:
    return blake2b("\n".join(parts).encode(errors="replace"), digest_size=LENGTH // 2).hexdigest()


def address(url: str) -> str:
    """One for all the ways to write it: with http or https, `www.` or not, and any letter escaped or not."""
    return key("url", _WEB_START.sub("//", _unescaped(url)))


def _unescaped(url: str) -> str:
    return unquote(url, "latin-1")  # Each byte stays distinct, whatever the site's encoding.


def content(sha256: str | None, url: str = "") -> str:
    """An image is known by its bytes, or by its address where there are none."""
    return sha256[:LENGTH] if sha256 else address(url)


def pair(sha256: str | None, url: str) -> str:
    """An image at one address. Only a placeholder's results have this for their id."""
    return key(content(sha256, url), url)


def live_page(url: str) -> str:
    return key("page", url)


def page(fetched: FetchedPage) -> str:
    if fetched.capture is None:
        return live_page(fetched.url)
    return key("page", fetched.url, str(fetched.capture.captured_at.timestamp()))


def site(host: str) -> str:
    return key("site", host)


def folder(url: str) -> str:
    return key("folder", _unescaped(url).rstrip("/"))


def enclosing(url: str) -> frozenset[str]:
    """The sites, or for a file the folders, that an address lies in."""
    return _folders(url.rpartition("/")[0]) if url.startswith("file:") else _sites(site_of(url))


@lru_cache(maxsize=1024)
def _folders(url: str) -> frozenset[str]:
    parts = url.split("/")
    return frozenset(folder("/".join(parts[:end])) for end in range(4, len(parts) + 1))


@lru_cache(maxsize=1024)
def _sites(host: str) -> frozenset[str]:
    return frozenset(map(site, domains(host)))


def site_of(url: str) -> str:
    """Empty for a local file."""
    return _site_of_origin("/".join(url.split("/", 3)[:3])) if url.startswith("http") else ""


@lru_cache(maxsize=4096)
def _site_of_origin(origin: str) -> str:
    from cutline_common import urls

    return urls.site_of(origin)


def typed_site(typed: str) -> str:
    """The site that a person means by `Example.org`, `www.example.org:8080` or a whole URL."""
    from cutline_common import urls

    text = typed.strip().encode(errors="replace").decode()
    url = urls.resolve("http://site.invalid/", text if "://" in text else f"http://{text.lstrip('*.')}/")
    if not (url and (found := site_of(url))):
        raise InputError(f"{typed!r} is not the name of a site")
    return found


def domains(host: str) -> list[str]:
    """A site and those that it lies under."""
    labels = host.split(".") if host else []
    if labels and labels[-1].isdigit():
        return [host]
    return [".".join(labels[start:]) for start in range(len(labels))]


def is_key(text: str) -> bool:
    return len(text) == LENGTH and text.isascii() and text.isalnum()

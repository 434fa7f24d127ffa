"""Addresses, read as a browser reads them."""

import re
from urllib.parse import unquote

from ada_url import URL, join_url

_PATH = re.compile(r"(?:[^:/?#]+://[^/?#]*)?([^?#]*)")


def is_web(address: str) -> bool:
    return address.startswith(("http://", "https://"))


def resolve(base: str, reference: str) -> str | None:
    """The absolute URL without its fragment, if it is http(s), or a file named by a file."""
    try:
        url = join_url(base, reference).partition("#")[0]
    except ValueError:
        return None
    if is_web(url):
        return url
    if url.startswith("file:") and base.startswith("file:"):
        # A saved page's `//cdn.example/x.jpg` means the web, and never a network share.
        return url if url.startswith("file:///") else "https" + url.removeprefix("file")
    return None


def host_of(url: str) -> str:
    """In lower case and without the port; empty for a file, or for what is not a URL."""
    try:
        return URL(url).hostname
    except ValueError:
        return ""


def site_of(url: str) -> str:
    return host_of(url).removeprefix("www.")


def path_of(url: str) -> str:
    """The path, still percent-encoded."""
    found = _PATH.match(url)
    return found[1] if found else ""


def file_name(url: str) -> str:
    """The last part of the path, decoded, with its extension."""
    return unquote(path_of(url).rpartition("/")[2])

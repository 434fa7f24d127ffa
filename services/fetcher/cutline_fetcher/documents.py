"""Telling pages, sitemaps and lists apart, and unpacking them."""

import gzip
import io
import re
import zlib
from typing import Literal

from cutline_common.errors import RefusedError
from cutline_common.page import decode_html
from cutline_common.urls import path_of

MEGABYTE = 1024 * 1024
MAX_DOCUMENT_BYTES = 64 * MEGABYTE
MAX_IMAGE_BYTES = 64 * MEGABYTE
HEAD_BYTES = 4096
GZIP = b"\x1f\x8b"

PAGE_NAME = re.compile(r"\.[sx]?html?(\.gz)?$", re.IGNORECASE)
ARCHIVE_NAME = re.compile(r"\.(w?arc(\.gz|\.zst)?(\.open)?|wacz)$", re.IGNORECASE)
IMAGE_NAME = re.compile(r"\.(jpe?g|jfif|png|gif|webp|avif|svgz?|bmp|tiff?|ico|heic|jxl|jp2)$", re.IGNORECASE)
_OTHER_NAME = re.compile(
    r"\.(css|json|xml|rss|atom|txt|csv|ics|pdf|e?ps|epub|mobi|rtf|(doc|xls|ppt)x?|od[tsp]"
    r"|zip|[tx]?gz|xz|bz2|7z|rar|tar|warc|wacz|iso|exe|msi|dmg|deb|rpm|apk|jar|whl|bin|swf"
    r"|mp[34g]|m4[av]|mpeg|mov|avi|mkv|webm|wm[av]|flv|og[gav]|wav|flac|woff2?|[ot]tf|psd)$",
    re.IGNORECASE,
)
_SITEMAP = re.compile(r"<([\w-]+:)?(urlset|sitemapindex)[\s>]", re.IGNORECASE)
_HTML = re.compile(
    r"<(!doctype\s+html|html|head|title|body|img|figure|div|table|p|a|h1)[\s>/]", re.IGNORECASE
)

_HTML_START = re.compile(rb"(\xef\xbb\xbf)?\s*<(!doctype\s+html|html|head|body)[\s>]", re.IGNORECASE)

Kind = Literal["page", "sitemap", "text", "other"]


def kind_of(data: bytes) -> Kind:
    """What a document is, by how it begins."""
    head = decode_html(data[:HEAD_BYTES])
    html, sitemap = _HTML.search(head), _SITEMAP.search(head)
    if sitemap and not (html and html.start() < sitemap.start()):
        return "sitemap"
    if head.lstrip().startswith("<"):
        return "page" if html or not head.lstrip().startswith(("<?xml", "<svg", "<rss", "<feed")) else "other"
    return "other" if "\0" in head else "text"


def may_be_page(url: str) -> bool:
    path = path_of(url)
    return bool(PAGE_NAME.search(path)) or not (IMAGE_NAME.search(path) or _OTHER_NAME.search(path))


def may_be_document(start: bytes) -> bool:
    """False of images, video, PDF and the like, whatever their Content-Type says."""
    if start.startswith((GZIP, b"\xff\xfe", b"\xfe\xff")) or start.lstrip().startswith(b"<"):
        return True
    return b"\0" not in start[:100] and not start.startswith(b"%PDF")


def too_large(limit: int) -> RefusedError:
    return RefusedError("too large", f"over {limit // MEGABYTE} MB")


def unpacked(data: bytes) -> bytes:
    if not data.startswith(GZIP):
        return data
    try:
        data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_DOCUMENT_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise RefusedError("damaged gzip", str(error)) from error
    if len(data) > MAX_DOCUMENT_BYTES:
        raise too_large(MAX_DOCUMENT_BYTES)
    return data


def is_html(data: bytes) -> bool:
    return _HTML_START.match(data) is not None

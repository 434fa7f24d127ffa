"""The files that an element offers for one picture, and which of them is best."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from cutline_common.page.image import Version
from cutline_common.page.markup import Element
from cutline_common.urls import resolve

_EXTENSION = r"\.(?:jpe?g|jfif|png|gif|webp|avif|svg|bmp|tiff?)"
_IMAGE_FILE = re.compile(_EXTENSION + r"\s*$", re.IGNORECASE)
_NAMES_IMAGE = re.compile(_EXTENSION + r"\b", re.IGNORECASE)
_NOT_IMAGE = re.compile(r"\.(?:html?|mp4|webm|m3u8|mp3|pdf|js|css)(?:$|\?)", re.IGNORECASE)
# A wiki's `File:Harbour.jpg` and a code host's `/blob/main/harbour.jpg` are pages about the file.
_PAGE_ABOUT_FILE = re.compile(r"(?:^|/)[^/:\d_]+:[^/]*$|^https://[^/]+/[^/]+/[^/]+/(?:-/)?blob/")
_TEMPLATE = re.compile(r"\{(?![\da-fA-F]{8}-)[{\w]|<%|['\"] ?\+")  # A GUID in braces is a file's name.
_ADDRESS = re.compile(r"https?://|\.{0,2}/|data:|[\w.-]+[/?]\S+$")

# The HTML standard's rule: a URL runs to the next space, and a trailing comma ends it.
_SRCSET_ENTRY = re.compile(r"([^\s,]\S*)(?:(?<=,)|\s*([^,]*))")
_DESCRIPTOR = re.compile(r"(\d{1,5}(?:\.\d+)?)([wx])")
_CSS_BACKGROUND = re.compile(
    r"""(?:background(?:-image)?|--[\w-]{1,40})\s*:[^;]{0,200}?url\(\s*(?:"([^"]*)"|'([^']*)'|([^()]*))""",
    re.IGNORECASE,
)

_LAZY_NAME = re.compile(r"src|lazy|orig|ima?ge?|url|file|full|large|zoom|res$|bg|background|echo|thumb")
_SURE_NAME = re.compile(r"src|lazy|original$|image$")
_HOLDS_IMAGES = frozenset({"img", "amp-img", "source"})
_OTHER_NAME = re.compile(
    r"title|alt|caption|desc|credit|meta|link|href|share|pin-|id$|sizes?$|width|height|type|class|style"
    r"|error|fallback|default|hover|over$|placeholder|lqip|blur|video|track|name|^on"
)
_LARGE = re.compile(r"(?<![a-z])(?:x*large|full|fullsize|big|zoom|orig|original|hi-?res|high-?res)(?![a-z])")
_SMALL = re.compile(r"(?<![a-z])(?:thumb(?:nail)?s?|tn|small|tiny|mini|preview|low(?:-?res|src)?)(?![a-z])")
_STATED_WIDTH = re.compile(
    r"[-_/=](\d{2,4})x\d{1,4}(?![a-z\d])|[?&/,_-](?:w|width|imwidth)[=_-]?(\d{2,4})(?![a-z\d])|/(\d{2,4})px-"
    r"|/!?(\d{2,4}),\d{0,4}/0/"  # IIIF
)
_STAND_IN_WORD = re.compile(r"placeholder|lazy[-_]?load|lqip")
_STAND_IN_FILE = re.compile(
    r"/(?:[\w-]{0,30}[-_])?"
    r"(?:blank|spacer|pixel|1x1|1px|empty|transparent|clear|gr[ae]y|loading|loader|spinner|lazy|dummy)"
    r"(?:[-_][\w-]{0,12})?\.(?:gif|png|svg)(?:$|\?)"
)

# Widths to rank by where none is stated.
_THUMBNAIL, _USUAL, _ENLARGED = 150, 800, 3000


def is_image_file(reference: str) -> bool:
    """Whether a link leads to an image and not to a page."""
    path = reference.partition("?")[0].partition("#")[0]
    return bool(_IMAGE_FILE.search(path[-12:])) and not _PAGE_ABOUT_FILE.search(path)


def parse_srcset(srcset: str) -> Iterator[tuple[str, float, str]]:
    """Each URL with its descriptor's number and unit."""
    for url, descriptor in _SRCSET_ENTRY.findall(srcset):
        found = _DESCRIPTOR.match(descriptor)
        yield (url.rstrip(","), float(found[1]), found[2]) if found else (url.rstrip(","), 1, "x")


class Offers:
    """Collects the versions of one picture."""

    def __init__(self, base_url: str) -> None:
        self._base_url = base_url
        self._stated: dict[str, int] = {}
        self._hints: dict[str, int] = {}
        """Every URL, with the width that the place where it was found suggests."""
        self.src: str | None = None
        self.data_uri: str | None = None

    def __len__(self) -> int:
        return len(self._hints)

    def __contains__(self, url: str) -> bool:
        return url in self._hints

    def add(self, reference: str, hint: int = _USUAL, width: int | None = None) -> str | None:
        reference = reference.strip()
        if reference.startswith("data:"):
            self.data_uri = max(self.data_uri or "", reference, key=len)
            return None
        may_be_template = "{" in reference or "<" in reference or "+" in reference
        if not reference or reference[0] == "#" or (may_be_template and _TEMPLATE.search(reference)):
            return None
        url = resolve(self._base_url, reference)
        if url:
            self._hints[url] = max(hint, self._hints.get(url, 0))
            if width:
                self._stated[url] = width
        return url

    @property
    def is_lazy(self) -> bool:
        """Whether there is more than a plain `src`, so that the declared size may be a stand-in's."""
        return any(url != self.src for url in self._hints)

    @property
    def src_is_listed(self) -> bool:
        """Whether a `srcset` or a lazy attribute names the `src` too."""
        return self._hints.get(self.src or "", 0) >= _USUAL

    def merge(self, other: "Offers") -> None:
        if not self.has_real_file():
            self._hints.clear()
        elif not other.has_real_file():
            return
        for url, hint in other._hints.items():
            self._hints[url] = max(hint, self._hints.get(url, 0))
        self._stated |= other._stated
        self.src = self.src if self.src in self._hints else other.src

    def add_attributes(self, element: Element) -> None:
        for name, value in element.items():
            kind, hint = _attribute_kind(name)
            if kind == "srcset":
                self._add_srcset(value)
            elif kind == "src":
                self.src = self.add(value, hint) or self.src
            elif kind and _looks_like_image(value, sure=kind == "lazy" and element.tag in _HOLDS_IMAGES):
                self.add(value, hint)

    def add_background(self, style: str) -> None:
        if found := _CSS_BACKGROUND.search(style):
            self.src = self.add(found[1] or found[2] or found[3] or "", _USUAL - 1)

    def discard(self, url: str) -> None:
        self._hints.pop(url, None)

    def has_real_file(self) -> bool:
        return any(not _is_stand_in(url) for url in self._hints)

    def urls(self) -> Iterable[str]:
        return self._hints

    def ranked(self) -> tuple[Version, ...]:
        """Largest first, without the stand-in that a lazy page shows while it loads."""
        if len(self._hints) == 1:
            (url,) = self._hints
            return (Version(url, self._stated.get(url)),)
        real = [url for url in self._hints if url in self._stated or not _is_stand_in(url)]
        versions = [Version(url, self._stated.get(url) or _width_in(url)) for url in real or self._hints]
        return tuple(sorted(versions, key=self._likely_width, reverse=True))

    def _add_srcset(self, srcset: str) -> None:
        for reference, number, unit in parse_srcset(srcset):
            if unit == "w":
                self.add(reference, width=int(number))
            else:
                self.add(reference, int(number * _USUAL))

    def _likely_width(self, version: Version) -> int:
        hint = self._hints[version.url]
        if version.width:
            return version.width
        path = version.url.partition("//")[2].partition("/")[2].lower()
        if _SMALL.search(path):
            return hint // 5
        return hint + _ENLARGED if _LARGE.search(path) else hint


@lru_cache(maxsize=1024)
def _attribute_kind(name: str) -> tuple[str, int]:
    """What an attribute holds, going by its name, and the width that this suggests."""
    if name == "src":
        return "src", _USUAL - 1
    if "srcset" in name or "src-set" in name:
        return "srcset", _USUAL
    if not _LAZY_NAME.search(name) or _OTHER_NAME.search(name):
        return "", 0
    kind = "lazy" if _SURE_NAME.search(name) else "maybe"
    if _SMALL.search(name):
        return kind, _THUMBNAIL
    # `data-original` is the usual name for a lazy `src`, and says nothing of size.
    return kind, _ENLARGED if _LARGE.search(name) and name != "data-original" else _USUAL


def _looks_like_image(value: str, sure: bool) -> bool:
    """Where an image is sure to be meant, its URL needs no extension."""
    if sure and _ADDRESS.match(value):
        return not _NOT_IMAGE.search(value)
    return not value.startswith(("{", "[", "<", "url(", "data:")) and bool(_NAMES_IMAGE.search(value))


def _is_stand_in(url: str) -> bool:
    url = url.lower()
    is_drawn = ".gif" in url or ".png" in url or ".svg" in url
    return bool(_STAND_IN_WORD.search(url) or (is_drawn and _STAND_IN_FILE.search(url)))


def _width_in(url: str) -> int | None:
    """The last size in a URL: one before it is a crop of the original."""
    found = _STATED_WIDTH.findall(url)
    width = int("".join(found[-1])) if found else 0
    return width if width > 21 else None  # 16x9 and 21x9 are shapes.

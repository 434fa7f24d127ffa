"""The caption, credit and keywords inside an image file: XMP first, then IPTC, then EXIF."""

import re
from collections.abc import Iterator

from lxml import etree
from PIL import IptcImagePlugin

from cutline_common.imaging import DAMAGE, Decoded
from cutline_common.messages import Embedded

MAX_XMP_BYTES = 1_000_000
MAX_TEXT = 2_000
"""IPTC's own limit for a caption."""
MAX_KEYWORDS = 50

_DC, _PHOTOSHOP = "{http://purl.org/dc/elements/1.1/}", "{http://ns.adobe.com/photoshop/1.0/}"
_RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
_MAKE, _MODEL, _SOFTWARE = 0x010F, 0x0110, 0x0131

# Each field as XMP, IPTC and EXIF name it.
_DESCRIPTION = (f"{_DC}description", (2, 120), 0x010E)
_HEADLINE = (f"{_PHOTOSHOP}Headline", (2, 105), 0x9C9F)
_TITLE = (f"{_DC}title", (2, 5), 0x9C9B)
_CREATOR = (f"{_DC}creator", (2, 80), 0x013B)
_PROVIDER = (f"{_PHOTOSHOP}Credit", (2, 110))
_RIGHTS = (f"{_DC}rights", (2, 116), 0x8298)
_KEYWORDS = (f"{_DC}subject", (2, 25), 0x9C9E)
_FIELDS = (*_DESCRIPTION, *_HEADLINE, *_TITLE, *_CREATOR, *_PROVIDER, *_RIGHTS, *_KEYWORDS)
_XMP_FIELDS = [key for key in _FIELDS if isinstance(key, str)]

_BOILERPLATE = re.compile(
    r"""(?ix)
    (\S+\ ){0,3}(digital\ (still\ )?camera|dsc)(\ \S+)? | (samsung|sony|olympus|kodak)\ (csc|camera.*|dig.*)
    | (created|made|processed|edited|converted|generated|compressed)\ (with|by|using)\ (the\ )?
      (gimp|vsco|adobe|photoshop|snapseed|moldiv|rookie|imagemagick|accusoft|afpl|gpl|sketch|inkscape).*
    | exif_jpeg\w* | dcim[\\/\d].* | <.*> | lead\ technologies.* | file\ written\ by.* | intel\(r\).*
    | (untitled|unknown|default|screenshot|image|img|picture|photo|print|web|layout|basic\ (rgb|cmyk)|camera
      |user|owner|admin(istrator)?|picasa|none|null|n/a|my\ beautiful\ picture|copyright
      |cof|dav|sdr|mde|ptr|rpt|hdr|bty|nor)[\W\d]*
    | [-a-z_\d]*\d{3}[-a-z_\d]* | \S+\.(jpe?g|png|gif|tiff?|psd|eps|ai|cdr|indd|pdf|dng|cr2|nef)
    | [\W\d_]*
    """
)
"""What cameras and editors write when nobody typed anything, and file names."""

Key = str | int | tuple[int, int]


def embedded_text(decoded: Decoded) -> Embedded | None:
    found: dict[Key, list[str]] = {}
    for read in (_xmp, _iptc, _exif):
        try:
            for key, value in read(decoded):
                if text := _clean(value):
                    found.setdefault(key, []).append(text)
        except DAMAGE:
            continue  # One damaged block does not spoil the others, or the pixels.
    devices = [" ".join(found.get(key, ())).casefold() for key in (_MAKE, _MODEL, _SOFTWARE)]
    devices.append(f"{devices[0]} {devices[1]}")

    def first(*keys: Key) -> list[str]:
        typed = ([text for text in found.get(key, ()) if text.casefold() not in devices] for key in keys)
        return next(filter(None, typed), [])

    captions = first(*_DESCRIPTION, *_HEADLINE, *_TITLE)
    creator, provider = ", ".join(first(*_CREATOR)), ", ".join(first(*_PROVIDER))
    names = [provider] if creator in provider else [creator] if provider in creator else [creator, provider]
    credit = " / ".join(names) or next(iter(first(*_RIGHTS)), "")
    words = (word.strip() for text in first(*_KEYWORDS) for word in text.split(";"))
    keywords = tuple(dict.fromkeys(filter(None, words)))[:MAX_KEYWORDS]
    if not (captions or credit or keywords):
        return None
    return Embedded(
        caption=captions[0] if captions else None, credit=credit[:MAX_TEXT] or None, keywords=keywords
    )


def _clean(value: str | bytes) -> str:
    text = value if isinstance(value, str) else _decoded(value)
    text = " ".join(text[:MAX_TEXT].partition("\0")[0].split())
    return "" if len(text) < 100 and _BOILERPLATE.fullmatch(text) else text


def _decoded(value: bytes) -> str:
    """IPTC and EXIF rarely declare an encoding. Today's tools write UTF-8; older ones wrote Windows-1252."""
    try:
        return value.decode()
    except UnicodeDecodeError:
        return value.decode("cp1252", "replace")


def _xmp(decoded: Decoded) -> Iterator[tuple[Key, str | bytes]]:
    packet = decoded.file.info.get("xmp")
    if not isinstance(packet, bytes) or len(packet) > MAX_XMP_BYTES:
        return
    root = etree.fromstring(packet, etree.XMLParser(recover=True, resolve_entities=False))
    for description in root.iterfind(f".//{_RDF}RDF/{_RDF}Description") if root is not None else ():
        for key in _XMP_FIELDS:
            yield key, description.get(key, "")
        for field in description.iterchildren(*_XMP_FIELDS):
            for item in field.findall(f"*/{_RDF}li") or [field]:
                yield str(field.tag), item.text or ""


def _iptc(decoded: Decoded) -> Iterator[tuple[Key, str | bytes]]:
    for key, values in (IptcImagePlugin.getiptcinfo(decoded.file) or {}).items():
        if key in _FIELDS:
            for value in values if isinstance(values, list) else [values]:
                yield key, value or b""


def _exif(decoded: Decoded) -> Iterator[tuple[Key, str | bytes]]:
    tags = getattr(decoded.file, "tag_v2", decoded.exif)
    for key in tags.keys() & {*_FIELDS, _MAKE, _MODEL, _SOFTWARE}:
        value = tags[key]
        if isinstance(value, str):
            yield key, value.encode("latin-1", "replace")  # Pillow reads UTF-8 as Latin-1.
        elif isinstance(value, bytes):
            yield key, value.decode("utf-16-le", "replace") if key >= 0x9C9B else value  # Windows' own tags.

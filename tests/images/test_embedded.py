import struct

import pytest
from PIL import Image, PngImagePlugin

from cutline_common.imaging import decode
from cutline_common.messages import Embedded
from cutline_image_scorer.embedded import embedded_text
from tests.support.drawings import encoded

BLANK = Image.new("RGB", (16, 16))
XMP = """<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:p="http://ns.adobe.com/photoshop/1.0/"
  p:Credit="Town Archive">
<dc:description><rdf:Alt><rdf:li xml:lang="x-default">The café
  on the quay</rdf:li></rdf:Alt></dc:description>
<dc:subject><rdf:Bag><rdf:li>quay</rdf:li><rdf:li>boats</rdf:li></rdf:Bag></dc:subject>
</rdf:Description></rdf:RDF></x:xmpmeta>"""
FROM_XMP = Embedded(caption="The café on the quay", credit="Town Archive", keywords=("quay", "boats"))


def read(format="JPEG", **options):
    return embedded_text(decode(encoded(BLANK, format, **options)))


def exif(tags):
    found = Image.Exif()
    found.update(tags)
    return found.tobytes()


def iptc(*fields):
    records = b"".join(struct.pack(">BBBH", 0x1C, 2, tag, len(text)) + text for tag, text in fields)
    block = b"Photoshop 3.0\0" + b"8BIM\x04\x04\0\0" + struct.pack(">I", len(records)) + records
    return b"\xff\xed" + struct.pack(">H", len(block) + 2) + block


@pytest.mark.parametrize("format", ["JPEG", "WEBP", "AVIF"])
def test_xmp_comes_before_exif(format):
    assert read(format, xmp=XMP.encode(), exif=exif({0x010E: "An older caption"})) == FROM_XMP


def test_xmp_in_a_png():
    chunks = PngImagePlugin.PngInfo()
    chunks.add_itxt("XML:com.adobe.xmp", XMP)
    assert read("PNG", pnginfo=chunks) == FROM_XMP


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_iptc(encoding):
    fields = (120, "Ferry at Tromsø".encode(encoding)), (80, b"Staff"), (110, b"Port Office"), (25, b"ferry")
    assert read(extra=iptc(*fields, (25, b"fjord"))) == Embedded(
        caption="Ferry at Tromsø", credit="Staff / Port Office", keywords=("ferry", "fjord")
    )


@pytest.mark.parametrize("format", ["JPEG", "WEBP"])
def test_exif_in_utf8_and_as_windows_writes_it(format):
    tags = {0x010E: "東京の港".encode(), 0x8298: "Port Office", 0x9C9E: "port;night\0".encode("utf-16-le")}
    assert read(format, exif=exif(tags)) == Embedded(
        caption="東京の港", credit="Port Office", keywords=("port", "night")
    )


@pytest.mark.parametrize(
    "text",
    [
        *("OLYMPUS DIGITAL CAMERA", "SONY DSC", "KONICA MINOLTA DIGITAL CAMERA", "Created with GIMP", "   "),
        *("DSC_0042", "IMG_20190101_1200.jpg", r"DCIM\100GOPRO", "Untitled-1", "<Samsung D70>", "Acme Z1"),
    ],
)
def test_camera_boilerplate_is_no_caption(text):
    assert read(exif=exif({0x010E: text, 0x010F: "ACME", 0x0110: "Z1"})) is None


@pytest.mark.parametrize(
    "text", ["Harbour", "Apollo 11", "Boeing 747", "A boy with a digital camera", "Paris 1900"]
)
def test_a_short_real_caption_is_kept(text):
    assert read(exif=exif({0x010E: text})).caption == text


def test_a_scan_in_tiff_has_its_description():
    assert read("TIFF", description="The harbour") == Embedded(caption="The harbour")


def test_a_damaged_block_spoils_no_other():
    found = read(
        xmp=b"\xff<<<", extra=iptc((120, b"cut"))[:-8] + b"\x07" * 8, exif=exif({0x010E: "A harbour"})
    )
    assert found.caption == "A harbour"


def test_xmp_cannot_read_a_file(tmp_path):
    (tmp_path / "secret").write_text("swordfish")
    entity = f'<!DOCTYPE x [<!ENTITY e SYSTEM "{(tmp_path / "secret").as_uri()}">]>'
    assert "swordfish" not in str(read(xmp=(entity + XMP.replace("café", "&e;")).encode()))

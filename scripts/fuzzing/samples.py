"""Good input of each kind, for the fuzzer to spoil."""

import gzip
import io
import struct
import zlib

import brotlicffi
from PIL import Image, PngImagePlugin

from tests.archives import making

PAGES = [
    """<!doctype html><html lang="en-GB"><head><meta charset="utf-8"><title>The harbour</title>
<base href="../a/">
<meta name="robots" content="noai, max-snippet: 5"><meta http-equiv="refresh" content="30; url='next.html'">
<meta property="og:image" content="/og.jpg"><meta property="og:image:width" content="1200">
<meta property="og:image:alt" content="A quay"><link rel="canonical" href="https://example.org/harbour">
<script type="application/ld+json">{"@graph": [{"@type": "NewsArticle", "image": [{"@type": "ImageObject",
"url": "quay-300x200.jpg", "caption": "The <b>quay</b>", "width": 300,
"creator": {"name": "Port archive"}}]}]}
</script></head><body>
<nav><a href="/"><img src="logo.png" width="40" height="40" alt="Home"></a></nav>
<article><h1>Boats</h1>
<figure class="wp-caption"><a href="quay.jpg"><picture>
<source type="image/webp" srcset="quay.webp 2x" media="(min-width: 600px)">
<img src="data:image/gif;base64,R0lGODlhAQABAAAAACw=" data-src="quay-300x200.jpg?w=300" sizes="50vw"
 srcset="/full/800,/0/default.jpg 800w,b.jpg 1200w" alt="A quay" aria-describedby="c1"></picture></a>
<noscript><img src="quay-300x200.jpg"></noscript><figcaption id="c1"><button>Enlarge</button> 1 of 8
The quay at dawn, 1906. <span class="credit">Photo: Port archive</span></figcaption></figure>
<div style="background-image: url('pier.jpg'); width: 500px"><p>The pier (© Port archive)</p></div>
<amp-img src="amp.jpg" width="640" height="480"></amp-img>
<p hidden>運河の写真。撮影：資料館</p></article>""".encode(),
    """<HTML><META HTTP-EQUIV="Content-Type" CONTENT="text/html; charset=windows-1252">
<BODY BACKGROUND=bg.gif>
<CENTER><H2>Aircraft</H2><TABLE><TR><TD COLSPAN=2><IMG SRC=f14.gif WIDTH=50% HEIGHT=200 TITLE="F-14">
<TD ROWSPAN=2><IMG SRC="café 2.jpg" LOWSRC=low.gif></TR><TR><TD><I>Figure 1: An F-14 lands.</I>
<TD><FONT SIZE=-1>Dr. Müller's café.<BR>Foto: Archiv</FONT></TABLE></CENTER><HR>
<P>See <A HREF="big.jpg">the flight deck in 1996</A>.<DL><DT><IMG SRC=a.jpg ALIGN=left><DD>Above: a crew.</DL>
<UL><LI><A HREF="more.html"><IMG SRC=t.jpg><B>More aircraft</B></A></UL><PRE>a\nb</PRE>""".encode("cp1252"),
]
SRCSETS = [
    b"a.jpg 1x, b.jpg 1.5x",
    b"/full/800,/0/default.jpg 800w,b.jpg 1200w 900h, c.jpg (a, b) 2x,, d.jpg",
]
SITEMAPS = [
    b"""<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"
 xmlns:i="http://www.google.com/schemas/sitemap-image/1.1">
<url><loc>https://example.org/a?b=1&amp;c=2</loc><lastmod>2020-06-01</lastmod>
<i:image><i:loc><![CDATA[https://example.org/a.jpg]]></i:loc><i:caption>A quay</i:caption></i:image></url>
</urlset>""",
    b"<sitemapindex>\n<sitemap><loc>https://example.org:8080/s1.xml.gz</loc></sitemap>\n</sitemapindex>",
]
URL_LISTS = [
    b"# Pages\nhttps://example.org/a,b\n\nexample.org:8080/b c\nhttp://[::1]/\n",
    b'Pages to read\r\ntitle;URL\r\n"A ""quay""";https://example.org/1\r\n',
    "url\tnote\nhttps://bücher.example/\tx\n".encode("utf-16"),
]
LABELS = [
    b'file,label,source\na.jpg,photo,one\n"a.jpg",graphic,two\n',
    "Labels\r\nFile\tLabel\r\na.jpg\tPhoto\r\n\r\n".encode("utf-16"),
]
GOLD = [
    b'{"id": "1", "file": "a.html", "url": "https://example.org/", "site": "example.org", "images": '
    b'[{"urls": ["a.jpg"], "caption": "A quay", "credit": null, "in_figcaption": true}]}\n'
]
QUERIES = [
    b'"old quay" -boats site:example.org is:photo',
    'F-14 o\'brien C++ café 運河の写真 -"red boat" -site:www.example.org:80 “news 1906'.encode(),
]
DIRECTIVES = [
    b"otherbot: noindex, nofollow\nnoai; max-snippet: 5, unavailable_after: 25 Jun 2010 15:00:00 PST"
]

XMP = b"""<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/" dc:rights="Port archive">
<dc:description><rdf:Alt>
<rdf:li xml:lang="x-default">A quay</rdf:li></rdf:Alt></dc:description>
</rdf:Description></rdf:RDF></x:xmpmeta>"""


def images():
    exif, text = Image.Exif(), PngImagePlugin.PngInfo()
    exif.update({0x010E: "A quay", 0x013B: "Port archive", 0x0112: 6, 0x9C9E: "sea;boat".encode("utf-16-le")})
    text.add_itxt("XML:com.adobe.xmp", XMP.decode())
    picture, files = Image.radial_gradient("L").resize((24, 16)), []
    for form, mode in (
        ("JPEG", "RGB"),
        ("JPEG", "CMYK"),
        ("PNG", "P"),
        ("WEBP", "RGBA"),
        ("TIFF", "L"),
        ("GIF", "P"),
    ):
        picture.convert(mode).save(out := io.BytesIO(), form, exif=exif, xmp=XMP, pnginfo=text)
        files.append(out.getvalue())
    iptc = b"\x1c\x02\x78\x00\x06A quay\x1c\x02\x19\x00\x03sea\x1c\x02\x19\x00\x04boat"
    block = b"Photoshop 3.0\x008BIM\x04\x04\x00\x00" + struct.pack(">I", len(iptc)) + iptc
    with_iptc = files[0][:2] + b"\xff\xed" + struct.pack(">H", len(block) + 2) + block + files[0][2:]
    return [*files, with_iptc, b'<?xml version="1.0"?><!-- a --><svg width="10"></svg>']


def warc_records():
    page, revisit = making.html("a.jpg", "b.jpg", "c.jpg", "d.jpg"), making.reply(b"", "image/jpeg")
    chunked = b"%x\r\n%s\r\n0\r\n\r\n" % (len(page), page)
    refers = {"Refers_To_Target_URI": making.SITE + "a.jpg", "Refers_To_Date": making.DAY}
    return [
        making.response("", chunked, "text/html; charset=utf-8", "Transfer-Encoding: chunked"),
        making.image("a.jpg", gzip.compress(b"A", mtime=0), "Content-Encoding: gzip", "X-Robots-Tag: noai"),
        making.redirect("b.jpg", "/e.jpg"),
        making.image("e.jpg", brotlicffi.compress(b"E"), "Content-Encoding: br"),
        making.record("revisit", f"<{making.SITE}c.jpg>", revisit, **refers),
        making.image("d.jpg", zlib.compress(b"D"), "Content-Encoding: deflate"),
        making.record("resource", making.SITE + "r", page, mime="text/html"),
        making.arc(making.SITE + "old", making.reply(page, "text/html"), "text/html"),
    ]

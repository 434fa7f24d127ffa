"""Archives as crawlers really write them."""

import gzip
import zlib

import brotlicffi
import pytest

from cutline_fetcher.archives import is_archive, scan
from tests.archives.making import (
    FORMS,
    SITE,
    arc,
    html,
    image,
    packed,
    page,
    read,
    record,
    reply,
    response,
    wacz,
    write,
)
from tests.support.sites import photo

PHOTO = photo(1)
CHUNKED = "Transfer-Encoding: Chunked"


def chunks(body):
    parts = [body[at : at + 50] for at in range(0, len(body), 50)] + [b""]
    return b"".join(b"%x\r\n%s\r\n" % (len(part), part) for part in parts)


ENCODINGS = {
    "chunked": (chunks, [CHUNKED]),
    "gzip": (gzip.compress, ["Content-Encoding: gzip"]),
    "deflate": (zlib.compress, ["Content-Encoding: deflate"]),
    "raw deflate": (lambda body: zlib.compress(body, wbits=-15), ["Content-Encoding: deflate"]),
    "brotli": (lambda body: brotlicffi.compress(body, quality=3), ["Content-Encoding: BR"]),
    "chunked gzip": (lambda body: chunks(gzip.compress(body)), [CHUNKED, "Content-Encoding: x-gzip"]),
    "gzip twice": (lambda body: gzip.compress(gzip.compress(body)), ["Content-Encoding: gzip, gzip"]),
    "unannounced gzip": (gzip.compress, []),
    **{
        f"false {name}": (bytes, [CHUNKED, f"Content-Encoding: {name}"])
        for name in ("gzip", "deflate", "br", "zstd")
    },
}


@pytest.mark.parametrize("name", ENCODINGS)
def test_bodies_are_decoded(tmp_path, name):
    encode, headers = ENCODINGS[name]
    records = [
        response("", encode(html("a.jpg")), "text/html", *headers),
        image("a.jpg", encode(PHOTO), *headers),
    ]
    found = read(tmp_path, write(tmp_path, "members", records))
    assert found.blobs.html(found.pages[0].html) == html("a.jpg").decode()
    assert (found.bodies, found.drops) == ([PHOTO], [])


ODDITIES = {
    "angle brackets": lambda url, body, mime: record("response", f"<{url}>", reply(body, mime)),
    "non-ASCII header": lambda url, body, mime: response(url, body, mime, "Server: Caf\xe9 \x85\xff"),
    "resource": lambda url, body, mime: record("resource", url, body, mime=mime),
    "no HTTP headers": lambda url, body, mime: record("response", url, body),
    "no content type": lambda url, body, mime: response(url, body, None),
    "HTTP/2": lambda url, body, mime: record(
        "response", url, f"HTTP/2 200\ncontent-type:{mime}\n\n".encode() + body
    ),
    "WARC 0.17": lambda url, body, mime: response(url, body, mime).replace(b"WARC/1.1", b"WARC/0.17"),
    "fine date": lambda url, body, mime: response(url, body, mime, date="2020-06-01T12:00:00.123456789Z"),
    "short separator": lambda url, body, mime: response(url, body, mime)[:-2],
    "ARC": lambda url, body, mime: arc(url, reply(body, mime), mime),
    "ARC of HTTP/0.9": lambda url, body, mime: arc(url, body, mime, date="199610120304"),
    "ARC version 2": lambda url, body, mime: arc(url, reply(body, mime), mime, extra="200 - - 0 a.arc "),
}


@pytest.mark.parametrize("form", ["plain", "members"])
@pytest.mark.parametrize("name", ODDITIES)
def test_odd_records_are_read(tmp_path, name, form):
    make = ODDITIES[name]
    records = [make(SITE, html("a.jpg"), "text/html"), make(SITE + "a.jpg", PHOTO, "image/jpeg")]
    if name.startswith("ARC"):
        records.insert(0, arc("filedesc://a.arc", b"1 0 Test\nURL IP-address Archive-date\n", "text/plain"))
    found = read(tmp_path, write(tmp_path, form, records))
    assert (found.names, found.bodies, found.drops) == ([""], [PHOTO], [])


def test_the_reply_declares_the_encoding(tmp_path):
    body = '<img src="a.jpg" alt="Москва">'.encode("koi8-r")
    found = read(tmp_path, write(tmp_path, "plain", [response("", body, "text/html; charset=KOI8-R")]))
    assert "Москва" in found.blobs.html(found.pages[0].html)


def test_records_that_are_not_of_the_web_are_passed_over(tmp_path):
    records = [
        record("request", SITE, b"GET / HTTP/1.1\r\n\r\n"),
        record("response", "dns:museum.test", b"192.0.2.1", mime="text/dns"),
        record("resource", "file:///etc/page.html", html("passwd"), mime="text/html"),
        record("metadata", SITE, html("a.jpg"), mime="text/html"),
    ]
    found = read(tmp_path, write(tmp_path, "members", records))
    assert (found.pages, found.drops) == ([], [])


def test_a_wacz_has_a_task_for_each_member(tmp_path):
    members = {"pages.warc": page("", "a.jpg"), "images é.warc.gz": packed([image("a.jpg", b"A")])}
    found = read(tmp_path, wacz(tmp_path / "site.wacz", members))
    assert (found.bodies, found.kinds["archive"]) == ([b"A"], 3)
    assert found.images[0].capture.file == f"{tmp_path}/site.wacz#archive/images é.warc.gz"


@pytest.mark.parametrize("form", FORMS)
def test_slices_and_repeated_tasks_change_nothing(tmp_path, form, monkeypatch):
    monkeypatch.setattr(scan, "SLICE_BYTES", 2000)
    monkeypatch.setattr(scan, "BATCH", 3)
    records = [
        one for n in range(12) for one in (page(f"{n}", f"{11 - n}.jpg"), image(f"{n}.jpg", b"%d" % n))
    ]
    found = read(tmp_path, write(tmp_path, form, records), times=2)
    assert found.bodies == [b"%d" % (11 - n) for n in range(12)]
    assert len(list(found.blobs.keys("incoming"))) == 12
    assert found.kinds["archive"] > 2 or form in ("whole", "wacz-deflated")


def test_copies_go_even_if_their_pages_are_never_read(tmp_path):
    found = read(tmp_path, write(tmp_path, "whole", [page(str(n)) for n in range(5)]), max_pages=1)
    assert (found.names, list(found.blobs.keys("incoming"))) == (["0"], [])


@pytest.mark.parametrize(
    ("name", "content", "answer"),
    [
        ("CRAWL.WARC.GZ", b"", True),
        ("crawl.warc.gz.open", b"", True),
        ("download", page(""), True),
        ("download.gz", packed([page("")]), True),
        ("old.dat", arc("filedesc://a.arc", b"1 0 Test\n", "text/plain"), True),
        ("sitemap.xml.gz", gzip.compress(b"<urlset/>"), False),
        ("urls.txt", b"http://museum.test/ 1 2 3\n", False),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_is_archive(tmp_path, name, content, answer):
    (tmp_path / name).write_bytes(content)
    assert is_archive(tmp_path / name) is answer

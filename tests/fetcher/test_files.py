import gzip
import os
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest

from cutline_common.blobs import digest
from cutline_fetcher.sources import source_of
from tests.support.fetching import page, write


def hashes(found):
    return [image.sha256 for image in found.images]


def test_a_folder_is_a_site(crawl, tmp_path):
    images = ("/x.jpg", "../x.jpg?v=2", "caf%C3%A9 1.jpg")
    site = write(tmp_path / "my site #1", {"a/p.HTM": page(*images), "x.jpg": b"x", "a/café 1.jpg": b"c"})
    os.utime(site / "a/p.HTM", (0, 86400))
    found = crawl(site)
    [(url, fetched)] = found.pages.items()
    assert url == (site / "a/p.HTM").as_uri()
    assert fetched.captured_at == datetime(1970, 1, 2, tzinfo=UTC)
    assert hashes(found) == [digest(b"x"), digest(b"x"), digest(b"c")]
    assert found.images[0].url == (site / "x.jpg").as_uri()


def test_pages_are_found_by_name_or_content(crawl, tmp_path):
    files = {"a.html.gz": gzip.compress(page().encode()), "view.php?id=1": page(), "about": page()}
    write(tmp_path, files | {"LICENSE": "Free.", ".git/b.html": page(), "._a.html": b"\0", "c.txt": page()})
    (tmp_path / os.fsdecode(b"caf\xe9.html")).write_text(page())
    assert crawl(tmp_path).names == ["a.html.gz", "about", "caf%E9.html", "view.php%3Fid=1"]


def test_a_page_reads_nothing_outside_its_folder(crawl, serve, tmp_path):
    server = serve({"/x.jpg": b"x"})
    secret = write(tmp_path, {"secret.jpg": b"secret", "secret.html": page()}) / "secret.jpg"
    ways = ["../secret.jpg", "%2e%2e%2fsecret.jpg", secret, secret.as_uri(), "link.jpg", "up/secret.jpg"]
    site = write(tmp_path / "site", {"p.html": page(*ways, "pipe.jpg", "a%00.jpg", f"{server.url}/x.jpg")})
    (site / "link.jpg").symlink_to(secret)
    (site / "link.html").symlink_to(tmp_path / "secret.html")
    (site / "up").symlink_to(tmp_path)
    os.mkfifo(site / "pipe.jpg")
    os.mkfifo(site / "pipe.html")
    found = crawl(site)
    assert (found.names, set(hashes(found)), server.paths) == (["p.html"], {None}, [])
    assert found.reasons[("image", "outside the folder")] == 6
    assert found.reasons[("page", "not a regular file")] == 1


def test_a_named_file_reads_only_its_own_folder(crawl, tmp_path):
    body = page("img/x.jpg", "/img/x.jpg", "../mine/me.jpg", links=["q.html", "../index.html"])
    write(tmp_path, {"saved/p.html": body, "saved/q.html": page(), "saved/img/x.jpg": b"x"})
    write(tmp_path, {"mine/me.jpg": b"me", "index.html": page()})
    found = crawl(tmp_path / "saved/p.html", depth=1)
    assert (found.names, hashes(found)) == (["p.html", "q.html"], [digest(b"x"), digest(b"x"), None])
    assert found.images[2].url == (tmp_path / "mine/me.jpg").as_uri()
    assert found.reasons == {("image", "outside the folder"): 1}


@pytest.mark.parametrize(
    ("source", "base_url", "url"),
    [
        ("", "https://museum.test", "https://museum.test/a/p.html"),
        ("", "https://museum.test/old", "https://museum.test/old/a/p.html"),
        ("a/p.html", "https://museum.test/a/story?id=3", "https://museum.test/a/story?id=3"),
    ],
)
def test_a_base_url_names_pages_and_images(crawl, tmp_path, source, base_url, url):
    write(
        tmp_path,
        {"a/p.html": page("x.jpg", "../y.jpg", "https://other.test/y.jpg"), "a/x.jpg": b"x", "y.jpg": b"y"},
    )
    found = crawl(tmp_path / source, base_url=base_url)
    assert list(found.pages) == [url]
    assert found.images[0].url == f"{url.rpartition('/')[0]}/x.jpg"
    assert hashes(found) == [digest(b"x"), None if source else digest(b"y"), None]


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("missing.html", None, "file not found"),
        ("x" * 300, None, "unreadable file"),
        ("empty/.keep", b"", "no pages"),
        ("photo.jpg", b"\xff\xd8\xff\xe0\0\x10JFIF\0", "unknown kind of file"),
        ("notes.txt", b"Buy milk", "no addresses"),
        ("cut.html.gz", gzip.compress(b"<p>" * 1000)[:-12], "damaged gzip"),
        ("bomb.html.gz", gzip.compress(b"<p>" * 23_000_000, 1), "too large"),
        ("deep.html", b"<div>" * 100_000, "markup too deep"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_an_unusable_path_is_a_failed_source(crawl, tmp_path, name, content, reason):
    write(tmp_path, {} if content is None else {name: content})
    assert crawl(tmp_path / name.partition("/")[0]).reasons == {("source", reason): 1}


@pytest.mark.parametrize(
    ("typed", "source"),
    [
        ("HTTP://Example.org", "http://example.org/"),
        ("example.org/a b#top", "https://example.org/a%20b"),
        ("localhost:8000", "http://localhost:8000/"),
        ("file:///some/a%20b.html", "/some/a b.html"),
        ("missing.html", "{}/missing.html"),
        ("mirror.org/missing.html", "{}/mirror.org/missing.html"),
        ("./example.org/", "{}/example.org"),
    ],
)
def test_what_users_type(tmp_path, monkeypatch, typed, source):
    (tmp_path / "mirror.org").mkdir()
    monkeypatch.chdir(tmp_path)
    assert source_of(typed) == source.format(tmp_path)


def test_a_folder_never_loads_the_http_client(tmp_path):
    write(tmp_path, {"site/p.html": page("https://cdn.test/x.jpg")})
    script = (
        "import sys, pathlib; from tests.support.fetching import crawl; top = pathlib.Path(sys.argv[1]);"
        "print(len(crawl(top / 'store', top / 'site').pages), 'aiohttp' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", script, tmp_path], cwd=Path(__file__).parents[2])
    assert printed.split() == [b"1", b"False"]

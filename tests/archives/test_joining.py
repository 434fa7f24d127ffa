"""A page's pictures are found wherever the archives hold them."""

import base64
from datetime import UTC, datetime

import pytest

from cutline_common.blobs import digest
from cutline_common.index import open_index
from cutline_fetcher.archives import copies
from tests.archives.making import (
    FORMS,
    SITE,
    digest_of,
    html,
    image,
    page,
    read,
    record,
    redirect,
    reply,
    response,
    write,
)
from tests.support.sites import photo

YEARS = {year: f"{year}-01-01T00:00:00Z" for year in range(2000, 2030)}


def one(folder, *records, **options):
    return read(folder, write(folder, "members", records), **options)


@pytest.mark.parametrize("form", FORMS)
def test_images_before_and_after_the_page_and_in_other_files(tmp_path, form):
    first = write(
        tmp_path, form, [image("a.jpg", b"A"), page("", "a.jpg", "b.jpg", "c.jpg"), image("b.jpg", b"B")]
    )
    second = write(tmp_path, form, [image("other.jpg", b"O"), image("c.jpg", b"C")], "second")
    found = read(tmp_path, first, second)
    assert found.bodies == [b"A", b"B", b"C"]
    assert found.drops == []
    assert set(found.blobs.keys("incoming")) == {digest(body) for body in found.bodies}


def test_nearest_capture_in_time_wins(tmp_path):
    images = [image("a.jpg", str(year).encode(), date=YEARS[year]) for year in (2020, 2001, 2010)]
    pages = [page("", "a.jpg", date=YEARS[year]) for year in (2000, 2008, 2013, 2029)]
    assert one(tmp_path, *pages, *images).bodies == [b"2001", b"2010", b"2010", b"2020"]


@pytest.mark.parametrize(
    ("nearest", "reason"),
    [
        (image("a.jpg", b"the sta", Truncated="length"), "damaged image"),
        (image("a.jpg", b"<html>Try again later"), "not an image"),
    ],
    ids=["truncated", "error page"],
)
def test_a_useless_capture_gives_way_to_the_next_nearest(tmp_path, nearest, reason):
    found = one(tmp_path, page("", "a.jpg"), nearest, image("a.jpg", b"whole", date=YEARS[2021]))
    assert (found.bodies, found.reasons) == ([b"whole"], [("record", reason)])


def test_a_picture_that_was_sent_as_html_is_read_by_content(tmp_path):
    found = one(tmp_path, page("", "show.php?id=1"), response("show.php?id=1", photo(1), "text/html"))
    assert (found.names, found.bodies) == ([""], [photo(1)])


def test_redirects_are_followed_and_loops_end(tmp_path):
    found = one(
        tmp_path,
        page("", "a.jpg", "loop.jpg"),
        redirect("a.jpg", "https://museum.test/a.jpg"),
        redirect("https://museum.test/a.jpg", "/moved/a.jpg"),
        redirect("https://museum.test/moved/a.jpg", "//cdn.test/1"),
        image("https://cdn.test/1", b"A"),
        redirect("loop.jpg", "round.jpg"),
        redirect("round.jpg", "loop.jpg"),
    )
    assert found.bodies == [b"A", None]
    assert found.images[0].url == SITE + "a.jpg"
    assert found.reasons == [("image", "not in the archives")]


@pytest.mark.parametrize(
    ("named", "captured"),
    [
        ("a.jpg", "https://www.museum.test/a.jpg"),
        ("a.jpg", "http://MUSEUM.test:80/a.jpg"),
        ("a.jpg?w=9&amp;h=7", "a.jpg?h=7&w=9"),
        ("café (1).jpg", "caf%c3%a9%20%281%29.jpg"),
        ("caf%C3%A9%20x.jpg", "café x.jpg"),
    ],
)
def test_spellings_of_one_url_join(tmp_path, named, captured):
    assert one(tmp_path, page("", named), image(captured, b"A")).bodies == [b"A"]


def test_urls_that_differ_in_case_or_query_do_not_join(tmp_path):
    found = one(tmp_path, page("", "aB.jpg", "b.jpg?id=1"), image("Ab.jpg", b"A"), image("b.jpg?id=2", b"B"))
    assert found.bodies == [None, None]


@pytest.mark.parametrize("form", ["members", "whole"])
@pytest.mark.parametrize(
    ("url", "block", "fields"),
    [
        ("b.jpg", reply(b"", "image/jpeg"), {"Payload_Digest": digest_of(b"A").upper()}),
        ("b.jpg", b"", {"Refers_To": "<urn:test:first>"}),
        ("b.jpg", b"", {"Refers_To_Target_URI": SITE + "a.jpg", "Refers_To_Date": YEARS[2001]}),
        ("a.jpg", reply(b"", None, status="304 Not Modified"), {"Payload_Digest": digest_of(b"")}),
    ],
    ids=["digest", "id", "uri and date", "not modified"],
)
def test_revisit_has_its_own_date_and_the_bytes_of_its_original(tmp_path, form, url, block, fields):
    old = [
        image("a.jpg", b"older", date=YEARS[2000]),
        image("a.jpg", b"A", date=YEARS[2001], Record_ID="<urn:test:first>"),
    ]
    new = [page("", url, date=YEARS[2020]), record("revisit", SITE + url, block, YEARS[2020], **fields)]
    found = read(tmp_path, write(tmp_path, form, new), write(tmp_path, form, old, "old"))
    assert found.bodies == [b"A"]
    assert found.images[0].capture.captured_at.year == 2020


def test_revisit_is_not_given_other_bytes_from_its_url(tmp_path):
    revisit = record("revisit", SITE, reply(b"", "text/html"), YEARS[2020], Payload_Digest=digest_of(b"lost"))
    found = one(tmp_path, page("", "a.jpg", date=YEARS[2001]), image("a.jpg", b"A"), revisit)
    assert [each.captured_at.year for each in found.pages] == [2001]
    assert found.reasons == [("page", "revisit of a capture that is not in the archives")]


def test_revisited_page_is_a_capture_with_the_images_of_its_own_time(tmp_path):
    found = one(
        tmp_path,
        page("", "a.jpg", date=YEARS[2001]),
        record("revisit", SITE, b"", YEARS[2020], Payload_Digest=digest_of(html("a.jpg"))),
        image("a.jpg", b"old", date=YEARS[2001]),
        image("a.jpg", b"new", date=YEARS[2020]),
    )
    assert found.bodies == [b"old", b"new"]


SIZES = (
    b'<img src="s.jpg" srcset="s.jpg 300w, m.jpg 600w, l.jpg 900w, xl.jpg 1200w, xxl.jpg 1500w" alt="A pier">'
)


@pytest.mark.parametrize(
    ("captured", "chosen"),
    [({"m": 2020}, "m"), ({"s": 2020, "l": 2020}, "l"), ({"s": 2020, "xxl": 2010}, "s")],
)
def test_the_best_version_that_was_captured_with_the_page(tmp_path, captured, chosen):
    images = [image(f"{size}.jpg", size.encode(), date=YEARS[year]) for size, year in captured.items()]
    found = one(tmp_path, response("", SIZES, "text/html", date="2020-01-01T00:05:00Z"), *images)
    assert (found.bodies, found.images[0].url) == ([chosen.encode()], f"{SITE}{chosen}.jpg")


def test_errors_are_neither_pages_nor_images_and_remove_nothing(tmp_path):
    found = one(
        tmp_path,
        page("", "a.jpg", date=YEARS[2010]),
        page("", "sorry.jpg", status="404 Not Found", date=YEARS[2011]),
        image("a.jpg", b"busy", status="503 Busy", date=YEARS[2010]),
        response("a.jpg", html(), "text/html", date=YEARS[2009]),
        image("a.jpg", b"A", date=YEARS[2000]),
    )
    assert found.bodies == [b"A"]
    assert found.reasons == [("record", "HTTP 404"), ("record", "HTTP 503")]


def test_provenance_leads_back_to_each_record(tmp_path):
    records = [record("warcinfo", "", b"x"), page("p", "a.jpg"), image("a.jpg", b"A", date=YEARS[2019])]
    path = write(tmp_path, "plain", records, "a crawl #1")
    [found] = read(tmp_path, path, replay_prefix="https://replay.test/all").pages
    own, picture = found.capture, found.images[0].capture
    assert own.file == picture.file == str(path)
    assert path.read_bytes()[own.offset : picture.offset] == records[1]
    assert own.captured_at == found.captured_at == datetime(2020, 6, 1, 12, tzinfo=UTC)
    assert own.replay_url == f"https://replay.test/all/20200601120000/{SITE}p"
    assert picture.replay_url == f"https://replay.test/all/20190101000000im_/{SITE}a.jpg"


def test_an_image_record_is_read_once_for_all_its_pages(tmp_path, monkeypatch):
    reads, real = [], copies.Copies.record_of
    monkeypatch.setattr(copies.Copies, "record_of", lambda self, c: reads.append(c.url) or real(self, c))
    found = one(tmp_path, *(page(str(number), "a.jpg") for number in range(5)), image("a.jpg", b"A"))
    assert found.bodies == [b"A"] * 5
    assert reads.count(SITE + "a.jpg") == 1


def test_opt_outs(tmp_path):
    found = one(
        tmp_path,
        response("meta", html("a.jpg", head='<meta name="robots" content="noindex">'), "text/html"),
        response(
            "header", html("a.jpg"), "text/html", "X-Robots-Tag: other: noai", "X-Robots-Tag: noimageindex"
        ),
        response("kept", html("a.jpg", "b.jpg", "c.jpg"), "text/html", "X-Robots-Tag: noai"),
        image("a.jpg", b"A"),
        image("b.jpg", b"B", "X-Robots-Tag: noindex"),
        image("c.jpg", b"C", "X-Robots-Tag: noimageai"),
    )
    assert (found.names, found.pages[0].no_ai) == (["kept"], True)
    assert (found.bodies, [each.no_ai for each in found.images]) == ([b"A", b"C"], [False, True])
    assert found.reasons == [("page", "noindex"), ("page", "noimageindex"), ("image", "noindex")]


def test_patterns_and_max_pages(tmp_path):
    pages = [page(name, "/a.jpg", "/ads/b.jpg") for name in ("news/1", "shop/1", "news/2", "news/3")]
    found = one(tmp_path, *pages, image("a.jpg", b"A"), include=("/news/",), exclude=("/ads/",), max_pages=2)
    assert (found.names, found.bodies) == (["news/1", "news/2"], [b"A", b"A"])


def test_what_was_removed_is_not_stored_again(tmp_path):
    with open_index(str(tmp_path / "index"), create=True) as index:
        index.remove(SITE + "gone")
        index.remove(SITE + "b.jpg")
        records = page("gone", "a.jpg"), page("kept", "b.jpg"), image("a.jpg", b"A"), image("b.jpg", b"B")
        found = one(tmp_path, *records, index=index, keep_originals=True)
    assert found.reasons == [("page", "removed"), ("image", "removed")]
    assert list(found.blobs.keys("originals")) == []


def test_inline_pictures_need_no_record(tmp_path):
    source = "data:image/jpeg;base64," + base64.b64encode(photo(1)).decode()
    assert one(tmp_path, response("", f'<img src="{source}">'.encode(), "text/html")).bodies == [photo(1)]


def test_without_pixels_no_image_is_stored(tmp_path):
    found = one(tmp_path, page("", "a.jpg"), image("a.jpg", b"A"), pixels=False)
    assert (found.bodies, list(found.blobs.keys("incoming"))) == ([None], [])

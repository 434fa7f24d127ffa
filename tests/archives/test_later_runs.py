"""Archives that reach one index in separate runs."""

from itertools import count

import pytest

from cutline_common.blobs import digest
from cutline_common.index import open_index
from cutline_common.messages import AssignedPage, AssignedPicture
from cutline_common.picture import Picture
from tests.archives.making import (
    DAY,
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

LATER = "2023-01-01T00:00:00Z"


def indexed(fetched):
    pictures = [
        AssignedPicture(
            position=one.position,
            picture=Picture(
                page_url=fetched.url,
                url=one.url,
                urls=(one.url,),
                sha256=one.sha256,
                page_capture=fetched.capture,
                image_capture=one.capture,
            ),
        )
        for one in fetched.images
    ]
    return AssignedPage(page=fetched, pictures=tuple(pictures))


def runs(tmp_path, place):
    numbers = count()
    with open_index(str(place), create=True) as index:

        def run(*records):
            path = write(tmp_path, "members", records, f"crawl{next(numbers)}")
            found = read(tmp_path, path, index=index, blobs=index.blobs)
            index.write(list(map(indexed, found.pages)))
            index.refresh()
            return found

        yield run


@pytest.fixture
def run(tmp_path):
    yield from runs(tmp_path, tmp_path / "index")


@pytest.fixture
def run_on_either(tmp_path, place):
    yield from runs(tmp_path, place)


def test_pictures_that_come_after_their_page_and_pages_that_come_after_their_pictures(run_on_either):
    run_on_either(page("first", "a.jpg", "b.jpg", "c.jpg"), image("a.jpg", b"A"))
    found = run_on_either(redirect("b.jpg", "/moved.jpg"), image("moved.jpg", b"B"))
    assert (found.names, found.bodies) == (["first"], [b"A", b"B", None])
    assert found.pages[0].capture.file.endswith("crawl0.warc.gz")
    found = run_on_either(page("second", "b.jpg", date=LATER))
    assert (found.names, found.bodies, found.reasons) == (["second"], [b"B"], [])
    assert found.images[0].position == 0


def test_only_a_nearer_capture_replaces_a_picture(run):
    run(page("p", "a.jpg"), image("a.jpg", b"far", date=LATER))
    assert run(image("a.jpg", b"further", date="2030-01-01")).pages == []
    assert run(image("a.jpg", b"near")).bodies == [b"near"]


def test_a_page_read_again_without_its_pictures_keeps_them(run):
    run(page("p", "a.jpg"), image("a.jpg", b"A", "X-Robots-Tag: noai"))
    found = run(page("p", "a.jpg"), image("a.jpg", b"far", date=LATER))
    assert [(one.sha256, one.no_ai) for one in found.images] == [(digest(b"A"), True)]


def test_a_file_that_has_moved_is_known_by_its_new_path(run):
    run(page("p", "a.jpg", "b.jpg"), image("a.jpg", b"A"))
    [again] = run(page("p", "a.jpg", "b.jpg"), image("a.jpg", b"A"), image("b.jpg", b"B")).pages
    assert all(one.capture.file.endswith("crawl1.warc.gz") for one in (again, *again.images))


@pytest.mark.parametrize(
    "by", [{"Refers_To_Date": DAY}, {"Payload_Digest": digest_of(html("a.jpg", "b.jpg"))}]
)
def test_a_deduplicated_crawl_finds_its_originals_in_the_index(run, by):
    first = response("p", html("a.jpg", "b.jpg"), "text/html", "X-Robots-Tag: noai")
    run(first, image("a.jpg", b"A"), image("b.jpg", b"old"), page("p", date="2022-01-01"))
    revisits = [
        record("revisit", SITE + name, reply(b"", mime), LATER, **by)
        for name, mime in (("p", "text/html"), ("a.jpg", "image/jpeg"))
    ]
    found = run(*revisits, image("b.jpg", b"new", date=LATER))
    assert (found.bodies, found.pages[0].captured_at.year) == ([b"A", b"new"], 2023)
    assert found.pages[0].no_ai


def test_an_opt_out_in_a_revisit_holds_for_the_earlier_bytes(run):
    run(page("p", "a.jpg"), image("a.jpg", b"A"))
    revisit = record("revisit", SITE + "a.jpg", reply(b"", "image/jpeg", "X-Robots-Tag: noai"), LATER)
    found = run(page("q", "b.jpg", "a.jpg", date=LATER), revisit)
    assert [(one.position, one.no_ai) for one in found.images if one.sha256] == [(1, True)]

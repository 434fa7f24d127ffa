import re

import pytest

from cutline_common.errors import InputError
from cutline_common.index import open_index
from cutline_common.index.records import Correction
from cutline_common.picture import Keyword
from tests.support.commands import cutline
from tests.support.pictures import add, copy_of, names, only, page, shot, stored_blobs, with_blobs


def test_a_removed_picture_stays_out_with_its_bytes_and_copies(index):
    first = page("a", copy_of(1, 640, "secret"), shot("kept"))
    add(index, *with_blobs(index, first, page("b", copy_of(1, 320, "small"))))
    assert index.remove(only(index, "secret").id) == 1
    left = stored_blobs(index)
    assert (names(index), left["thumbnails"]) == (["kept"], {only(index).sha256})
    assert [image.url for image in index.page(first.page.url).images] == ["https://example.org/kept.jpg"]
    assert index.is_removed(["https://example.org/small.jpg", "https://example.org/kept.jpg"]) == [
        True,
        False,
    ]

    later = page("a", copy_of(1, 640, "renamed"), copy_of(1, 480, "resized"), shot("kept"), at=1)
    drops = add(index, *with_blobs(index, first)) + add(index, *with_blobs(index, later))
    assert [drop.what for drop in drops] == ["image"] * 3
    assert (names(index), stored_blobs(index)) == (["kept"], left)


def test_removing_a_page_takes_every_capture_but_leaves_what_others_show(index):
    captures = [page("a", shot("own"), shot("shared")), page("a", shot("past"), archived=True, html="old")]
    other = page("b", shot("shared"))
    add(index, *with_blobs(index, *captures, other))
    assert index.remove(" HTTPS://example.org/a#top") == 3
    assert [drop.what for drop in add(index, *with_blobs(index, page("a", shot("new"), at=1)))] == ["page"]
    assert (only(index).pages, list(index.pages())) == ((other.page.url,), [other.page])
    blobs = stored_blobs(index)
    assert (blobs["html"], blobs["measures"]) == ({other.page.html}, {only(index).sha256})


def test_removing_a_site_takes_its_subdomains_and_the_images_that_it_hosts(index):
    add(
        index,
        page("https://www.gone.net/a", shot("one")),
        page("https://blog.gone.net/a", shot("two")),
        page("https://notgone.net/a", shot("kept"), shot("https://img.gone.net/hosted.jpg")),
    )
    assert index.remove("site:Gone.net") == 3
    add(index, page("https://new.gone.net/b", shot("three")))
    assert (names(index), index.is_removed(["http://gone.net:8080/x"])) == (["kept"], [True])


def test_removal_by_image_address_and_of_what_is_not_there(index):
    add(index, page("a", shot("x"), shot("https://example.org/a#image-0f")), page("b", shot("y", data="x")))
    assert index.remove("https://example.org/a#image-0f") == 1
    assert index.remove("https://example.org/x.jpg") == 1
    assert index.remove("https://example.org/future.jpg") == 0
    add(index, page("c", shot("future")))
    assert names(index) == []
    for target in ("", "site:", "example.org", "0" * 24):
        with pytest.raises(InputError):
            index.remove(target)


def test_replaced_bytes_wait_for_a_sweep_which_takes_only_what_is_unused(index):
    icon = page("b", shot("icon")).model_copy(update={"pictures": ()})
    old = page("a", shot("old"), shot("moved"), shot("icon"), html="1")
    add(index, *with_blobs(index, old, icon))
    new = [page("a", html="2", at=1), page("c", shot("moved"))]
    add(index, *with_blobs(index, *new))
    assert len(stored_blobs(index)["html"]) == 4
    index.sweep()
    blobs = stored_blobs(index)
    assert blobs["html"] == {one.page.html for one in (icon, *new)}
    assert blobs["thumbnails"] == {only(index).sha256, icon.page.images[0].sha256}


def test_an_address_is_removed_however_it_is_written(index):
    add(
        index,
        page("http://www.example.org/Staff_(1999)", shot("old"), archived=True),
        page("https://example.org/Staff_%281999%29", shot("new")),
        page("b", shot("caf%E9"), shot("caf%E8")),
    )
    assert index.remove("https://example.org/Staff_(1999)") == 2
    assert index.remove("https://example.org/caf%e9.jpg") == 1
    assert names(index) == ["caf%E8"]


def test_the_command_removes_files_and_folders_by_the_names_that_were_indexed(tmp_path):
    (tmp_path / "real/staff").mkdir(parents=True)
    (tmp_path / "real/Año (2), b.jpg").touch()
    site, place = tmp_path / "link", str(tmp_path / "index")
    site.symlink_to(tmp_path / "real")
    url = site.as_uri()
    shots = [shot("A%C3%B1o%20(2),%20b"), shot("kept"), shot("staff/borrowed"), shot("staffroom/tea")]
    with open_index(place, create=True) as index:
        add(index, page(f"{url}/a.html", *shots), page(f"{url}/staff/1999/a.html", shot("portrait")))
        cutline("remove", str(site / "Año (2), b.jpg"), str(site / "staff"), "--index", place)
        add(index, page(f"{url}/staff/new.html", shot("later")))
        assert sorted(names(index)) == ["kept", "tea"]


def test_a_removed_picture_leaves_no_text_among_the_facts(tmp_path):
    with open_index(str(tmp_path), create=True) as index:
        add(index, page("a", shot("one", "crawledname"), shot("kept")))
        corrected = index.correct(only(index, "crawledname").id, Correction(caption="typedname"))
        index.set_keywords("v1", {corrected.sha256: [Keyword(word="guessedname", score=1)]})
        index.remove(corrected.id)
    stored = b"".join(path.read_bytes() for path in tmp_path.glob("facts.*"))
    assert re.findall(rb"(?:crawled|typed|guessed)name", stored) == []
    assert b"kept.jpg" in stored

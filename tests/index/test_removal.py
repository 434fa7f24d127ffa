import pytest

from cutline_common.errors import InputError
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

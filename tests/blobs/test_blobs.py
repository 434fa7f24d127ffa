"""One suite for both kinds of storage."""

import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import pytest

from cutline_common.blobs import Blobs, digest
from cutline_common.errors import MissingBlobError

KEY = digest(b"a picture")


@pytest.fixture(params=["folder", "s3"])
def blobs(request, tmp_path):
    return Blobs(tmp_path / "blobs" if request.param == "folder" else request.getfixturevalue("s3_place"))


@pytest.mark.parametrize("data", [b"x", bytes(range(256)) * 4000], ids=["small", "large"])
def test_a_blob_is_there_from_put_to_delete(blobs, data):
    assert blobs.get("thumbnails", KEY) is None
    blobs.put("thumbnails", KEY, b"an earlier write")
    blobs.put("thumbnails", KEY, data)
    assert blobs.has("thumbnails", KEY)
    assert Blobs(blobs.place + "/").get("thumbnails", KEY) == data
    blobs.delete("thumbnails", KEY)
    blobs.delete("thumbnails", KEY)
    assert not blobs.has("thumbnails", KEY)


def test_a_file_that_a_power_cut_left_empty_is_absent(tmp_path):
    blobs = Blobs(tmp_path)
    blobs.put("measures", KEY, b"")
    assert blobs.get("measures", KEY) is None
    assert blobs.get("incoming", blobs.put_image(b"a picture")) == b"a picture"


def test_keys_lists_one_shelf_of_one_store(blobs):
    keys = {digest(bytes([number])) for number in range(5)}
    for key in keys:
        blobs.put("originals", key, b"x")
    blobs.put("incoming", KEY, b"x")
    Blobs(blobs.place + "-neighbour").put("originals", KEY, b"x")
    assert sorted(blobs.keys("originals")) == sorted(keys)
    assert list(blobs.keys("html")) == []


def test_pages_with_equal_html_are_removed_apart(blobs):
    first, second = (blobs.put_html(f"https://example.org/{name}", "<p>café") for name in "ab")
    blobs.delete("html", first)
    assert blobs.html(second) == "<p>café"
    with pytest.raises(MissingBlobError):
        blobs.html(first)


def test_a_measured_image_is_not_handed_over_again(blobs):
    blobs.put("measures", KEY, b"{}")
    assert blobs.put_image(b"a picture", keep=True) == KEY
    assert not blobs.has("incoming", KEY)
    assert blobs.get("originals", KEY) == b"a picture"


def test_readers_never_see_part_of_a_write(blobs):
    data = b"x" * 300_000

    def write_and_read(_):
        blobs.put("incoming", KEY, data)
        return blobs.get("incoming", KEY) == data

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(write_and_read, range(12)))


@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
def test_a_used_store_works_on_both_sides_of_a_fork(blobs):
    blobs.put("meta", KEY, b"parent")
    fork = multiprocessing.get_context("fork")
    child = fork.Process(target=blobs.put, args=("meta", KEY, b"child"), daemon=True)
    child.start()
    child.join(60)
    assert blobs.get("meta", KEY) == b"child"

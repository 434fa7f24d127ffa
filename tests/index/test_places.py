import json
import os
import shutil
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import httpx2 as httpx
import pytest

from cutline_common.errors import InputError, StoreError, UnavailableError
from cutline_common.index import open_index
from cutline_common.index.records import Correction, Search
from cutline_common.messages import GonePage
from cutline_common.picture import Keyword
from tests.support.commands import cutline
from tests.support.pictures import (
    add,
    copy_of,
    day,
    everything,
    name_of,
    only,
    page,
    shot,
    stored_blobs,
    with_blobs,
)


def test_opening_never_creates(place):
    for _ in range(2):
        with pytest.raises(StoreError, match="there is no index"):
            open_index(place)


def test_another_format_is_refused(place):
    open_index(place, create=True).close()
    if "://" in place:
        httpx.put(f"{place}/_mapping", json={"_meta": {"cutline_format": 2}}).raise_for_status()
    else:
        with closing(sqlite3.connect(Path(place, "facts.sqlite"))) as database:
            database.execute("PRAGMA user_version = 2")
    with pytest.raises(StoreError, match="has format 2"):
        open_index(place, create=True)


def test_the_facts_of_one_index_are_not_taken_for_another(opensearch_place):
    open_index(opensearch_place, create=True).close()
    with pytest.raises(StoreError, match="facts of another"):
        open_index(f"{opensearch_place}-facts", create=True)


def test_a_foreign_index_is_refused(place):
    if "://" in place:
        httpx.put(place).raise_for_status()
    else:
        Path(place).mkdir()
        Path(place, "facts.sqlite").write_text("something else entirely" * 99)
    with pytest.raises(StoreError, match=r"not a Cutline index|damaged"):
        open_index(place, create=True)


def test_the_blob_store_may_move_but_not_change(opensearch_place, tmp_path):
    open_index(opensearch_place, create=True, blobs=str(tmp_path / "own")).close()
    (tmp_path / "own").rename(tmp_path / "moved")
    open_index(opensearch_place, blobs=str(tmp_path / "moved")).close()
    open_index(opensearch_place, check_blobs=False).close()
    with pytest.raises(StoreError, match="not the blob store"):
        open_index(opensearch_place, blobs=str(tmp_path / "own"))


def test_errors_name_the_cause_and_never_the_password():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{unheard.getsockname()[1]}"
        for place, error in [
            (f"http://admin:secret@{host}/photos", UnavailableError),
            (f"http://admin:secret@{host}", InputError),
            (f"http://admin:secret@{host}/Photos", InputError),
            (f"http://admin:secret/x@{host}/photos", InputError),
            (f"redis://admin:secret@{host}/0", InputError),
        ]:
            with pytest.raises(error) as raised:
                open_index(place)
            assert "secret" not in str(raised.value)


def test_a_reader_merges_what_a_killed_writer_left_and_rebuilds_a_lost_search_folder(tmp_path):
    with open_index(str(tmp_path), create=True) as index:
        add(index, page("a", shot("first")))
        index.write([page("b", shot("second"))])
    os.utime(tmp_path / "search/meta.json", (0, 0))
    with open_index(str(tmp_path)) as index:
        before = everything(index)
    shutil.rmtree(tmp_path / "search")
    with open_index(str(tmp_path)) as index:
        assert everything(index) == before
    assert len(before) == 2


def test_a_database_that_cannot_be_made_is_one_clear_error(tmp_path, monkeypatch):
    def full(*_):
        raise sqlite3.OperationalError("database or disk is full")

    monkeypatch.setattr(sqlite3, "connect", full)
    with pytest.raises(StoreError, match=r"facts\.sqlite: database or disk is full"):
        open_index(str(tmp_path), create=True)


def test_each_commit_of_facts_reaches_the_disk(tmp_path):
    with open_index(str(tmp_path), create=True) as index, index.facts.transaction() as database:
        assert database.execute("PRAGMA synchronous").fetchone() == (2,)


def test_a_read_only_folder_can_be_searched(tmp_path, monkeypatch):
    with open_index(str(tmp_path), create=True) as index:
        add(index, page("a", shot("first")))
    for lock in tmp_path.glob("search/.*.lock"):
        lock.unlink()
    files = set(tmp_path.rglob("*"))
    # Permissions do not bind root, who may be running the tests.
    monkeypatch.setattr(os, "access", lambda *_: False)
    with open_index(str(tmp_path)) as index:
        with pytest.raises(StoreError, match=r"read-?only"):
            index.correct(only(index, "first").id, Correction(caption="x"))
        assert set(tmp_path.rglob("*")) == files


def test_copy_there_and_back_moves_everything_and_ranks_alike(opensearch_place, tmp_path):
    source, back = str(tmp_path / "source"), str(tmp_path / "back")
    texts = ["red boat", "a red boat in the harbour at dawn", "boats", "red", "harbour with a red crane"]
    shots = [shot(f"p{n}", text, alt=texts[n - 1]) for n, text in enumerate(texts)]
    gone, query = page("gone", shot("stale")), Search(query="red harbour boat")
    with open_index(source, create=True) as index:
        add(
            index,
            *with_blobs(index, page("a", *shots, copy_of(1, 640)), page("a", shot("past"), archived=True)),
        )
        index.drop_pages([GonePage(url=gone.page.url, seen_at=day(1))])
        index.correct(only(index, "past").id, Correction(caption="corrected"))
        index.set_keywords("v1", {only(index, "past").sha256: [Keyword(word="tiger", score=1)]})
    removed = cutline("remove", "https://example.org/photo1-640.jpg", "--index", source)
    assert "1 picture" in removed.stdout

    cutline("copy", source, opensearch_place)
    cutline("copy", opensearch_place, back)
    assert "onto itself" in cutline("copy", back, back + "/", status=1).stderr
    with open_index(source) as index, open_index(opensearch_place) as there, open_index(back) as again:
        theirs, ours = ([(hit.id, hit.score) for hit in one.search(query).results] for one in (there, again))
        assert theirs == [(id, pytest.approx(score, rel=0.01)) for id, score in ours]
        for copied in (there, again):
            add(copied, gone, page("b", copy_of(1, 320)))
            assert (everything(copied), stored_blobs(copied)) == (everything(index), stored_blobs(index))


def test_searching_loads_no_heavy_library(tmp_path):
    with open_index(str(tmp_path), create=True) as index:
        add(index, page("a", shot("first")))
    code = f"""
import json, sys
from cutline_common.index import open_index, records
assert open_index({str(tmp_path)!r}).search(records.Search(query="first site:example.org")).total == 1
print(json.dumps(list(sys.modules)))
"""
    loaded = json.loads(subprocess.check_output([sys.executable, "-c", code]))
    assert {"numpy", "opensearchpy", "PIL", "filelock"}.isdisjoint(loaded)


def test_a_word_on_any_shard_is_found(opensearch_url, opensearch_place):
    name = opensearch_place.rpartition("/")[2]
    template = f"{opensearch_url}/_index_template/{name}"
    settings = {"index_patterns": [f"{name}*"], "template": {"settings": {"number_of_shards": 3}}}
    httpx.put(template, json=settings, timeout=60).raise_for_status()
    try:
        with open_index(opensearch_place, create=True) as index:
            words = ["ant", "bee", "cow", "doe", "elk", "fox"]
            add(index, page("a", *map(shot, words)))
            assert [name_of(only(index, word)) for word in words] == words
    finally:
        httpx.delete(template, timeout=60)

"""An index outlives the releases of Cutline and of the libraries that made it."""

import re
import sqlite3
from contextlib import closing
from pathlib import Path

import httpx2 as httpx
import pytest

from cutline_common.index import analysis, open_index
from cutline_common.index.records import Search
from tests.support.pictures import add, day, everything, names, only, page, shot


def test_an_index_of_the_first_format_still_works(tmp_path):
    """The dump is never made again: a change that this test refuses needs a new format and a migration."""
    with closing(sqlite3.connect(tmp_path / "facts.sqlite")) as database:
        database.executescript(Path(__file__).with_name("format-1.sql").read_text())
    with open_index(str(tmp_path), create=True) as index:
        mill = only(index, "windmills")
        assert (mill.caption, mill.page_count, mill.keywords[0].word) == ("A windmill", 2, "sail")
        assert index.get("901fac08e3b464b12fab1d04").correction.caption == "A windmill"
        assert names(index, "barge site:example.org", until=day(0)) == ["b%C3%A2teau"]

        drops = add(
            index,
            page("a", shot("secret"), shot("renamed", data="secret"), shot("mill", "A tower"), at=9),
            page("old", shot("b%C3%A2teau", "A ferry", data=None), archived=True),
            page("https://www.gone.net/a", shot("one")),
            page("file:///site/private/a.html", shot("two")),
        )
        assert (len(drops), names(index, "barge"), index.search(Search()).total) == (4, [], 2)
        assert (only(index, "windmill").id, only(index, "windmill").page_count) == (mill.id, 2)


def test_results_are_made_again_for_another_stemmer(place, monkeypatch):
    with open_index(place, create=True) as index:
        add(index, page("a", shot("one", "harbours")))
    with open_index(place, create=True) as index:
        index.facts.sync()
        assert not any(index.facts.scan("mark"))
    monkeypatch.setattr(analysis, "EDITION", "newer")
    with open_index(place, create=True) as index:
        with index.engine.turn() as turn:
            index.engine.apply([(only(index).id, None)], turn)
        index.refresh()
        assert names(index, "harbour") == ["one"]


@pytest.mark.parametrize(
    ("pattern", "other"), [(rb'(?<="index_format_version":)\d', b"1"), (rb'"segments"', b'"parts"')]
)
def test_a_search_folder_that_tantivy_no_longer_reads_is_made_again(tmp_path, pattern, other):
    with open_index(str(tmp_path), create=True) as index:
        add(index, page("a", shot("one")))
    changed = {file: re.subn(pattern, other, file.read_bytes()) for file in (tmp_path / "search").iterdir()}
    for file, (data, _) in changed.items():
        file.write_bytes(data)
    assert any(count for _, count in changed.values())
    with open_index(str(tmp_path)) as index:
        assert names(index, "one") == ["one"]


def test_results_that_opensearch_lost_are_made_again_with_the_same_blobs(opensearch_place):
    with open_index(opensearch_place, create=True) as index:
        add(index, page("a", shot("one")))
        before = everything(index), index.blobs.place
    httpx.delete(f"{opensearch_place}-v1", timeout=60).raise_for_status()
    with open_index(opensearch_place, create=True) as index:
        index.refresh()
        assert (everything(index), index.blobs.place) == before

"""Archives through the whole pipeline."""

import subprocess
import sys
from pathlib import Path

import pytest

from cutline_common.index import open_index
from tests.archives import making
from tests.support.commands import cutline, exported
from tests.support.fleet import Fleet
from tests.support.sites import photo


@pytest.fixture
def crawls(tmp_path):
    (folder := tmp_path / "crawls").mkdir()
    making.write(folder, "whole", [making.page(f"{n}.html", f"{n}.jpg") for n in range(4)], "pages")
    making.write(folder, "members", [making.image(f"{n}.jpg", photo(n)) for n in (0, 1)], "first")
    making.write(folder, "wacz-deflated", [making.image(f"{n}.jpg", photo(n)) for n in (2, 3)], "second")
    return folder


def test_workers_give_what_one_machine_gives(tmp_path, crawls, redis_url, opensearch_place):
    cutline("index", crawls, "--index", tmp_path / "alone")
    open_index(opensearch_place, create=True).close()
    with Fleet(redis_url, opensearch_place, tmp_path) as fleet:
        fleet.start()
        cutline("index", crawls, "--index", opensearch_place, "--broker", redis_url)
    pictures = exported(opensearch_place)
    assert [row["width"] for row in pictures.values()] == [320] * 4
    assert pictures == exported(tmp_path / "alone")
    with open_index(opensearch_place) as index:
        assert list(index.blobs.keys("incoming")) == []


def test_a_second_run_adds_nothing_removes_nothing_and_restores_nothing(tmp_path, crawls):
    options = "--index", (place := tmp_path / "index"), "--keep-originals"
    cutline("index", crawls, *options)
    cutline("remove", making.SITE + "0.jpg", "--index", place)
    before = exported(place)
    later = (
        making.page("1.html", date="2021-01-01"),
        making.page("2.html", status="410 Gone", date="2021-01-01"),
    )
    making.write(crawls, "plain", later, "later")
    cutline("index", crawls, *options)
    assert exported(place) == before
    with open_index(str(place)) as index:
        assert len(before) == len(list(index.blobs.keys("originals"))) == 3


def test_the_fuzzer_still_fits_the_parsers():
    script = Path(__file__).parents[2] / "scripts" / "fuzz.py"
    done = subprocess.run([sys.executable, script, "--seconds", "0"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "archives: 0 inputs, 0 findings" in done.stdout

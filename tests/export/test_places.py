"""An export appears whole or not at all, and takes nothing else with it."""

import os
import subprocess
import sys
import threading

import pytest

from cutline.export import places, tables
from cutline_common.errors import InputError, MissingExtraError

FORMS = ["jsonl", "parquet", "webdataset", "imagefolder"]
DYING = """
import os, sys
from cutline.commands.export import command
from cutline.export import Export, folders, samples
folders.SHARD_SIZE = samples.AT_ONCE = 1
permitted = Export._permitted
def dying(self, results):
    yield from list(permitted(self, results))[:-1]
    os._exit(9)
Export._permitted = dying
command(sys.argv[1:])
"""


def contents(folder, hidden=True):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in files if hidden or "draft" not in path.parent.name}


@pytest.mark.parametrize("form", FORMS)
def test_an_older_export_is_kept_or_else_wholly_replaced(export, tmp_path, form):
    to = "--format", form, "--out", tmp_path / "out"
    export(*to, "--query", "tractor")
    small = contents(tmp_path)
    with pytest.raises(InputError, match="--overwrite"):
        export(*to)
    assert contents(tmp_path) == small
    export(*to, "--overwrite")
    assert contents(tmp_path) != small
    export(*to, "--overwrite", "--query", "tractor")
    assert contents(tmp_path) == small


@pytest.mark.parametrize("form", ["jsonl", "webdataset", "imagefolder"])
def test_a_killed_export_leaves_the_older_one_and_the_next_clears_up(export, collection, tmp_path, form):
    to = "--format", form, "--out", str(tmp_path / "out"), "--overwrite"
    export(*to, "--query", "tractor")
    before = contents(tmp_path)
    assert subprocess.run([sys.executable, "-c", DYING, "--index", collection, *to]).returncode == 9
    assert contents(tmp_path, hidden=False) == before != contents(tmp_path)
    export(*to, "--query", "tractor")
    assert contents(tmp_path) == before


def test_other_files_are_never_replaced_or_mixed_in(export, tmp_path):
    (tmp_path / "README.md").write_text("A data set card")
    export("--format", "imagefolder", "--out", tmp_path)
    (tmp_path / "holiday.jpg").write_bytes(b"mine")
    before = contents(tmp_path)
    with pytest.raises(InputError, match=r"holds holiday\.jpg"):
        export("--format", "imagefolder", "--out", tmp_path, "--overwrite")
    with pytest.raises(InputError, match="is a folder"):
        export("--out", tmp_path, "--overwrite")
    with pytest.raises(InputError, match="is a file"):
        export("--format", "webdataset", "--out", tmp_path / "holiday.jpg", "--overwrite")
    assert contents(tmp_path) == before


@pytest.mark.parametrize("name", ["20200601120000.jpg", "000000000139.jpg", "123456789.jpg", "20200601.tar"])
def test_files_named_by_date_or_id_are_not_taken_for_an_export(export, tmp_path, name):
    (tmp_path / name).write_bytes(b"mine")
    with pytest.raises(InputError, match="no part of an export"):
        export("--format", "imagefolder", "--out", tmp_path, "--overwrite")
    assert (tmp_path / name).read_bytes() == b"mine"


def test_two_exports_do_not_write_to_one_place(export, tmp_path):
    with places.new_folder(tmp_path, False), pytest.raises(InputError, match="another export"):
        export("--format", "webdataset", "--out", tmp_path)


def test_a_pipe_is_written_to_and_not_replaced(export, tmp_path):
    pipe, got = tmp_path / "pipe", []
    os.mkfifo(pipe)
    reader = threading.Thread(target=lambda: got.append(pipe.read_bytes()))
    reader.start()
    export("--out", pipe)
    reader.join()
    assert (got, pipe.is_fifo()) == ([export().stdout_bytes], True)


def test_without_pyarrow_the_extra_is_named(export, tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "find_spec", lambda name: None)
    with pytest.raises(MissingExtraError, match=r"\[parquet\]"):
        export("--out", tmp_path / "a.parquet")
    assert "parquet extra" in export("--format", "webdataset", "--out", tmp_path).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["00000.tar"]

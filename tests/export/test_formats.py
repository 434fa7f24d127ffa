import gzip
import io
import json
import tarfile

import pyarrow.parquet as pq
import pytest
from PIL import Image

from cutline.export import folders, tables
from cutline.export.jpegs import plain_jpeg
from cutline_common.imaging import decode
from cutline_common.index import open_index
from cutline_common.index.records import Result
from tests.export.filling import add, fill, saved

PAIRS = {"plain.jpg", "located.jpg", "turned.jpg", "chart.png", "thumb.jpg"}
ROWS = PAIRS | {"bare.jpg", "missing.jpg"}


def by_name(rows):
    return {row["url"].rpartition("/")[2]: row for row in rows}


def lines(text):
    return by_name(map(json.loads, text.splitlines()))


def test_json_lines_are_results_on_either_back_end(export, place):
    done = export(place=fill(place))
    assert set(lines(done.stdout)) == ROWS
    assert all(set(row) == set(Result.model_fields) for row in lines(done.stdout).values())
    assert lines(done.stdout)["plain.jpg"]["caption"] == "A heron\u2028by the 運河 \x1b[31m"
    assert "\x1b" not in done.stdout
    assert done.stderr == "Exported 7 pictures.\n  left out, marked noai or noimageai: 1\n"


def test_noai_pictures_are_only_in_a_dump_that_asks_for_them(export, tmp_path):
    assert lines(export("--with-noai").stdout)["mine.jpg"]["no_ai"] is True
    assert export("--with-noai", "--out", tmp_path / "a.parquet").exit_code == 2


@pytest.mark.parametrize(
    ("cut", "names"),
    [
        (["--query", "heron"], {"plain.jpg", "located.jpg"}),
        (["--query", "zeppelin"], set()),
        (["--min-caption-score", "0.9"], ROWS - {"turned.jpg", "bare.jpg"}),
        (["--min-photo-score", "0.5"], ROWS - {"chart.png", "missing.jpg"}),
        (["--min-side", "600", "--shape", "portrait"], {"turned.jpg"}),
    ],
)
def test_cuts(export, cut, names):
    done = export(*cut)
    assert set(lines(done.stdout)) == names
    assert "outside the query or filters" in done.stderr


def test_the_name_of_a_file_can_choose_its_form(export, tmp_path):
    for name in ("a.jsonl", "a.jsonl.gz", "a.PARQUET"):
        export("--out", tmp_path / name)
    assert (tmp_path / "a.jsonl").read_bytes() == gzip.decompress((tmp_path / "a.jsonl.gz").read_bytes())
    assert (tmp_path / "a.jsonl").read_bytes() == export().stdout_bytes
    assert pq.read_metadata(tmp_path / "a.PARQUET").num_rows == len(ROWS)
    assert export("--out", tmp_path / "a.csv").exit_code == 2


def test_parquet_holds_what_json_lines_do(export, tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "ROW_GROUP", 2)
    export("--format", "parquet", "--out", tmp_path / "table")
    rows, expected = by_name(pq.read_table(tmp_path / "table").to_pylist()), lines(export().stdout)
    assert set(rows) == ROWS
    for name, row in rows.items():
        assert set(row) == set(Result.model_fields)
        row["models"] = {kind: version for kind, version in row["models"].items() if version}
        assert Result(**row) == Result(**expected[name])


def test_webdataset_is_laid_out_as_img2dataset_does_it(export, tmp_path, monkeypatch):
    monkeypatch.setattr(folders, "SHARD_SIZE", 3)
    done = export("--format", "webdataset", "--out", tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == [
        f"0000{shard}.{suffix}" for shard in (0, 1) for suffix in ("parquet", "tar")
    ]
    with tarfile.open(tmp_path / "00001.tar") as tar:
        assert tar.getnames() == [
            f"00001000{n}.{suffix}" for n in (0, 1) for suffix in ("jpg", "txt", "json")
        ]
        record = json.load(tar.extractfile("000010001.json"))
        assert tar.extractfile("000010001.txt").read().decode() == record["caption"]
    assert pq.read_table(tmp_path / "00001.parquet").to_pylist()[1] == record
    for line in ("5 pictures", "no caption: 1", "no pixels: 1", "noimageai: 1", "as thumbnails: 1"):
        assert line in done.stderr


def test_images_are_upright_jpegs_that_do_not_say_where_they_were_taken(export, tmp_path):
    export("--format", "imagefolder", "--out", tmp_path)
    rows = lines((tmp_path / "metadata.jsonl").read_text())
    files = {name: (tmp_path / row["file_name"]).read_bytes() for name, row in rows.items()}
    images = {name: Image.open(io.BytesIO(data)) for name, data in files.items()}
    sizes = dict.fromkeys(PAIRS, (800, 600)) | {
        "turned.jpg": (600, 800),
        "thumb.jpg": decode(saved(5)).image.size,
    }
    assert {name: image.size for name, image in images.items()} == sizes
    assert {name: (row["width"], row["height"]) for name, row in rows.items()} == sizes
    assert all(image.format == "JPEG" and not image.getexif() for image in images.values())
    assert b"SECRET" in saved(2, orientation=1)
    assert not any(b"SECRET" in data for data in files.values())
    assert files["plain.jpg"] == saved(1)
    assert images["located.jpg"].tobytes() == Image.open(io.BytesIO(saved(2, orientation=1))).tobytes()


@pytest.mark.parametrize("marker", [b"\xff\xe0", b"\xff\xe1", b"\xff\xe2", b"\xff\xfe"])
@pytest.mark.parametrize("before", [b"\xff\xdb", b"\xff\xd9"])
def test_no_segment_carries_metadata_into_an_export(marker, before):
    jpeg, size = plain_jpeg(saved(1).replace(before, marker + b"\x00\x08SECRET" + before, 1))
    assert (b"SECRET" in jpeg, size) == (False, (800, 600))


def test_uncaptioned_pictures_come_when_asked_for(export, tmp_path):
    export("--format", "imagefolder", "--out", tmp_path, "--uncaptioned")
    assert {name: row["text"] for name, row in lines((tmp_path / "metadata.jsonl").read_text()).items()} == {
        "bare.jpg": ""
    }


def test_a_placeholder_is_not_paired_with_the_captions_of_missing_pictures(export, tmp_path):
    place = str(tmp_path / "index")
    with open_index(place, create=True) as index:
        for name in ("heron", "barn", "tractor"):
            add(index, f"{name}.jpg", saved(1), caption=f"A {name}", is_photo=False)
            add(index, "shared.jpg", saved(2), caption=f"A {name}", page=name, is_photo=False)
        index.refresh()
    result = export("--format", "imagefolder", "--out", tmp_path / "out", place=place)
    assert "Exported 1 picture " in result.stderr
    assert "placeholder image: 3" in result.stderr

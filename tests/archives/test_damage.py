"""Damage is reported with its place and cause, and all that is readable is indexed."""

import gzip
import random
import re
import tracemalloc
import zipfile
from io import BytesIO

import brotlicffi
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cutline_fetcher.archives import records, scan, starts, tape
from cutline_fetcher.archives.records import Record, read_records
from tests.archives.making import (
    FORMS,
    SITE,
    arc,
    html,
    image,
    packed,
    page,
    read,
    reply,
    response,
    wacz,
    write,
)

BEFORE, VICTIM, AFTER = page("before"), page("victim"), page("after")


def with_length(record, length):
    return re.sub(rb"Content-Length: \d+", b"Content-Length: %s" % length, record, count=1)


DEFECTS = {
    "first line": (b"WORC" + VICTIM[4:], "no WARC or ARC header"),
    "zeroed": (bytes(len(VICTIM)), "no WARC or ARC header"),
    "length is no number": (with_length(VICTIM, b"-1"), "not a number"),
    "length too short": (with_length(VICTIM, b"60"), "does not end where"),
    "length too long": (with_length(VICTIM, b"150"), "does not end where|ends before"),
    "length past the end": (with_length(VICTIM, b"9" * 15), "ends before"),
    "endless header": (b"WARC/1.0\r\nWARC-Type: " + b"x" * 200_000 + b"\r\n", "do not end within"),
    "date": (page("victim", date="yesterday"), "no valid date"),
    "segment": (page("victim", Segment_Number=1), "segments"),
    "body": (
        response("victim", b"\x1f\x8b\x08" + b"\xff" * 40, "text/html", "Content-Encoding: gzip"),
        "not good gzip",
    ),
    "zstd": (response("victim", b"\x28\xb5\x2f\xfd", "text/html", "Content-Encoding: zstd"), "Zstandard"),
}


@pytest.mark.parametrize("form", ["plain", "members", "whole", "wacz-deflated"])
@pytest.mark.parametrize("name", DEFECTS)
def test_a_damaged_record_costs_only_itself(tmp_path, name, form):
    damaged, cause = DEFECTS[name]
    path = write(tmp_path, form, [BEFORE, damaged, AFTER])
    found = read(tmp_path, path)
    [drop] = found.drops
    offset = len(BEFORE) if form in ("plain", "whole") else len(packed([BEFORE]))
    assert found.names == ["before", "after"]
    assert (drop.what, drop.url.partition("#")[0], drop.routine) == ("record", str(path), False)
    assert re.match(f"at offset {offset}: .*({cause})", drop.detail)


@pytest.mark.parametrize("at", [0, 2, 12, 100, -6, -2])
def test_a_damaged_gzip_member_costs_only_itself(tmp_path, at):
    member = bytearray(packed([VICTIM]))
    member[at] ^= 0x55
    (tmp_path / "a.warc.gz").write_bytes(packed([BEFORE]) + member + packed([AFTER]))
    found = read(tmp_path, tmp_path / "a.warc.gz")
    assert (found.names, found.reasons) == (["before", "after"], [("record", "damaged record")])


def test_a_crawler_that_died_and_went_on_in_the_same_file(tmp_path):
    noise = packed([image("a.jpg", random.Random(1).randbytes(100_000))])
    (tmp_path / "a.warc.gz").write_bytes(packed([BEFORE]) + noise[:50_000] + packed([AFTER]))
    assert read(tmp_path, tmp_path / "a.warc.gz").names == ["before", "after"]


def test_a_damaged_arc_record(tmp_path):
    first, last = (arc(SITE + name, reply(html(), "text/html"), "text/html") for name in ("before", "after"))
    found = read(tmp_path, write(tmp_path, "plain", [first, first[:-40] + b"\n", last]))
    assert (found.names, found.reasons) == (["before", "after"], [("record", "damaged record")])


@pytest.mark.parametrize("form", ["plain", "members", "whole", "wacz"])
def test_a_cut_off_file(tmp_path, form):
    big = image("b.jpg", random.Random(1).randbytes(300_000))
    path = write(tmp_path, form, [page("", "a.jpg", "b.jpg"), image("a.jpg", b"A"), big])
    path.write_bytes(path.read_bytes()[:-100_000])
    found = read(tmp_path, path)
    assert found.bodies == [b"A", None]
    assert ("record", "cut-off archive") in found.reasons
    assert all(drop.what != "source" for drop in found.drops)


def test_a_bad_capture_gives_way_to_the_next_nearest(tmp_path):
    bad = image("a.jpg", b"\0\1\2\3", "Content-Encoding: br")
    found = read(
        tmp_path, write(tmp_path, "plain", [page("", "a.jpg"), bad, image("a.jpg", b"A", date="2019-01-01")])
    )
    assert (found.bodies, found.reasons) == ([b"A"], [("record", "damaged record")])


@pytest.mark.parametrize("encoding", ["gzip", "br"])
def test_a_body_that_is_a_bomb(tmp_path, encoding):
    zeros = bytes(70 << 20)
    body = gzip.compress(zeros, 1) if encoding == "gzip" else brotlicffi.compress(zeros, quality=1)
    bomb = response("bomb", body, "text/html", f"Content-Encoding: {encoding}")
    found = read(tmp_path, write(tmp_path, "plain", [bomb, AFTER]))
    assert (found.names, found.reasons) == (["after"], [("record", "compression bomb")])


@pytest.mark.parametrize("zipped", [False, True])
def test_a_member_that_is_a_bomb(tmp_path, monkeypatch, zipped):
    monkeypatch.setattr(tape, "BOMB_SIZE", 1 << 20)
    bomb = image("a.jpg", bytes(8 << 20))
    if zipped:
        path = wacz(tmp_path / "a.wacz", {"a.warc": bomb, "b.warc": AFTER}, zipfile.ZIP_DEFLATED)
    else:
        path = write(tmp_path, "members", [bomb, AFTER])
    found = read(tmp_path, path)
    assert (found.names, [drop.reason for drop in found.drops]) == (["after"], ["compression bomb"])


@pytest.mark.parametrize("form", FORMS)
def test_large_records_are_passed_over_in_bounded_memory(tmp_path, monkeypatch, form):
    monkeypatch.setattr(records, "MAX_RECORD", 1 << 20)
    monkeypatch.setattr(scan, "MAX_RECORD", 1 << 20)
    large = bytes(12 << 20)
    path = write(tmp_path, form, [response("film", large, "video/mp4"), image("scan.tif", large), AFTER])
    tracemalloc.start()
    found = read(tmp_path, path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (found.names, found.reasons) == (["after"], [("record", "too large")])
    assert peak < 8 << 20


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (html(), "no WARC or ARC header"),
        (gzip.compress(html()), "no WARC or ARC header"),
        (b"\x28\xb5\x2f\xfd" + bytes(20), "Zstandard"),
        (None, "No such file"),
    ],
    ids=["empty", "page", "gzip", "zstd", "missing"],
)
def test_what_is_no_archive_is_a_failed_source(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "a.warc").write_bytes(content)
    [drop] = read(tmp_path, tmp_path / "a.warc").drops
    assert (drop.what, cause in drop.detail) == ("source", True)


def test_a_zip_with_no_archive_is_a_failed_source(tmp_path):
    assert read(tmp_path, wacz(tmp_path / "a.wacz", {})).reasons == [("source", "not a web archive")]


def test_endless_damage_ends_the_file(tmp_path):
    found = read(tmp_path, write(tmp_path, "plain", [BEFORE] + [b"WARC/1.0\r\n\r\n"] * 2000))
    assert (found.names, found.reasons[-1]) == (["before"], ("source", "too much damage"))
    assert len(found.drops) == scan.MAX_DAMAGE + 1


def test_false_starts_are_not_tried_again_for_each_damaged_record(monkeypatch):
    tried, starts_member = [], starts.starts_member
    monkeypatch.setattr(starts, "starts_member", lambda head: tried.append(1) or starts_member(head))
    data = BytesIO((b"WARC/1.0\r\n\r\n." + starts.GZIP * 10) * 300 + AFTER)
    *_, last = read_records(tape.Tape(data.read, data.seek), lambda _: True)
    assert last.raw == AFTER[:-4]
    assert len(tried) < 3 * 10 * 300


@settings(max_examples=300)
@given(st.integers(0, 400), st.integers(0, 400), st.binary(max_size=20), st.booleans())
def test_no_change_to_one_record_loses_another(start, length, inserted, gzipped):
    pack = packed if gzipped else b"".join
    victim = pack([VICTIM])
    data = BytesIO(pack([BEFORE]) + victim[:start] + inserted + victim[start + length :] + pack([AFTER]))
    found = [
        item.raw
        for item in read_records(tape.Tape(data.read, data.seek), lambda _: True)
        if isinstance(item, Record)
    ]
    assert (found[0], found[-1]) == (BEFORE[:-4], AFTER[:-4])

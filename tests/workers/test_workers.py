import itertools
import json
import socket
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

import httpx2 as httpx
import pytest

from cutline_common.index import open_index
from cutline_common.ledger.entries import STAGES
from cutline_common.ledger.redis import RedisLedger
from tests.support.commands import cutline, eventually, exported, rows
from tests.support.faults import fault_run
from tests.support.fleet import Fleet
from tests.support.sites import photo, write_site

SITE = Path(__file__).parents[2] / "examples/site"


@pytest.fixture
def fleet(redis_url, opensearch_place, tmp_path):
    with Fleet(redis_url, opensearch_place, tmp_path / "fleet") as workers:
        yield workers


@pytest.fixture
def ledger(redis_url):
    with closing(RedisLedger(redis_url)) as opened:
        yield opened


def test_workers_and_one_machine_export_the_same(redis_url, place, tmp_path, site_server):
    write_site(tmp_path / "site", pages=20, images_per_page=2)
    url = site_server(tmp_path / "site").url
    cutline("index", url, "--index", tmp_path / "alone")
    with Fleet(redis_url, place, tmp_path) as fleet:
        fleet.start()
        done = cutline("index", url, "--broker", redis_url, "--index", place)
        assert done.stdout.startswith("20 pages, 40 pictures")
        assert exported(place) == exported(tmp_path / "alone")
        assert "assigner        1 worker" in cutline("status", "--broker", redis_url).stdout
        refused = cutline("index", url, "--broker", redis_url, "--index", tmp_path / "other", status=1)
        assert "workers write to the index" in refused.stderr
    settled = [line for line in map(json.loads, fleet.log().splitlines()) if line["event"] == "settled"]
    assert {line["stage"] for line in settled} == set(STAGES)


def test_two_fetchers_share_one_pace_and_need_no_shared_folder(
    fleet, s3_place, tmp_path, site_server, monkeypatch
):
    monkeypatch.setenv("CUTLINE_BLOBS", s3_place)
    write_site(tmp_path / "site", pages=73)
    for page in (tmp_path / "site").glob("*.html"):
        page.write_text(page.read_text().replace("</article>", '<p><img src="images/0.jpg"></article>'))
    server = site_server(tmp_path / "site")
    fleet.start(*STAGES, "fetcher")
    cutline("index", server.url, "--broker", fleet.broker, "--delay", 0.05)
    assert set(Counter(request.path for request in server.requests).values()) == {1}
    times = sorted(request.time for request in server.requests)
    assert times[-1] - times[0] >= 0.05 * (len(times) - 3)
    lines = map(json.loads, fleet.log().splitlines())
    assert len({line["pid"] for line in lines if line.get("state") and line["stage"] == "fetcher"}) == 2
    assert len(exported(fleet.place)) == 73
    with open_index(fleet.place) as index:
        assert index.blobs.place.startswith("s3://")
        assert [len(list(index.blobs.keys(shelf))) for shelf in ("thumbnails", "incoming")] == [73, 0]


def test_fetchers_wait_for_a_stopped_assigner(fleet, ledger, tmp_path, site_server, monkeypatch):
    monkeypatch.setenv("CUTLINE_MAX_WAITING", "10")
    write_site(tmp_path / "site", pages=60)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    fleet.start("fetcher", options=["--metrics-port", port])
    fleet.start("image-scorer", "caption-scorer")
    done = cutline("index", site_server(tmp_path / "site").url, "--broker", fleet.broker, "--detach")
    assert "No assigner is running" in done.stderr
    eventually(lambda: ledger.depths()["assigner"] == 10)
    time.sleep(1)
    assert 'cutline_queue_depth{stage="assigner"} 10.0' in httpx.get(f"http://127.0.0.1:{port}/metrics").text
    fleet.start("assigner")
    eventually(lambda: ledger.state(done.stdout.strip()).finished)
    assert len(exported(fleet.place)) == 60


def test_poison_and_malformed_messages_are_set_aside_and_block_nothing(fleet, ledger, tmp_path):
    write_site(tmp_path / "site", pages=5)
    (tmp_path / "site" / "poison.jpg").write_bytes(photo(99))
    (tmp_path / "site" / "poison.html").write_text("<img src=poison.jpg>")
    fleet.faults = "poison hurried"
    fleet.start("fetcher")
    job = cutline("index", tmp_path / "site", "--broker", fleet.broker, "--detach").stdout.strip()
    eventually(lambda: ledger.depths()["image-scorer"] == 6)
    messages = f"cutline:job:{job}:messages"
    [key] = [key for key in ledger.command("HKEYS", messages) if "page1.html" in key]
    ledger.command("HSET", messages, key, '{"schema_version": 99}')
    for service, junk in itertools.product(
        STAGES, ["not JSON", "{}", "[1]", '{"body": 1, "properties": {}}']
    ):
        ledger.command("LPUSH", f"cutline.{service}", junk)
    fleet.start(*STAGES[1:])
    eventually(lambda: ledger.state(job).finished)
    [status] = rows("status", "--broker", fleet.broker, "--json")
    assert status["pages"] == 4
    assert {drop["url"].rpartition("/")[2]: drop["reason"] for drop in status["failures"]} == {
        "poison.html": "kills its worker",
        "page1.html": "malformed message",
    }

    fleet.kill("image-scorer")
    fleet.faults = ""
    fleet.start("image-scorer")
    [status] = rows("retry", "--broker", fleet.broker, "--json")
    assert (status["pages"], len(status["failures"])) == (5, 1)


def test_a_retrained_neuron_rolls_out_alone_and_a_rescore_applies_it(fleet, tmp_path):
    def is_photo():
        [hit] = rows("search", "rocket launch", "--limit", 1, "--index", fleet.place, "--json")
        return hit["is_photo"], hit["models"]

    others = fleet.start("fetcher", "caption-scorer", "assigner")
    fleet.start("image-scorer")
    cutline("index", SITE, "--broker", fleet.broker)
    was_photo, old = is_photo()
    contrary = {".jpg": "graphic", ".png": "photo"}
    labels = [f"{path},{contrary[path.suffix]}" for path in SITE.rglob("*.[jp][pn]g")]
    (tmp_path / "labels.csv").write_text("\n".join(["file,label", *labels]))
    cutline("train", "image", tmp_path / "labels.csv", "--alone", "--out", tmp_path / "contrary.json")

    fleet.kill("image-scorer")
    fleet.start("image-scorer", options=["--model", tmp_path / "contrary.json"])
    cutline("rescore", "--broker", fleet.broker)
    now_photo, new = is_photo()
    assert (was_photo, now_photo) == (True, False)
    assert (new["image"] == old["image"], new["caption"] == old["caption"]) == (False, True)
    assert [process.poll() for process in others] == [None] * 3


def test_a_worker_finishes_its_pages_and_exits_on_sigterm(fleet, ledger, tmp_path, site_server):
    write_site(tmp_path / "site", pages=400)
    [fetcher] = fleet.start("fetcher")
    cutline(
        "index", site_server(tmp_path / "site").url, "--broker", fleet.broker, "--detach", "--delay", 0.03
    )
    eventually(lambda: ledger.depths()["image-scorer"] > 5)
    fetcher.terminate()
    assert fetcher.wait(60) == 0
    assert ledger.depths()["fetcher"]
    assert ledger.command("ZCARD", "cutline:leased:fetcher") == 0


@pytest.mark.parametrize("command", [["index", "."], ["worker", "assigner"], ["status"]])
def test_an_unreachable_broker_is_one_line(command, tmp_path):
    done = cutline(*command, "--broker", "redis://127.0.0.1:1", status=1, cwd=tmp_path)
    assert done.stderr.startswith("Error: cannot use the broker at 127.0.0.1:1")
    assert len(done.stderr.splitlines()) == 1


@pytest.mark.parametrize("command", [["index", "."], ["worker", "assigner"]])
def test_an_unreachable_index_is_one_line(command, redis_url, tmp_path):
    done = cutline(
        *command, "--broker", redis_url, "--index", "http://127.0.0.1:1/photos", status=1, cwd=tmp_path
    )
    assert len(done.stderr.splitlines()) == 1
    assert "127.0.0.1:1" in done.stderr


@pytest.mark.timeout(600)
def test_nothing_is_lost_or_doubled_when_things_die(own_stack, tmp_path, monkeypatch):
    monkeypatch.setenv("CUTLINE_BLOBS", str(tmp_path / "blobs"))
    fault_run(own_stack, tmp_path, pages=200, kills=4, outage=1)

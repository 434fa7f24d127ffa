import os
import signal
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from tests.support.commands import CUTLINE, cutline, eventually, exported, rows
from tests.support.fleet import kill
from tests.support.sites import photo, write_site


def started(*arguments):
    command = [*CUTLINE, *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, start_new_session=True)


def pages_done(place):
    if not (Path(place) / "ledger.sqlite").exists():
        return 0
    return sum(job["pages"] for job in rows("status", "--index", place, "--json"))


def test_a_site_is_indexed_and_a_second_run_adds_nothing(tmp_path, place, site_server):
    captions = write_site(tmp_path / "site", pages=10, images_per_page=2)
    server = site_server(tmp_path / "site")
    assert cutline("index", server.url, "--index", place).stdout.startswith("10 pages, 20 pictures")
    first = exported(place)
    assert {row["url"]: row["caption"] for row in first.values()} == {
        server.url + path: caption for path, caption in captions.items()
    }
    cutline("index", server.url, "--index", place)
    assert exported(place) == first
    assert rows("search", "plate7", "-plate8", "--index", place, "--json")[0]["url"].endswith("/7.jpg")


def test_kill_9_and_the_same_command_give_the_same_index(tmp_path, site_server):
    write_site(tmp_path / "site", pages=120)
    server = site_server(tmp_path / "site")
    cutline("index", server.url, "--index", tmp_path / "unbroken")
    server.requests.clear()
    command = ("index", server.url, "--index", tmp_path / "broken", "--delay", 0.04)
    for requests in (1, 25, 90, 150):
        run = started(*command)
        eventually(lambda requests=requests: len(server.requests) >= requests)
        kill(run)
    finished = {row["page_url"] for row in exported(tmp_path / "broken").values()}
    server.requests.clear()
    assert cutline(*command).stdout.startswith("120 pages, 120 pictures")
    assert finished
    assert not finished & {server.url + request.path[1:] for request in server.requests}
    assert exported(tmp_path / "broken") == exported(tmp_path / "unbroken")


def test_search_works_during_a_run_that_outlives_its_own_workers(tmp_path, site_server):
    write_site(tmp_path / "site", pages=150)
    server, place = site_server(tmp_path / "site"), tmp_path / "index"
    run = started("index", server.url, "--index", place, "--delay", 0.04)
    try:
        eventually(lambda: pages_done(place) and rows("search", "plate0", "--index", place, "--json"))
        assert run.poll() is None
        for child in Path(f"/proc/{run.pid}/task/{run.pid}/children").read_text().split():
            os.kill(int(child), signal.SIGKILL)
        assert run.wait(120) == 0
    finally:
        kill(run)
    assert len(exported(place)) == 150


def test_bad_input_is_counted_and_the_run_goes_on(tmp_path):
    site = tmp_path / "site"
    site.mkdir()
    (site / "good.jpg").write_bytes(photo(1))
    (site / "broken.jpg").write_text("<html>Not found</html>")
    figure = "<figure><img src={}><figcaption>A heron waits beside the old harbour.</figcaption></figure>"
    (site / "a.html").write_text(figure.format("good.jpg"))
    (site / "b.html").write_text(figure.format("broken.jpg"))
    (site / "deep.html").write_text("<div>" * 100_000)
    sources = (site, tmp_path / "absent\x1b[2J.html", "http://127.0.0.1:1/")
    done = cutline("index", *sources, "--index", tmp_path / "index", status=1)
    assert done.stdout.startswith("2 pages, 2 pictures")
    assert "\x1b" not in done.stderr
    [job] = rows("status", "--index", tmp_path / "index", "--json")
    assert Counter(drop["what"] for drop in job["problems"]) == {"source": 2, "page": 1, "image": 1}
    assert len(done.stderr.splitlines()) == 4


def test_an_interrupted_job_can_be_cancelled_or_taken_up_with_its_own_models(tmp_path, site_server):
    write_site(tmp_path / "site", pages=80)
    server = site_server(tmp_path / "site")
    for command in ("cancel", "retry"):
        server.requests.clear()
        place = tmp_path / command
        run = started("index", server.url, "--index", place, "--delay", 0.03, "--model", "paper")
        eventually(lambda: len(server.requests) > 12)
        kill(run)
        [job] = rows("status", "--index", place, "--json")
        [job] = rows(command, job["id"], "--index", place, "--json")
        assert job["state"] == "finished"
        assert (job["pages"] == 80) == (command == "retry") == (job["skipped"] == [])
        assert {row["models"]["caption"][:5] for row in exported(place).values()} == {"paper"}


@pytest.mark.parametrize("source", ["", "http://me:secret@127.0.0.1:1/", "caf\udce9.html"])
def test_a_source_that_cannot_be_meant_is_refused_before_any_work(source, tmp_path):
    done = cutline("index", source, cwd=tmp_path, status=1)
    assert "secret" not in done.stderr
    assert list(tmp_path.iterdir()) == []


def test_the_runner_has_no_thread_when_it_forks(tmp_path, place):
    """A lock that another thread holds at a fork stays held in the child for ever."""
    script = """if True:
        import os
        from cutline.cli import main
        os.register_at_fork(before=lambda: print("threads", len(os.listdir("/proc/self/task"))))
        main()"""
    write_site(tmp_path / "site", pages=1)
    for _ in ("a new index", "an existing one"):
        command = [sys.executable, "-c", script, "index", tmp_path / "site", "--index", place]
        lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
        assert {line for line in lines if line.startswith("threads")} == {"threads 1"}


def test_max_pages_and_depth(tmp_path, site_server):
    write_site(tmp_path / "site", pages=30)
    url = site_server(tmp_path / "site").url
    for option, value, pages in (("--depth", 1, 9), ("--max-pages", 12, 12)):
        [job] = rows("index", url, option, value, "--index", tmp_path / option, "--json")
        assert job["pages"] == pages


def test_rescore_fetches_nothing_and_records_the_new_models(tmp_path, place):
    write_site(tmp_path / "site", pages=3)
    cutline("index", tmp_path / "site", "--index", place)
    before = exported(place)
    (tmp_path / "site").rename(tmp_path / "gone")
    cutline("rescore", "--index", place, "--model", "paper")
    assert {row["models"]["caption"].split("-")[0] for row in exported(place).values()} == {"paper"}
    cutline("rescore", "--index", place)
    assert exported(place) == before


def test_a_damaged_model_is_refused_before_any_work(tmp_path):
    (tmp_path / "model.json").write_text('{"kind": "caption"')
    done = cutline(
        "index", tmp_path, "--index", tmp_path / "index", "--model", tmp_path / "model.json", status=1
    )
    assert "model.json is damaged" in done.stderr
    assert not (tmp_path / "index").exists()

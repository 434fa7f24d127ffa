"""`cutline serve` and `cutline index --serve`, as processes."""

import os
import signal
import socket
from itertools import takewhile
from pathlib import Path

import httpx2 as httpx
import pytest

from cutline.crews import ThisMachine
from cutline.serving.server import Server
from tests.support.commands import cutline, eventually
from tests.support.pictures import page, shot
from tests.support.serving import EDITOR, TOKEN, client_of, fill, running

EXAMPLE = Path(__file__).parents[2] / "examples" / "site"


@pytest.fixture
def folder(tmp_path):
    return fill(tmp_path / "index", page("a", shot("one", "A heron")))


def wait_for_the_job(server):
    said = list(takewhile(lambda line: "Ctrl-C" not in line, server.process.stderr))
    assert server.process.poll() is None, said
    assert server.url not in "".join(said), "the links were printed at the start"


def test_index_goes_on_serving_explains_and_stops_on_ctrl_c(tmp_path):
    arguments = ("index", EXAMPLE, "--index", tmp_path, "--serve", "--model", "paper")
    with running(*arguments, start_new_session=True) as server:
        wait_for_the_job(server)
        cat = server.get("api/search", q="cat").json()["results"][0]
        why = server.get(f"api/pictures/{cat['id']}/explanation").json()
        assert why["model"] == why["stored_model"] == cat["models"]["caption"]
        (chosen,) = (each for each in why["candidates"] if each["text"] == cat["caption"])
        assert chosen["factors"] and chosen["effects"]
        assert httpx.get(f"{server.url}api/access", headers=server.editor).json() == {"can_edit": True}
        os.killpg(server.process.pid, signal.SIGINT)
        summary, errors = server.process.communicate()
    assert (server.process.returncode, errors) == (0, "")
    assert " pictures, " in summary


def test_the_server_does_not_outlive_a_killed_crawl(tmp_path):
    def is_gone():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", httpx.URL(server.url).port)) != 0

    with running("index", EXAMPLE, "--index", tmp_path, "--serve") as server:
        server.process.kill()
        assert eventually(is_gone)


def test_a_taken_port_stops_the_crawl_before_it_starts(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = cutline("index", EXAMPLE, "--index", tmp_path / "new", "--serve", "--port", port, status=1)
    assert f"cannot listen on 127.0.0.1:{port}" in done.stderr
    assert not (tmp_path / "new").exists()


def test_a_mistyped_source_ends_the_command(tmp_path):
    done = cutline("index", tmp_path / "typo", "--index", tmp_path / "new", "--serve", "--port", 0, status=1)
    assert "Cannot read" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ((), 1, "no index"),
        (("--allow-origin", "example.org"), 2, "https://www.example.org"),
        (("--prefix", "/a?b"), 2, "plain path"),
        (("--token", "two words"), 2, "no spaces"),
        (("--broker", "redis://127.0.0.1:1"), 2, "--index"),
    ],
)
def test_bad_options(tmp_path, arguments, status, cause):
    assert cause in cutline("serve", "--port", 0, *arguments, status=status, cwd=tmp_path).stderr


@pytest.mark.parametrize("given", [None, "", TOKEN])
def test_off_loopback_no_token_is_made_or_printed(folder, given):
    server = Server.prepare(folder, ThisMachine(folder, ()), False, "0.0.0.0", 0, given)
    server.listener.close()
    assert (server.settings.token, server.settings.public) == (given or None, True)
    assert TOKEN not in server.greeting


def test_a_read_only_index_is_served_and_not_changed(folder, monkeypatch):
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK)  # File modes do not bind root.
    before = set(Path(folder).rglob("*"))
    server = Server.prepare(folder, ThisMachine(folder, ()), False, "127.0.0.1", 0, TOKEN)
    server.listener.close()
    assert "read-only" in server.greeting
    with client_of(folder, token=server.settings.token) as client:
        (hit,) = client.get("/api/search?q=heron").json()["results"]
        assert client.delete(f"/api/pictures/{hit['id']}", headers=EDITOR).status_code == 403
        assert (client.get("/api/jobs").json(), client.get("/metrics").status_code) == ([], 200)
    assert set(Path(folder).rglob("*")) == before

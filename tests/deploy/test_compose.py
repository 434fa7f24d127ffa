"""No Docker engine is needed: each service runs as a plain process, with what the compose file gives it."""

import json
import os
import re
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import httpx2 as httpx
import pytest

from scripts.stack import PROGRAMS
from tests.support.commands import CUTLINE, cutline, eventually
from tests.support.fleet import kill

ROOT = Path(__file__).parents[2]
WORKERS = {"fetcher", "image-scorer", "caption-scorer", "assigner", "annotator"}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return str(server.getsockname()[1])


def services(**settings):
    command = [PROGRAMS / "bin/docker-compose", "--profile", "keywords", "config", "--format", "json"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, env=os.environ | settings)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)["services"]


@pytest.mark.usefixtures("opensearch_url")  # Skips, or fails in CI, where the programs are not installed.
def test_ports_are_on_loopback_and_every_worker_scales():
    found = services()
    assert {port["host_ip"] for service in found.values() for port in service.get("ports", ())} == {
        "127.0.0.1"
    }
    assert not any({"ports", "container_name"} & found[name].keys() for name in WORKERS)
    assert [name for name, service in found.items() if "healthcheck" not in service] == ["saved-objects"]
    assert "\nUSER cutline\n" in (ROOT / "Dockerfile").read_text()


def test_the_services_start_and_index_the_example(opensearch_place, tmp_path):
    cutline("train", "keywords", labels(tmp_path), "--out", tmp_path / "keywords.npz")
    found = services(CUTLINE_KEYWORD_MODEL=str(tmp_path / "keywords.npz"))
    redis_port, api_port = free_port(), free_port()
    here = {
        "redis:6379": f"127.0.0.1:{redis_port}",
        "http://opensearch:9200/pictures": opensearch_place,
        "/data/blobs": os.environ["CUTLINE_BLOBS"],
        "0.0.0.0": "127.0.0.1",
        "8000": api_port,
    }

    def start(name, stack):
        service = found[name]
        mapped = here | {"9808": free_port()}
        words = [moved(word, mapped) for word in service["command"]]
        settings = {key: moved(value, mapped) for key, value in service["environment"].items()}
        process = subprocess.Popen([*CUTLINE, *words], env=os.environ | settings, start_new_session=True)
        stack.callback(kill, process)
        check = [sys.executable, *(moved(word, mapped) for word in service["healthcheck"]["test"][2:])]
        return lambda: process.poll() is None and not subprocess.run(check, capture_output=True).returncode

    with ExitStack() as stack:
        program, *options = found["redis"]["command"]
        redis = [PROGRAMS / "bin" / program, *options, "--bind", "127.0.0.1", "--port", redis_port]
        stack.callback(kill, subprocess.Popen(redis, cwd=tmp_path, start_new_session=True))
        eventually(lambda: list(tmp_path.glob("appendonlydir/*.manifest")))
        for is_healthy in [start(name, stack) for name in WORKERS]:
            eventually(is_healthy)
        eventually(start("api", stack))
        cutline("index", ROOT / "examples/site", "--broker", f"redis://127.0.0.1:{redis_port}/0")
        api = f"http://127.0.0.1:{api_port}/api"
        [rocket] = httpx.get(f"{api}/search?q=rocket+launch&limit=1").json()["results"]
        assert "rocket" in rocket["caption"]
        assert httpx.get(f"{api}/pictures/{rocket['id']}/thumbnail").headers["content-type"] == "image/jpeg"
        eventually(lambda: "keywords" in httpx.get(f"{api}/pictures/{rocket['id']}").json()["models"])


def moved(text, places):
    """The containers' addresses and paths, as they are on this machine."""
    return re.sub("|".join(map(re.escape, places)), lambda found: places[found[0]], text)


def labels(folder):
    photographs = sorted((ROOT / "examples/site").rglob("*.jpg"))[:6]
    rows = [f"{path}\t{'day' if number % 2 else 'night'}\n" for number, path in enumerate(photographs)]
    (folder / "train.tsv").write_text("".join(rows))
    return folder / "train.tsv"

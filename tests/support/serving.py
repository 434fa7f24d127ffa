"""The API in the test's own process, and `cutline serve` in one of its own."""

import re
import signal
import subprocess
from contextlib import contextmanager
from typing import NamedTuple

import httpx2 as httpx
from fastapi.testclient import TestClient

from cutline.crews import ThisMachine, Workers
from cutline.serving.backend import open_backend
from cutline_common.index import open_index
from cutline_query_api.app import create_app
from cutline_query_api.context import Settings
from tests.support.commands import CUTLINE
from tests.support.pictures import add
from tests.support.sites import photo

TOKEN = "a-token-for-tests"
EDITOR = {"Authorization": f"Bearer {TOKEN}"}


def fill(place, *pages):
    """Index these messages, with a real JPEG as each thumbnail."""
    with open_index(str(place), create=True) as index:
        add(index, *pages)
        jpeg = photo(1, (160, 120))
        for image in (image for one in pages for image in one.page.images if image.sha256):
            index.blobs.put("thumbnails", image.sha256, jpeg)
    return str(place)


@contextmanager
def client_of(place, broker=None, token=TOKEN, **settings):
    """With a broker and no workers, a submitted job waits for ever and fetches nothing."""
    crew = Workers(broker, str(place), ()) if broker else ThisMachine(str(place), ())
    with open_backend(str(place), crew) as backend:
        app = create_app(backend, Settings(token=token, **settings))
        with TestClient(app, base_url="http://127.0.0.1:8000") as client:
            yield client


class Running(NamedTuple):
    process: subprocess.Popen
    url: str
    editing: str
    """The second line that it printed."""

    @property
    def link(self):
        return re.search(r"http\S+", self.editing)[0]

    @property
    def editor(self):
        return {"Authorization": f"Bearer {self.link.partition('#token=')[2]}"}

    def get(self, path, **parameters):
        return httpx.get(self.url + path, params=parameters, timeout=60, trust_env=False)


@contextmanager
def running(*arguments, **options):
    """A command that serves, on a free port unless the arguments name one."""
    command = [*CUTLINE, arguments[0], "--port", "0", *map(str, arguments[1:])]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes, **options) as process:
        try:
            first = process.stderr.readline()
            assert first.startswith("Serving at "), first + process.stderr.read()
            server = Running(process, first.split()[-1], process.stderr.readline())
            assert server.get("healthz").status_code == 200
            yield server
        finally:
            process.send_signal(signal.SIGTERM)

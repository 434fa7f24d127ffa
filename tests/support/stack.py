"""Fixtures for the real servers, started by scripts/stack.py when a test first needs one.

CUTLINE_TEST_REDIS, CUTLINE_TEST_OPENSEARCH and CUTLINE_TEST_S3 name servers that run already.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import uuid
from pathlib import Path

import pytest

from scripts import stack as script

pytest_plugins = ["tests.support.sites"]

RUN_STATE = "CUTLINE_TEST_STATE"


class Stack:
    """Servers with one state folder. One that is started again keeps its data and its port."""

    def __init__(self, state):
        self.state = Path(state)

    def start(self, *servers):
        """Returns the variables that name the servers, such as CUTLINE_BROKER and CUTLINE_INDEX."""
        if not script.installed():
            give_up = pytest.fail if os.environ.get("CI") else pytest.skip
            give_up("the servers are not installed: run scripts/stack.py install")
        return self._run("start", "--free-ports", *servers)

    def stop(self, *servers):
        self._run("stop", *servers)

    def kill(self, *servers):
        self._run("kill", *servers)

    def remove(self):
        if self.state.exists():
            self.kill()
            shutil.rmtree(self.state)

    def _run(self, *arguments):
        command = [sys.executable, script.__file__, *arguments, "--state", self.state]
        environment = os.environ | {"CUTLINE_STACK": str(script.PROGRAMS)}
        done = subprocess.run(command, capture_output=True, text=True, env=environment)
        assert done.returncode == 0, done.stderr
        return dict(line.removeprefix("export ").split("=", 1) for line in done.stdout.splitlines())


def _new_state():
    # Not under tmp_path, which `nobody`, who runs OpenSearch for root, cannot enter.
    return Path(tempfile.gettempdir()) / f"cutline-test-{uuid.uuid4().hex}"


def pytest_configure(config):
    """xdist's workers inherit one state folder, so they share servers; the controller ends them."""
    if not hasattr(config, "workerinput"):
        os.environ[RUN_STATE] = str(_new_state())
        config.add_cleanup(Stack(os.environ[RUN_STATE]).remove)


def _shared(server):
    variable = f"CUTLINE_TEST_{server.upper()}"
    return (os.environ.get(variable) or Stack(os.environ[RUN_STATE]).start(server)[variable]).rstrip("/")


@pytest.fixture(scope="session", autouse=True)
def _no_user_settings(tmp_path_factory):
    """No test, nor any fixture of wider scope, may reach the user's own index, broker or bucket."""
    settings = {"CUTLINE_INDEX", "CUTLINE_BROKER", "CUTLINE_BLOBS", "CUTLINE_TOKEN"}
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name in settings or name.startswith("AWS_")]:
            patch.delenv(name)
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        patch.setenv("AWS_CONFIG_FILE", os.devnull)
        patch.setenv("AWS_SHARED_CREDENTIALS_FILE", os.devnull)
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("user-data")))
        yield


@pytest.fixture
def own_stack():
    """Servers for this test alone, which it may stop and kill. None runs until it is started."""
    stack = Stack(_new_state())
    yield stack
    stack.remove()


@pytest.fixture
def redis_url(own_stack):
    """An empty database that no other test uses."""
    server = os.environ.get("CUTLINE_TEST_REDIS", "").rstrip("/")
    if not server:
        yield own_stack.start("redis")["CUTLINE_BROKER"]
        return
    import redis

    with redis.Redis.from_url(f"{server}/0") as claims:
        for number in range(1, int(claims.config_get("databases")["databases"])):
            claim, url = f"cutline-test:{number}", f"{server}/{number}"
            with redis.Redis.from_url(url) as database:
                if database.dbsize() == 0 and claims.set(claim, 1, nx=True, ex=3600):
                    yield url
                    database.flushdb()
                    claims.delete(claim)
                    return
    pytest.fail(f"{server} has no empty database")


@pytest.fixture(scope="session")
def opensearch_url():
    return _shared("opensearch")


@pytest.fixture
def opensearch_place(opensearch_url, tmp_path_factory, monkeypatch):
    """A fresh index name, with a fresh blob folder. Indexes whose names contain it are deleted after."""
    name = f"test-{uuid.uuid4().hex[:12]}"
    monkeypatch.setenv("CUTLINE_BLOBS", str(tmp_path_factory.mktemp("blobs")))
    yield f"{opensearch_url}/{name}"
    from opensearchpy import OpenSearch

    with OpenSearch(opensearch_url, timeout=60) as client:
        client.indices.delete(index=f"*{name}*")


@pytest.fixture(params=["folder", "opensearch"])
def place(request, tmp_path):
    """A PLACE with no index in it yet, on each back end."""
    if request.param == "folder":
        return str(tmp_path / "index")
    return request.getfixturevalue("opensearch_place")


@pytest.fixture(scope="session")
def s3_url():
    return _shared("s3")


@pytest.fixture
def s3_place(s3_url, monkeypatch):
    """An empty `s3://bucket/prefix`, with the AWS_* variables set for it."""
    monkeypatch.setenv("AWS_ENDPOINT_URL", s3_url)
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", script.S3.bucket)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", script.S3.bucket)
    return f"s3://{script.S3.bucket}/test-{uuid.uuid4().hex[:12]}"

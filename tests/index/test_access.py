"""TLS and credentials. The test cluster has no security plugin, so a gate in front of it asks for both."""

import base64
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx2 as httpx
import pytest

from cutline_common.errors import StoreError
from cutline_common.index import open_index
from tests.support.pictures import add, names, page, shot


class Gate(BaseHTTPRequestHandler):
    def relay(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = httpx.Response(401, json={})
        if self.headers["Authorization"] == "Basic " + base64.b64encode(b"editor:p@ss/word").decode():
            path = self.path.removeprefix("/gate")
            reply = self.server.cluster.request(self.command, path, content=body)
        self.send_response(reply.status_code)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(reply.content)))
        self.end_headers()
        self.wfile.write(reply.content)

    do_GET = do_POST = do_PUT = relay

    def log_message(self, *_):
        pass


@pytest.fixture
def gated(opensearch_url, opensearch_place, tmp_path):
    """The place behind the gate, without its scheme. The gate's certificate is tmp_path/gate.pem."""
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=gate -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-out", "gate.pem", "-keyout", "key.pem"], cwd=tmp_path, check=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "gate.pem", tmp_path / "key.pem")
    cluster = httpx.Client(base_url=opensearch_url, headers={"Content-Type": "application/json"}, timeout=60)
    with ThreadingHTTPServer(("127.0.0.1", 0), Gate) as server, cluster:
        server.socket, server.cluster = context.wrap_socket(server.socket, server_side=True), cluster
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"127.0.0.1:{server.server_port}/gate/{opensearch_place.rpartition('/')[2]}"
        server.shutdown()


def test_the_certificate_is_checked_and_credentials_come_from_the_url_or_variables(
    gated, tmp_path, monkeypatch
):
    with pytest.raises(StoreError, match="CUTLINE_OPENSEARCH_CA"):
        open_index(f"https://{gated}", create=True)
    monkeypatch.setenv("CUTLINE_OPENSEARCH_CA", str(tmp_path / "gate.pem"))
    with pytest.raises(StoreError, match="refuses access"):
        open_index(f"https://editor:wrong@{gated}", create=True)
    with open_index(f"https://editor:p%40ss%2Fword@{gated}", create=True) as index:
        add(index, page("a", shot("first")))
        assert index.place == f"https://{gated}"
    monkeypatch.setenv("CUTLINE_OPENSEARCH_USER", "editor")
    monkeypatch.setenv("CUTLINE_OPENSEARCH_PASSWORD", "p@ss/word")
    with open_index(f"https://{gated}") as index:
        assert names(index) == ["first"]

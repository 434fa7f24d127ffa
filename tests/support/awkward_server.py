"""A real HTTP server on loopback that answers as a test tells it to, well or badly."""

import hashlib
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Request(NamedTuple):
    path: str
    headers: dict
    time: float


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self):
        self.server.requests.append(Request(self.path, dict(self.headers), time.monotonic()))
        answer = self.server.routes.get(self.path, self.server.fallback)
        (answer if callable(answer) else reply(answer))(self)

    def begin(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()

    def log_message(self, *arguments):
        pass


class AwkwardServer(ThreadingHTTPServer):
    """`routes` maps a path to HTML, bytes, or one of the answers below. `fallback` takes other paths."""

    request_queue_size = 512

    def __init__(self, routes=(), host="127.0.0.1"):
        super().__init__((host, 0), _Handler)
        self.url = f"http://{host}:{self.server_port}"
        self.routes = dict(routes)
        self.fallback = reply(status=404)
        self.requests = []
        self.sent = []
        """The path of each reply that had a body."""
        self.closing = threading.Event()

    @property
    def paths(self):
        return [request.path for request in self.requests]

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.closing.set()
        self.shutdown()
        self.server_close()


def reply(body=b"", status=200, validators=True, **headers):
    """Text is HTML and bytes are a JPEG, unless `Content_Type` says otherwise. Honours If-None-Match."""
    data = body.encode() if isinstance(body, str) else body
    headers.setdefault("Content_Type", "text/html; charset=utf-8" if isinstance(body, str) else "image/jpeg")
    if validators and status == 200:
        headers["ETag"] = f'"{hashlib.sha256(data).hexdigest()[:16]}"'

    def answer(handler):
        if "ETag" in headers and handler.headers.get("If-None-Match") == headers["ETag"]:
            handler.begin(304, headers)
            return
        if data:
            handler.server.sent.append(handler.path)
        handler.begin(status, {**headers, "Content_Length": len(data)})
        handler.wfile.write(data)

    return answer


def text(body, content_type="text/plain"):
    return reply(body, Content_Type=content_type)


def redirect(location, status=302):
    return reply(status=status, Location=location)


def in_turn(*answers):
    """Each answer once, and then the last for ever."""
    left = list(answers)

    def answer(handler):
        each = left.pop(0) if len(left) > 1 else left[0]
        (each if callable(each) else reply(each))(handler)

    return answer


def stall(handler):
    handler.server.closing.wait()


def drip(handler):
    handler.begin(200, {"Content_Type": "text/html", "Content_Length": 10**6})
    while not handler.server.closing.wait(0.02):
        handler.wfile.write(b" ")


def endless(handler):
    handler.begin(200, {"Content_Type": "text/html", "Connection": "close"})
    while not handler.server.closing.is_set():
        handler.wfile.write(b"<p>and so on</p>" * 65536)


def hang_up(handler):
    handler.close_connection = True


def cut_off(handler):
    handler.begin(200, {"Content_Type": "text/html", "Content_Length": 1000})
    handler.wfile.write(b"<html><p>The start of")
    handler.close_connection = True

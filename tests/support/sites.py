"""Generated sites, and a server for any folder."""

import io
import random
import threading
import time
from contextlib import ExitStack
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple

import pytest
from PIL import Image

LINKS_PER_PAGE = 8
SUBJECTS = ["heron", "tractor", "fisherman", "locomotive", "violinist", "fox", "sailboat", "beekeeper"]
MANNERS = ["waits", "rests", "stands", "shelters", "appears", "pauses", "turns"]
SCENES = ["harbour", "orchard", "lighthouse", "market", "glacier", "windmill", "canal", "quarry", "chapel"]


class Request(NamedTuple):
    path: str
    status: int
    time: float
    """By `time.monotonic`, when the reply began."""


class _Handler(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        try:
            super().handle()
        except ConnectionError:
            self.close_connection = True  # Tests kill their clients.

    def log_request(self, code="-", size="-"):
        self.server.requests.append(Request(getattr(self, "path", ""), int(code), time.monotonic()))

    def log_message(self, *arguments):
        pass


class SiteServer(ThreadingHTTPServer):
    """Serves a folder on loopback inside `with`. Last-Modified counts whole seconds, as HTTP does."""

    request_queue_size = 512

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), partial(_Handler, directory=folder))
        self.url = f"http://127.0.0.1:{self.server_port}/"
        self.requests = []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()


@pytest.fixture
def site_server():
    """`site_server(folder)` gives a running SiteServer, with `.url` and `.requests`."""
    with ExitStack() as servers:
        yield lambda folder: servers.enter_context(SiteServer(folder))


def photo(seed, size=(320, 240)):
    """A JPEG with detail at every scale, as photographs have. Each seed has its own coarse pattern."""
    chance = random.Random(seed)

    def layer(mode, width, height):
        noise = Image.frombytes(mode, (width, height), chance.randbytes(width * height * len(mode)))
        return noise.resize(size, Image.Resampling.BILINEAR).convert("RGB")

    image = Image.blend(layer("RGB", 4, 3), layer("L", 9, 7), 0.55)
    image = Image.blend(image, layer("RGB", 32, 24), 0.15)
    image = Image.blend(image, layer("L", size[0] // 2 + 1, size[1] // 2 + 1), 0.12)
    data = io.BytesIO()
    image.save(data, "JPEG", quality=80)
    return data.getvalue()


def caption(number):
    """Only this caption has the word `plate<number>`."""
    subject, manner, scene = (words[number % len(words)] for words in (SUBJECTS, MANNERS, SCENES))
    return f"A {subject} {manner} beside the {scene} in {1900 + number % 101}, seen on plate{number}."


def page_name(number):
    return f"page{number}.html" if number else "index.html"


def write_site(folder, pages, images_per_page=1, image=photo):
    """Write a tree of pages under index.html; `image(number)` gives each JPEG.

    Returns the caption of each image, by its path in the folder.
    """
    folder = Path(folder)
    (folder / "images").mkdir(parents=True, exist_ok=True)
    captions = {}
    for page in range(pages):
        figures = []
        for number in range(page * images_per_page, (page + 1) * images_per_page):
            path = f"images/{number}.jpg"
            (folder / path).write_bytes(image(number))
            captions[path] = caption(number)
            figures.append(f'<figure><img src="{path}"><figcaption>{captions[path]}</figcaption></figure>')
        children = range(page * LINKS_PER_PAGE + 1, min((page + 1) * LINKS_PER_PAGE + 1, pages))
        links = "".join(f'<li><a href="{page_name(child)}">Album {child}</a></li>' for child in children)
        (folder / page_name(page)).write_text(
            f'<!doctype html><html lang="en"><head><meta charset="utf-8"><title>Album {page}</title></head>\n'
            f"<body><nav><ul>{links}</ul></nav>\n"
            f"<main><article><h1>Album {page}</h1>\n{''.join(figures)}\n</article></main></body></html>\n"
        )
    return captions

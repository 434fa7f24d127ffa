"""Build a synthetic index, and time searches through `cutline serve`.

    python benchmarks/search.py PLACE --pictures 1000000

Only what a search reads is built: the merged results, without the facts behind them. Words follow Zipf's law
over 100,000 made-up words, with English stop words at the head, so the commonest other word is in nearly a
quarter of the pictures.
"""

import argparse
import gc
import http.client
import random
import socket
import statistics
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from itertools import accumulate, product
from multiprocessing import get_context
from urllib.parse import urlencode

from cutline_common.blobs import digest
from cutline_common.index import open_index
from cutline_common.index.document import document
from cutline_common.index.merged import Merged
from cutline_common.index.writing import change_of
from cutline_common.messages import AssignedPage, AssignedPicture, FetchedImage, FetchedPage
from cutline_common.picture import Caption, Picture

PICTURES_A_PAGE, PAGES_A_BATCH = 10, 1000
STOP_WORDS = ["the", "of", "and", "a", "in", "on", "at", "with", "from", "to"]
SYLLABLES = [consonant + vowel for consonant in "bdfgklmprtvz" for vowel in "aiou"]
WORDS = STOP_WORDS + ["".join(word) + "n" for word in product(SYLLABLES, repeat=3)][:100_000]
ODDS = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))


def text(chance, shortest, longest):
    return " ".join(chance.choices(WORDS, cum_weights=ODDS, k=chance.randint(shortest, longest)))


def picture(chance, url, **page):
    caption = text(chance, 6, 35) if chance.random() < 0.7 else None
    alt = text(chance, 2, 12) if chance.random() < 0.6 else None
    rival = Caption(text=text(chance, 5, 20), kind="p", score=chance.random() * 0.4)
    photo_score = chance.random() ** 0.4
    return Picture(
        **page,
        url=url,
        urls=(url,),
        caption=caption,
        caption_score=chance.uniform(0.4, 1) if caption else None,
        alt=alt,
        captions=(rival,),
        is_photo=photo_score > 0.5,
        photo_score=photo_score,
        width=chance.randint(200, 1600),
        height=chance.randint(200, 1200),
        format=chance.choice(["jpeg", "jpeg", "png", "webp"]),
        sha256=digest(url.encode()),
    )


def page(number):
    chance = random.Random(number)
    site = f"https://site{int(chance.paretovariate(0.3)) % 5000}.example"
    url = f"{site}/{number}"
    moment = datetime(2005, 1, 1, tzinfo=UTC) + timedelta(days=chance.randrange(7000))
    shared = {"page_url": url, "page_title": text(chance, 3, 10), "captured_at": moment, "language": "en"}
    pictures = [
        picture(chance, f"{url}/{position}/{text(chance, 1, 4).replace(' ', '-')}.jpg", **shared)
        for position in range(PICTURES_A_PAGE)
    ]
    images = tuple(FetchedImage(position=n, url=one.url, sha256=one.sha256) for n, one in enumerate(pictures))
    html = digest(url.encode())
    return AssignedPage(
        page=FetchedPage(url=url, base_url=url, html=html, captured_at=moment, source=site, images=images),
        pictures=tuple(AssignedPicture(position=n, picture=one) for n, one in enumerate(pictures)),
    )


def documents(numbers):
    sightings = [sighting for number in numbers for sighting in change_of(page(number)).sightings]
    return [(one.content, document(Merged(one.content, [one], [one.content]))) for one in sightings]


def build(place, pictures):
    """An index that is big enough already is kept."""
    began = time.perf_counter()
    with (
        open_index(place, create=True) as index,
        ProcessPoolExecutor(1, get_context("spawn"), gc.disable) as pool,
    ):
        totals = index.statistics()
        if totals.pages:
            raise SystemExit(f"{index.place} holds real pages; name another place")
        numbers = range(totals.pictures // PICTURES_A_PAGE, pictures // PICTURES_A_PAGE)
        batches = [numbers[start : start + PAGES_A_BATCH] for start in range(0, len(numbers), PAGES_A_BATCH)]
        ready = []
        for batch in [*batches, []]:
            following = pool.submit(documents, batch)
            with index.engine.turn() as turn:
                index.engine.apply(ready, turn)
            ready = following.result()
        print(f"{index.statistics().pictures:,} pictures, built in {time.perf_counter() - began:.0f} s")


def queries(count):
    """By kind. Offsets and filters differ, so that a cache of whole answers seldom helps."""
    chance = random.Random(0)
    common, content = WORDS[10:110], WORDS[10:]

    odds = [total - ODDS[9] for total in ODDS[10:]]

    def typical(length):
        return " ".join(chance.choices(content, cum_weights=odds, k=length))

    kinds = {
        "one of the 100 commonest words": lambda n: {"q": common[n % 100], "offset": n // 100},
        "two or three of those": lambda n: {"q": " ".join(chance.sample(common, 2 + n % 2))},
        "one to four words, by Zipf's law": lambda n: {"q": typical(1 + n % 4), "offset": 1},
        "with stop words": lambda n: {"q": f"the {typical(1)} of {typical(1)}"},
        "a stop word alone": lambda n: {"q": STOP_WORDS[n % 10], "offset": n // 10},
        "phrase": lambda n: {"q": f'"{typical(2)}"'},
        "filtered": lambda n: {"q": f"{typical(2)} is:photo site:site{n % 9 + 1}.example"},
        # A real index of this size has the shorter starts as words of their own; this one has not.
        "half typed, from three letters": lambda n: {
            "q": f"{typical(n % 2)} {typical(1)[: 3 + n % 3]}",
            "prefix": "true",
        },
        "with facets": lambda n: {"q": typical(1 + n % 3), "offset": 2, "facets": "true"},
        "no words, with facets": lambda n: {"min_side": n, "facets": "true"},
    }
    return {kind: [{"facets": "false"} | make(n) for n in range(count)] for kind, make in kinds.items()}


def ask(port, requests):
    """The milliseconds of each request; an error ends the run."""
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
    times = []
    for request in requests:
        began = time.perf_counter()
        connection.request("GET", f"/api/search?{urlencode(request)}")
        reply = connection.getresponse()
        body = reply.read()
        times.append(1000 * (time.perf_counter() - began))
        if reply.status != 200:
            raise SystemExit(f"{request} was answered {reply.status}: {body[:200]}")
    connection.close()
    return times


def report(name, times):
    print(
        f"| {name} | {statistics.median(times):.1f} | {statistics.quantiles(times, n=20)[-1]:.1f} |",
        flush=True,
    )


def measure(port, count):
    kinds = queries(2 * count)
    # A JVM is slow until it has compiled the code that it runs.
    ask(port, [request | {"limit": 21} for requests in kinds.values() for request in requests[count:]])
    print("| query | median ms | 95th percentile ms |\n|---|---|---|")
    times = {kind: ask(port, requests[:count]) for kind, requests in kinds.items()}
    for kind, taken in times.items():
        report(kind, taken)
    report("all, one client", [one for taken in times.values() for one in taken])
    mixed = [request | {"limit": 19} for requests in kinds.values() for request in requests[:count]]
    random.Random(0).shuffle(mixed)
    with ThreadPoolExecutor(16) as pool:
        shares = pool.map(lambda client: ask(port, mixed[client::16]), range(16))
        report("all, 16 clients without pause, no errors", [one for taken in shares for one in taken])


def serve(place):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "cutline", "serve", "--index", place, "--port", str(port)]
    server = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    while server.poll() is None:
        try:
            ask(port, [{"q": "the"}])
        except ConnectionRefusedError:
            time.sleep(0.2)
        else:
            return server, port
    raise SystemExit("cutline serve did not start")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("place", help="a folder or OpenSearch URL for the synthetic index")
    parser.add_argument("--pictures", type=int, default=1_000_000)
    parser.add_argument("--queries", type=int, default=100, help="of each kind")
    arguments = parser.parse_args()
    build(arguments.place, arguments.pictures)
    server, port = serve(arguments.place)
    with server:
        try:
            measure(port, arguments.queries)
        finally:
            server.terminate()


if __name__ == "__main__":
    main()

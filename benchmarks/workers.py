"""The workers: their rate for each CPU-second, their scaling against slow hosts, and back-pressure.

unshare -rn python -m benchmarks.workers DATA [rate] [slow_hosts] [stalled]
"""

import asyncio
import json
import multiprocessing
import os
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path

from aiohttp import web

from benchmarks.measuring import CUTLINE, measure, nginx, require_no_network, served_seeds, site_folders
from cutline_common.ledger.redis import RedisLedger
from tests.support.commands import cutline, eventually, exported
from tests.support.fleet import Fleet
from tests.support.sites import photo, write_site
from tests.support.stack import Stack

REPLY_SECONDS, HOSTS = 0.2, 200


def cpu_seconds(fleet):
    """Used so far by the workers' process groups."""
    groups, ticks = {process.pid for _, process in fleet.workers}, 0
    for stat in Path("/proc").glob("[0-9]*/stat"):
        fields = stat.read_text().rpartition(")")[2].split()
        ticks += int(fields[11]) + int(fields[12]) if int(fields[2]) in groups else 0
    return ticks / os.sysconf("SC_CLK_TCK")


def rate(data, fleet, scratch):
    with nginx(site_folders(data / "sites")) as urls:
        fleet.start()
        seeds = served_seeds(data / "sites", urls)
        cutline("index", *seeds, "--index", scratch / "sites")
        cutline("index", *seeds, "--broker", fleet.broker)
        alone, together = exported(scratch / "sites"), exported(fleet.place)
        print(f"sites: {len(alone)} pictures; the workers' export is the same: {alone == together}")
        for place in (scratch / "sites", fleet.place):
            print(cutline("evaluate", "search", data / "sites", "--index", place, "--worst", 0).stdout)
    write_site(scratch / "site", 2000, 3, lambda number: photo(number, (640, 480)))
    with nginx([scratch / "site"]) as [url]:
        one = measure(CUTLINE, "index", url, "--index", scratch / "index")
        before = cpu_seconds(fleet)
        many = measure(CUTLINE, "index", url, "--broker", fleet.broker)
        used = cpu_seconds(fleet) - before + many.cpu_seconds
    print(f"2,000 pages, 6,000 images: one machine {one.seconds:.1f} s, {one.cpu_seconds:.1f} CPU s")
    print(f"workers {many.seconds:.1f} s, {used:.1f} CPU s: {one.cpu_seconds / used:.0%} of the rate")


def _serve_slowly(port):
    async def reply(request):
        await asyncio.sleep(REPLY_SECONDS)
        if request.path.endswith(".jpg"):
            return web.Response(body=image, content_type="image/jpeg")
        page = (
            f"<figure><img src={request.path}.jpg><figcaption>A heron at {request.url}</figcaption></figure>"
        )
        return web.Response(
            text=page, content_type="text/html", status=404 if "robots" in request.path else 200
        )

    image, app = photo(0), web.Application()
    app.router.add_get("/{path:.*}", reply)
    web.run_app(app, host=[f"127.0.1.{n + 1}" for n in range(HOSTS)], port=port, print=None, access_log=None)


@contextmanager
def _slow_hosts(port=8200):
    server = multiprocessing.get_context("spawn").Process(target=_serve_slowly, args=(port,))
    server.start()
    time.sleep(2)
    try:
        yield [f"http://127.0.1.{n + 1}:{port}" for n in range(HOSTS)]
    finally:
        server.kill()


def slow_hosts(data, fleet, scratch, pages=2400):
    fleet.start("image-scorer", "caption-scorer", "assigner")
    rates = []
    with _slow_hosts() as hosts:
        for fetchers, count in ((0, HOSTS), (1, pages), (2, pages)):  # The first run warms the workers.
            if fetchers != 1:
                fleet.start("fetcher")
            (scratch / f"{fetchers}.txt").write_text(
                "\n".join(f"{hosts[n % HOSTS]}/{fetchers}-{n}" for n in range(count))
            )
            cost = measure(CUTLINE, "index", scratch / f"{fetchers}.txt", "--broker", fleet.broker, "--json")
            rates.append(json.loads(cost.output)["pages"] / cost.seconds)
    print(f"slow hosts: {rates[1]:.0f} pages/s, doubled {rates[2]:.0f}: x{rates[2] / rates[1]:.2f}")


def stalled(data, fleet, scratch, pages=20_000):
    def blob_bytes():
        return sum(path.stat().st_size for path in (scratch / "blobs").rglob("*") if path.is_file())

    write_site(scratch / "site", pages)
    fleet.start("fetcher", "image-scorer", "caption-scorer")
    with nginx([scratch / "site"]) as [url], closing(RedisLedger(fleet.broker)) as ledger:
        job = cutline("index", url, "--broker", fleet.broker, "--detach").stdout.strip()
        eventually(lambda: ledger.depths()["assigner"] >= 1000)
        for _ in range(2):
            time.sleep(10)
            print(f"no assigner: {ledger.depths()}, blobs {blob_bytes() / 1e6:.2f} MB")
        fleet.start("assigner")
        eventually(lambda: ledger.state(job).finished, 1800)
        peak = ledger.command("INFO", "memory")["used_memory_peak"] / 1e6
        print(f"then {ledger.counts(job)['pages']} pages indexed; Redis peaked at {peak:.0f} MB")
        print(f"blobs {blob_bytes() / pages:.0f} bytes a page")


if __name__ == "__main__":
    require_no_network()
    data_folder, *chosen = sys.argv[1:]
    with tempfile.TemporaryDirectory() as home:
        stack = Stack(f"{home}-stack")
        try:
            settings = stack.start("redis", "opensearch")
            for number, trial in enumerate((rate, slow_hosts, stalled)):
                if trial.__name__ in chosen or not chosen:
                    folder = Path(home, trial.__name__)
                    os.environ["CUTLINE_BLOBS"] = str(folder / "blobs")
                    broker = settings["CUTLINE_BROKER"].rpartition("/")[0] + f"/{number}"
                    with Fleet(broker, f"{settings['CUTLINE_INDEX']}{number}", folder) as workers:
                        trial(Path(data_folder).resolve(), workers, folder)
        finally:
            stack.remove()

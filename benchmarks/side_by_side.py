"""Cutline and its peers on the same work, in one run.

unshare -rn python -m benchmarks.side_by_side DATA PEERS_PYTHON [extract] [photos] [sites]
"""

import csv
import json
import os
import sys
import tempfile
from pathlib import Path

from benchmarks.measuring import CUTLINE, measure, nginx, require_no_network, served_seeds, site_folders
from tests.support.sites import write_site

RIVALS = Path(__file__).with_name("rivals.py")
COPIES, IMAGES_PER_PAGE = 6, 13
ROUNDS = 3


def report(work, unit, ours, peer, theirs):
    print(
        f"{work}: Cutline {ours:.2f} {unit}, {peer} {theirs:.2f} {unit}, ratio {ours / theirs:.2f}",
        flush=True,
    )


def race(out, *commands):
    """Each command's quickest whole-process time. They take turns, and each starts with nothing stored."""
    best = [None] * len(commands)
    for _ in range(ROUNDS):
        for number, command in enumerate(commands):
            if out.exists():  # Not deleted yet: on ext4, that would slow the next tool's new files.
                out.rename(tempfile.mkdtemp(dir=out.parent))
            os.sync()
            best[number] = min(filter(None, (best[number], measure(*command))))
    return best


def extract(data, peers, scratch):
    def cost(python, tool):
        return float(measure(python, RIVALS, "extract", tool, data / "captions/news/gold.jsonl").output)

    tools = {"cutline": sys.executable, "trafilatura": peers, "docling": peers}
    rounds = [[cost(python, tool) for tool, python in tools.items()] for _ in range(ROUNDS)]
    best = dict(zip(tools, map(min, *rounds), strict=True))
    for peer in ("trafilatura", "docling"):
        report("extract, a news page", "CPU ms", best["cutline"], peer, best[peer])


def photos(data, peers, scratch):
    """Bytes after an image's end make each copy a distinct file, which has to be decoded."""
    with (data / "photos/labels.csv").open() as labels:
        files = [data / "photos" / row["file"] for row in csv.DictReader(labels)]
    paths = write_site(
        scratch / "site",
        len(files) * COPIES // IMAGES_PER_PAGE,
        IMAGES_PER_PAGE,
        lambda number: files[number % len(files)].read_bytes() + b"%d" % number,
    )
    out = scratch / "out"
    with nginx([scratch / "site"]) as [url]:
        (scratch / "urls.txt").write_text("\n".join(url + path for path in paths))
        rival = (peers, RIVALS, "img2dataset", scratch / "urls.txt", out)
        ours, theirs = race(out, (CUTLINE, "index", url, "--index", out, "--json"), rival)
    shrunk = sum(json.loads(path.read_text())["successes"] for path in out.glob("*_stats.json"))
    print(f"{len(paths)} images: Cutline kept {json.loads(ours.output)['pictures']}, the peer {shrunk}")
    report("index the photographs", "s", ours.seconds, "img2dataset", theirs.seconds)
    report("index the photographs", "CPU s", ours.cpu_seconds, "img2dataset", theirs.cpu_seconds)


def sites(data, peers, scratch):
    out = scratch / "out"
    with nginx(site_folders(data / "sites")) as urls:
        seeds = served_seeds(data / "sites", urls)
        (scratch / "seeds.txt").write_text("\n".join(seeds))
        rival = (peers, RIVALS, "scrapy", scratch / "seeds.txt", out)
        ours, theirs = race(out, (CUTLINE, "index", *seeds, "--index", out, "--json"), rival)
    status, stored = json.loads(ours.output), len(list(out.glob("full/*")))
    print(f"{status['pages']} pages: Cutline kept {status['pictures']} pictures, Scrapy {stored} files")
    print(f"Cutline's largest process: {ours.megabytes:.0f} MB")
    report("index the sites", "s", ours.seconds, "Scrapy", theirs.seconds)
    report("index the sites", "CPU s", ours.cpu_seconds, "Scrapy", theirs.cpu_seconds)


if __name__ == "__main__":
    require_no_network()
    os.environ.update(NO_ALBUMENTATIONS_UPDATE="1", DO_NOT_TRACK="1", HF_HUB_OFFLINE="1")
    data_folder, peers_python, *chosen = sys.argv[1:]
    for contest in (extract, photos, sites):
        if contest.__name__ in chosen or not chosen:
            with tempfile.TemporaryDirectory() as folder:
                contest(Path(data_folder).resolve(), peers_python, Path(folder))

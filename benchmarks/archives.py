"""Archives: rate and memory at two sizes, resuming after a kill, and agreement with a live crawl."""

import gzip
import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.parse import quote

import click
from warcio.archiveiterator import ArchiveIterator

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.archives import making
from tests.support.sites import SiteServer, caption, photo

CUTLINE = [sys.executable, "-m", "cutline"]
MEGABYTE = 1_000_000
IMAGES_A_PAGE = 2


def write_archive(path, megabytes, whole=False):
    """Each megabyte has a page and two distinct photographs, which belong to a page at the file's other end.

    The rest is random bytes sent as video, since most of a real crawl is neither page nor picture.
    """
    pack = (lambda record: record) if whole else (lambda record: gzip.compress(record, 1))
    video = pack(making.response("film.mp4", random.Random(0).randbytes(MEGABYTE - 28_000), "video/mp4"))
    with gzip.open(path, "wb", 0) if whole else path.open("wb") as file:
        for unit in range(megabytes):
            shown, stored = (
                range(n * IMAGES_A_PAGE, (n + 1) * IMAGES_A_PAGE) for n in (unit, megabytes - 1 - unit)
            )
            figures = (
                f'<figure><img src="{n}.jpg"><figcaption>{caption(n)}</figcaption></figure>' for n in shown
            )
            file.write(pack(making.response(f"{unit}.html", "".join(figures).encode(), "text/html")))
            file.writelines(pack(making.image(f"{n}.jpg", photo(n))) for n in stored)
            file.write(video)


def index(place, *sources, kill_when=None):
    """Return the CPU seconds of all the processes of `cutline index`, and the peak MB of the largest."""
    command = [*CUTLINE, "index", *map(str, sources), "--index", str(place)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, process_group=0)
    if kill_when:
        while not kill_when():
            time.sleep(0.02)
        os.killpg(process.pid, signal.SIGKILL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != (-signal.SIGKILL if kill_when else 0):
        raise click.ClickException(f"{' '.join(command)} ended with status {process.returncode}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def exported(place):
    lines = subprocess.run([*CUTLINE, "export", "--index", place], capture_output=True, check=True).stdout
    return sorted(map(json.loads, lines.splitlines()), key=lambda row: row["id"])


@click.group(help=__doc__)
@click.pass_context
def main(context):
    context.obj = Path(context.with_resource(tempfile.TemporaryDirectory()))


@main.command()
@click.argument("megabytes", nargs=-1, type=int)
@click.option("--whole", is_flag=True, help="Gzip the file as one member.")
@click.pass_obj
def scale(folder, megabytes, whole):
    """Index generated archives of each size, by default 200 and 2000 MB."""
    for size in megabytes or (200, 2000):
        write_archive(path := folder / "crawl.warc.gz", size, whole)
        seconds, memory = index(folder / str(size), path)
        pictures = sum(bool(row["sha256"] and row["caption"]) for row in exported(folder / str(size)))
        real = path.stat().st_size / MEGABYTE
        click.echo(
            f"{real:,.0f} MB: {pictures:,} captioned pictures, {seconds:.1f} CPU s, "
            f"{real / seconds:.1f} MB a CPU second, largest process {memory:.0f} MB"
        )


@main.command()
@click.option("--megabytes", default=300, show_default=True)
@click.pass_obj
def resume(folder, megabytes):
    """Kill a run during the scan and again among the pages, and compare its index with an unbroken run's."""
    write_archive(path := folder / "crawl.warc.gz", megabytes)
    unbroken, _ = index(folder / "unbroken", path)
    place = folder / "broken"
    index(
        place, path, kill_when=lambda: sum(log.stat().st_size for log in place.glob("ledger*-wal")) > 400_000
    )
    thumbnails = megabytes * IMAGES_A_PAGE * 3 // 4
    index(place, path, kill_when=lambda: len(list(place.glob("blobs/thumbnails/*/*"))) > thumbnails)
    rest, _ = index(place, path)
    same = exported(place) == exported(folder / "unbroken")
    click.echo(f"unbroken: {unbroken:.1f} CPU s; after a kill at 75%: {rest:.1f} CPU s; same index: {same}")
    sys.exit(not same)


@main.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.pass_obj
def crawl(folder, data):
    """Compare a crawl of DATA, a folder of sites with seeds.txt, with wget's WARC of it.

    Saved pages name real hosts, so run this where there is no network but loopback.
    """
    with SiteServer(data) as server:
        seeds = [server.url + quote(line) for line in (data / "seeds.txt").read_text().split()]
        index(folder / "live", *seeds)
        options = [
            "--quiet",
            "--no-proxy",
            "--recursive",
            "--level=inf",
            "--page-requisites",
            "--warc-file=wget",
        ]
        subprocess.run(["wget", *options, *seeds], cwd=folder, check=False)  # Dead links set its status.
    live = _captions(folder / "live")
    archives = {"wget": [folder / "wget.warc.gz"], "shuffled and split": _shuffled(folder / "wget.warc.gz")}
    for name, files in archives.items():
        index(folder / name, *files)
        found = _captions(folder / name)
        click.echo(
            f"{name}: {len(found & live)} of {len(live)} live pictures agree; {len(found - live)} others"
        )
        for row in sorted(found ^ live, key=str):
            click.echo(f"  {'live' if row in live else name}: {row}")


def _captions(place):
    return {(row["url"], row["caption"], row["credit"], row["sha256"]) for row in exported(place)}


def _shuffled(path):
    data = memoryview(path.read_bytes())
    with path.open("rb") as file:
        records = ArchiveIterator(file)
        members = [data[records.get_record_offset() :][: records.get_record_length()] for _ in records]
    random.Random(0).shuffle(members)
    parts = [path.with_name(f"part{number}.warc.gz") for number in range(3)]
    for number, part in enumerate(parts):
        part.write_bytes(b"".join(members[number::3]))
    return parts


if __name__ == "__main__":
    main()

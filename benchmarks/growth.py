"""How time and memory grow with the job.

unshare -rn python -m benchmarks.growth [pages] [one_page]
"""

import shutil
import sys
import tempfile
import time
from pathlib import Path

import cutline
from benchmarks.measuring import CUTLINE, measure, nginx, require_no_network
from tests.support.sites import caption, photo, write_site


def small_photo(number):
    return photo(number, (160, 120))


def pages(scratch):
    for count in (10_000, 100_000):
        write_site(scratch / "site", count, 1, small_photo)
        with nginx([scratch / "site"]) as [url]:
            cost = measure(CUTLINE, "index", url, "--index", scratch / "index")
        size = sum(path.stat().st_size for path in (scratch / "index").rglob("*") if path.is_file())
        print(
            f"{cost.output.splitlines()[0]}: {cost.seconds:.1f} s, {cost.cpu_seconds:.1f} CPU s, "
            f"{cost.megabytes:.0f} MB in the largest process, {size / count:,.0f} bytes a picture",
            flush=True,
        )
        for name in ("site", "index"):
            shutil.rmtree(scratch / name)


def one_page(scratch):
    for count in (500, 5000):
        write_site(scratch / f"{count}", 1, count, small_photo)
        cost = measure(CUTLINE, "index", scratch / f"{count}", "--index", scratch / f"index{count}")
        print(f"{cost.output.splitlines()[0]}: index {cost.seconds:.2f} s, {cost.megabytes:.0f} MB")
        print(f"  extract {_extract_seconds((scratch / f'{count}/index.html').read_text()):.2f} s")
    prose = "<p>The tide turns <a href=/t>twice</a> a day, and the <b>boats</b> turn with it.</p>" * 120
    for count in (200, 2000):
        html = "".join(
            f"<section>{prose}<div><img src={n}.jpg><p>{caption(n)}</div></section>" for n in range(count)
        )
        print(f"{len(html) / 1e6:.0f} MB of HTML: extract {_extract_seconds(html):.2f} s")


def _extract_seconds(html):
    cutline.extract("<img src=a.jpg>", "https://example.org/")
    began = time.process_time()
    assert cutline.extract(html, "https://example.org/")
    return time.process_time() - began


if __name__ == "__main__":
    require_no_network()
    for trial in (pages, one_page):  # In this order: a child starts with its parent's peak memory.
        if trial.__name__ in sys.argv or len(sys.argv) == 1:
            with tempfile.TemporaryDirectory() as folder:
                trial(Path(folder))

"""Time the web page's first screen of results, in Chromium, on a synthetic index.

    python benchmarks/web_page.py FOLDER --pictures 100000

The clock runs from the last keystroke, or from the start of the navigation, to the frame after the one in
which every thumbnail in a 1440 by 900 window has been decoded. The words and records are those of search.py.
The thumbnails are the example site's, each under an address of its own, so none is in the browser's cache.
"""

import argparse
import statistics
import sys
from itertools import cycle
from pathlib import Path
from urllib.parse import urlencode

import search
from playwright.sync_api import sync_playwright

from cutline_common.imaging import decode, to_jpeg
from cutline_common.index import open_index
from cutline_common.index.document import document
from cutline_common.index.merged import Merged
from cutline_common.index.records import Search
from cutline_common.index.writing import change_of

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT))

from tests.support.browser import launch  # noqa: E402

FIRST_PAGE = 48
WATCH = """
window.drawn = async () => {
  const frame = () => new Promise(requestAnimationFrame);
  const first = () => document.querySelector("#grid li");
  const old = first();
  while (!first() || first() === old) await frame();
  const shows = (image) => image.checkVisibility() && image.getBoundingClientRect().top < innerHeight;
  await Promise.all([...document.querySelectorAll("#grid img")].filter(shows).map((image) => image.decode()));
  await frame();
  await frame();
  return performance.now();
};
window.loaded = drawn();
"""
TYPE = """async (words) => {
  const [box, end, start] = [document.getElementById("query"), drawn(), performance.now()];
  box.value = words;
  box.dispatchEvent(new Event("input"));
  return (await end) - start;
}"""


def documents(pages):
    for number in range(pages):
        for sighting in change_of(search.page(number)).sightings:
            shown = sighting.model_copy(update={"has_thumbnail": True})
            yield shown.content, document(Merged(shown.content, [shown], [shown.content]))


def build(folder, pictures, queries):
    """Return the queries that match something. Only the thumbnails that they show are stored."""
    photos = sorted((ROOT / "examples/site/images").glob("*.jpg"))
    jpegs = cycle([to_jpeg(decode(path.read_bytes()).image) for path in photos])
    with open_index(folder, create=True) as index:
        if not index.statistics().pictures:
            with index.engine.turn() as turn:
                index.engine.apply(documents(pictures // search.PICTURES_A_PAGE), turn)
        if index.statistics().pages:
            raise SystemExit(f"{folder} holds real pages; name another place")
        hits = {
            query: index.search(Search(query=query, limit=FIRST_PAGE, prefix=True)).results
            for query in ["", *queries]
        }
        for sha256 in {hit.sha256 for found in hits.values() for hit in found}:
            index.blobs.put("thumbnails", sha256, next(jpegs))
        print(f"{index.statistics().pictures:,} pictures")
    return [query for query, found in hits.items() if query and len(found) == FIRST_PAGE]


def measure(browser, url, queries):
    typed, opened = [], []
    for query in queries:
        for times, address in ((typed, url), (opened, f"{url}?{urlencode({'q': query})}")):
            with browser.new_context(viewport={"width": 1440, "height": 900}) as context:
                tab = context.new_page()
                tab.add_init_script(WATCH)
                tab.goto(address, wait_until="networkidle")
                times.append(tab.evaluate(TYPE, query) if times is typed else tab.evaluate("loaded"))
    print("| first screen | median ms | slowest ms |\n|---|---|---|")
    for name, times in (("after typing", typed), ("from a link, nothing cached", opened)):
        print(f"| {name}, {len(times)} queries | {statistics.median(times):.0f} | {max(times):.0f} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", help="for the synthetic index, which is kept and used again")
    parser.add_argument("--pictures", type=int, default=100_000)
    arguments = parser.parse_args()
    asked = [request.get("q", "") for requests in search.queries(3).values() for request in requests]
    queries = build(arguments.folder, arguments.pictures, asked)
    server, port = search.serve(arguments.folder)
    with server, sync_playwright() as playwright, launch(playwright) as browser:
        try:
            measure(browser, f"http://127.0.0.1:{port}/", queries)
        finally:
            server.terminate()


if __name__ == "__main__":
    main()

"""Every command and endpoint, on the example site and on a generated one of 5,000 pages.

    unshare -rn python -m benchmarks.commands

It prints the table in docs/performance.md. An endpoint's time is the median of ten requests, or of five
that remove a picture. The workers need the Redis of `scripts/stack.py install`.
"""

import json
import re
import statistics
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import httpx2 as httpx

from benchmarks.measuring import CUTLINE, measure, require_no_network
from cutline.cli import NAMES
from tests.support.commands import eventually
from tests.support.fleet import Fleet
from tests.support.serving import running
from tests.support.sites import write_site
from tests.support.stack import Stack

EXAMPLE = Path(__file__).parents[1] / "examples/site"
LABELLED = 1000
REPEATS = 10
REQUESTS = (
    *(f"GET {path}" for path in ("/", "/static/main.js", "/docs", "/openapi.json", "/healthz", "/metrics")),
    *(f"GET /api/{path}" for path in ("access", "statistics", "jobs", "jobs/{id}")),
    "GET /api/search?q={word}",
    "GET /api/search?q={word}&facets=true",
    *("GET /api/pictures/{id}" + part for part in ("", "/thumbnail", "/explanation")),
    "PUT /api/pictures/{id}/correction",
    "DELETE /api/pictures/{id}/correction",
    "DELETE /api/pictures/{id}",
    "POST /api/removals",
    "POST /api/jobs",
)


def write_labels(pictures, folder):
    """Labels of each kind, made from the index's own answers. They serve for timing only."""
    files = [row["url"].removeprefix("file://") for row in pictures]
    labels = [f"{file},{'photo' if number % 2 else 'graphic'}" for number, file in enumerate(files)]
    (folder / "labels.csv").write_text("\n".join(["file,label", *labels]))
    words = [["picture", *re.findall(r"\b[a-z]{5,}\b", row["caption"])[:3]] for row in pictures]
    (folder / "train.tsv").write_text(
        "".join(f"{f}\t{' '.join(w)}\n" for f, w in zip(files, words, strict=True))
    )
    pages = defaultdict(list)
    for row in pictures:
        pages[row["page_url"]].append({"urls": [row["url"]], "caption": row["caption"]})
    gold = [
        {"id": url, "url": url, "file": url.removeprefix("file://"), "images": pages[url]} for url in pages
    ]
    (folder / "gold.jsonl").write_text("\n".join(map(json.dumps, gold)))
    queries = [{"query": row["caption"], "relevant": [row["url"]]} for row in pictures[:100]]
    (folder / "queries.jsonl").write_text("\n".join(map(json.dumps, queries)))
    return files


def command_times(site, word, folder):
    def run(name, *arguments):
        cost = measure(CUTLINE, *name.split(" (")[0].split(), *arguments, cwd=folder)
        times[name] = f"{cost.seconds:.2f} s"
        return cost.output

    times = {}
    run("--help")
    run("index", site)
    job = json.loads(run("index (unchanged)", site, "--json"))["id"]
    run("search", word)
    run("extract", site)
    run("extract --no-pixels", site)
    rows = [json.loads(line) for line in run("export").splitlines()]
    for layout in ("parquet", "webdataset", "imagefolder"):
        run(f"export --format {layout}", "--out", f"out.{layout}")
    run("status")
    run("retry")
    run("cancel", job)
    run("rescore", "--model", "paper")
    run("copy", "cutline-index", "copied")
    files = write_labels([row for row in rows if row["caption"]][:LABELLED], folder)
    run("classify", *files)
    for kind, labels in (("image", "labels.csv"), ("caption", "gold.jsonl"), ("keywords", "train.tsv")):
        run(f"train {kind}", labels, "--out", f"{kind}.model")
        run(f"evaluate {kind}", labels)
    run("evaluate search", "queries.jsonl", "--index", "cutline-index")
    run("annotate", *files, "--model", "keywords.model")
    run("annotate (an index)", "--model", "keywords.model")
    run("remove", rows[0]["id"])
    times |= worker_times(site, folder)
    times |= server_times(word, job, [row["id"] for row in rows[1 : 1 + REPEATS]], folder)
    untimed = set(NAMES).difference(name.split()[0] for name in times)
    assert not untimed, untimed
    return times


def worker_times(site, folder):
    """One worker for each stage, on Redis and a folder index."""
    stack = Stack(folder / "stack")
    try:
        broker = stack.start("redis")["CUTLINE_BROKER"]
        with Fleet(broker, str(folder / "by-workers"), folder / "workers") as fleet:
            began = time.perf_counter()
            fleet.start()
            ready = time.perf_counter() - began
            indexing = measure(CUTLINE, "index", site, "--broker", broker).seconds
    finally:
        stack.remove()
    return {"worker (four, until ready)": f"{ready:.2f} s", "index --broker": f"{indexing:.2f} s"}


def server_times(word, job, ids, folder):
    targets = {
        "GET /api/jobs/{id}": [job] * REPEATS,
        "DELETE /api/pictures/{id}": ids[::2],  # A picture can be removed only once.
        "POST /api/removals": ids[1::2],
    }
    began = time.perf_counter()
    with (
        running("serve", cwd=folder) as server,
        httpx.Client(base_url=server.url, headers=server.editor) as client,
    ):
        times = {"serve (until it answers)": f"{time.perf_counter() - began:.2f} s"}
        untimed = {
            f"{method.upper()} {path}"
            for path, methods in client.get("openapi.json").json()["paths"].items()
            for method in methods
        }.difference(request.partition("?")[0] for request in REQUESTS)
        assert not untimed, untimed
        for request in REQUESTS:
            seconds = [request_time(client, request, word, id) for id in targets.get(request, ids)]
            times[request] = f"{1000 * statistics.median(seconds):.1f} ms"
    return times


def request_time(client, request, word, id):
    method, path = request.format(word=word, id=id).split()
    body = {
        "PUT /api/pictures/{id}/correction": {"caption": "A heron."},
        "POST /api/removals": {"target": id},
        # The job is real, and ends at once without a request, since it is for a remote archive.
        "POST /api/jobs": {"sources": [f"https://site.invalid/{id}.warc"]},
    }.get(request)
    began = time.perf_counter()
    reply = client.request(method, path, json=body).raise_for_status()
    seconds = time.perf_counter() - began
    if request == "POST /api/jobs":  # Or its process would slow the next request.
        eventually(lambda: client.get(f"{path}/{reply.json()['id']}").json()["state"] == "finished")
    return seconds


if __name__ == "__main__":
    require_no_network()
    with tempfile.TemporaryDirectory() as one, tempfile.TemporaryDirectory() as other:
        small = command_times(EXAMPLE, "rocket", Path(one))
        write_site(Path(other, "site"), 5000, 2)
        large = command_times(Path(other, "site"), "heron", Path(other))
    for name, cost in small.items():
        print(f"| `{name}` | {cost} | {large[name]} |")

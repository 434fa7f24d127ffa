"""Every command and endpoint, on the example site and on a generated one of 5,000 pages.

    unshare -rn python -m benchmarks.commands

It prints the table in docs/performance.md.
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
from tests.support.serving import running
from tests.support.sites import write_site

EXAMPLE = Path(__file__).parents[1] / "examples/site"
LABELLED = 1000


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
    run("remove", rows[0]["id"])
    return times | endpoint_times(word, [row["id"] for row in rows[1:11]], folder)


def endpoint_times(word, ids, folder):
    requests = [
        *(("GET", path) for path in ("", "healthz", "metrics", "api/statistics", "api/jobs")),
        ("GET", "api/search?q={word}"),
        ("GET", "api/search?q={word}&facets=true"),
        *(("GET", "api/pictures/{id}" + part) for part in ("", "/thumbnail", "/explanation")),
        ("PUT", "api/pictures/{id}/correction"),
        ("DELETE", "api/pictures/{id}/correction"),
        ("DELETE", "api/pictures/{id}"),
    ]
    times = {}
    with (
        running("serve", cwd=folder) as server,
        httpx.Client(base_url=server.url, headers=server.editor) as client,
    ):
        for method, path in requests:
            body, seconds = {"caption": "A heron."} if method == "PUT" else None, []
            for id in ids:
                began = time.perf_counter()
                client.request(method, path.format(word=word, id=id), json=body).raise_for_status()
                seconds.append(time.perf_counter() - began)
            times[f"{method} /{path}"] = f"{1000 * statistics.median(seconds):.1f} ms"
    return times


if __name__ == "__main__":
    require_no_network()
    with tempfile.TemporaryDirectory() as one, tempfile.TemporaryDirectory() as other:
        small = command_times(EXAMPLE, "rocket", Path(one))
        write_site(Path(other, "site"), 5000, 2)
        large = command_times(Path(other, "site"), "heron", Path(other))
    for name, cost in small.items():
        print(f"| `{name}` | {cost} | {large[name]} |")

"""Does a collection teach itself? Index a site of the Corel-5k pictures, learn from it, and search it.

    python benchmarks/keywords_site.py DATA FOLDER [--methods default vision]

The training pictures get captions made of their keywords. The test ones are bare, under meaningless names.
FOLDER receives the site, the index and the models.
"""

import argparse
import hashlib
import html
import shutil
import subprocess
import sys
from pathlib import Path

import Stemmer

from cutline_annotator.examples import read_list
from cutline_common.index import open_index
from cutline_common.index.records import Search

PICTURES_A_PAGE = 10
stem = Stemmer.Stemmer("english").stemWord


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--methods", nargs="+", choices=("default", "vision"), default=("default", "vision"))
    options = parser.parse_args()
    corel, site, place = options.data / "corel5k", options.folder / "site", options.folder / "index"
    site.mkdir(parents=True, exist_ok=True)
    write_pages(corel, "train.tsv", site, captioned=True)
    truth = write_pages(corel, "test.tsv", site, captioned=False)
    cutline("index", site, "--index", place)
    for method in options.methods:
        model = options.folder / f"{method}.npz"
        cutline("train", "keywords", "--from-index", "--index", place, "--method", method, "--out", model)
        cutline("annotate", "--index", place, "--model", model)
        print(f"{method}: {judge(place, truth)}", flush=True)


def cutline(*arguments):
    subprocess.run(
        [sys.executable, "-m", "cutline", *map(str, arguments)], check=True, stdout=subprocess.DEVNULL
    )


def write_pages(corel, name, site, captioned):
    """Returns each picture's true words, by its new name. The names also shuffle the CDs."""
    truth = {}
    for example in read_list(corel / name, sys.exit):
        file = f"{hashlib.sha256(example.group.encode()).hexdigest()[:12]}.jpg"
        shutil.copyfile(corel / example.group, site / file)
        truth[file] = sorted(example.words)
    files = sorted(truth)
    for start in range(0, len(files), PICTURES_A_PAGE):
        shown = files[start : start + PICTURES_A_PAGE]
        body = "\n".join(figure(file, truth[file] if captioned else None) for file in shown)
        page = f'<!doctype html><html lang="en"><meta charset="utf-8"><title>Album</title>\n{body}\n</html>'
        (site / shown[0]).with_suffix(".html").write_text(page, encoding="utf-8")
    return truth


def figure(file, words):
    caption = f"<figcaption>A view with {html.escape(', '.join(words))}.</figcaption>" if words else ""
    return f'<figure><img src="{file}">{caption}</figure>'


def judge(place, truth):
    with open_index(str(place)) as index:
        given = {
            (Path(result.url).name, keyword.word)
            for result in index.results(Search())
            if Path(result.url).name in truth
            for keyword in result.keywords
        }
        found = {
            (Path(result.url).name, word)
            for word in {word for _, word in given}
            for result in index.results(Search(query=word))
        }
    right = sum(stem(word) in map(stem, truth[file]) for file, word in given)
    covered = len({file for file, _ in given})
    return (
        f"{right / len(given):.1%} of {len(given)} keywords are right; "
        f"{covered / len(truth):.1%} of {len(truth)} bare pictures have one; "
        f"search finds the picture for {len(given & found)} of those keywords"
    )


if __name__ == "__main__":
    main()

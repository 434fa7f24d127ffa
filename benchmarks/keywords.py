"""The Corel-5k figures of docs/keywords.md.

    python benchmarks/keywords.py DATA [--methods default paper] [--parts validation test] [--cache FOLDER]

DATA/corel5k has train.tsv, test.tsv, and the pictures in one folder for each CD.
"""

import argparse
import pickle
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from cutline_annotator.evaluation import WORDS_A_PICTURE, evaluate, score, top_words
from cutline_annotator.examples import described, read_list, vocabulary_of
from cutline_annotator.instances import RegionModel, floored_support
from cutline_annotator.model import KeywordModel
from cutline_annotator.networks import SIGLIP
from cutline_annotator.training import FOLDS, label_matrix, split, train

METHODS = ("paper", "default", "siglip", "vision")
PARTS = ("validation", "test", "cds")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--cache", type=Path, help="a folder of your own that keeps features between runs")
    options = parser.parse_args()
    for method in options.methods:
        training, test = (look_at(method, name, options) for name in ("train", "test"))
        if "validation" in options.parts:
            measure(f"{method}, validation", method, *split(training))
        if "test" in options.parts:
            measure(f"{method}, test", method, training, test)
        if "cds" in options.parts and method != "siglip":
            print(f"{method}, test with CDs held out: {without_own_cd(method, training, test)}", flush=True)


def look_at(method, name, options):
    kept = options.cache and options.cache / f"{method}-{name}.pickle"
    if kept and kept.exists():
        return pickle.loads(kept.read_bytes())
    started = time.process_time()
    pictures = described(method, read_list(options.data / "corel5k" / f"{name}.tsv", sys.exit), sys.exit)
    each = 1000 * (time.process_time() - started) / len(pictures)
    print(f"{method}, {name}.tsv: {each:.1f} CPU ms to read and describe a picture", flush=True)
    if kept:
        kept.write_bytes(pickle.dumps(pictures))
    return pictures


def measure(title, method, training, test):
    started = time.process_time()
    if method == "siglip":
        model = KeywordModel.untrained(vocabulary_of(training))
    else:
        model, _ = train(method, training, "Corel-5k")
    trained = time.process_time()
    scores = evaluate(model, test)
    each = 1000 * (time.process_time() - trained) / len(test)
    print(f"{title}: {scores}; {trained - started:.0f} CPU s to fit, {each:.1f} ms to score one", flush=True)
    if method in ("default", "vision"):
        print(f"  regions alone: {by_regions(model.evidence.regions, model, test)}", flush=True)
    if method == "vision":
        training, test = without_siglip(training), without_siglip(test)
        labels = label_matrix(training, model.header.words)
        regions = RegionModel.fit([picture.bag for picture in training], labels)
        print(f"  regions alone, from DINOv2 only: {by_regions(regions, model, test)}", flush=True)


def by_regions(regions, model, test):
    """The multi-instance model's own five best words, with no help from the other factors."""
    words = np.array(model.header.words)
    likelihoods = regions.log_likelihoods([picture.bag for picture in test])
    best = [
        np.argsort(-floored_support(rows, model.evidence.priors))[:WORDS_A_PICTURE] for rows in likelihoods
    ]
    return score([set(words[row]) for row in best], [picture.words for picture in test], words)


def without_siglip(pictures):
    return [replace(each, bag=replace(each.bag, whole=each.bag.whole[SIGLIP.width :])) for each in pictures]


def without_own_cd(method, training, test):
    """Each test picture is annotated by a model that saw nothing of its CD, nor of nine others."""
    by_cd = [replace(picture, group=str(Path(picture.group).parent)) for picture in training]
    said, truth = [], []
    for fold in range(FOLDS):
        kept, _ = split(by_cd, fold)
        seen = {picture.group for picture in kept}
        unseen = [picture for picture in test if str(Path(picture.group).parent) not in seen]
        said += top_words(train(method, kept, "Corel-5k")[0], unseen)
        truth += [picture.words for picture in unseen]
    return score(said, truth, vocabulary_of(training))


if __name__ == "__main__":
    main()

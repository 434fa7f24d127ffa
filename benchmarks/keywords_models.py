"""Rebuild what the annotator ships: SigLIP's photograph head and the built-in vocabulary's vectors.

    python benchmarks/keywords_models.py DATA

DATA/photos/labels.csv has the columns file, label (photo or graphic) and source.
"""

import argparse
import csv
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from cutline_annotator import networks, vision
from cutline_common.curves import folds, tally
from cutline_common.imaging import decode, read_file


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    photos = parser.parse_args().data / "photos"
    with (photos / "labels.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    vectors = networks.siglip_images([decode(read_file(photos / row["file"])).image for row in rows])
    is_photo = [row["label"] == "photo" for row in rows]

    learner = LogisticRegression(C=100, class_weight="balanced", max_iter=1000)
    by_source = PredefinedSplit(folds([row["source"] for row in rows]))
    score = tally(cross_val_predict(learner, vectors, is_photo, cv=by_source), is_photo)
    print(
        f"Photographs, five folds by source: P {score.precision:.3f} R {score.recall:.3f} F1 {score.f1:.3f}"
    )

    learner.fit(vectors, is_photo)
    vision.PhotoHead(
        name="siglip",
        factors=("siglip",),
        trained_on=f"{len(rows)} model-labelled web images",
        weights=[round(weight, 4) for weight in learner.coef_[0].tolist()],
        intercept=round(float(learner.intercept_[0]), 4),
    ).write(vision.MODELS / "photo_head.json")
    np.save(vision.MODELS / "vocabulary.npy", vision.embed_words(vision.vocabulary()).astype(np.float16))


if __name__ == "__main__":
    main()

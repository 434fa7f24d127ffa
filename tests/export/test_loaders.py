"""The packages that training scripts use read what is exported."""

import json
import os
import subprocess
import sys

LOAD = """
import json
import datasets, webdataset

def load(builder, **where):
    return datasets.load_dataset(builder, split="train", **where)

shard = webdataset.WebDataset("webdataset/00000.tar", shardshuffle=False).decode("pil")
shards = load("webdataset", data_files="webdataset/*.tar")
print(json.dumps({
    "webdataset": [(text, image.size) for image, text in shard.to_tuple("jpg", "txt")],
    "datasets webdataset": [(row["txt"], row["jpg"].size) for row in shards],
    "imagefolder": [(row["text"], row["image"].size) for row in load("imagefolder", data_dir="imagefolder")],
    "parquet": list(load("parquet", data_files="parquet")["caption"]),
    "jsonl": list(load("json", data_files="jsonl")["caption"]),
}))
"""


def test_datasets_and_webdataset_read_the_exports(export, tmp_path):
    for form in ("jsonl", "parquet", "webdataset", "imagefolder"):
        export("--format", form, "--out", tmp_path / form)
    # In a process of their own, which is offline and keeps their warnings and caches to itself.
    settings = {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "cache"), "USE_TORCH": "0"}
    done = subprocess.run(
        [sys.executable, "-c", LOAD],
        cwd=tmp_path,
        env=os.environ | settings,
        stdout=subprocess.PIPE,
        check=True,
    )
    loaded = json.loads(done.stdout)
    assert loaded["webdataset"] == loaded["datasets webdataset"] == loaded["imagefolder"]
    assert len(loaded["webdataset"]) == 5
    assert ["A lighthouse", [600, 800]] in loaded["webdataset"]
    assert (
        loaded["parquet"]
        == loaded["jsonl"]
        == [json.loads(row)["caption"] for row in export().stdout.splitlines()]
    )

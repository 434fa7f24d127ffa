"""Correct ten pictures, retrain, rescore: the rest of the site comes right, and nothing else changes."""

from pathlib import Path

import httpx2 as httpx

from tests.support.commands import cutline
from tests.support.serving import running
from tests.support.sites import caption, photo

EXAMPLE = Path(__file__).parents[2] / "examples" / "site"
PAGES, CORRECTED = 24, 10
RECORD = """<!doctype html><html lang="en"><title>Record {number}</title><h1>The glass plate collection</h1>
<div class="record"><div class="plate"><img src="{number}.jpg"><div class="small">Scanned from the original
negative, box {number}</div></div><div class="accession">Accession 19{number:02}.4</div>
<div class="stock">Prints can be ordered at the desk.</div><div class="remarks">{caption}</div></div>"""


def captions(server):
    hits = server.get("api/search", limit=100).json()["results"]
    return {hit["url"].rpartition("/")[2]: (hit["id"], hit["caption"]) for hit in hits}


def test_ten_corrections_teach_an_odd_layout(tmp_path):
    odd, index, model = tmp_path / "odd", tmp_path / "index", tmp_path / "caption.json"
    odd.mkdir()
    for number in range(PAGES):
        (odd / f"{number}.html").write_text(RECORD.format(number=number, caption=caption(number)))
        (odd / f"{number}.jpg").write_bytes(photo(number))
    truth = {f"{number}.jpg": caption(number) for number in range(PAGES)}
    cutline("index", odd, EXAMPLE, "--index", index)

    with running("serve", "--index", index) as server:
        before = captions(server)
        assert not any(before[name][1] == text for name, text in truth.items())
        for name in list(truth)[:CORRECTED]:
            address = f"{server.url}api/pictures/{before[name][0]}/correction"
            httpx.put(address, json={"caption": truth[name]}, headers=server.editor).raise_for_status()
        cutline("train", "caption", "--from-index", "--index", index, "--out", model)
        cutline("rescore", "--index", index, "--model", model)

        after = captions(server)
        assert {name: after[name][1] for name in truth} == truth
        others = before.keys() - truth.keys()
        assert len(others) > 10 and all(after[name] == before[name] for name in others)
        assert server.get("api/statistics").json()["corrected"] == CORRECTED
        why = server.get(f"api/pictures/{after['20.jpg'][0]}/explanation").json()
        assert why["model"] != why["stored_model"]

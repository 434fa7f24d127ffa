"""A collection's captions make its bare pictures findable."""

import json
import shutil
from dataclasses import replace

import pytest

from cutline import Index
from cutline.crews import ThisMachine
from cutline.pipeline.submitting import job_from
from cutline_annotator.model import load_model
from cutline_annotator.stage import annotate_index
from cutline_common.errors import InputError
from cutline_common.index import open_index
from tests.support.commands import cutline, eventually, exported
from tests.support.drawings import bar_chart, photograph
from tests.support.fleet import Fleet


def write_page(site, name, figures, head="", language="en"):
    body = "".join(
        f'<figure><img src="{file}">{f"<figcaption>{caption}</figcaption>" if caption else ""}</figure>'
        for file, caption in figures
    )
    (site / name).write_text(f'<!doctype html><html lang="{language}"><head>{head}</head><body>{body}')


@pytest.fixture
def site(collection, bare, tmp_path):
    """Eight pages of captioned scenes, of which one says noai and one is German, and a page of bare ones."""
    site = shutil.copytree(collection, tmp_path / "site", ignore=shutil.ignore_patterns("*.tsv", "*.npz"))
    rows = [line.split("\t") for line in (collection / "train.tsv").read_text().splitlines()]
    figures = [
        (file, f"A photo of the {words.replace(' ', ' and the ')}, taken in {1900 + number}.")
        for number, (file, words) in enumerate(rows)
    ]
    figures[1] = (figures[1][0], figures[1][1].replace("ball", "balls"))
    for page in range(6):
        write_page(site, f"page{page}.html", figures[7 * page : 7 * page + 7])
    write_page(site, "private.html", figures[42:46], head='<meta name="robots" content="noai">')
    write_page(site, "german.html", figures[46:], language="de")
    write_page(site, "bare.html", [(file.name, "") for file in bare])
    return site


def test_bare_pictures_become_findable(run, site, bare, place, tmp_path):
    cutline("index", site, "--index", place)
    trained = run("train", "keywords", "--from-index", "--index", place, "--out", tmp_path / "m", "--json")
    assert {row["word"] for row in trained.rows} == {"sky", "grass", "wall", "sand", "ball"}
    for line in (
        "by whole pages",
        "4 of the captioned pictures: marked noai",
        "2 of the captioned pictures: not",
    ):
        assert line in trained.stderr

    annotate = ("annotate", "--index", place, "--model", tmp_path / "m", "--json")
    assert run(*annotate).rows[0]["annotated"] == 60
    assert run(*annotate).rows[0]["annotated"] == 0
    with Index(place) as index:
        found = {hit.url.rpartition("/")[2] for hit in index.search("grass", 60, has_caption=False)}
        assert found == {file.name for file, words in bare.items() if "grass" in words}
        assert not index.search("grass", has_caption=False, keywords=False)


def test_a_lost_thumbnail_does_not_stall_the_annotator(site, model_file, tmp_path, caplog):
    cutline("index", site / "bare.html", "--depth", 0, "--index", tmp_path / "index")
    model = load_model(str(model_file))
    with open_index(str(tmp_path / "index")) as index:
        index.blobs.delete("thumbnails", index.unannotated(model.version, 1)[0])
        assert [annotate_index(index, model, 8) for _ in range(3)] == [8, 4, 0]
        assert index.statistics().with_keywords == 11
    assert "missing thumbnail" in caplog.text


def test_an_index_with_no_captions_says_so(run, site, tmp_path):
    cutline("index", site / "bare.html", "--depth", 0, "--index", tmp_path / "index")
    with pytest.raises(InputError, match="no picture with a confident English caption"):
        run("train", "keywords", "--from-index", "--index", tmp_path / "index", "--out", tmp_path / "m")


def keywords_in(place):
    return {
        row["url"].rpartition("/")[2]: {keyword["word"] for keyword in row["keywords"]}
        for row in exported(place).values()
    }


def test_a_model_that_saw_only_photographs_indexes_nothing_for_a_chart(run, tmp_path):
    photograph("astronaut").save(tmp_path / "a.jpg")
    photograph("coffee").save(tmp_path / "b.jpg")
    bar_chart(1).save(tmp_path / "c.png")
    write_page(tmp_path, "index.html", [("a.jpg", ""), ("c.png", "")])
    place = str(tmp_path / "index")
    cutline("index", tmp_path / "index.html", "--index", place)
    for more, annotated in (("", {"a.jpg"}), ("c.png\tchart\n", {"a.jpg", "c.png"})):
        (tmp_path / "train.tsv").write_text(f"a.jpg\twoman\nb.jpg\tcup\n{more}")
        run("train", "keywords", tmp_path, "--out", tmp_path / "m")
        model = load_model(str(tmp_path / "m"))
        rash = replace(model, header=model.header.model_copy(update={"threshold": 1e-9}))
        with open_index(place) as index:
            assert [annotate_index(index, rash, 8) for _ in range(2)] == [2, 0]
        assert {file for file, words in keywords_in(place).items() if words} == annotated


def test_keywords_outlive_a_recrawl_and_a_rescore(site, model_file, tmp_path):
    place = tmp_path / "index"
    cutline("index", site / "bare.html", "--index", place, "--model", model_file)
    given = keywords_in(place)
    assert all(given.values())
    (site / "bare.html").write_text((site / "bare.html").read_text() + "<p>Revised.")
    cutline("index", site / "bare.html", "--index", place)
    cutline("rescore", "--index", place, "--model", "paper")
    assert keywords_in(place) == given
    assert cutline("search", "grass", "--index", place, "--json").stdout
    assert not cutline("search", "grass", "--index", place, "--json", "--no-keywords").stdout


def test_retry_gives_the_keywords_that_an_unfinished_run_owed(site, model_file, tmp_path):
    place = tmp_path / "index"
    ThisMachine(str(place), [str(model_file)]).submit(job_from([str(site / "bare.html")]))
    cutline("retry", "--index", place)
    given = keywords_in(place)
    assert given and all(given.values())


def test_cancel_needs_no_keyword_model(site, model_file, tmp_path):
    place, moved = tmp_path / "index", shutil.copy(model_file, tmp_path / "moved.npz")
    job = ThisMachine(str(place), [str(moved)]).submit(job_from([str(site / "bare.html")]))
    moved.unlink()
    assert json.loads(cutline("cancel", job, "--index", place, "--json").stdout)["state"] == "finished"


def test_two_annotators_share_the_work(site, model_file, redis_url, opensearch_place, tmp_path):
    cutline("index", site, "--index", opensearch_place)

    def annotated():
        events = map(json.loads, fleet.log().splitlines())
        return sum(int(event["detail"].split()[0]) for event in events if event["event"] == "annotated")

    with Fleet(redis_url, opensearch_place, tmp_path / "fleet") as fleet:
        fleet.start("annotator", "annotator", options=("--model", model_file))
        eventually(lambda: annotated() >= 60)
    assert annotated() == 60
    assert all(keywords_in(opensearch_place).values())

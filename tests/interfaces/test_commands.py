import json
import pickle
import re
import select
import socket
import subprocess
import sys
from pathlib import Path

import click
import pytest

from cutline.cli import cli
from cutline_common.errors import MissingExtraError
from tests.support.commands import CUTLINE, cutline, rows
from tests.support.sites import photo

ROOT = Path(__file__).parents[2]
SITE = ROOT / "examples/site"


def leaves(group=cli, path=()):
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        if isinstance(command, click.Group):
            yield from leaves(command, (*path, name))
        else:
            yield " ".join((*path, name)), command


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    place = tmp_path_factory.mktemp("example") / "index"
    cutline("index", SITE, "--index", place)
    return place


def test_every_command_and_option_is_in_the_manual():
    manual = "".join(path.read_text() for path in (ROOT / "docs").glob("*.md"))
    reference = (ROOT / "docs/commands.md").read_text()
    assert [name for name, _ in leaves() if f"cutline {name}" not in reference] == []
    options = {option for _, command in leaves() for each in command.params for option in each.opts}
    assert {option for option in options if option.startswith("--") and option not in manual} <= {
        "--keywords"
    }


def test_the_manuals_links_resolve():
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
    links = [
        (page, link) for page in pages for link in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    ]
    assert links
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []


def test_help_loads_no_library_but_click():
    script = """if True:
        import sys
        from cutline.cli import cli
        for words in ([], ["train"], ["evaluate"]):
            cli([*words, "--help"], standalone_mode=False)
        assert not {"pydantic", "numpy", "PIL", "lxml", "rich"} & set(sys.modules)"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).stderr == b""


@pytest.mark.parametrize("query", ["cat", "rocket launch", "coffee"])
def test_search_finds_the_examples_photographs(example, query):
    [hit] = rows("search", query, "--index", example, "--limit", 1, "--json")
    assert hit["is_photo"]
    assert query.split()[0] in hit["caption"].lower()
    assert hit["caption"] in cutline("search", query, "--index", example).stdout


def test_search_says_when_there_is_nothing(example, tmp_path):
    done = cutline("search", "xyzzy", "--index", example)
    assert (done.stdout, done.stderr) == ("", "No pictures match.\n")
    assert "--jsn" in cutline("search", "cat", "--jsn", "--index", example, status=2).stderr
    assert "cutline index" in cutline("search", "cat", cwd=tmp_path, status=1).stderr
    assert list(tmp_path.iterdir()) == []


def test_extract_agrees_with_the_index_and_writes_none(example, tmp_path):
    pictures = rows("extract", SITE, cwd=tmp_path)
    indexed = {(row["url"], row["caption"], row["sha256"]) for row in rows("export", "--index", example)}
    assert indexed <= {(row["url"], row["caption"], row["sha256"]) for row in pictures}
    assert list(tmp_path.iterdir()) == []


def test_extract_explains_and_takes_a_base_url(tmp_path):
    page = tmp_path / "page.html"
    page.write_text("<figure><img src=a.jpg><figcaption>A heron \u009b2J on the weir.</figcaption></figure>")
    done = cutline("extract", page, "--no-pixels", "--explain", "--base-url", "https://example.org/b/")
    assert "\u009b" not in done.stdout
    [row] = rows("extract", page, "--no-pixels", "--explain", "--base-url", "https://example.org/b/")
    assert (row["url"], row["sha256"]) == ("https://example.org/b/a.jpg", None)
    best = row["candidates"][0]
    assert (best["text"], best["score"]) == (row["caption"], row["caption_score"])
    assert best["factors"]


def test_extract_goes_on_past_a_missing_file(tmp_path):
    done = cutline("extract", tmp_path / "absent.html", SITE / "index.html", status=1)
    assert done.stdout
    assert "absent.html" in done.stderr.splitlines()[0]


def test_one_of_a_thing_is_not_plural(tmp_path):
    def said(*arguments):
        return cutline(*arguments, cwd=tmp_path).stdout

    (tmp_path / "a.jpg").write_bytes(photo(1))
    (tmp_path / "a.html").write_text("<figure><img src=a.jpg><figcaption>A heron.</figcaption></figure>")
    (tmp_path / "labels.csv").write_text("file,label\na.jpg,photo")
    images = [{"urls": ["https://example.org/a.jpg"], "caption": "A heron."}]
    gold = {"id": "a", "url": "https://example.org/a.html", "file": "a.html", "images": images}
    (tmp_path / "gold.jsonl").write_text(json.dumps(gold))
    assert "on 1 labelled image (" in said("train", "image", ".", "--out", "image.json")
    assert "on 1 labelled picture on 1 page," in said("train", "caption", ".", "--out", "caption.json")
    assert "on 1 page: found 1 of 1 image\n" in said("evaluate", "caption", ".")
    said("index", "a.html")
    assert said("copy", "cutline-index", "copied") == "copied now holds 1 picture from 1 page\n"


@pytest.mark.parametrize("command", ["status", "retry"])
def test_an_empty_job_id_is_refused(example, command):
    assert "there is no job ''" in cutline(command, "", "--index", example, status=2).stderr


@pytest.mark.parametrize("command", ["retry", "cancel"])
def test_a_command_that_waits_for_workers_names_those_that_are_missing(redis_url, command):
    job = cutline("index", SITE, "--broker", redis_url, "--detach").stdout.strip()
    arguments = [*CUTLINE, command, job, "--broker", redis_url]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as waiting:
        try:
            assert select.select([waiting.stderr], [], [], 60)[0]
            assert waiting.stderr.readline().startswith("No fetcher is running")
        finally:
            waiting.kill()


def test_retry_does_not_repeat_the_problems_of_earlier_runs(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        cutline("index", f"http://127.0.0.1:{closed.getsockname()[1]}/", "--index", tmp_path, status=1)
        assert cutline("retry", "--index", tmp_path, status=1).stderr.count("Cannot read") == 1


@pytest.mark.parametrize(("option", "value"), [("--header", "Cookie: caf\udce9"), ("--include", "caf\udce9")])
def test_an_option_that_is_not_utf8_is_named(tmp_path, option, value):
    said = cutline("index", SITE, option, value, "--index", tmp_path, status=1).stderr
    assert option.strip("-") in said and "not UTF-8" in said and "Traceback" not in said


def test_a_missing_extra_is_still_named_after_it_crosses_processes():
    error = pickle.loads(pickle.dumps(MissingExtraError("vision", "SigLIP")))
    assert str(error).startswith("SigLIP needs the vision extra")


def test_removing_a_file_that_is_indexed_under_a_base_url_promises_nothing(tmp_path):
    cutline("index", SITE, "--base-url", "https://example.org/", "--index", tmp_path)
    said = cutline("remove", SITE / "space.html", "--index", tmp_path).stdout
    assert "no picture found" in said and "give its URL" in said

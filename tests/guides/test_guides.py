"""The commands of the three guides run as they are written, against a generated site and its archive."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from tests.archives import making
from tests.support.commands import exported
from tests.support.sites import write_site

DOCS = Path(__file__).parents[2] / "docs"
PAGES, IMAGES_A_PAGE = 3, 3


def follow(guide, folder, site_url=""):
    """Run each block of a guide in order, and return what each printed."""
    settings = {"HF_HUB_OFFLINE": "1", "HF_HOME": str(folder / ".cache"), "USE_TORCH": "0"}
    settings |= {
        "NO_ALBUMENTATIONS_UPDATE": "1",
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
    }
    printed = []
    for language, block in re.findall(r"^```(\w*)\n(.*?)^```", (DOCS / guide).read_text(), re.M | re.S):
        code = block.replace("https://www.example.org/", site_url)
        # img2dataset needs older libraries than Cutline does, so it is run only where it is on the PATH.
        if code.startswith("img2dataset") and not shutil.which("img2dataset"):
            continue
        command = {
            "sh": ["sh", "-ec", code],
            "crontab": ["sh", "-ec", code.split(maxsplit=5)[-1]],
            "python": [sys.executable, "-c", code],
        }[language]
        done = subprocess.run(command, cwd=folder, env=os.environ | settings, capture_output=True, text=True)
        assert done.returncode == 0, f"{code}\n{done.stderr}"
        printed.append(done.stdout)
    return printed


def test_the_archivists_guide(tmp_path):
    captions = write_site(site := tmp_path / "site", PAGES, IMAGES_A_PAGE)
    (crawls := tmp_path / "crawls").mkdir()
    pages = [making.response(path.name, path.read_bytes(), "text/html") for path in site.glob("*.html")]
    making.write(crawls, "whole", [*pages, b"not a record\r\n"])
    making.write(crawls, "wacz", [making.image(name, (site / name).read_bytes()) for name in captions])
    first, second = follow("archives.md", tmp_path)
    assert captions["images/2.jpg"] in first
    assert re.search(r"crawl\.warc\.gz: damaged record \(at offset \d+", first)
    replay = json.loads(second)["image_capture"]["replay_url"]
    assert replay == f"https://replay.example.org/all/20200601120000im_/{making.SITE}images/2.jpg"
    rows = map(json.loads, (tmp_path / "collection.jsonl").read_text().splitlines())
    assert {row["url"].removeprefix(making.SITE): row["caption"] for row in rows if row["width"]} == captions


def test_the_engineers_guide(tmp_path, site_server):
    captions = write_site(tmp_path / "site", PAGES, IMAGES_A_PAGE)
    loaded = follow("datasets.md", tmp_path, site_server(tmp_path / "site").url)[1].splitlines()
    assert set(loaded[:-1]) == {f"(320, 240) {caption}" for caption in captions.values()}
    assert loaded[-1] == f"(320, 240) {captions['images/2.jpg']}"


def test_the_webmasters_guide(tmp_path, site_server):
    captions = write_site(tmp_path / "site", PAGES, IMAGES_A_PAGE)
    (tmp_path / "cookie.txt").write_text("session=1\n")
    server = site_server(tmp_path / "site")
    assert captions["images/2.jpg"] in follow("webmasters.md", tmp_path, server.url)[0]
    # Once for each of the two indexes, and not by the nightly run.
    assert sum(request[:2] == ("/images/2.jpg", 200) for request in server.requests) == 2
    left = {row["url"].removeprefix(server.url) for row in exported(tmp_path / "photos").values()}
    assert left == {f"images/{number}.jpg" for number in (1, 2, 6, 7, 8)}

import subprocess
import sys
from pathlib import Path

import pytest

import cutline

SITE = Path(__file__).parents[2] / "examples/site"
PAGE = """<title>Harbour</title><article><h1>A day out</h1><figure><img src="/p/boat.jpg" alt="A boat">
<figcaption>A trawler leaves Ålesund at dawn. <span class="credit">Photo: Harbour Office</span></figcaption>
</figure></article>"""


def test_the_public_names():
    assert sorted(cutline.__all__) == ["CutlineError", "Hit", "Index", "Picture", "extract"]
    assert all(getattr(cutline, name) for name in cutline.__all__)


@pytest.mark.parametrize("html", [PAGE, PAGE.encode(), PAGE.encode("utf-16")])
def test_extract(html):
    [picture] = cutline.extract(html, "https://example.org/news/")
    assert (picture.url, picture.alt, picture.page_title) == (
        "https://example.org/p/boat.jpg",
        "A boat",
        "Harbour",
    )
    assert picture.caption == "A trawler leaves Ålesund at dawn."
    assert "Harbour Office" in picture.credit
    assert picture.is_photo is None


def test_extract_of_an_empty_page_and_of_a_bad_address():
    assert cutline.extract(b"", "https://example.org/") == []
    with pytest.raises(cutline.CutlineError, match="no address"):
        cutline.extract(PAGE, "no address")


def test_add_and_search(tmp_path):
    with cutline.Index(tmp_path / "index") as index:
        with pytest.raises(cutline.CutlineError, match="index"):
            index.search("cat")
        assert index.add([SITE / "index.html"], depth=0).pages == 1
        assert index.search("xyzzy") == []
        status = index.add(SITE, tmp_path / "absent.html")
        assert (status.pages, status.unread_sources) == (6, 1)
        assert "rocket" in index.search("rocket launch", is_photo=True)[0].caption
        with pytest.raises(cutline.CutlineError, match="deep"):
            index.add(SITE, deep=1)


def test_the_api_loads_no_heavy_library():
    script = """if True:
        import sys, cutline
        cutline.extract("<img src=a.jpg>", "https://example.org/"), cutline.Index
        heavy = {"celery", "opensearchpy", "torch", "scipy", "sklearn", "aiohttp", "fastapi"}
        print(*heavy & set(sys.modules))"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout == b"\n"

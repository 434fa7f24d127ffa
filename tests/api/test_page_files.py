import re

from cutline_query_api.pages import WEB


def imported_by(name):
    direct = re.findall(r'from "\./(.+)";', (WEB / name).read_text())
    return set(direct).union(*map(imported_by, direct))


def test_the_page_preloads_exactly_the_modules_that_it_imports():
    preloaded = re.findall(r'rel="modulepreload" href="static/(.+)"', (WEB / "index.html").read_text())
    assert set(preloaded) == imported_by("main.js")

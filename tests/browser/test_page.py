"""The page over a made-up collection."""

import re
from pathlib import Path

import httpx2 as httpx
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from cutline_common.blobs import digest
from cutline_common.index import open_index
from cutline_common.picture import Caption, Keyword, Provenance
from tests.support.pictures import START, page, shot
from tests.support.serving import fill, running
from tests.support.sites import SiteServer

PLATES = 110
HOSTILE = (
    "<script>alert(1)</script>",
    '<img src="https://stranger.example/x" onerror="alert(1)">',
    '"><svg onload=alert(1)></textarea></dialog>',
    "&lt;b&gt; {{7*7}} ${alert(1)} \u202eevil",
    "W" * 3000,
)


def rivals(*texts):
    return tuple(Caption(text=text, kind="nearby text", score=0.3) for text in texts)


def capture(replay_url):
    return Provenance(file="a.warc", offset=0, captured_at=START, replay_url=replay_url)


def collection():
    heron = {"credit": "The Marsh Trust", "alt": "A tall bird", "captions": rivals("An egret wading")}
    yield page("marsh", shot("heron", "🌾 A grey heron in the reeds", **heron), page_title="The marsh")
    replayed = capture("https://archive.example/2020/birds")
    yield page("birds", shot("heron"), page_title="Birds", page_capture=replayed, archived=True)
    yield page("https://other.example/chart", shot("chart", "Herons by year", is_photo=False), at=400)
    yield page(
        "arabic", shot("cat", "قطة صغيرة تجلس على حافة النافذة في مدينة القاهرة 2019 cairo"), language="ar"
    )
    yield page("doubts", *(shot(f"doubt{n}", f"Doubt {n}", caption_score=0.5 + n / 10) for n in range(3)))
    yield page("plates", *(shot(f"p{n}", f"Plate {n}", width=400 + 97 * (n % 9)) for n in range(PLATES)))
    for n, text in enumerate(HOSTILE):
        fields = dict.fromkeys(("credit", "alt", "page_title"), text)
        fields |= {"captions": rivals(f"{text}!"), "page_capture": capture("javascript:alert(1)")}
        yield page(
            f"javascript://%0aalert({n})/", shot(f"javascript://alert/{n}", f"hostile {text}", **fields)
        )


@pytest.fixture(scope="module")
def other_site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    with SiteServer(folder) as site:
        yield folder, site.url.replace("127.0.0.1", "localhost")


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory, other_site):
    place = fill(tmp_path_factory.mktemp("index"), *collection())
    with open_index(place) as index:
        index.set_keywords("1", {digest(b"heron"): [Keyword(word="wetland", score=0.9)]})
    with running("serve", "--index", place, "--prefix", "/photos", "--allow-origin", other_site[1]) as server:
        yield server


def editing(server, query):
    return server.link.replace("#", f"?{query}#")


def found(server, query):
    return server.get("api/search", q=query).json()["results"]


def test_search_filter_and_back(tab, server):
    tab.goto(server.url)
    tab.get_by_role("searchbox").press_sequentially("hero")
    expect(tab.locator("mark")).to_have_count(2)
    tab.get_by_role("searchbox").press_sequentially("ns")
    expect(tab).to_have_url(f"{server.url}?q=herons")
    expect(tab.locator("mark")).to_have_text(["heron", "Herons"])
    tab.get_by_label("Site", exact=True).select_option(label="other.example (1)")
    expect(tab.locator(".tile .caption")).to_have_text(["Herons by year"])
    expect(tab).to_have_url(f"{server.url}?q=herons&site=other.example")
    tab.reload()
    expect(tab.get_by_label("Site", exact=True).locator("option")).to_have_count(3)
    tab.get_by_label("Year").select_option("2021")
    tab.get_by_role("searchbox").fill("reeds")
    expect(tab.get_by_text("No pictures match")).to_be_visible()
    tab.get_by_role("button", name="Search without filters").click()
    expect(tab.locator("mark")).to_have_text(["reeds"])
    for _ in range(4):
        tab.go_back()
    expect(tab.get_by_role("searchbox")).to_have_value("herons")
    expect(tab.locator(".tile")).to_have_count(2)


def test_scrolling_loads_full_rows_and_moves_nothing(tab, server):
    def boxes():
        return tab.locator("#grid li:visible").evaluate_all(
            "items => items.map(li => [li.offsetTop, li.offsetLeft, li.offsetWidth, li.offsetHeight])"
        )

    tab.goto(f"{server.url}?q=plate")
    expect(tab.locator("#total")).to_have_text(f"{PLATES} pictures")
    first = boxes()
    assert len(first) < PLATES
    while (loaded := tab.locator(".tile").count()) < PLATES:
        tab.locator("#end").scroll_into_view_if_needed()
        expect(tab.locator(".tile")).not_to_have_count(loaded)
    assert boxes()[: len(first)] == first and len(boxes()) == PLATES
    ends = list({top: left + width for top, left, width, _ in boxes()}.values())[:-1]
    assert max(ends) - min(ends) <= 2


def test_a_visitor_sees_the_details_and_cannot_correct(tab, server):
    tab.goto(f"{server.url}?q=reeds")
    tab.locator(".tile").click()
    tab.reload()
    view = tab.get_by_role("dialog")
    for text in (
        "The Marsh Trust",
        "A tall bird",
        "800 × 600",
        "Jun 1, 2020",
        "Generated keywords",
        "2 pages",
    ):
        expect(view).to_contain_text(text)
    expect(view.get_by_role("link", name="The marsh")).to_have_attribute("href", "https://example.org/marsh")
    expect(view.get_by_role("link", name="Replay")).to_have_attribute("href", re.compile("archive.example"))
    expect(view.locator("img")).to_have_js_property("naturalWidth", 160)
    expect(view.get_by_text("Make a correction")).to_have_count(0)
    expect(tab.get_by_role("link", name="Review")).to_have_count(0)
    view.get_by_role("link", name="wetland").click()
    expect(view).to_be_hidden()
    tab.get_by_label("Match generated keywords").uncheck()
    expect(tab.get_by_text("No pictures match")).to_be_visible()


def test_correct_and_undo_from_the_keyboard(tab, server):
    title, press = tab.locator("#viewer h2"), tab.keyboard.press
    tab.goto(editing(server, "q=herons"))
    expect(tab.locator(".tile")).to_have_count(2)
    expect(tab.get_by_role("link", name="Review")).to_be_visible()
    assert "token" not in tab.url
    for key in ("/", "ArrowDown", "ArrowRight", "Enter"):
        press(key)
    expect(title).to_have_text("Herons by year")
    press("ArrowLeft")
    expect(title).to_contain_text("grey heron")
    press("1")
    expect(title).to_have_text("An egret wading")
    press("e")
    tab.keyboard.type("A night bittern\n")
    expect(title).to_have_text("A night bittern")
    press("p")
    expect(tab.locator("#notice")).to_have_text("Marked as not a photograph.")
    assert [hit["is_photo"] for hit in found(server, "bittern")] == [False]
    press("n")
    expect(title).to_have_text("No caption")
    press("u")
    expect(title).to_have_text("A night bittern")
    press("r")
    expect(title).to_contain_text("grey heron")
    assert found(server, "bittern") == []
    press("e")
    press("Escape")
    expect(title).to_be_visible()
    press("Escape")
    expect(tab.locator(".tile").first).to_be_focused()
    expect(tab).to_have_url(f"{server.url}?q=herons")


def test_a_correction_made_elsewhere_is_not_overwritten(tab, server):
    tab.goto(editing(server, "q=cairo"))
    expect(tab.locator(".tile")).to_have_count(1)
    address = f"{server.url}api/pictures/{found(server, 'cairo')[0]['id']}/correction"
    httpx.put(address, json={"caption": "A kitten"}, headers=server.editor).raise_for_status()
    tab.locator(".tile").click()
    expect(tab.locator("#viewer h2")).to_have_text("A kitten")
    tab.get_by_role("button", name="Not a photograph").click()
    expect(tab.locator("#notice")).to_have_text("Marked as not a photograph.")
    assert found(server, "kitten")[0]["correction"] == {"caption": "A kitten", "is_photo": False}
    httpx.delete(address, headers=server.editor).raise_for_status()


def test_the_review_queue_starts_with_the_least_certain(tab, server):
    title, press = tab.locator("#viewer h2"), tab.keyboard.press
    tab.goto(editing(server, "view=review&q=doubt"))
    expect(tab.locator("#total")).to_have_text("3 pictures")
    tab.get_by_role("button", name="Start reviewing").press("Enter")
    expect(tab.get_by_text("Make a correction")).to_be_visible()
    for key, shown in (("y", "Doubt 1"), ("n", "Doubt 2"), ("u", "Doubt 1")):
        press(key)
        expect(title).to_have_text(shown)
    expect(tab.locator("#total")).to_have_text("2 pictures")
    corrections = {hit["caption"]: hit["correction"] for hit in found(server, "doubt") if hit["correction"]}
    assert corrections == {"Doubt 0": {"caption": "Doubt 0", "is_photo": True}}


def test_hostile_text_stays_text(tab, server):
    tab.set_viewport_size({"width": 360, "height": 700})
    tab.goto(editing(server, "q=hostile"))
    expect(tab.locator(".tile")).to_have_count(len(HOSTILE))
    assert tab.evaluate("document.documentElement.scrollWidth <= innerWidth")
    tab.locator(".tile").first.click()
    tab.locator(".why summary").click()
    for hit in found(server, "hostile"):
        expect(tab.locator("#viewer h2")).to_have_text(hit["caption"])
        expect(tab.locator(".candidates .text")).to_have_text(f"{hit['alt']}!")
        expect(tab.locator("#sheet :is(a, script, svg)")).to_have_count(0)
        assert tab.locator("#sheet").evaluate("sheet => sheet.scrollWidth <= sheet.clientWidth")
        tab.keyboard.press("ArrowRight")


def test_a_cut_caption_keeps_its_direction(tab, server):
    tab.goto(f"{server.url}?q=cairo")
    expect(tab.locator(".caption")).to_contain_text("…")
    expect(tab.locator(".caption")).to_have_css("direction", "rtl")


@pytest.mark.parametrize(("scheme", "width"), [("light", 1200), ("dark", 390)])
def test_axe_finds_nothing(tab, server, scheme, width):
    def check(ready):
        expect(tab.locator(ready).first).to_be_visible()
        results = Axe().run(tab)
        assert results.violations_count == 0, results.generate_report()

    tab.emulate_media(color_scheme=scheme)
    tab.set_viewport_size({"width": width, "height": 800})
    tab.goto(editing(server, "q=herons&view=review&has_caption=true"))
    check("mark")
    tab.get_by_text("grey").click()
    tab.get_by_role("button", name="Type a caption").click()
    tab.locator(".why summary").click()
    check(".candidates")
    tab.goto(f"{server.url}?view=status")
    check(".totals dd")


def test_the_reference_lists_every_operation(tab, server):
    tab.goto(f"{server.url}docs")
    paths = server.get("openapi.json").json()["paths"]
    for path, methods in paths.items():
        for method in methods:
            expect(tab.get_by_role("heading", name=f"{method.upper()} {path}", exact=True)).to_be_visible()


def test_the_manuals_example_works_on_a_listed_site_alone(tab, server, other_site):
    folder, listed = other_site
    manual = (Path(__file__).parents[2] / "docs" / "web.md").read_text()
    example = re.search(r"```html\n(.*?)```", manual, re.DOTALL)[1]
    assert len(example.splitlines()) <= 10
    (folder / "index.html").write_text(example.replace("https://example.org/photos/", server.url))
    tab.goto(listed)
    tab.get_by_role("searchbox").fill("reeds")
    expect(tab.get_by_alt_text("grey heron")).to_have_js_property("naturalWidth", 160)
    tab.goto(listed.replace("localhost", "127.0.0.1"))
    assert (
        tab.evaluate("url => fetch(url).then(() => 'read', () => 'refused')", f"{server.url}api/search")
        == "refused"
    )

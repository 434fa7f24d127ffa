from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cutline_common.ledger.sqlite import SqliteNotes
from cutline_fetcher.optouts import OptOuts, opt_outs
from cutline_fetcher.web import pacing
from tests.support.awkward_server import in_turn, redirect, reply, text
from tests.support.fetching import page

RULES = """User-agent: *
Disallow: /

User-agent: Cutline
Disallow: /private
Disallow: /*.gif$
Allow: /private/ok
"""


@pytest.mark.parametrize(
    "robots", [text(RULES), text(f"\ufeff{RULES}"), redirect("/rules"), text(RULES + "\n#" * 400_000)]
)
def test_robots_rules_hold_for_pages_images_and_redirects(serve, crawl, robots):
    site = serve(
        {"/robots.txt": robots, "/rules": text(RULES), "/private/ok": page(), "/hop": redirect("/private/b")}
    )
    site.routes["/"] = page("x.gif", "hop.jpg", links=["/private/a", "/private/ok", "/hop"])
    site.routes["/hop.jpg"] = redirect("/private/x.jpg")
    found = crawl(site.url)
    assert (found.names, found.images) == (["", "ok"], [])
    assert [path for path in site.paths if "private" in path or "gif" in path] == ["/private/ok"]
    assert found.reasons == {("page", "forbidden by robots.txt"): 2, ("image", "forbidden by robots.txt"): 2}


def test_an_image_host_has_its_own_robots_file(serve, crawl):
    images = serve({"/robots.txt": text("User-agent: *\nDisallow: /")})
    assert crawl(serve({"/": page(f"{images.url}/x.jpg")}).url).images == []
    assert images.paths == ["/robots.txt"]


@pytest.mark.parametrize(
    ("answer", "pages"),
    [(reply(status=403), 1), (redirect("/robots.txt"), 1), (reply(status=500), 0), (reply(status=429), 0)],
)
def test_a_missing_robots_file_allows_all_and_an_unreachable_one_nothing(serve, crawl, answer, pages):
    site = serve({"/robots.txt": answer, "/": page()})
    found = crawl(site.url)
    assert len(found.pages) == site.paths.count("/") == pages
    assert found.reasons == ({} if pages else {("source", "robots.txt unreachable"): 1})


@pytest.mark.parametrize("as_header", [False, True])
@pytest.mark.parametrize(
    ("rule", "names", "fetches_image"),
    [
        ("noindex", ["a"], False),
        ("NoFollow", [""], True),
        ("noimageindex", ["a"], False),
        ("none", [], False),
    ],
)
def test_page_opt_outs(serve, crawl, as_header, rule, names, fetches_image):
    body = page("x.jpg", links=["a"], head="" if as_header else f'<meta name="robots" content="{rule}">')
    site = serve({"/": reply(body, X_Robots_Tag=rule) if as_header else body, "/a": page(), "/x.jpg": b"x"})
    assert crawl(site.url).names == names
    assert ("/x.jpg" in site.paths) == fetches_image


def test_image_opt_outs_and_noai(serve, crawl):
    site = serve({"/": page("a.jpg", "b.jpg", "c.jpg", head='<meta name="robots" content="noai">')})
    site.routes |= {
        "/a.jpg": reply(b"a", X_Robots_Tag="noindex"),
        "/b.jpg": reply(b"b", X_Robots_Tag="noimageai"),
    }
    site.routes["/c.jpg"] = reply(b"c", X_Robots_Tag="otherbot: noindex")
    found = crawl(site.url)
    assert [(image.position, image.no_ai) for image in found.images] == [(1, True), (2, False)]
    assert found.pages[f"{site.url}/"].no_ai
    assert len(list(found.blobs.keys("incoming"))) == 2


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("otherbot: noindex, nofollow", OptOuts()),
        ("otherbot: noindex, Cutline: nofollow", OptOuts(no_follow=True)),
        ("max-image-preview: none", OptOuts()),
        ("max-image-preview:large, noindex", OptOuts(no_index=True)),
        ("unavailable_after: Fri, 25 Jun 2100 15:00:00 GMT, noai", OptOuts(no_ai=True)),
    ],
)
def test_robots_header(header, expected):
    assert opt_outs(headers=[header]) == expected


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.text())
def test_one_header_line_never_undoes_another(line):
    assert opt_outs(headers=[line, "noindex"]).no_index


@pytest.mark.parametrize(
    ("robots", "delay", "intervals"),
    [("", None, set()), ("", 0.03, {0.03}), ("User-agent: *\nCrawl-delay: 0.05", 0, {0.05})],
)
def test_every_request_books_a_turn_unless_the_host_is_loopback(
    serve, crawl, monkeypatch, robots, delay, intervals
):
    booked, pace = [], SqliteNotes.pace
    monkeypatch.setattr(
        SqliteNotes, "pace", lambda notes, *turn: booked.append(turn[1]) or pace(notes, *turn)
    )
    site = serve({"/robots.txt": text(robots), "/": page("a.jpg", "b.jpg", links="cdef")})
    crawl(site.url, delay=delay)
    assert set(booked) == intervals
    assert len(booked) >= 7 * len(intervals)
    assert site.requests[-1].time - site.requests[0].time >= 6 * sum(intervals)


def test_retry_after_holds_every_fetcher(serve, crawl):
    site = serve({"/": in_turn(reply(status=429, Retry_After=1), page())})
    assert crawl(site.url).names == [""]
    first, second = (request.time for request in site.requests if request.path == "/")
    assert second - first >= 0.9


def test_a_host_that_asks_for_a_day_is_left_alone(serve, crawl):
    site = serve({"/": reply(status=503, Retry_After="Fri, 31 Dec 2100 23:59:59 GMT")})
    assert crawl(site.url, fetchers=1).reasons == {("source", "host is busy"): 1}
    assert site.paths == ["/robots.txt", "/"]


def test_a_busy_host_gets_longer_rests(serve, crawl, monkeypatch):
    monkeypatch.setattr(pacing, "FIRST_BACK_OFF", 0.1)
    site = serve({"/": reply(status=503)})
    crawl(site.url, fetchers=1)
    first, second = (later.time - earlier.time for earlier, later in pairwise(site.requests[1:]))
    assert (first >= 0.1, second >= 0.2) == (True, True)


def test_the_user_agent_is_honest_and_the_user_may_change_it(serve, crawl):
    site = serve({"/": page()})
    crawl(site.url)
    crawl(site.url, headers=(("user-agent", "Museum bot"),))
    agents = [request.headers["User-Agent"] for request in site.requests]
    assert agents[1].startswith("Cutline/")
    assert agents[3] == "Museum bot"

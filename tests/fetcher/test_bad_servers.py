import gzip
import itertools
import socket

import pytest

from cutline_fetcher.web import branching, client, downloads, outages, traps
from tests.support.awkward_server import (
    cut_off,
    drip,
    endless,
    hang_up,
    in_turn,
    redirect,
    reply,
    stall,
    text,
)
from tests.support.fetching import page


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(downloads, "RETRY_SECONDS", 0)

    def shorten(name):
        monkeypatch.setattr(client, name, 0.5)

    return shorten


@pytest.mark.parametrize(
    ("answer", "limit", "reason"),
    [
        (stall, "SILENCE_SECONDS", "timed out"),
        (drip, "DEADLINE_SECONDS", "too slow"),
        (endless, None, "too large"),
        (hang_up, None, "broken reply"),
        (cut_off, None, "broken reply"),
        (reply(gzip.compress(b"<p>" * 23_000_000, 1), Content_Encoding="gzip"), None, "too large"),
        (reply(b"not gzip", Content_Encoding="gzip"), None, "broken reply"),
        (lambda handler: redirect(f"{handler.path}x")(handler), None, "redirect loop"),
    ],
    ids=["stall", "drip", "endless", "hang up", "cut off", "bomb", "false encoding", "endless redirects"],
)
def test_a_bad_page_or_image_is_counted_and_the_run_goes_on(serve, crawl, impatient, answer, limit, reason):
    if limit:
        impatient(limit)
    site = serve(
        {"/": page("bad.jpg", links=["bad", "good"]), "/good": page(), "/robots.txt": reply(status=404)}
    )
    site.fallback = answer
    found = crawl(site.url)
    assert found.names == ["", "good"]
    assert found.reasons == {("page", reason): 1, ("image", reason): 1}


def test_a_page_and_an_image_that_fail_once_are_fetched(serve, crawl, impatient):
    site = serve({"/": in_turn(reply(status=502), page("x.jpg")), "/x.jpg": in_turn(reply(status=502), b"x")})
    found = crawl(site.url)
    assert found.images[0].sha256
    assert found.drops == []


def test_a_dead_host_is_a_failed_source(crawl):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        found = crawl(f"127.0.0.1:{closed.getsockname()[1]}", "https://nowhere.test/", "http://[bad")
    assert {drop.reason for drop in found.drops} == {"cannot connect", "host not found", "not a web address"}
    assert {drop.what for drop in found.drops} == {"source"}


def test_an_unknown_image_host_is_looked_up_once(serve, crawl, dns):
    found = crawl(serve({"/": page(*(f"https://cdn.test/{n}.jpg" for n in range(100)))}).url, fetchers=1)
    assert found.reasons == {("image", "host not found"): 100}
    assert dns.asked == ["cdn.test"]


@pytest.fixture
def small_budgets(monkeypatch):
    monkeypatch.setattr(traps, "SHAPE_BUDGET", 10)
    monkeypatch.setattr(traps, "SITE_BUDGET", 30)


def word(number):
    return "".join(chr(ord("a") + int(digit)) for digit in str(number))


@pytest.mark.parametrize(
    "links",
    [
        lambda n: [f"/calendar?day={n}"],
        lambda n: [f"/shop/{n}a", f"/shop/{n}b", f"/shop/{n}c"],
        lambda n: [f"/{word(n)}/x", f"/{word(n)}z/x"],
        lambda n: ["again/"],
    ],
    ids=["calendar", "facets", "random words", "repeating path"],
)
def test_endless_links_end(serve, crawl, small_budgets, links):
    numbers = itertools.count()

    def invent(handler):
        number = next(numbers)
        body = b"the same bytes" if ".jpg" in handler.path else page(f"/{number}.jpg", links=links(number))
        reply(body)(handler)

    site = serve()
    site.fallback = invent
    found = crawl(site.url)
    assert len(found.pages) < 200
    assert found.reasons[("page", traps.TRAP)] or found.reasons[("page", traps.REPEATS)]
    assert len([drop for drop in found.drops if not drop.routine]) <= 1


def test_a_long_run_of_older_posts_is_no_trap(serve, crawl, small_budgets):
    site = serve()
    for n in range(60):
        site.routes[f"/page/{n}"] = page(links=[f"/page/{min(n + 1, 59)}", f"/post/{n}"])
        site.routes |= {f"/post/{n}": page(f"/{n}.jpg"), f"/{n}.jpg": b"%d" % n}
    assert len(crawl(f"{site.url}/page/0").images) == 60


def test_a_long_run_of_pages_with_titles_of_their_own_is_no_trap(serve, crawl, small_budgets):
    site = serve({f"/{n}": f"<title>On {word(n)}</title><a href={n + 1}>next</a>" for n in range(60)})
    site.routes |= {"/60": page("x.jpg"), "/x.jpg": b"x"}
    assert len(crawl(f"{site.url}/0").images) == 1


@pytest.mark.parametrize(("limit", "endings"), [("MAX_LINKED_PAGES", "abcd"), ("MAX_DEPTH", "a")])
def test_endless_new_pictures_meet_a_limit_that_max_pages_lifts(serve, crawl, monkeypatch, limit, endings):
    monkeypatch.setattr(traps, limit, 10)
    site = serve()
    site.fallback = lambda h: reply(
        h.path.encode() if "jpg" in h.path else page(f"{h.path}.jpg", links=[h.path + end for end in endings])
    )(h)
    found = crawl(f"{site.url}/x")
    assert (len(found.pages), set(found.reasons)) == (11, {("page", traps.TOO_MANY)})
    assert len(crawl(f"{site.url}/x", max_pages=13).pages) == 13


@pytest.fixture
def small_sample(monkeypatch):
    monkeypatch.setattr(branching, "SAMPLE", 6)


def numbered(links, caption=lambda number: "Picture {}."):
    """Answers for pages `/N`, each with bytes of its own for a picture, and `links(N)`."""

    def answer(handler):
        name = handler.path[1:]
        if not name.isdecimal():
            return reply(name.encode(), status=200 if "jpg" in name else 404)(handler)
        return reply(page(f"{name}.jpg", links=links(int(name)), caption=caption(name)))(handler)

    return answer


def tree(size):
    return lambda n: [child for child in (2 * n, 2 * n + 1) if child <= size]


def test_a_branching_trap_with_new_pictures_ends_and_spares_a_gallery_beside_it(serve, crawl, small_sample):
    site = serve({"/": page(links=["1", "a0", "a1"])})
    for album in "01":
        names = [f"a{album}-{n}" for n in range(15)]
        site.routes[f"/a{album}"] = page(f"a{album}.jpg", links=names, caption="Album.")
        site.routes |= {f"/{name}": page(f"{name}.jpg") for name in names}
    site.fallback = numbered(lambda n: [10 * n + digit for digit in range(4)])
    found = crawl(site.url)
    assert sum("-" in name for name in found.names) == 30
    assert sum(name.isdecimal() for name in found.names) < 150
    assert set(found.reasons) == {("page", traps.TRAP)}


@pytest.mark.parametrize(
    ("answer", "size"),
    [
        (numbered(tree(63)), 63),
        (numbered(tree(255), caption=lambda number: f"On {word(number)}."), 255),
        (numbered(lambda n: [min(n + 1, 40), f"cite{n}", f"buy{n}"]), 40),
    ],
    ids=["a tree that ends", "a deep tree with captions", "scans in a row"],
)
def test_a_site_that_branches_is_read_whole(serve, crawl, small_sample, answer, size):
    site = serve()
    site.fallback = answer
    assert len(crawl(f"{site.url}/1").pages) == size


def test_a_long_row_of_scans_is_not_put_off_page_by_page(serve, crawl, monkeypatch):
    """Each page that is put off waits for the whole pipeline to run empty."""
    answers, put_off = [], branching.put_off
    monkeypatch.setattr(branching, "put_off", lambda *given: answers.append(put_off(*given)) or answers[-1])
    site = serve()
    site.fallback = numbered(lambda n: [min(n + 1, 30), f"cite{n}"])
    assert len(crawl(f"{site.url}/1").pages) == 30
    assert set(answers) == {None}


def test_a_wide_trap_queues_few_links_and_leaves_room_for_real_pages(
    serve, crawl, small_budgets, monkeypatch
):
    monkeypatch.setattr(traps, "MAX_LINKED_PAGES", 60)
    site = serve({f"/{n}": page(f"{n}.jpg", links=[n + 1, "/shop/"]) for n in range(15)})
    site.routes |= {f"/{n}.jpg": b"%d" % n for n in range(15)} | {"/15": page()}
    site.fallback = lambda h: reply(page(links=[f"{h.path}{n}-" for n in range(20)]))(h)
    found = crawl(f"{site.url}/0")
    assert len(found.images) == 15
    assert len(found.pages) + found.reasons[("page", traps.TRAP)] <= 1 + 2 * 60


def test_a_host_whose_images_all_fail_is_given_up_but_its_pages_are_not(serve, crawl, impatient, monkeypatch):
    impatient("SILENCE_SECONDS")
    monkeypatch.setattr(outages, "SECONDS", 0)
    monkeypatch.setattr(outages, "FAILURES", 3)
    site = serve(
        {"/": page(*(f"{n}.jpg" for n in range(60)), links=["a"]), "/a": page(), "/robots.txt": text("")}
    )
    site.fallback = stall
    found = crawl(site.url, fetchers=1)
    assert found.names == ["", "a"]
    assert found.reasons[("image", "host is down")] > 40

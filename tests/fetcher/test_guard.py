"""Every address here is a server of the test's own, or is only judged and never connected to."""

import asyncio

import pytest

from cutline_common.errors import RefusedError
from cutline_common.messages import Job
from cutline_common.urls import resolve
from cutline_fetcher.web import addresses
from cutline_fetcher.web.guard import Access, Guard
from tests.support.awkward_server import redirect, reply
from tests.support.fetching import page, write

LOGIN = (("Cookie", "key=secret"),)


@pytest.fixture
def public(monkeypatch, serve):
    """A server on 127.0.0.2, which the guard is told is a public address."""
    zone_of = addresses.zone_of
    monkeypatch.setattr(addresses, "zone_of", lambda text: "public" if text == "127.0.0.2" else zone_of(text))
    return serve(host="127.0.0.2")


def route(url, access=Access(), **options):  # noqa: B008
    guard = Guard(
        Job(sources=("https://named.test/", "http://plain.test/"), **options), addresses.Addresses()
    )
    return asyncio.run(guard.route(resolve(url, url), access))


@pytest.mark.parametrize(
    "host",
    [
        *("127.0.0.1", "2130706433", "0x7f.1", "0177.0.0.1", "127.1", "0", "①②⑦.0.0.1", "localhost"),
        *("10.0.0.1", "172.16.0.1", "192.168.0.1", "100.64.0.1", "169.254.0.1", "224.0.0.1"),
        *("[::1]", "[::]", "[::ffff:127.0.0.1]", "[::127.0.0.1]", "[fd00::1]", "[fe80::1]", "[fec0::1]"),
        *("[64:ff9b::a00:1]", "[2002:a00:1::]"),
    ],
)
def test_no_spelling_of_a_private_address_passes(host):
    with pytest.raises(RefusedError, match="private address"):
        route(f"http://{host}/")


def test_a_private_page_may_reach_private_hosts_but_not_link_local_ones():
    assert route("http://10.0.0.1/", Access(inside=True)).zone == "private"
    with pytest.raises(RefusedError, match="private address"):
        route("http://169.254.0.1/", Access(inside=True))


def test_a_public_page_cannot_reach_a_private_server(public, serve, crawl, dns):
    private = serve({"/x.jpg": b"secret"})
    dns["inside.test"] = ["127.0.0.1"]
    by_name = f"http://inside.test:{private.server_port}"
    public.routes = {"/hop.jpg": redirect(f"{private.url}/x.jpg"), "/out": redirect(by_name)}
    public.routes["/"] = page(f"{private.url}/x.jpg", f"{by_name}/x.jpg", "hop.jpg")
    public.routes["/robots.txt"] = redirect(f"{private.url}/robots.txt")
    public.routes["/list"] = reply(f"{private.url}/\n", Content_Type="text/plain")
    found = crawl(public.url, f"{public.url}/out", f"{public.url}/list", delay=0)
    assert private.paths == []
    assert found.reasons == {
        (what, "private address"): n for what, n in [("image", 3), ("source", 1), ("page", 1)]
    }


def test_a_public_hop_ends_a_private_pages_rights(public, serve, crawl):
    private = serve({"/x.jpg": b"secret"})
    public.routes["/hop.jpg"] = redirect(f"{private.url}/x.jpg")
    found = crawl(serve({"/": page(f"{public.url}/hop.jpg")}).url, delay=0)
    assert (found.reasons, private.paths) == ({("image", "private address"): 1}, [])


def test_dns_cannot_move_a_host_between_the_check_and_the_connection(public, serve, crawl, monkeypatch):
    private, answers = serve({"/x.jpg": b"secret"}), [["127.0.0.2", "127.0.0.1"]]

    async def look_up(host):
        return answers.pop() if answers else ["127.0.0.1"]

    monkeypatch.setattr(addresses, "look_up", look_up)
    monkeypatch.setattr(addresses, "KEEP_SECONDS", -1)
    public.routes["/"] = page(f"http://shifty.test:{private.server_port}/x.jpg")
    assert crawl(public.url, delay=0).images[0].sha256 is None
    assert private.paths == []


def test_an_untrusted_job_reads_nothing_private(public, serve, crawl, tmp_path):
    private = serve({"/": page()})
    public.routes["/"] = page()
    folder = write(tmp_path, {"a.html": page()})
    found = crawl(public.url, private.url, folder, trusted=False, proxy=private.url, delay=0)
    assert (list(found.pages), private.paths) == ([f"{public.url}/"], [])
    assert found.reasons == {("source", "private address"): 1, ("source", "local file"): 1}


def test_headers_go_to_the_named_host_alone(serve, crawl):
    other = serve({"/x.jpg": b"x", "/y.jpg": b"y", "/": page()})
    site = serve({"/hop.jpg": redirect(f"{other.url}/y.jpg"), "/out": redirect(other.url)})
    site.routes["/"] = page(f"{other.url}/x.jpg", "hop.jpg", links=["/logout"])
    crawl(site.url, f"{site.url}/out", headers=LOGIN)
    assert {request.headers.get("Cookie") for request in site.requests} == {"key=secret"}
    assert [request.headers.get("Cookie") for request in other.requests] == [None] * 4
    assert "/logout" not in site.paths


@pytest.mark.parametrize(
    ("url", "named"),
    [("https://plain.test/", True), ("http://named.test/", False), ("https://www.named.test/", False)],
)
def test_headers_follow_an_upgrade_to_https_and_nothing_else(dns, url, named):
    dns.update(dict.fromkeys(["plain.test", "named.test", "www.named.test"], ("127.0.0.1",)))
    assert route(url).named == named


@pytest.mark.parametrize("by_environment", [False, True])
def test_a_proxy_carries_requests_for_hosts_that_only_it_can_resolve(
    serve, crawl, monkeypatch, by_environment
):
    proxy = serve({"http://far.test/": page("x.jpg"), "http://far.test/x.jpg": b"x"})
    if by_environment:
        monkeypatch.setenv("http_proxy", proxy.url)
    found = crawl("http://far.test/", proxy=None if by_environment else proxy.url, delay=0)
    assert found.images[0].sha256


def test_a_password_in_an_address_is_refused(serve, crawl):
    site = serve({"/": page()})
    assert crawl(site.url.replace("//", "//me:secret@")).reasons == {("source", "password in the address"): 1}

import base64
from collections import Counter

import pytest

from cutline_common.blobs import digest
from tests.support.awkward_server import redirect, reply
from tests.support.fetching import page
from tests.support.sites import photo


def canonical(url):
    return f'<link rel="canonical" href="{url}">'


def test_links_lead_up_and_across_but_not_to_other_sites_or_files(serve, crawl):
    other = serve({"/": page()})
    links = ["../b/two.html#top", other.url, "report.pdf", "mailto:x@example.org", "file:///page.html"]
    site = serve({"/a/one.html": page("x.jpg", links=links), "/b/two.html": page(), "/a/x.jpg": b"x"})
    found = crawl(f"{site.url}/a/one.html")
    assert found.names == ["one.html", "two.html"]
    assert [image.sha256 for image in found.images] == [digest(b"x")]
    assert found.blobs.get("incoming", digest(b"x")) == b"x"
    assert (other.paths, found.drops) == ([], [])


def test_three_fetchers_request_each_address_once(serve, crawl):
    names = [f"/{number}.html" for number in range(30)]
    body = page("/shared.jpg", "/moved.jpg", "/also-moved.jpg", links=[*names, "/old", "/older"])
    site = serve(dict.fromkeys(["/", *names], body) | {"/shared.jpg": b"a", "/old": redirect("/1.html")})
    site.routes |= {"/older": redirect("/old"), "/moved.jpg": redirect("/b.jpg"), "/b.jpg": b"b"}
    site.routes["/also-moved.jpg"] = redirect("/b.jpg")
    found = crawl(*(site.url + name for name in names), fetchers=3)
    assert Counter(image.sha256 for image in found.images) == {digest(b"a"): 30, digest(b"b"): 60}
    assert set(Counter(site.paths).values()) == {1}


@pytest.mark.parametrize(
    ("limits", "names"),
    [
        ({"depth": 0}, [""]),
        ({"depth": 1}, ["", "a", "b"]),
        ({"max_pages": 4}, ["", "a", "a1", "b"]),
        ({"exclude": ("/a",)}, ["", "b", "b1"]),
        ({"include": ("/a*",)}, ["", "a", "a1"]),
        ({"exclude": ("1$",)}, ["", "a", "b"]),
    ],
)
def test_limits_and_patterns(serve, crawl, limits, names):
    site = serve({"/": page(links=["b", "a", "a-dead"]), "/a": page(links=["a1"]), "/b": page(links=["b1"])})
    site.routes |= {"/a1": page(), "/b1": page()}
    assert crawl(site.url, **limits).names == names
    assert set(site.paths) - {"/robots.txt", "/a-dead"} == {f"/{name}" for name in names}


def test_an_excluded_image_is_not_fetched(serve, crawl):
    site = serve({"/": page("ads/x.jpg", "y.jpg"), "/y.jpg": b"y"})
    found = crawl(site.url, exclude=("/ads/",))
    assert [image.url for image in found.images] == [f"{site.url}/y.jpg"]
    assert found.reasons == {("image", "excluded"): 1}


def test_a_start_page_may_redirect_to_another_site_but_a_linked_page_may_not(serve, crawl):
    third = serve({"/": page()})
    new = serve({"/": page(links=["a", "out"]), "/a": page(), "/out": redirect(third.url)})
    found = crawl(serve({"/": redirect(new.url, 301)}).url)
    assert sorted(found.pages) == [f"{new.url}/", f"{new.url}/a"]
    assert found.reasons == {("page", "redirects to another site"): 1}


def test_www_is_the_same_site(serve, crawl, dns):
    dns.update({"museum.test": ["127.0.0.1"], "www.museum.test": ["127.0.0.1"]})
    site = serve({"/a": page()})
    site.routes["/"] = page(links=[f"http://www.museum.test:{site.server_port}/a"])
    assert crawl(f"museum.test:{site.server_port}").names == ["", "a"]


def test_a_meta_refresh_is_followed_like_a_redirect(serve, crawl):
    site = serve({"/": page(head='<meta http-equiv="refresh" content="0; url=/home">'), "/home": page()})
    assert "home" in crawl(site.url, depth=0).names


def test_a_refresh_does_not_end_the_login(serve, crawl):
    site = serve({"/": page(head='<meta http-equiv="refresh" content="1800; url=/logout">')})
    crawl(site.url, headers=(("Cookie", "session=1"),))
    assert site.paths == ["/robots.txt", "/"]


def test_tracking_parameters_make_no_new_page(serve, crawl):
    site = serve({"/": page(links=["a?utm_source=x", "a?id=1&PHPSESSID=9f", "a"])})
    site.routes |= {"/a": page(), "/a?id=1": page()}
    assert crawl(site.url).names == ["", "a", "a?id=1"]


def test_only_the_best_version_is_fetched_unless_it_fails(serve, crawl):
    images = (f'<img src="{n}-s.jpg" srcset="{n}-m.jpg 800w, {n}-l.jpg 1600w" alt="A barn">' for n in "ab")
    site = serve({"/": "".join(images), "/a-l.jpg": b"a", "/b-m.jpg": b"b"})
    found = crawl(site.url)
    assert [image.url.rpartition("/")[2] for image in found.images] == ["a-l.jpg", "b-m.jpg"]
    assert sorted(path for path in site.paths if "jpg" in path) == ["/a-l.jpg", "/b-l.jpg", "/b-m.jpg"]


def test_a_picture_without_bytes_is_kept_and_counted(serve, crawl):
    found = crawl(serve({"/": page("lost.jpg", "error.jpg"), "/error.jpg": page()}).url)
    assert [image.sha256 for image in found.images] == [None, None]
    assert found.reasons == {("image", "HTTP 404"): 1, ("image", "not an image"): 1}


def test_an_image_that_many_pages_lack_is_counted_for_each_and_listed_once(serve, crawl):
    found = crawl(serve(dict.fromkeys(["/", "/a", "/b"], page("lost.jpg", links="ab"))).url)
    assert sorted(drop.routine for drop in found.drops) == [False, True, True]


def test_a_picture_inside_the_page_needs_no_request(serve, crawl):
    site = serve(
        {"/": page(f"data:image/jpeg;base64,{base64.b64encode(photo(1)).decode()}", caption="Hills.")}
    )
    assert [image.sha256 for image in crawl(site.url).images] == [digest(photo(1))]
    assert site.paths == ["/robots.txt", "/"]


def test_no_pixels_requests_no_image(serve, crawl):
    site = serve({"/": page("x.jpg")})
    assert len(crawl(site.url, pixels=False).images) == 1
    assert "/x.jpg" not in site.paths


def test_the_header_charset_is_used(serve, crawl):
    site = serve({"/": reply("<p>Москва".encode("cp1251"), Content_Type="text/html; charset=windows-1251")})
    found = crawl(site.url)
    assert "Москва" in found.blobs.html(found.pages[f"{site.url}/"].html)


@pytest.mark.parametrize("depth", [0, None])
def test_a_copy_gives_way_to_its_canonical_page(serve, crawl, depth):
    body = page("x.jpg", head=canonical("/story"))
    site = serve({"/story?print=1": body, "/story": body, "/x.jpg": b"x"})
    found = crawl(f"{site.url}/story?print=1", depth=depth)
    assert found.names == ["story"]
    assert site.paths.count("/story") == 1


def test_a_copy_that_opts_out_does_not_give_way_to_a_page_that_does_not(serve, crawl):
    site = serve({"/story": page("x.jpg"), "/x.jpg": b"x"})
    site.routes["/copy"] = page("x.jpg", head=canonical("/story") + '<meta name="robots" content="noai">')
    assert crawl(f"{site.url}/copy").pages[f"{site.url}/copy"].no_ai


@pytest.mark.parametrize("targets", [("/1", "/1"), ("/2", "/1"), ("/missing", "/missing")])
@pytest.mark.parametrize("second", ["a.jpg", "b.jpg"])
def test_a_false_canonical_loses_no_picture(serve, crawl, targets, second):
    site = serve({"/1": page("a.jpg", links=["/2"], head=canonical(targets[0]))})
    site.routes["/2"] = page(second, head=canonical(targets[1]))
    found = crawl(f"{site.url}/1", pixels=False)
    assert {image.url.rpartition("/")[2] for image in found.images} == {"a.jpg", second}
    assert set(Counter(site.paths).values()) == {1}


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (reply(status=404), "HTTP 404"),
        (reply(status=500), "HTTP 500"),
        (redirect("/missing"), "HTTP 404"),
        (redirect("/broken"), "HTTP 500"),
        (redirect("/"), "redirect loop"),
        (redirect("/login?next=/"), "asks for a login"),
        (redirect("/oauth2/authorize"), "asks for a login"),
        (redirect("file:///page.html"), "HTTP 302"),
        (photo(1), "not a page"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_named_page_that_cannot_be_read_is_a_failed_source(serve, crawl, answer, reason):
    site = serve({"/": answer, "/broken": reply(status=500), "/login?next=/": "<input type=password>"})
    site.routes["/oauth2/authorize"] = "<input type=email><a href=/help>Help</a>"
    assert crawl(site.url).reasons == {("source", reason): 1}

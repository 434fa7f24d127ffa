"""Whole runs of the pipeline, twice over a site that changes in between, on both back ends."""

import os
import shutil
from functools import partial

import pytest

import cutline
from cutline_common.blobs import digest
from cutline_common.index import open_index
from tests.support import fetching
from tests.support.awkward_server import hang_up, redirect, reply, text
from tests.support.fetching import write
from tests.support.fleet import Fleet
from tests.support.sites import photo

page = partial(fetching.page, caption="A heron waits beside the harbour, as seen in {}.")
LOGIN_FORM = "<html><form><input name=user><input type=password></form>"


@pytest.fixture
def index(place):
    with cutline.Index(place) as opened:
        yield opened


@pytest.fixture
def folder_index(tmp_path):
    """For what the fetcher decides alone, where one back end is proof enough."""
    with cutline.Index(tmp_path / "index") as opened:
        yield opened


def pictures(index):
    return {hit.url.rpartition("/")[2].removesuffix(".jpg"): hit for hit in index.search(limit=100)}


def album(serve, names):
    """A front page, and a page `/name` that shows `/name.jpg` for each name."""
    site = serve({"/": page(links=names)})
    for seed, name in enumerate(names):
        site.routes |= {f"/{name}": page(f"/{name}.jpg"), f"/{name}.jpg": photo(seed)}
    return site


def test_an_unchanged_site_sends_no_image_again(serve, folder_index):
    index = folder_index
    site = album(serve, ["a", "bare", "hop"])
    site.routes["/bare.jpg"] = reply(photo(7), validators=False)
    site.routes |= {"/hop.jpg": redirect("/end.jpg"), "/end.jpg": photo(8)}
    index.add(site.url)
    before = {name: (hit.id, hit.sha256, hit.caption) for name, hit in pictures(index).items()}
    site.sent.clear()
    index.add(site.url)
    assert site.sent == []
    assert {name: (hit.id, hit.sha256, hit.caption) for name, hit in pictures(index).items()} == before
    index.add(site.url, keep_originals=True)
    assert sorted(site.sent) == ["/a.jpg", "/bare.jpg", "/end.jpg"]


def test_an_image_without_validators_is_fetched_again_when_its_page_changes(serve, folder_index):
    site = album(serve, ["a"])
    for seed in (1, 2):
        site.routes |= {"/a": page("/a.jpg") + f"Week {seed}", "/a.jpg": reply(photo(seed), validators=False)}
        folder_index.add(site.url)
        assert pictures(folder_index)["a"].sha256 == digest(photo(seed))


def test_a_barred_picture_stays_out_while_its_host_is_down(serve, folder_index):
    host = serve({"/robots.txt": text("User-agent: *\nDisallow: /private"), "/open.jpg": photo(1)})
    host.routes["/unlisted.jpg"] = reply(photo(2), X_Robots_Tag="noindex")
    shown = [f"{host.url}/{name}.jpg" for name in ("open", "private", "unlisted")]
    site = serve({"/": page(*shown)})
    folder_index.add(site.url)
    host.routes["/robots.txt"] = reply(status=503)
    site.routes["/"] = page(f"{host.url}/new.jpg", *shown)
    for _ in range(2):
        folder_index.add(site.url)
        assert set(pictures(folder_index)) == {"open", "new"}


def test_an_image_that_redirects_to_a_forbidden_login_stays_and_one_that_moves_there_goes(
    serve, folder_index
):
    site = album(serve, ["a", "b"])
    site.routes["/robots.txt"] = text("User-agent: *\nDisallow: /members")
    folder_index.add(site.url)
    site.routes |= {"/a.jpg": redirect("/members/login?next=/a.jpg"), "/b.jpg": redirect("/members/b.jpg")}
    folder_index.add(site.url)
    assert {name: hit.sha256 for name, hit in pictures(folder_index).items()} == {"a": digest(photo(0))}


def test_noai_on_a_redirect_marks_the_picture(serve, folder_index):
    site = album(serve, ["a", "b"])
    site.routes |= {"/a.jpg": reply(status=302, Location="/end", X_Robots_Tag="noai"), "/end": photo(5)}
    folder_index.add(site.url)
    assert {name: hit.no_ai for name, hit in pictures(folder_index).items()} == {"a": True, "b": False}


def test_images_that_redirect_to_one_old_file_do_not_get_each_others_pixels(serve, folder_index):
    site = album(serve, ["a", "b"])
    folder_index.add(site.url)
    site.routes |= {"/a.jpg": redirect("/old"), "/b.jpg": redirect("/old"), "/old": reply(status=304)}
    folder_index.add(site.url)
    assert {hit.sha256 for hit in pictures(folder_index).values()} == {digest(photo(0)), digest(photo(1))}


@pytest.fixture
def workers_index(redis_url, opensearch_place, tmp_path):
    with (
        Fleet(redis_url, opensearch_place, tmp_path) as fleet,
        cutline.Index(opensearch_place, broker=redis_url) as opened,
    ):
        fleet.start()
        yield opened


def test_each_kind_of_change_on_one_machine(serve, folder_index):
    check_each_kind_of_change(serve, folder_index)


def test_changes_and_an_expired_login_on_workers_and_opensearch(serve, workers_index):
    site, before = check_each_kind_of_change(serve, workers_index)
    site.routes, site.fallback = {"/": site.routes["/"]}, reply(status=403)
    status = workers_index.add(site.url)
    assert set(pictures(workers_index)) == set(before)
    assert "locked out" in {tally.reason for tally in status.skipped}


def check_each_kind_of_change(serve, index):
    stay = ["same", "reworded", "replaced", "moved", "down", "dropped", "image-down", "unlinked"]
    leave = [
        "deleted",
        "gone",
        "barred",
        "image-barred",
        "noindex",
        "emptied",
        "refused",
        "merged",
        "vanished",
    ]
    site = album(serve, stay + leave)
    index.add(site.url)
    before = pictures(index)
    assert set(before) == {*stay, *leave}
    site.routes |= {
        "/": page(links=[name for name in stay + leave if name not in ("unlinked", "vanished")]),
        "/robots.txt": text("User-agent: *\nDisallow: /barred$\nDisallow: /image-barred.jpg"),
        "/reworded": page("/reworded.jpg", caption="A kingfisher dives from the old bridge."),
        "/replaced.jpg": photo(99),
        "/moved": redirect("/new-home", 301),
        "/new-home": page("/moved.jpg"),
        "/down": reply(status=500),
        "/dropped": hang_up,
        "/image-down.jpg": reply(status=502),
        "/deleted": reply(status=404),
        "/gone": reply(status=410),
        "/noindex": page("/noindex.jpg", head='<meta name="robots" content="noindex">'),
        "/emptied": page(),
        "/refused": reply(status=403),
        "/merged": redirect("/"),
        "/vanished": reply(status=404),
    }
    site.sent.clear()
    index.add(site.url)
    assert sorted(path for path in site.sent if path.endswith(".jpg")) == ["/moved.jpg", "/replaced.jpg"]
    after = pictures(index)
    assert set(after) == set(stay)
    assert [hit.url for hit in index.search("kingfisher")] == [f"{site.url}/reworded.jpg"]
    assert after["replaced"].sha256 == digest(photo(99))
    assert after["moved"].pages == (f"{site.url}/new-home",)
    assert after["image-down"].sha256 == before["image-down"].sha256
    return site, after


def test_an_outage_an_expired_login_or_a_short_run_removes_nothing(serve, folder_index):
    index = folder_index
    site = album(serve, ["a", "b", "c"])
    index.add(site.url)
    healthy, public = site.routes, {"/": site.routes["/"], "/login": LOGIN_FORM}

    def to_login(handler):
        login = handler.path.startswith("/login")
        (reply(LOGIN_FORM) if login else redirect(f"/login{handler.path}"))(handler)

    for routes, fallback in [
        ({"/robots.txt": reply(status=500)}, reply(status=404)),
        ({}, reply(status=401)),
        ({}, to_login),
        ({}, reply("<title>Sorry</title><h1>We are down for maintenance</h1>")),
        ({}, reply("<title>One moment, please</title><script>check()</script>")),
        ({}, reply('<html><meta http-equiv="refresh" content="0; url=/login">')),
        (public, to_login),
        (public, reply(status=403)),
        (public, reply(LOGIN_FORM)),
    ]:
        site.routes, site.fallback = routes, fallback
        index.add(site.url)
        assert set(pictures(index)) == {"a", "b", "c"}
    site.routes, site.fallback = {"/": healthy["/"]}, reply(status=404)
    index.add(site.url, depth=0)
    index.add(site.url, max_pages=1)
    assert set(pictures(index)) == {"a", "b", "c"}


def test_pages_that_go_blank_while_the_front_page_stands_lose_their_pictures(serve, folder_index):
    site = album(serve, ["a", "b"])
    folder_index.add(site.url)
    site.routes |= dict.fromkeys(["/a", "/b"], "<title>Withdrawn</title><p>Nothing is here.")
    folder_index.add(site.url)
    assert not pictures(folder_index)


def test_a_page_that_only_speaks_of_an_outage_loses_its_picture(serve, folder_index):
    site = album(serve, ["a", "b"])
    story = "<p>The old pier was built of larch in a single summer, and has stood through many storms since."
    site.routes["/a"] += story
    folder_index.add(site.url)
    site.routes["/a"] = f"{page()}<p>This photograph is temporarily unavailable.{story}"
    folder_index.add(site.url)
    assert set(pictures(folder_index)) == {"b"}


def test_a_notice_inside_the_template_of_every_page_removes_nothing(serve, folder_index):
    site = album(serve, ["a", "b"])
    menu = "<p>Home, albums, portraits, landscapes, prints, news, about us, contact, terms, privacy, search"
    for path in ("/a", "/b"):
        site.routes[path] += menu
    folder_index.add(site.url)
    site.routes |= dict.fromkeys(["/a", "/b"], f"{page()}<p>No database connection.{menu}")
    folder_index.add(site.url)
    assert set(pictures(folder_index)) == {"a", "b"}


def test_pages_that_opt_out_as_they_refresh_lose_their_pictures(serve, folder_index):
    site = album(serve, ["a", "b"])
    folder_index.add(site.url)
    alias = page(head='<meta name="robots" content="noindex"><meta http-equiv="refresh" content="0; url=/">')
    site.routes |= dict.fromkeys(["/a", "/b"], alias)
    folder_index.add(site.url)
    assert not pictures(folder_index)


def test_a_new_session_timeout_on_text_pages_is_no_lockout(serve, folder_index):
    site = album(serve, ["a", "b"])
    site.routes |= {"/": page(links=["a", "b", "terms", "contact"]), "/terms": page(), "/contact": page()}
    folder_index.add(site.url)
    timeout = page(head='<meta http-equiv="refresh" content="1800; url=/">')
    site.routes |= {"/terms": timeout, "/contact": timeout, "/a": redirect("/")}
    folder_index.add(site.url)
    assert set(pictures(folder_index)) == {"b"}


def listing(site, *names):
    """Give the site a sitemap that lists these pictures for `/a`."""
    images = "".join(f"<image><loc>{site.url}/{name}.jpg</loc></image>" for name in names)
    sitemap = f"<urlset><url><loc>{site.url}/a</loc>{images}</url></urlset>"
    site.routes |= {"/robots.txt": text(f"Sitemap: {site.url}/map.xml"), "/map.xml": text(sitemap)}
    site.routes["/z.jpg"] = photo(9)
    return site


@pytest.mark.parametrize("source", ["/", "/map.xml"])
def test_listed_pictures_outlast_a_sitemap_that_is_not_read(serve, folder_index, source):
    site = listing(album(serve, ["a"]), "a", "z")
    folder_index.add(site.url + source)
    folder_index.add(site.url + source, depth=1)
    assert set(pictures(folder_index)) == {"a", "z"}
    for failure in (reply(status=500), reply(status=403), text("<urlset><url><loc>"), LOGIN_FORM):
        site.routes["/map.xml"] = failure
        folder_index.add(site.url + source)
        assert set(pictures(folder_index)) == {"a", "z"}
    site.routes["/a"] = page()
    folder_index.add(site.url + source)
    assert set(pictures(folder_index)) == {"z"}
    folder_index.add(listing(site).url + source)
    assert not pictures(folder_index)


@pytest.mark.parametrize("deleted", ["/map.xml", "/robots.txt"])
def test_listed_pictures_go_with_their_sitemap(serve, folder_index, deleted):
    site = listing(album(serve, ["a"]), "z")
    folder_index.add(site.url)
    del site.routes[deleted]
    folder_index.add(site.url)
    assert set(pictures(folder_index)) == {"a"}


def test_an_empty_sitemap_has_not_failed(serve, folder_index):
    site = listing(album(serve, ["a"]), "z")
    folder_index.add(site.url)
    site.routes["/map.xml"] = text("<urlset></urlset>")
    folder_index.add(site.url)
    assert set(pictures(folder_index)) == {"a"}


def test_a_page_with_only_listed_pictures_does_not_hide_a_stand_in(serve, folder_index):
    site = listing(album(serve, ["a", "b", "c"]), "z")
    site.routes["/a"] = page()
    folder_index.add(site.url)
    site.routes |= dict.fromkeys(["/", "/a", "/b", "/c"], "<title>One moment</title><script>check()</script>")
    for _ in range(2):
        folder_index.add(site.url)
        assert set(pictures(folder_index)) == {"b", "c", "z"}


def test_a_page_that_goes_blank_keeps_what_its_sitemap_lists(serve, folder_index):
    site = listing(album(serve, ["a", "b"]), "z")
    folder_index.add(site.url)
    site.routes["/a"] = "<title>Slide show</title><script>show()</script>"
    folder_index.add(site.url)
    assert set(pictures(folder_index)) == {"b", "z"}


def test_listed_pictures_do_not_hide_a_login_form_or_a_notice(serve, folder_index):
    site = listing(album(serve, ["a", "b"]), "a", "z")
    folder_index.add(site.url)
    for stand_in in (LOGIN_FORM, "<title>Sorry</title><h1>We are down for maintenance</h1>"):
        site.routes |= dict.fromkeys(["/a", "/b"], stand_in)
        folder_index.add(site.url)
        assert "heron" in pictures(folder_index)["a"].caption


def test_a_site_that_moves_as_a_whole_leaves_no_old_address(serve, folder_index):
    index = folder_index
    old, new = album(serve, ["a", "b"]), album(serve, ["a", "b"])
    index.add(old.url)
    old.routes, old.fallback = {}, lambda handler: redirect(new.url + handler.path, 301)(handler)
    index.add(old.url)
    assert sorted(hit.pages for hit in pictures(index).values()) == [(f"{new.url}/a",), (f"{new.url}/b",)]


def test_what_was_removed_is_not_requested_again(serve, place, index):
    site = album(serve, ["a", "b", "c"])
    index.add(site.url)
    with open_index(place) as opened:
        opened.remove(f"{site.url}/a")
        opened.remove(f"{site.url}/b.jpg")
    site.requests.clear()
    index.add(site.url)
    assert set(pictures(index)) == {"c"}
    assert not {"/a", "/a.jpg", "/b.jpg"} & set(site.paths)


def test_a_recrawl_of_a_list_sends_the_login_to_no_other_host(serve, folder_index, tmp_path):
    index = folder_index
    other = album(serve, ["a"])
    site = serve({"/out": redirect(f"{other.url}/a")})
    listing = write(tmp_path, {"urls.txt": f"{site.url}/out"}) / "urls.txt"
    index.add(listing)
    site.routes.clear()
    index.add(listing, headers={"Cookie": "key=secret"})
    assert site.requests[-1].headers["Cookie"] == "key=secret"
    assert not any("Cookie" in request.headers for request in other.requests)


def test_a_folder_follows_its_files(index, tmp_path):
    files = {f"{name}.html": page(f"/{name}.jpg") for name in "ab"} | {"a.jpg": photo(1), "b.jpg": photo(2)}
    folder = write(tmp_path / "site", files)
    index.add(folder)
    assert pictures(index)["a"].url == (folder / "a.jpg").as_uri()
    (folder / "b.html").unlink()
    index.add(folder)
    assert set(pictures(index)) == {"a"}
    shutil.rmtree(folder)
    folder.mkdir()
    assert index.add(folder).unread_sources
    assert set(pictures(index)) == {"a"}
    os.utime(write(folder, files) / "b.html", (0, 86400))
    index.add(folder)
    assert set(pictures(index)) == {"a", "b"}


def test_a_new_base_url_leaves_no_old_address(folder_index, tmp_path):
    folder = write(tmp_path / "site", {"a.html": page("a.jpg"), "a.jpg": photo(1)})
    folder_index.add(folder)
    assert not folder_index.add(folder, base_url="https://museum.test/").problems
    assert pictures(folder_index)["a"].pages == ("https://museum.test/a.html",)


def test_a_login_box_on_every_page_is_no_login_wall(serve, folder_index):
    site = album(serve, ["a", "b"])
    for name in "ab":
        site.routes["/"] = page(f"/{name}.jpg") + LOGIN_FORM
        folder_index.add(site.url)
        assert set(pictures(folder_index)) == {name}

import gzip
from contextlib import suppress
from xml.sax.saxutils import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cutline_common.errors import RefusedError
from cutline_common.page import read_page
from cutline_fetcher.sitemaps import sitemap_entries
from cutline_fetcher.url_lists import list_entries
from tests.support.awkward_server import redirect, reply, text
from tests.support.fetching import page, write

quick = settings(max_examples=40, derandomize=True, deadline=None)
A, B = "https://a.test/1", "https://a.test/w_2,h_3/b?x=1&y=2"


def sitemap(*urls, tag="url", extra=""):
    root = "urlset" if tag == "url" else "sitemapindex"
    entries = "".join(f"<{tag}><loc>{url}</loc>{extra}</{tag}>\n" for url in urls)
    spaces = 'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:image="urn:images"'
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<{root} {spaces}>\n{entries}</{root}>'


@pytest.mark.parametrize(
    "data",
    [
        sitemap(A, escape(B)).encode(),
        sitemap(f"\n {A} ", f"<![CDATA[{B}]]>").encode("utf-8-sig"),
        f"\n\n{sitemap(A, B)}".encode(),
        sitemap(A, B).replace("UTF-8", "UTF-16").encode("utf-16"),
    ],
    ids=["clean", "CDATA", "bare ampersand", "UTF-16"],
)
def test_sitemaps_as_sites_write_them(data):
    assert [entry.address for entry in sitemap_entries(data)] == [A, B]


def test_a_sitemap_reads_no_entity(tmp_path):
    secret = write(tmp_path, {"secret": "hidden"}) / "secret"
    data = f'<!DOCTYPE urlset [<!ENTITY x SYSTEM "{secret.as_uri()}">]>'
    data += "<urlset><url><loc>&x;</loc></url></urlset>"
    assert [entry.address for entry in sitemap_entries(data.encode())] == ["&x;"]


@pytest.mark.parametrize(
    "content",
    [
        f"{A}\n{B}",
        f"Pages to index\r\n\r\n# a comment\r\n  {A}  \r\n{B}\r\n",
        f"url\n{A}\n{B}\n",
        f'Export\nTitle,Image,Page URL\nOne,https://a.test/x.jpg,{A}\n,,\n"Two, too",,"{B}"\n',
        f"id;URL\n1;{A}\n2;{B}\n",
        f'{A},First page\n"{B}",Second\n',
        f"- {A}\n- {B}",
        f"{A} {B}",
        f"{A}; {B}",
        f"1\t{A}\n2\t{B}\n",
        f"First;{A}\nSecond;{B}\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_lists_as_people_save_them(content, encoding):
    assert [entry.address for entry in list_entries(content.encode(encoding))] == [A, B]


@quick
@given(
    st.lists(
        st.from_regex(r"https://a\.test/[a-z0-9]{1,8}(,[a-z]{1,3}/[a-z]{1,3})?", fullmatch=True), min_size=1
    )
)
def test_a_plain_list_and_a_sitemap_give_back_their_addresses(urls):
    assert [entry.address for entry in list_entries("\n".join(urls).encode())] == urls
    assert [entry.address for entry in sitemap_entries(sitemap(*urls).encode())] == urls


@quick
@given(st.integers(0, 250), st.binary(max_size=20))
def test_damage_is_refused_or_read_but_never_crashes(place, noise):
    for entries, clean in ((sitemap_entries, sitemap(A, B)), (list_entries, f'url,x\n{A},1\n"{B}",2\n')):
        with suppress(RefusedError):
            assert len(list(entries(clean.encode()[:place] + noise + clean.encode()[place:]))) < 25


def test_listed_pages_are_not_crawled_unless_a_depth_is_given(serve, crawl, tmp_path):
    site = serve({"/a": page(links=["b"]), "/b": page()})
    listing = write(tmp_path, {"urls.txt": f"{site.url}/a\nnonsense\n"}) / "urls.txt"
    found = crawl(listing)
    assert found.names == ["a"]
    assert [(drop.reason, drop.detail) for drop in found.drops] == [
        ("not a web address", f"{listing}, line 2")
    ]
    assert crawl(listing, depth=1).names == ["a", "b"]


def test_a_sitemap_index_with_gzip_text_redirects_and_a_loop(serve, crawl):
    site = serve({"/a": page(), "/b": page()})
    parts = (f"{site.url}/{name}" for name in ("old.xml", "two.txt", "index.xml"))
    site.routes |= {"/index.xml": text(sitemap(*parts, tag="sitemap")), "/old.xml": redirect("/one.xml.gz")}
    site.routes["/one.xml.gz"] = reply(
        gzip.compress(sitemap(f"{site.url}/a").encode()), Content_Type="application/gzip"
    )
    site.routes["/two.txt"] = text(f"{site.url}/b")
    found = crawl(f"{site.url}/index.xml")
    assert (found.names, found.drops) == (["a", "b"], [])
    assert len(site.paths) == len(set(site.paths))


def test_robots_names_a_sitemap_whose_pictures_join_their_page(serve, crawl):
    site = serve({"/": page(links=["gallery"]), "/gallery": page(), "/orphan": page(), "/x.jpg": b"x"})
    caption = "<image:caption>Owl &lt;/script></image:caption>"
    image = f"<image:image><image:loc>{site.url}/x.jpg</image:loc>{caption}</image:image>"
    listed = sitemap(f"{site.url}/gallery", f"{site.url}/orphan", "http://other.test/", extra=image)
    site.routes |= {"/robots.txt": text("Sitemap: /map.xml"), "/map.xml": text(listed, "text/xml")}
    found = crawl(site.url)
    gallery = found.pages[f"{site.url}/gallery"]
    assert (found.names, found.reasons) == (["", "gallery", "orphan"], {("page", "on another site"): 1})
    assert gallery.images[0].sha256
    assert read_page(found.blobs.html(gallery.html), gallery.url).images[0].described == "Owl"
    assert crawl(site.url, depth=1).names == crawl(site.url, max_pages=2).names == ["", "gallery"]


def test_the_start_page_gets_its_listed_pictures_too(serve, crawl):
    site = serve({"/": redirect("/home"), "/home": page(links=["a"]), "/a": page(), "/x.jpg": b"x"})
    image = f"<image:image><image:loc>{site.url}/x.jpg</image:loc></image:image>"
    site.routes["/map.xml"] = text(sitemap(f"{site.url}/home", extra=image), "text/xml")
    site.routes["/robots.txt"] = text("Sitemap: /map.xml")
    found = crawl(site.url)
    assert (found.names, found.drops) == (["a", "home"], [])
    assert found.pages[f"{site.url}/home"].images[0].sha256
    assert len(site.paths) == len(set(site.paths))
    assert crawl(f"{site.url}/map.xml").names == ["home"]


def test_a_cut_off_sitemap_gives_what_it_has_and_fails_as_a_source(serve, crawl, tmp_path):
    site = serve({"/a": page()})
    found = crawl(write(tmp_path, {"map.xml": sitemap(f"{site.url}/a", A)[:-30]}) / "map.xml")
    assert (found.names, found.reasons) == (["a"], {("source", "damaged sitemap"): 1})


def test_endless_sitemaps_end(serve, crawl):
    site = serve()
    site.fallback = lambda handler: text(sitemap(f"{site.url}{handler.path}x", tag="sitemap"))(handler)
    assert crawl(f"{site.url}/map").reasons[("page", "too many sitemaps")] == 1

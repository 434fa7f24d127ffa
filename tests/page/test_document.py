import codecs

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cutline_common.errors import RefusedError
from cutline_common.page import decode_html, markup, read_page
from cutline_common.page.versions import parse_srcset
from cutline_common.urls import file_name, host_of, resolve, site_of

URL = "https://example.org/a/page.html"
JAPANESE = "富士山の写真です。朝の光の中で撮影しました。"


@pytest.mark.parametrize(
    ("data", "content_type", "text"),
    [
        (b"<meta charset=iso-8859-1>\x93caf\xe9\x94", None, "“café”"),
        (b"<meta charset=shift_jis>" + JAPANESE.encode("shift_jis"), None, JAPANESE),
        ("北京的照片".encode("gb2312"), "text/html; charset=GB2312", "北京的照片"),
        (JAPANESE.encode("shift_jis"), None, JAPANESE),
        ("Le café près du château".encode("cp1252"), None, "Le café près du château"),
        ("北京的照片".encode("gb2312"), None, "北京的照片"),
        ("Вид на Кремль с реки".encode("koi8_r"), None, "Вид на Кремль с реки"),
        ("Le café près du thé".encode()[:-1], None, "Le café près du th�"),
        (codecs.BOM_UTF8 + "<meta charset=latin1>café".encode(), None, "café"),
        ("<p>café".encode("utf-16"), "text/html", "café"),
        ("<meta charset=utf-8>café ".encode() + b"\xc3 noir", None, "café � noir"),
        (b'<?xml version="1.0" encoding="iso-8859-1"?><p>caf\xe9', None, "café"),
        (b"<p>cut off<meta", None, "cut off"),
        (b"<p>ca\0f<wbr>e", None, "cafe"),
    ],
)
def test_the_text_is_what_a_browser_shows(data, content_type, text):
    assert markup.text_of(read_page(decode_html(data, content_type), URL).root) == text


def test_all_that_is_shown_is_in_the_body_in_order():
    page = read_page("<title>T</title><figure>a</figure><p>b</p></body>c<p>d</p></html><p>e", URL)
    assert markup.text_of(page.root.find("body")) == "abcde"


@pytest.mark.parametrize("count", [600, 5000])
def test_unclosed_fonts_lose_no_picture(count):
    html = "".join(f"<font size=2><img src={number}.jpg>" for number in range(count))
    assert len(read_page(html, URL).images) == count


@pytest.mark.parametrize("earlier_errors", [0, 500])
def test_too_deep_markup_is_refused(earlier_errors):
    with pytest.raises(RefusedError, match="markup too deep"):
        read_page("<p>" + "</b>" * earlier_errors + "<div>" * 100_000 + "<img src=a.jpg>", URL)


def test_too_large_a_page_is_refused(monkeypatch):
    monkeypatch.setattr(markup, "MAX_BYTES", 100)
    with pytest.raises(RefusedError, match="page too large"):
        read_page("x" * 101, URL)


def test_an_address_is_needed():
    with pytest.raises(RefusedError, match="not an http"):
        read_page("<img src=a.jpg>", "page.html")


def test_links():
    page = read_page(
        "<frameset><frame src=menu.html></frameset><a href='b.html#x'>b</a><a href=b.html>b</a>"
        "<a href=c.html rel='NoFollow ugc'>c</a><a href=mailto:a@example.org>d</a><a name=e></a>"
        "<map><area href=/f></map><a href=g.jpg>g</a>",
        URL,
    )
    assert page.links == tuple(f"https://example.org/{path}" for path in ("a/menu.html", "a/b.html", "f"))
    assert [image.urls for image in page.images if image.is_link] == [("https://example.org/a/g.jpg",)]


def test_the_head():
    page = read_page(
        "<html lang=pt-BR><title> A\n title </title><link rel=Canonical href=/c>"
        "<meta http-equiv=Refresh content=\"0; URL='next.html'\"><meta name=ROBOTS content='None, noai'>"
        "<meta name=otherbot content=noimageindex>",
        URL,
    )
    assert (page.title, page.language, page.canonical) == ("A title", "pt", "https://example.org/c")
    assert page.refresh == "https://example.org/a/next.html"
    assert page.robots == {"none", "noindex", "nofollow", "noai"}


def test_directives_that_only_look_like_others():
    page = read_page(
        "<meta name=robots content='max-image-preview: none'><meta http-equiv=refresh content=300>"
        "<svg><title>Menu</title></svg>",
        URL,
    )
    assert (page.robots, page.refresh, page.title) == ({"max-image-preview:none"}, None, None)


def test_urls():
    assert resolve("file:///site/a.html", "../b.jpg#x") == "file:///b.jpg"
    assert resolve("file:///site/a.html", "//cdn.example/b.jpg") == "https://cdn.example/b.jpg"
    assert resolve(URL, "file:///etc/passwd") is None
    assert resolve(URL, "http://[bad") is None
    assert (host_of("http://WWW.Example.org:81/"), host_of("nothing")) == ("www.example.org", "")
    assert site_of("http://www.example.org/") == "example.org"
    assert file_name("http://example.org/a/caf%C3%A9.jpg?x=/y#z") == "café.jpg"


@given(
    st.lists(st.tuples(st.from_regex(r"[a-z/][a-z,/]{0,8}[a-z]", fullmatch=True), st.integers(1, 9999))),
    st.sampled_from([",", ", ", " ,\n"]),
)
def test_a_srcset_gives_back_its_entries(entries, separator):
    srcset = separator.join(f"{url} {width}w" for url, width in entries)
    assert list(parse_srcset(srcset)) == [(url, width, "w") for url, width in entries]


TAGS = "img a noscript picture source div figure figcaption head body html meta base area input amp-img title"
ATTRIBUTES = "src href srcset data-src alt width style content type class"
VALUES = [
    "a.jpg",
    "b.gif 2x,",
    "/",
    "//",
    "blank.gif",
    "1",
    "image",
    "background:url(",
    "file:///a.png",
    "\x01",
]
start_tags = st.builds(
    lambda tag, attributes: f"<{tag} {' '.join(f'{name}={value!r}' for name, value in attributes)}>",
    st.sampled_from(TAGS.split()),
    st.lists(
        st.tuples(st.sampled_from(ATTRIBUTES.split()), st.sampled_from(VALUES) | st.text(max_size=4)),
        max_size=3,
    ),
)
soup = st.lists(start_tags | st.sampled_from(TAGS.split()).map("</{}>".format) | st.text(max_size=3)).map(
    "".join
)


@given(soup)
def test_any_markup_gives_numbered_pictures_on_the_web(html):
    page = read_page(html, URL)
    assert [image.position for image in page.images] == list(range(len(page.images)))
    assert all(image.urls and len(set(image.urls)) == len(image.urls) for image in page.images)
    urls = [*page.links, *(url for image in page.images for url in image.urls)]
    assert all(url.startswith(("http://", "https://")) for url in urls)

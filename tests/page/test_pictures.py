import base64
import json

import pytest

from cutline_common.page import read_page

SITE = "https://example.org"
GIF = "data:image/gif;base64,R0lGODlhAQABAAAAACw="


def pictures(html):
    return [image for image in read_page(html, f"{SITE}/page.html").images if not image.furniture]


def files(html):
    return [[url.removeprefix(f"{SITE}/") for url in image.urls] for image in pictures(html)]


ONE_PICTURE = {
    "plain": ("<IMG SRC=a.JPG>", ["a.JPG"]),
    "data URI": (f'<img src="{GIF}" data-src="a.jpg">', ["a.jpg"]),
    "named stand-in": ('<img src="blank.gif" data-lazy-src="a.jpg" width=1 height=1>', ["a.jpg"]),
    "unnamed stand-in": ('<img src="x.gif" data-original="a.jpg">', ["a.jpg", "x.gif"]),
    "lazy srcset": (f'<img src="{GIF}" data-srcset="s.jpg 300w, l.jpg 900w">', ["l.jpg", "s.jpg"]),
    "lazy without extension": ('<img data-src="/media/7">', ["media/7"]),
    "lazy and relative": (f'<img src="{GIF}" data-src="show.php?id=7">', ["show.php?id=7"]),
    "sized by its style": ('<img src=a.jpg width=0 height=0 style="width:100%;height:auto">', ["a.jpg"]),
    "GUID": ("<img src={3F2504E0-4F89}.jpg>", ["%7B3F2504E0-4F89%7D.jpg"]),
    "IIIF src": (
        '<img src="/full/400,/0/default.jpg" srcset="/full/800,/0/default.jpg 800w">',
        ["full/800,/0/default.jpg", "full/400,/0/default.jpg"],
    ),
    "Open Graph in capitals": ('<meta property="OG:IMAGE" content="/a.jpg">', ["a.jpg"]),
    "JSON-LD with a charset": (
        '<script type="application/LD+json;charset=utf-8">{"@type":"ImageObject","url":"a.jpg"}</script>',
        ["a.jpg"],
    ),
    "other attributes": ('<img src=a.jpg data-image-title="b.jpg" data-permalink="/b">', ["a.jpg"]),
    "thumbnail attribute": ("<img src=a.jpg data-thumb=b.jpg>", ["a.jpg", "b.jpg"]),
    "thumbnail by size": ("<img src=a.jpg data-src=a-150x150.jpg>", ["a.jpg", "a-150x150.jpg"]),
    "thumbnail by name": ("<img src=a.jpg data-src=thumbs/a.jpg>", ["a.jpg", "thumbs/a.jpg"]),
    "large by name": ("<img src=a_large.jpg data-src=a.jpg>", ["a_large.jpg", "a.jpg"]),
    "zoom attribute": ("<img src=a.jpg data-zoom-image=b.jpg>", ["b.jpg", "a.jpg"]),
    "density": ('<img src=a.jpg srcset="b.jpg 2x">', ["b.jpg", "a.jpg"]),
    "commas in srcset": (
        '<img srcset="/full/400,/0/default.jpg 400w,/full/800,/0/default.jpg 800w">',
        ["full/800,/0/default.jpg", "full/400,/0/default.jpg"],
    ),
    "srcset without descriptor": ('<img srcset="a.jpg, b.jpg 2x">', ["b.jpg", "a.jpg"]),
    "picture": (
        '<picture><source srcset="l.webp 2000w"><source srcset="m.webp 1000w"><img src=s.jpg></picture>',
        ["l.webp", "m.webp", "s.jpg"],
    ),
    "picture with closed sources": (
        '<picture><source srcset="l.webp 2x"/><img src=s.jpg></picture>',
        ["l.webp", "s.jpg"],
    ),
    "picture without img": ('<picture><source srcset="a.webp"></picture>', ["a.webp"]),
    "noscript after": (f'<p><img src="{GIF}"><noscript><img src=a.jpg></noscript>', ["a.jpg"]),
    "noscript before": (
        "<p><noscript><img src=a.jpg></noscript><img src=spacer.gif data-src=a.jpg>",
        ["a.jpg"],
    ),
    "noscript after a stand-in": (
        "<p><img src=loading.gif width=1><noscript><img src=a.jpg></noscript>",
        ["a.jpg"],
    ),
    "noscript alone": ("<p><noscript><img src=a.jpg></noscript>", ["a.jpg"]),
    "linked thumbnail": ("<a href=big.jpg><img src=a.jpg width=40 height=30></a>", ["big.jpg", "a.jpg"]),
    "linked icon": ("<a href=big.jpg><img src=camera.gif width=16 height=16></a>", ["big.jpg"]),
    "icon beside a thumbnail": (
        "<a href=big.jpg><img src=icon.gif><img src=a.jpg></a>",
        ["big.jpg", "a.jpg"],
    ),
    "a page in an attribute": ("<img src=a.jpg data-url=/story/7>", ["a.jpg"]),
    "in a video": ("<video><source src=a.mp4><img src=a.jpg></video>", ["a.jpg"]),
    "object": ("<object data=a.svg></object>", ["a.svg"]),
    "linked picture": ("<a href=big.jpg><img src=a.jpg></a>", ["big.jpg", "a.jpg"]),
    "link to a wiki's page": ('<a href="/wiki/File:A.jpg"><img src=a.jpg></a>', ["a.jpg"]),
    "enlarging link": ("<p><img src=a.jpg><br><a href=big.jpg>Click to enlarge</a>", ["big.jpg", "a.jpg"]),
    "empty link": ("<p><img src=a-300x200.jpg><a href=a.jpg></a>", ["a.jpg", "a-300x200.jpg"]),
    "text link": ("<a href=a.jpg>The harbour</a>", ["a.jpg"]),
    "image map": ("<map><area href=a.jpg alt=Harbour></map>", ["a.jpg"]),
    "background": ("""<div style="color:red;background: #fff url( 'a b.jpg' ) center">""", ["a%20b.jpg"]),
    "lazy background": ("<div data-bg=a.jpg></div>", ["a.jpg"]),
    "AMP": (
        "<amp-img src=a.jpg layout=responsive width=16 height=9><noscript><img src=a.jpg></noscript>",
        ["a.jpg"],
    ),
    "base": ('<base href="x/y/"><img src="../é a.jpg">', ["x/%C3%A9%20a.jpg"]),
    "base to a file": ('<base href="file:///etc/"><img src=a.jpg>', ["a.jpg"]),
    "after the end": ("<html><body><p>x</p></body></html><img src=a.jpg>", ["a.jpg"]),
    "Open Graph": ('<meta property="og:image" content="/a.jpg">', ["a.jpg"]),
    "Open Graph original": (
        '<meta property="og:image" content="/a.jpg"><img src=a-300x200.jpg>',
        ["a.jpg", "a-300x200.jpg"],
    ),
    "Open Graph crop": (
        '<meta property="og:image" content="/social/8841207_wide.jpg"><img src=/m/8841207_400.jpg>',
        ["m/8841207_400.jpg", "social/8841207_wide.jpg"],
    ),
}


@pytest.mark.parametrize(("html", "versions"), ONE_PICTURE.values(), ids=ONE_PICTURE)
def test_one_picture_with_its_best_version_first(html, versions):
    assert files(html) == [versions]


@pytest.mark.parametrize(
    "html",
    [
        "<img><img src=''><img src='#'><img src=page.html>",
        f"<img src='{GIF}'>",
        "<img src='javascript:alert(1)'><img src='file:///etc/a.jpg'><img src='ftp://example.org/a.jpg'>",
        "<x\x01y style='background:url(a.jpg)'>",
        "<img src='{{ item.url }}'>",
        "<!-- <img src=a.jpg> --><script>'<img src=a.jpg>'</script>",
        "<iframe data-src='https://example.org/embed'></iframe><div data-src='/more/comments'></div>",
    ],
)
def test_no_picture(html):
    assert files(html) == []


def test_a_stand_in_that_pictures_share_is_none_of_them():
    assert files("<img src=x.jpg data-src=a.jpg><img src=x.jpg data-src=b.jpg>") == [["a.jpg"], ["b.jpg"]]


def test_noscript_twins_with_one_alt_stay_in_their_pairs():
    pair = "<noscript><img src={0} alt=Photo></noscript><img data-src={0} alt=Photo>"
    found = pictures(pair.format("a.jpg") + pair.format("b.jpg"))
    assert [(image.urls, image.element.getparent().tag) for image in found] == [
        ((f"{SITE}/a.jpg",), "body"),
        ((f"{SITE}/b.jpg",), "body"),
    ]


def test_an_unclosed_link_is_only_its_first_pictures():
    assert files("<a href=big.jpg><img src=a.jpg><img src=b.jpg>") == [["big.jpg", "a.jpg"], ["b.jpg"]]


def test_numbered_files_are_different_pictures():
    html = '<meta property="og:image" content="/IMG_884120_2.jpg"><img src=IMG_884120_1.jpg>'
    assert files(html) == [["IMG_884120_1.jpg"], ["IMG_884120_2.jpg"]]


def test_what_the_markup_says_of_a_picture():
    (image,) = pictures(
        '<a href="next.html#top"><img src=a.jpg alt=" A\n ship " title=T width=300px height="50%"></a>'
    )
    assert (image.alt, image.title, image.link) == ("A ship", "T", f"{SITE}/next.html")
    assert (image.width, image.height, image.is_link) == (300, None, False)


def test_json_ld_describes_shown_pictures_and_adds_others():
    def image(name, **more):
        return {"@type": "ImageObject", "contentUrl": f"{SITE}/{name}", **more}

    article = {
        "image": [
            image("a.jpg", caption="Fish &amp; <b>ships</b>", creator={"name": "Port"}),
            image("b.jpg"),
        ],
        "publisher": {"logo": image("mark.jpg")},
    }
    graph = json.dumps({"@graph": [article, {"@type": "Person", "image": image("face.jpg")}]})
    script = '<script type="application/ld+json">{}</script>'
    shown, declared = pictures(script.format(graph) + script.format('{"image": ') + "<img src=a.jpg>")
    assert (shown.described, shown.credited) == ("Fish & ships", "Port")
    assert (declared.urls, declared.element, declared.position) == ((f"{SITE}/b.jpg",), None, 1)


def test_a_picture_inside_the_page_gets_a_short_url():
    data = bytes(range(256)) * 20
    (image,) = pictures(f'<img src="data:image/png;base64,{base64.b64encode(data).decode()}">')
    assert image.urls[0].startswith(f"{SITE}/page.html#image-")
    assert image.inline_bytes() == data


@pytest.mark.parametrize(
    ("html", "reason"),
    [
        ("<img src=a.gif width=1 height=40>", "spacer"),
        ("<img src=img/dot_clear.gif>", "spacer"),
        ("<img src=a.png width=16 height=16>", "icon"),
        ("<img src=redarrow/arrow_left.gif>", "icon"),
        ("<img src=/icons/folder.gif>", "icon"),
        ("<nav><img src=menu.svg></nav>", "icon"),
        ("<img src='//stats.example/t?id=1' width=1 height=1>", "tracker"),
        ("<body><noscript><img src='//stats.example/p?c=2'></noscript>", "tracker"),
        ("<input type=IMAGE src=go.jpg>", "button"),
        ("<a href=2.html><img src=next.gif></a>", "button"),
        ("<img src=site-logo.png>", "logo"),
        ("<a href=/><img src=a.jpg alt='Gazette logo'></a>", "logo"),
        ("<div class=header__logo><img src=a.jpg></div>", "logo"),
        ("<body style='background:url(sky.jpg)'>", "background"),
        ('<meta property="og:image" content="/default-card.png">', "logo"),
        ("<img src=icon.jpg>", None),
        ("<img src=back.png>", None),
        ("<img src=shop-with-logo.jpg>", None),
        ("<img src=logo-1972.png>", None),
        ("<img src=a.jpg width=16 height=9>", None),
        ("<img src=a.jpg srcset='a.jpg 900w' width=0 height=0>", None),
        ("<img src=a.jpg width=10%>", None),
        ("<div class=has-logo><img src=a.jpg></div>", None),
        ("<article><header><img src=new-logo-unveiled.png></header></article>", None),
        ("<figure><img src=logo.png><figcaption>The first logo</figcaption></figure>", None),
    ],
)
def test_furniture(html, reason):
    assert [image.furniture for image in read_page(html, f"{SITE}/a/").images] == [reason]

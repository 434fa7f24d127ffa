"""The shipped model on the ways that pages place a caption."""

import pytest

from tests.support.captions import PROSE, article, captions, pictures

A, B, C, D = "The harbour at low tide", "Nets drying on the quay", "A gull on the wall", "The last ferry home"


@pytest.mark.parametrize(
    "markup",
    [
        "<figure>{i}<figcaption>{c}</figcaption></figure>",
        "<figure><figcaption>{c}</figcaption>{i}</figure>",
        "<div class='wp-caption'><a href='a-big.html'>{i}</a><p class='wp-caption-text'>{c}</p></div>",
        "<div class='q81'><div>{i}</div><div class='z27'>{c}</div></div>",
        "<div class='bild'>{i}<span class='bildunterschrift'>{c}</span></div>",
        "<p>{i}<br>{c}</p>",
        "<p>{i}</p><p><em>{c}</em></p>",
        "<center>{i}<br><font size=2>{c}</font></center>",
        "<table align=right><tr><td>{i}</td></tr><tr><td>{c}</td></tr></table>",
        "<table><caption>{c}</caption><tr><td>{i}</td></tr></table>",
        "<dl><dt>{i}</dt><dd>{c}</dd></dl>",
        "<div><img src=a.jpg aria-describedby=said></div>" + PROSE + "<p id=said>{c}</p>",
        "<figure><div style='background-image:url(a.jpg)'></div><figcaption>{c}</figcaption></figure>",
        "<div class=thumb>{i}<div class=thumbcaption><div class=magnify><img src=clip.png width=15 height=11>"
        "</div>{c}</div></div>",
        "<p>{i}</p><p>{c}</p>",
        "<p>{i}</p><h5>{c}</h5>",
        "<p>{i}</p><p style='font-size: 10px'>{c}</p>",
        "<p>{i}</p><p>▲{c}</p>",
        "<div class=builder-widget><div>{i}</div></div><div class=builder-widget><p><em>{c}</em></p></div>",
        "<div><figure>{i}<figcaption>Photo: Port Trust</figcaption></figure><p class=caption>{c}</p></div>",
        "<div class=figure><p class=title>{c}</p>{i}<div class=copyright><p>Drawn anew from a chart that is"
        " here by courtesy of the harbour's trustees.</p></div></div>",
        "<p>See also <a href=a.jpg>{c}</a>.</p>",
    ],
)
def test_a_caption_is_found(markup):
    assert captions(markup.format(i="<img src=a.jpg>", c=A)) == {"a": A}


@pytest.mark.parametrize(
    "markup",
    [
        "<p><img src=a.jpg alt='The harbour at low tide'></p>",
        "<p>When you have set it up, it looks like this:</p><p><img src=a.jpg></p>",
        "<p><img src=a.jpg></p><h2>Where to eat</h2>",
        "<figure><img src=a.jpg><figcaption>Click to enlarge</figcaption></figure>",
        "<div><img src=a.jpg><p>Run time: 30 minutes</p></div>",
        "<div><img src=a.jpg><br>640 x 480, 85 KB</div>",
        "<p><img src=a.jpg></p><p>Step 3: Open the settings</p>",
        "<p><img src=a.jpg></p><p>It did not last long.</p>",
        "<p><img src=a.jpg align=left>" + PROSE[3:],
        "<p><a href=a.jpg>Download the full size version</a></p>",
    ],
)
def test_nearby_text_is_no_caption(markup):
    assert captions(markup) == {"a": None}


@pytest.mark.parametrize(
    "inside",
    [
        f"<span class=mobile>{A}</span><div class=desktop>{A}</div>",
        f"<p class=short>The harbour at low ti…</p><p hidden>{A}</p>",
        f"<span>1 of 8</span> <span>{A}</span> <a href=#big>Enlarge</a>",
        f"<button>Zoom in on it</button><div>3 / 12</div><div>{A}</div><div>Show more</div>",
        f"<span class=sr-only>What you see</span>{A}",
        f"Image caption, {A} (click to enlarge)",
        f"{A}<script>count('views')</script><svg><title>Camera</title></svg>",
        f"<a href=#>Bild vergrößern</a><br>{A}",
    ],
)
def test_the_caption_comes_once_and_clean(inside):
    assert captions(f"<figure><img src=a.jpg><figcaption>{inside}</figcaption></figure>") == {"a": A}


def test_a_caption_is_whole_across_lines_and_links():
    inside = (
        "<b>Low tide.</b> Boats lie on the <a href=/mud>mud</a>.<br>They float at six.<p>Bring boots.</p>"
    )
    found = captions(f"<figure><img src=a.jpg><figcaption>{inside}</figcaption></figure>")
    assert found == {"a": "Low tide. Boats lie on the mud. They float at six. Bring boots."}


def test_a_title_above_and_a_description_below_are_one_caption():
    body = (
        f"<div class=figure><p class=title>Figure 2. {A}</p><img src=a.jpg><p>Boats lie on the mud.</p></div>"
    )
    assert captions(body) == {"a": f"Figure 2. {A} Boats lie on the mud."}


def row(*cells):
    return "<tr>" + "".join(f"<td>{cell}</td>" for cell in cells) + "</tr>"


def images(names):
    return [f"<img src={name}.jpg>" for name in names]


def test_rows_of_pictures_and_captions_match_by_column():
    table = row(*images("ab")) + row(A, B) + row(*images("cd")) + row(C, D)
    assert captions(f"<table>{table}</table>") == {"a": A, "b": B, "c": C, "d": D}


def test_an_empty_cell_gives_its_column_no_caption():
    table = row(*images("abc")) + row(A, "&nbsp;", C)
    assert captions(f"<table>{table}</table>") == {"a": A, "b": None, "c": C}


@pytest.mark.parametrize("above", [True, False])
@pytest.mark.parametrize(
    "line", ["<p class=caption>{}</p>", "<p><i>{}</i></p>", "<p><b>{}</b></p>", "<p>{}</p>"]
)
def test_a_page_keeps_its_captions_on_one_side(above, line):
    wanted = {"a": A, "b": B, "c": C, "d": D}
    pairs = [(f"<p><img src={name}.jpg></p>", line.format(text)) for name, text in wanted.items()]
    assert captions("".join("".join(pair[::-1] if above else pair) for pair in pairs)) == wanted


@pytest.mark.parametrize("item", ["{}", "<figure>{}</figure>", "<li><a href=#>{}</a></li>"])
def test_one_figcaption_serves_a_whole_gallery(item):
    names = [f"g{number}" for number in range(20)]
    body = f"<figure>{''.join(map(item.format, images(names)))}<figcaption>{A}</figcaption></figure>"
    assert captions(body) == dict.fromkeys(names, A)


def test_a_picture_in_a_gallery_prefers_its_own_caption():
    inner = f"<figure><img src=a.jpg></figure><figure><img src=b.jpg><figcaption>{B}</figcaption></figure>"
    assert captions(f"<figure>{inner}<figcaption>{A}</figcaption></figure>") == {"a": A, "b": B}


def test_a_bare_picture_does_not_take_its_neighbours_caption():
    body = f"<figure><img src=a.jpg></figure><figure><img src=b.jpg><figcaption>{B}</figcaption></figure>"
    assert captions(body) == {"a": None, "b": B}


def test_a_figure_with_its_own_caption_leaves_the_next_line_to_the_next_picture():
    own = f"{A}, seen from the end of the pier"
    figure = f"<figure><img src=a.jpg><figcaption>{own}</figcaption></figure>"
    assert captions(f"{figure}<p class=caption>{B}</p><img src=b.jpg>") == {"a": own, "b": B}


def test_one_page_gives_the_same_pictures_twice():
    html = article(f"<figure><img src=a.jpg><figcaption>{A}</figcaption></figure>")
    assert pictures(html) == pictures(html)
    assert pictures(html)["a"].captured_at is None


def test_teasers_avatars_and_adverts_are_told_from_content():
    teasers = "".join(
        f"<div class=card><a href=/news/ferry-fares-rise-again-{n}><img src=t{n}.jpg></a>"
        f"<h3><a href=/news/ferry-fares-rise-again-{n}>Ferry fares rise again on route {n}</a></h3></div>"
        for n in range(3)
    )
    margin = (
        f"<aside>{teasers}<div class=author-box><img class=avatar src=me.jpg><b>Our walking editor</b></div>"
        "<div class=ad><a href=https://shop.example/ rel=sponsored>"
        "<img src=ad.jpg width=300 height=250></a></div>"
    )
    found = pictures(article(f"<figure><img src=a.jpg><figcaption>{A}</figcaption></figure>") + margin)
    assert {name: (picture.role, picture.caption) for name, picture in found.items()} == {
        "a": ("content", A),
        **{f"t{n}": ("teaser", None) for n in range(3)},
        "me": ("avatar", None),
        "ad": ("advert", None),
    }
    assert found["t1"].captions[0].text == "Ferry fares rise again on route 1"


def test_an_uncaptioned_picture_keeps_text_to_be_found_by():
    body = (
        f"<h2>Crab pots</h2>{PROSE}<p><img src=lobster_boat-300x200.jpg alt='A blue boat' title=Moored></p>"
    )
    (picture,) = pictures(article(body)).values()
    kept = {each.kind: each.text for each in picture.captions if each.score >= 0.1}
    assert picture.caption is None
    assert kept == {
        "alt": "A blue boat",
        "title": "Moored",
        "heading": "Crab pots",
        "filename": "lobster boat",
    }

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cutline_caption_scorer.reading.controls import without_controls
from cutline_caption_scorer.reading.credits import split_credit
from tests.support.captions import article, pictures

SAID = "Boats wait for the tide."


@pytest.mark.parametrize(
    ("text", "caption", "credit"),
    [
        (f"{SAID} Photo: Harbour Trust", SAID, "Harbour Trust"),
        (f"{SAID} (Photo credit: Harbour Trust)", SAID, "Harbour Trust"),
        (f"{SAID} — Picture by Harbour Trust", SAID, "Harbour Trust"),
        (f"{SAID} © 2019 Harbour Trust", SAID, "2019 Harbour Trust"),
        (f"{SAID} (Harbour Trust/Getty Images)", SAID, "Harbour Trust/Getty Images"),
        (f"{SAID} Harbour Trust / AFP", SAID, "Harbour Trust / AFP"),
        (f"{SAID} Source: Photo courtesy of Harbour Trust", SAID, "Harbour Trust"),
        (f"{SAID} Foto Harbour Trust", SAID, "Harbour Trust"),
        (f"{SAID} Harbour Trust for The Courier", SAID, "Harbour Trust for The Courier"),
        ("Boote im Hafen | Foto: Hafenamt/dpa", "Boote im Hafen", "Hafenamt/dpa"),
        ("Le port à marée basse. Crédit photo : Mairie", "Le port à marée basse.", "Mairie"),
        ("Лодки в порту. Фото: Музей флота", "Лодки в порту.", "Музей флота"),
        ("قوارب في الميناء (المصدر: المتحف)", "قوارب في الميناء", "المتحف"),
        ("港に並ぶ漁船（写真：港湾局）", "港に並ぶ漁船", "港湾局"),
        ("港口的渔船。图片来源：港务局", "港口的渔船。", "港务局"),
        ("배들이 항구에 정박해 있다. 연합뉴스", "배들이 항구에 정박해 있다.", "연합뉴스"),
        ("Photo: Harbour Trust", "", "Harbour Trust"),
        ("Getty Images", "", "Getty Images"),
        (
            "Photo: Harbour Trust. The boats wait for the evening tide.",
            "The boats wait for the evening tide.",
            "Harbour Trust",
        ),
    ],
)
def test_a_credit_is_split_off(text, caption, credit):
    assert split_credit(text) == (caption, credit)


@pytest.mark.parametrize(
    "text",
    [
        "Photo: boats wait on the mud for the evening tide",
        "A rare photo: the harbour with no boats",
        "Map: South Coast",
        "The skipper (left) and the mate (right)",
        "The Old Quay (Lower Town)",
        "The Getty Museum from the garden",
        "Reuters Building",
        "A boat rescued by the coastguard",
        "Input/Output",
        "Hull (a), mast (b) and sail (c) Seen From Port",
        "The lighthouse. Built in 1871/72",
        "The source: a spring above the village",
        "Copyright protesters outside the court",
        "图：港口的渔船",
        "Portrait",
        "Map",
    ],
)
def test_no_credit_is_invented(text):
    assert split_credit(text) == (text, None)


@pytest.mark.parametrize(
    ("inside", "caption"),
    [
        (f"<figcaption><span>{SAID}</span><span class=credit>Harbour Trust</span></figcaption>", SAID),
        (f"<figcaption><span>{SAID}</span><span class=k3>Harbour Trust</span></figcaption>", SAID),
        (f"<figcaption>{SAID} <cite>Harbour Trust</cite></figcaption>", SAID),
        (f"<figcaption><b>Foto:</b> Harbour Trust<p>{SAID}</p></figcaption>", SAID),
        (f"<small>© Harbour Trust</small><figcaption>{SAID}</figcaption>", SAID),
        (f"<figcaption>{SAID}</figcaption><div class=photographer>Harbour Trust</div>", SAID),
        (f"<figcaption>{SAID}<span>Credit...</span><span>Harbour Trust</span></figcaption>", SAID),
        ("<figcaption>Photo: Harbour Trust</figcaption>", None),
        ("<figcaption><span class=image-credit>Harbour Trust</span></figcaption>", None),
    ],
)
def test_markup_parts_caption_and_credit(inside, caption):
    picture = pictures(article(f"<figure><img src=a.jpg>{inside}</figure>"))["a"]
    assert (picture.caption, picture.credit) == (caption, "Harbour Trust")


def test_a_sites_own_copyright_line_is_no_credit():
    html = "<div><h1>Boats</h1><p><img src=a.jpg></p></div><footer>© 2020 Harbour Trust</footer>"
    assert pictures(html)["a"].credit is None


PARTS = [
    "Photo",
    ":",
    "：",
    " ",
    "(",
    ")",
    "（",
    "©",
    "/",
    ". ",
    "by ",
    "AFP",
    "boats",
    "Quay",
    "撮影",
    "1 of 8",
    "|",
]


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.sampled_from(PARTS) | st.text(max_size=3), min_size=1, max_size=12).map("".join))
def test_splitting_adds_no_letters(text):
    caption, credit = split_credit(without_controls(text))
    assert set(caption + (credit or "")) <= set(text + " ")

from cutline_common import likeness
from cutline_common.index.facts import MAX_SIGHTINGS
from cutline_common.index.records import Correction
from tests.support.pictures import add, copy_of, day, everything, names, only, page, shot


def test_equal_bytes_are_one_result_with_every_page_and_caption(index):
    add(
        index,
        *(
            page(f"p{n}", shot(f"u{n}", word, data="same"))
            for n, word in enumerate(["ant", "bee", "cow", "doe"])
        ),
        page("https://other.net/p", shot("best", "elk", data="same", caption_score=0.99)),
        page("q", shot("u0", data="same", no_ai=True)),
    )
    result = only(index)
    assert (result.caption, result.page_count, len(result.pages), result.no_ai) == ("elk", 6, 6, True)
    assert names(index, "bee site:other.net") == ["best"]
    assert {index.get(sighting.id).id for sighting in index.get(result.id).sightings} == {result.id}
    assert [index.get(id) for id in ("", "x" * 999, "\ud800", "0" * 24)] == [None] * 4


def test_pictures_without_bytes_merge_by_address(index):
    add(index, page("a", shot("x", data=None), shot("y", data=None)), page("b", shot("x", data=None)))
    assert sorted(result.page_count for result in everything(index).values()) == [1, 2]


def test_copies_merge_and_earlier_ids_and_corrections_hold(index):
    add(index, page("a", copy_of(1, 320, caption="small"), copy_of(2, 320)))
    earlier = only(index, "small").id
    index.correct(earlier, Correction(is_photo=False))
    add(index, page("b", copy_of(1, 640, caption="large")))
    merged = only(index, "small")
    assert (len(names(index)), merged.width, merged.page_count, merged.is_photo) == (2, 640, 2, False)
    assert index.get(earlier).id == index.result(earlier).id == merged.id

    add(index, page("a", at=1))
    add(index, page("b", copy_of(1, 480), at=1))
    assert (only(index).width, only(index).is_photo) == (480, False)


def test_a_tiny_copy_does_not_join_two_pictures_that_differ(index, monkeypatch):
    monkeypatch.setattr(likeness, "buckets", lambda _: ["one bucket"])
    monkeypatch.setattr(likeness, "same_picture", lambda a, b: a == b or "tiny" in (a, b))
    add(index, page("a", shot("chart1", fingerprint="1"), shot("tiny", fingerprint="tiny", width=20)))
    assert names(index) == ["chart1"]
    add(index, page("b", shot("chart2", fingerprint="2")))
    assert sorted(names(index)) == ["chart1", "chart2", "tiny"]


def test_a_placeholder_does_not_merge_the_captions_of_its_addresses(index):
    def lost(word):
        return page(word, shot(word, word, data="image unavailable", is_photo=False))

    add(index, lost("ant"), lost("bee"))
    assert only(index).page_count == 2
    add(index, lost("cow"))
    add(index, lost("doe"))
    assert sorted(names(index)) == ["ant", "bee", "cow", "doe"]
    index.correct(only(index, "ant").id, Correction(caption="emmet"))
    assert (names(index, "emmet"), index.unannotated("v1", 9)) == (["ant"], [])
    assert index.remove(only(index, "doe").id) == 1
    assert sorted(names(index)) == ["ant", "bee", "cow"]
    add(index, page("cow", at=1))
    assert only(index).page_count == 2


def test_a_picture_on_more_pages_than_are_read_keeps_its_count_sites_dates_and_opt_out(index):
    count = MAX_SIGHTINGS + 20
    add(index, *(page(f"p{n}", shot("logo", "crest")) for n in range(count)))
    add(index, page("https://last.net/p", shot("logo", no_ai=True), at=-400))
    assert names(index, since=day(-400), until=day(-399)) == ["logo"]
    result = only(index, "site:last.net")
    assert (result.page_count, len(result.pages), result.no_ai) == (count + 1, MAX_SIGHTINGS, True)
    add(index, page("https://last.net/p", at=1), page("p0", shot("logo", "crest"), at=1), page("p1", at=1))
    assert names(index, until=day(-1)) == []
    assert (names(index, "site:last.net"), only(index).page_count, only(index).no_ai) == (
        [],
        count - 1,
        False,
    )


def test_a_photograph_is_a_placeholder_only_under_many_names(index):
    def shown(name, number, data):
        return page(f"{data}{number}", shot(name, f"{data} caption {number}", data=data))

    add(index, *(shown(f"signed{n}/mayor", n, "reused") for n in range(8)))
    add(index, *(shown(f"item{n}", n, "unavailable") for n in range(8)))
    assert (only(index, "reused").page_count, len(names(index, "unavailable"))) == (8, 8)


def test_the_order_of_a_crawl_does_not_pick_the_caption(index):
    for first, second in ((0, 1), (3, 2)):
        add(index, page("a", shot("x", "ant"), at=first), page("b", shot("x", "bee"), at=second))
        assert only(index).caption == "ant"
    add(index, page("a", shot("x", "later"), at=9, archived=True))
    assert only(index).caption == "later"


def test_a_picture_without_bytes_is_not_taken_for_another_at_its_address(index):
    add(index, page("a", shot("x", "fetched")), page("b", shot("x", alt="missed", data=None)))
    bare = only(index, "missed").id
    assert index.get(bare).alt == "missed"
    add(index, page("b", shot("x"), at=1))
    assert index.get(bare).id == only(index).id

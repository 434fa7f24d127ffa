import pytest

from cutline_common.errors import InputError
from cutline_common.index import page_id
from cutline_common.index.records import Correction, Search, Statistics
from cutline_common.messages import GonePage
from cutline_common.picture import Caption, Keyword
from tests.support.pictures import add, day, names, only, page, shot


def test_a_live_page_replaces_its_pictures_and_an_older_message_changes_nothing(index):
    first, second = page("a", shot("cat", "cat"), shot("dog", "dog")), page("a", shot("dog", "puppy"), at=1)
    add(index, first)
    add(index, second)
    add(index, first)
    assert [names(index, word) for word in ("cat", "puppy")] == [[], ["dog"]]
    assert index.page(second.page.url) == index.page_by_id(page_id(second.page)) == second.page

    add(index, page("a", shot("dog", "rescored"), at=1))
    assert only(index).caption == "rescored"

    index.drop_pages([GonePage(url=second.page.url, seen_at=day(2))])
    add(index, second)
    assert (names(index), index.page(second.page.url), list(index.pages())) == ([], None, [])
    add(index, page("a", shot("back"), at=3))
    assert names(index) == ["back"]


def test_a_repeated_message_writes_nothing(index):
    message = page("a", shot("cat"))
    add(index, message)
    before = index.facts.get("page", [page_id(message.page)])
    index.write([message])
    assert index.facts.get("page", [page_id(message.page)]) == before


def test_archived_captures_accumulate_beside_the_live_page(index):
    old = page("a", shot("old"), shot("both"), archived=True, source="a.warc")
    add(index, old, page("a", shot("both"), archived=True, at=900), page("a", shot("live"), at=1000))
    index.drop_pages([GonePage(url=old.page.url, seen_at=day(1001))])
    index.refresh()
    assert sorted(names(index)) == ["both", "old"]
    assert names(index, since=day(800)) == ["both"]
    both = index.get(only(index, "both").id)
    assert (both.page_count, len(both.sightings)) == (1, 2)
    assert list(index.pages("a.warc")) == [old.page]
    assert index.statistics() == Statistics(
        pages=2, pictures=2, photographs=2, captioned=0, with_keywords=0, corrected=0
    )


def test_a_correction_holds_at_once_through_recrawls_and_can_be_undone(index):
    wrong = shot("p1", "advert", captions=(Caption(text="advert", kind="p", score=0.9),))
    add(index, page("a", wrong))
    id = only(index).id
    detail = index.correct(id, Correction(caption=" A  otter ", is_photo=False))
    assert (detail.caption, detail.is_photo, detail.sightings[0].picture.caption) == (
        "A otter",
        False,
        "advert",
    )
    assert (names(index, "otter -is:photo"), names(index, "advert")) == (["p1"], [])

    add(index, page("a", wrong | {"data": None}, at=1))
    assert only(index).caption == "A otter"
    add(index, page("a", wrong, at=2), page("b", shot("moved", "other", data="p1")))
    assert [one.caption for one in index.corrected()] == ["A otter"]

    assert index.correct(id, Correction(caption="")).caption is None
    assert index.correct(id, None).correction is None
    assert (len(names(index, "advert")), list(index.corrected())) == (1, [])
    with pytest.raises(InputError):
        index.correct("0" * 24, Correction(caption="x"))


def test_a_correction_does_not_pass_to_another_picture_at_the_same_address(index):
    add(index, page("a", shot("today", "Monday")))
    index.correct(only(index).id, Correction(caption="Rain on Monday"))
    add(index, page("a", shot("today", "Tuesday", data="other"), at=1))
    assert only(index).caption == "Tuesday"


def test_keywords_rank_last_can_be_switched_off_and_survive_a_recrawl(index):
    add(
        index,
        page("a", shot("bare"), shot("no bytes", data=None)),
        page("b", shot("titled"), page_title="Tigers"),
    )
    bare, titled = only(index, "bare").sha256, only(index, "titled").sha256
    assert sorted(index.unannotated("v1", 10)) == sorted([bare, titled])
    index.set_keywords("v1", {bare: [Keyword(word="tiger", score=0.9)], titled: []})
    add(index, page("a", shot("bare"), at=1))
    assert names(index, "tiger") == ["titled", "bare"]
    assert index.search(Search(query="tiger", keywords=False)).total == 1
    assert only(index, "bare").models == {"keywords": "v1"}
    assert (index.unannotated("v1", 10), len(index.unannotated("v2", 1))) == ([], 1)
    assert index.statistics().with_keywords == 1


def test_the_annotators_photo_score_is_kept_and_yields_to_a_person(index):
    add(index, page("a", shot("chart")))
    sha256 = only(index).sha256
    index.set_keywords("v1", {sha256: []}, {sha256: 0.2})
    index.set_keywords("v2", {sha256: []})
    assert (only(index, "-is:photo").photo_score, index.unannotated("v2", 1)) == (0.2, [])
    assert index.correct(only(index).id, Correction(is_photo=True)).is_photo


def test_a_file_is_ordered_by_when_it_was_read_and_reading_it_again_merges_nothing(index):
    def read(message, at):
        return message.model_copy(update={"page": message.page.model_copy(update={"read_at": day(at)})})

    restored = page("a", shot("restored"))
    add(index, read(page("a", shot("edited"), at=5), at=6))
    add(index, read(restored, at=7))
    index.write([read(restored, at=8)])
    index.facts.sync()
    assert not any(index.facts.scan("mark"))
    assert (names(index), index.page(restored.page.url).read_at) == (["restored"], day(8))

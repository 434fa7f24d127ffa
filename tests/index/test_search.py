from datetime import datetime

import pytest

from cutline_common.errors import InputError
from cutline_common.index import open_index, planning
from cutline_common.index.opensearch.cluster import Cluster
from cutline_common.index.records import Correction, Filters, Search
from cutline_common.picture import Caption
from tests.support.pictures import add, day, name_of, names, page, shot


def test_fields_rank_in_their_order(index):
    rival = Caption(text="heron at dusk", kind="p", score=0.3)
    unlikely = Caption(text="heron at noon", kind="p", score=0.01)
    add(
        index,
        page("a", shot("title"), page_title="heron at dusk"),
        page("b", shot("GreyHeron_02"), shot("rival", captions=(rival,)), shot("alt", alt="heron at dusk")),
        page("c", shot("unlikely", captions=(unlikely,)), shot("credit", credit="Lake Archive")),
        # However common the word is in captions, it counts for most there.
        page("d", *(shot(f"caption{n}", "heron at dusk") for n in range(6))),
    )
    assert names(index, "herons")[6:] == ["alt", "rival", "GreyHeron_02", "title"]
    assert names(index, "lake") == ["credit"]


def test_photographs_then_graphics_then_teasers_then_furniture(index):
    logo = shot("logo", alt="harbour", is_photo=False)
    shots = [shot("chart", "harbour", is_photo=False), shot("teaser", "harbour", role="teaser")]
    add(index, page("a", *shots, shot("photo", "harbour")), *(page(f"p{n}", logo) for n in range(25)))
    assert names(index, "harbour") == names(index) == ["photo", "chart", "teaser", "logo"]


def test_pictures_with_every_word_come_first_and_paging_crosses_to_the_rest(index):
    partial = [shot(f"part{n}", "red") for n in range(4)]
    add(index, page("a", *partial, shot("none", "the sea")), page("b", shot("all"), page_title="red kite"))
    found = names(index, "the red kite")
    assert found[0] == "all"
    assert sorted(found[1:]) == ["part0", "part1", "part2", "part3"]
    paged = [index.search(Search(query="the red kite", limit=2, offset=n)) for n in (0, 2, 4, 6)]
    assert [name_of(hit) for results in paged for hit in results.results] == found
    assert {results.total for results in paged} == {5}
    assert index.search(Search(query="red kite", limit=1)).total == 5
    assert names(index, "the unicorn") == []
    assert names(index, "the") == ["none"]


def test_query_language(index):
    add(
        index,
        page("a", shot("news", "The news stand"), shot("new", "A new stand"), shot("stands", "Two stands")),
        page("b", shot("jet", "An F-14 lands"), shot("other", "F is for 14 ferries")),
        page(
            "c", shot("pat", "O’Brien's Café"), shot("cpp", "C++ code"), shot("c", "C code", is_photo=False)
        ),
        page("d", shot("tower", "夜の東京タワーの写真"), shot("kyoto", "京都の東にある寺"), language="ja"),
        page("e", shot("mills", "Twee molens bij de bruggen"), language="nl-NL"),
        page("f", shot("houses", "Häuser an der Straße"), language="de"),
        page("g", shot("thai", "ภาพช้างในป่า"), shot("hindi", "दिल्ली का किला"), shot("ru", "Зелёный мост")),
        page("h", shot("split", "ends with steam", alt="engine starts")),
        page("https://www.news.example.com/a", shot("far", "A market stand")),
    )
    expected = {
        '"news"': ["news"],
        '"stand"': ["far", "new", "news"],
        "“new stand”": ["new"],
        '"new stand" giraffe': ["new"],
        '"steam engine"': [],
        'stand -news -"new stand"': ["far", "stands"],
        "stand site:Example.com": ["far"],
        "site:https://www.news.example.com/a": ["far"],
        "stand site:ample.com": [],
        "market -site:example.com": [],
        "code is:photo": ["cpp"],
        "code -is:photo": ["c"],
        "F-14": ["jet"],
        "f14": ["jet"],
        "o'brien": ["pat"],
        "CAFE": ["pat"],
        "cafe\u0301": ["pat"],
        "C++": ["cpp"],
        '"ferries': ["other"],
        "東京": ["tower"],
        "東京のタワー": ["tower"],
        "寺": ["kyoto"],
        "molen brug": ["mills"],
        "haus": ["houses"],
        "strasse": ["houses"],
        "ช้าง": ["thai"],
        "किला": ["hindi"],
        "ЗЕЛЕНЫЙ": ["ru"],
        "?!": [],
        "_": [],
        "unicorn OR (x:* \\ \x00 \ud800": [],
    }
    assert {query: sorted(names(index, query)) for query in expected} == expected


def test_highlights_are_code_points_of_the_caption(index):
    caption = "😀 Große Cafe\u0301s, an F-14 and 東京タワー"
    add(index, page("a", shot("one", caption)))
    (hit,) = index.search(Search(query="grosse café f-14 東京 and")).results
    assert [caption[start:end] for start, end in hit.highlights] == [
        "Große",
        "Cafe\u0301s",
        "F",
        "14",
        "東京",
    ]


def test_filters_and_facets(index):
    tall = shot("tall", width=300, height=1200, format="png", is_photo=False, photo_score=0.1)
    add(
        index,
        page("a", shot("wide", "boat"), language="en-GB"),
        page("https://b.example.net/b", tall, shot("bare", "boat", data=None, caption_score=0.5), at=400),
        page("c", shot("tiny", width=100, height=104), at=-20_000, language="nl"),
    )
    expected = [
        ({"sites": ("example.net",)}, "bare tall"),
        ({"since": day(400)}, "bare tall"),
        ({"since": datetime(2020, 1, 1), "until": day(0)}, "wide"),
        ({"until": day(-1)}, "tiny"),
        ({"sizes": ("small", "large")}, "tall tiny"),
        ({"min_side": 300}, "tall wide"),
        ({"shapes": ("square",)}, "tiny"),
        ({"formats": ("JPG",), "languages": ("EN",)}, "wide"),
        ({"has_caption": False}, "tall tiny"),
        ({"is_photo": False}, "tall"),
        ({"min_caption_score": 0.9}, "wide"),
        ({"min_photo_score": 0.5}, "tiny wide"),
    ]
    assert [(filters, " ".join(sorted(names(index, **filters)))) for filters, _ in expected] == expected
    assert index.search(Search(query="boat", facets=True, limit=0)).facets == {
        "site": {"b.example.net": 1, "example.org": 1},
        "size": {"medium": 1},
        "shape": {"landscape": 1},
        "format": {"jpeg": 1},
        "language": {"en": 1},
        "has_caption": {"true": 2},
        "is_photo": {"true": 1},
        "year": {"2020": 1, "2021": 1},
    }


def test_review_queue_has_the_least_certain_first_and_nothing_corrected(index):
    add(
        index,
        page(
            "a", shot("sure", "x"), shot("caption", "x", caption_score=0.55), shot("photo", photo_score=0.3)
        ),
    )
    queue = index.search(Search(order="uncertain")).results
    assert list(map(name_of, queue)) == ["caption", "photo", "sure"]
    index.correct(queue[0].id, Correction(caption="x"))
    assert list(map(name_of, index.search(Search(order="uncertain")).results)) == ["photo", "sure"]


def test_results_streams_every_match_once(index):
    add(index, page("a", *(shot(f"p{n}", "gull" if n else "tern") for n in range(1203))))
    streamed = [result.id for result in index.results(Search(query="gull"))]
    assert len(streamed) == len(set(streamed)) == 1202


def test_limits_are_refused_and_the_longest_query_works(index):
    words = [a + b + "x" for a in "bcdfghjklm" for b in "bcdfghjklm"]
    text = " ".join(words)
    add(
        index,
        *(
            page(tag, shot(tag, text, alt=text + " y", page_title=text + " z"), language=tag)
            for tag in ("en", "nl")
        ),
    )
    assert len(names(index, text)) == 2
    assert index.search(Search(query=text, offset=9980)).total == 2
    for refused in (
        Search(query="x" * 1001),
        Search(query=text + " more"),
        Search(limit=1001),
        Search(offset=9990),
        Search(offset=-1),
        Search(filters=Filters(min_side=10**400)),
        Search(filters=Filters(min_photo_score=float("nan"))),
        Search(filters=Filters(sites=("no such site",))),
    ):
        with pytest.raises(InputError):
            index.search(refused)


def test_a_commonplace_stop_word_still_matches_but_does_not_rank(index, monkeypatch):
    monkeypatch.setattr(planning, "_COMMONPLACE", 2)
    add(
        index,
        page("a", shot("chart", "the the", is_photo=False), shot("photo", "the gull"), shot("x", "gull")),
    )
    assert names(index, "the") == ["photo", "chart"]
    assert names(index, "the gull") == names(index, "gull")


def test_an_unfinished_or_starred_word_matches_as_a_prefix(index):
    add(
        index,
        page("a", shot("caption", "Running dinosaurs"), shot("alt", alt="Dinosaur bones")),
        page("b", shot("cat", "A cat"), shot("church", "A cathedral"), shot("maker", "Made by Dunn")),
    )

    def typed(query):
        return list(map(name_of, index.search(Search(query=query, prefix=True)).results))

    expected = {
        "DINO": ["caption", "alt"],
        "r": ["caption"],
        "runni": ["caption"],
        "bones dinos": ["alt", "caption"],
        "cat": ["cat"],
        "cath": ["church"],
        **{query: [] for query in ("dino ", '"dino"', "dino site:example.org", "dino.", "dinx", "c++")},
    }
    assert {query: typed(query) for query in expected} == expected
    assert (names(index, "dino"), sorted(names(index, "cat*"))) == ([], ["cat", "church"])
    assert names(index, "dino* -bon*") == ["caption"]
    assert index.search(Search(query="dino", prefix=True)).results[0].highlights == ((8, 17),)
    with pytest.raises(InputError):
        names(index, "aa* bb* cc* dd* ee*")


def test_asking_for_photos_of_something_does_not_find_the_word_photo(index):
    add(index, page("a", shot("kelp", "Giant kelp"), shot("lion", "Photo of a lion")))
    assert (names(index, "photos of kelp"), names(index, "photos")) == (["kelp"], ["lion"])


def test_a_search_takes_two_requests_unless_it_reaches_partial_matches(opensearch_place, monkeypatch):
    with open_index(opensearch_place, create=True) as index:
        add(index, page("a", shot("both", "red kite"), shot("one", "red")))
        paths, request = [], Cluster.request
        monkeypatch.setattr(Cluster, "request", lambda *sent: paths.append(sent[2]) or request(*sent))
        counts = []
        for query, limit in (("", 9), ("red", 9), ("red kite", 1), ("red kite", 9)):
            paths.clear()
            assert index.search(Search(query=query, limit=limit, facets=True)).total == 2
            counts.append(len(paths))
        assert counts == [1, 2, 2, 3]

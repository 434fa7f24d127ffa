"""What anyone may ask, over both back ends."""

import pytest

from tests.support.pictures import page, shot
from tests.support.serving import client_of, fill
from tests.support.sites import photo

PAGES = [
    page(
        "harbour",
        shot("boat", "🚢 Fishing boats at dawn"),
        shot("gull", "A gull on a boat", width=300, height=390),
    ),
    page(
        "https://other.example/a",
        shot("chart", "Boats by year", is_photo=False, format="png"),
        at=400,
        language="de",
    ),
    page("lost", shot("lost", "A wreck", data=None)),
]


@pytest.fixture
def client(place):
    with client_of(fill(place, *PAGES)) as client:
        yield client


def names(client, query):
    results = client.get(f"/api/search?{query}").json()["results"]
    return [result["url"].rpartition("/")[2].removesuffix(".jpg") for result in results]


def test_search_marks_counts_and_pages(client):
    found = client.get("/api/search?q=boats&facets=true").json()
    assert found["total"] == 3
    assert found["facets"]["site"] == {"example.org": 2, "other.example": 1}
    marked = {hit["caption"][slice(*hit["highlights"][0])] for hit in found["results"]}
    assert marked == {"boats", "boat", "Boats"}
    one_by_one = [name for n in range(4) for name in names(client, f"q=boats&limit=1&offset={n}")]
    assert one_by_one == names(client, "q=boats")


def test_each_filter_reaches_the_index(client):
    expected = {
        "site=other.example": {"chart"},
        "site=other.example&site=example.org&has_caption=true": {"boat", "gull", "chart", "lost"},
        "is_photo=false&format=png&language=de": {"chart"},
        "size=small&shape=portrait": {"gull"},
        "min_side=400&min_photo_score=0.5&min_caption_score=0.5&until=2020-06-01": {"boat"},
        "since=2021-01-01&until=9999-12-31": {"chart"},
        "has_caption=false&since=0001-01-01": set(),
    }
    assert {query: set(names(client, query)) for query in expected} == expected


def test_a_record_its_thumbnail_and_the_totals(client):
    (boat,), (lost,) = (client.get(f"/api/search?q={word}").json()["results"] for word in ("dawn", "wreck"))
    record = client.get(f"/api/pictures/{boat['id']}").json()
    assert record["pages"] == ["https://example.org/harbour"]
    assert client.get(f"/api/pictures/{record['sightings'][0]['id']}").json() == record
    thumbnail = client.get(f"/api/pictures/{boat['id']}/thumbnail")
    assert (thumbnail.headers["content-type"], thumbnail.content) == ("image/jpeg", photo(1, (160, 120)))
    for missing in (f"{lost['id']}/thumbnail", f"{boat['id']}/explanation", "0" * 24, "nonsense/thumbnail"):
        assert client.get(f"/api/pictures/{missing}").status_code == 404
    assert client.get("/api/statistics").json()["pictures"] == 4
    assert client.get("/healthz").json() == {"status": "ok"}


def test_a_bad_query_is_refused_with_its_cause(client):
    causes = {
        "limit=many": "limit: ",
        "limit=1001": "1000",
        "offset=9999": "first 10,000",
        "since=yesterday": "since: ",
        "size=huge": "'small'",
        "min_photo_score=nan": "min_photo_score: ",
        "sight=example.org": "sight: there is no such parameter",
        "site=%5B": "not the name of a site",
        "q=" + "a" * 1001: "the limit is 1,000",
    }
    for query, cause in causes.items():
        reply = client.get(f"/api/search?{query}")
        assert reply.status_code in (400, 422) and cause in reply.json()["detail"], query
    for odd in ('"', "F-14", "o'brien", "\x00", "(a OR"):
        assert client.get("/api/search", params={"q": odd}).status_code == 200

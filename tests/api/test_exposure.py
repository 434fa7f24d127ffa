"""What other sites and other people can reach."""

import shutil
from pathlib import Path

import pytest

from cutline_common.picture import Provenance
from tests.support.pictures import START, page, shot
from tests.support.serving import EDITOR, client_of, fill

FRIEND, STRANGER = "https://museum.example", "https://stranger.example"


@pytest.fixture
def folder(tmp_path):
    capture = Provenance(file="/home/secret/a.warc", offset=0, captured_at=START)
    archived = shot("two", "A crane", page_capture=capture, image_capture=capture)
    return fill(
        tmp_path / "secret", page("file:///home/secret/a.html", shot("one", "A heron")), page("b", archived)
    )


def everything(client, **headers):
    found = client.get("/api/search", headers=headers)
    records = [client.get(f"/api/pictures/{hit['id']}", headers=headers) for hit in found.json()["results"]]
    return "".join(reply.text for reply in [found, *records])


def test_a_rebound_host_name_is_refused(folder):
    with client_of(folder, hosts=("photos.example",)) as client:
        for host in ("localhost:8000", "127.0.0.1", "[::1]:8000", "192.0.2.7:80", "Photos.Example.:443"):
            assert client.get("/api/search", headers={"Host": host}).status_code == 200, host
        for host in ("stranger.example:8000", "localhost.stranger.example", "127.0.0.1.stranger.example", ""):
            for path in ("/", "/api/search", "/metrics"):
                reply = client.get(path, headers={"Host": host})
                assert reply.status_code == 403 and "--allow-host" in reply.text, host


def test_only_listed_sites_may_read_and_none_may_write(folder):
    def asked(**headers):
        return client.get("/api/search", headers={"Sec-Fetch-Site": "cross-site", **headers})

    with client_of(folder, origins=(FRIEND,)) as client:
        assert asked(Origin=FRIEND).headers["access-control-allow-origin"] == FRIEND
        assert asked(Referer=f"{FRIEND}/page").status_code == 200
        assert asked(**{"Sec-Fetch-Dest": "document"}).status_code == 200
        for headers in ({"Origin": STRANGER}, {"Referer": f"{FRIEND}.stranger.example/"}, {}):
            assert asked(**headers).status_code == 403
        assert (
            "access-control-allow-origin"
            not in client.get("/api/search", headers={"Origin": STRANGER}).headers
        )
        preflight = {"Origin": FRIEND, "Access-Control-Request-Method": "POST"}
        assert client.options("/api/removals", headers=preflight).status_code == 400


def test_every_reply_has_the_policy(folder):
    with client_of(folder) as client:
        for path in ("/", "/docs", "/static/main.js", "/api/search", "/api/search?limit=x", "/nowhere"):
            headers = client.get(path).headers
            assert headers["content-security-policy"].startswith("default-src 'none'")
            assert "unsafe" not in headers["content-security-policy"]
            assert headers["x-content-type-options"] == "nosniff"


def test_visitors_see_no_local_paths(folder):
    with client_of(folder, public=True) as client:
        assert "secret" not in everything(client)
        assert "file:///one.jpg" in everything(client)
        assert "file:///home/secret/one.jpg" in everything(client, **EDITOR)
    with client_of(folder) as client:
        assert "file:///home/secret/one.jpg" in everything(client)
        assert "secret" not in everything(client, **{"X-Forwarded-For": "192.0.2.7"})


def test_a_lost_index_is_a_503_that_names_no_path(folder):
    with client_of(folder, public=True) as client:
        shutil.rmtree(f"{folder}/search")
        Path(folder, "search").touch()  # Or the first search would make it again.
        reply = client.get("/api/search")
        assert reply.status_code == 503 and "secret" not in reply.text
        assert "secret" in client.get("/api/search", headers=EDITOR).json()["detail"]
        assert client.get("/healthz").status_code == 503


def test_an_unreachable_broker_stops_jobs_but_not_search(folder, own_stack):
    with client_of(folder, own_stack.start("redis")["CUTLINE_BROKER"]) as client:
        own_stack.stop("redis")
        statuses = [client.get(path).status_code for path in ("/api/jobs", "/metrics", "/api/search")]
        assert statuses == [503, 503, 200]


def test_a_prefix_works_whether_or_not_the_proxy_takes_it_off(folder):
    with client_of(folder, prefix="/photos") as client:
        for path in ("/", "/static/main.js", "/api/search", "/docs"):
            assert client.get(path).status_code == client.get(f"/photos{path}").status_code == 200
        assert client.get("/photos?q=a", follow_redirects=False).headers["location"] == "/photos/?q=a"
        assert client.get("/photos/openapi.json").json()["servers"] == [{"url": "/photos"}]

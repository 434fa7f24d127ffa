"""Corrections, removals and jobs, which need the token."""

from contextlib import closing

import pytest

from cutline.crews import ThisMachine
from cutline.serving import backend
from cutline_common.errors import InputError
from cutline_common.ledger import open_ledger
from cutline_common.ledger.jobs import record_of
from tests.support.commands import eventually
from tests.support.pictures import page, shot
from tests.support.serving import EDITOR, TOKEN, client_of, fill
from tests.support.sites import write_site

PAGES = [page("a", shot("one", "A heron")), page("https://other.example/b", shot("two", "A crane"))]


@pytest.fixture
def folder(tmp_path):
    return fill(tmp_path / "index", *PAGES)


def ids(client, query=""):
    return [hit["id"] for hit in client.get("/api/search", params={"q": query}).json()["results"]]


def changes(id):
    return [
        ("PUT", f"/api/pictures/{id}/correction", {"caption": "Defaced"}),
        ("DELETE", f"/api/pictures/{id}/correction", None),
        ("DELETE", f"/api/pictures/{id}", None),
        ("POST", "/api/removals", {"target": id}),
        ("POST", "/api/jobs", {"sources": ["https://example.org/"]}),
    ]


def test_correct_undo_and_remove(place):
    with client_of(fill(place, *PAGES)) as client:
        client.headers.update(EDITOR)
        (id,) = ids(client, "heron")
        path = f"/api/pictures/{id}"
        corrected = client.put(f"{path}/correction", json={"caption": "An egret", "is_photo": False}).json()
        assert (corrected["caption"], corrected["is_photo"]) == ("An egret", False)
        assert ids(client, "egret") == [id]
        assert client.get("/api/search?order=uncertain").json()["total"] == 1
        assert client.delete(f"{path}/correction").json()["caption"] == "A heron"
        assert ids(client, "egret") == []
        assert client.delete(path).json() == {"pictures": 1}
        assert client.get(f"{path}/thumbnail").status_code == 404
        assert client.post("/api/removals", json={"target": "site:other.example"}).json() == {"pictures": 1}
        assert ids(client) == []


@pytest.mark.parametrize(("token", "status"), [(TOKEN, 401), (None, 403)])
def test_nothing_changes_without_the_token(folder, redis_url, token, status):
    with client_of(folder, redis_url, token) as client:
        before = client.get("/api/search").json()
        every_change = {
            (method.upper(), path)
            for path, methods in client.get("/openapi.json").json()["paths"].items()
            for method in methods.keys() - {"get"}
        }
        assert every_change == {change[:2] for change in changes("{id}")}
        for given in ("", "Bearer ", "Bearer None", "Bearer wrong", f"Basic {TOKEN}", "Bearer é"):
            headers = {"Authorization": given.encode()}
            assert client.get("/api/access", headers=headers).json() == {"can_edit": False}
            for method, path, body in changes(ids(client)[0]):
                assert client.request(method, path, json=body, headers=headers).status_code == status
        assert client.get("/api/search").json() == before
        assert client.get("/api/jobs").json() == []


def test_a_bad_body_is_refused_and_changes_nothing(folder):
    bodies = {
        b'{"captoin": "x"}': 422,
        b'{"caption": "\\ud800"}': 422,
        b"{": 422,
        b"\xff": 400,
        b"[" * 100_000: 400,
        b'{"caption": "%s"}' % (b"x" * 5001): 422,
        b" " * 2_000_000: 413,
    }
    with client_of(folder) as client:
        client.headers.update(EDITOR | {"Content-Type": "application/json"})
        path = f"/api/pictures/{ids(client)[0]}/correction"
        assert [client.put(path, content=body).status_code for body in bodies] == list(bodies.values())
        assert client.put(path, content=iter([b" " * 100_000] * 20)).status_code == 413
        assert client.get("/api/statistics").json()["corrected"] == 0


def test_a_submitted_job_is_not_trusted_and_its_sources_are_private(folder, redis_url):
    with client_of(folder, redis_url) as client, closing(open_ledger(redis_url)) as ledger:
        reply = client.post("/api/jobs", json={"sources": ["example.org/hidden"], "depth": 1}, headers=EDITOR)
        assert (reply.status_code, reply.json()["sources"]) == (202, ["https://example.org/hidden"])
        job = record_of(ledger, reply.json()["id"]).job
        assert (job.trusted, job.depth) == (False, 1)
        for path in ("/api/jobs", f"/api/jobs/{job.id}"):
            assert "hidden" in client.get(path, headers=EDITOR).text
            assert "hidden" not in client.get(path).text and job.id in client.get(path).text
        assert 'cutline_queue_depth{stage="fetcher"} 1.0' in client.get("/metrics").text


def test_a_job_that_names_a_file_or_this_machine_is_refused_at_once(folder, redis_url, tmp_path):
    sources = [str(tmp_path), tmp_path.as_uri(), "page.html", "http://localhost./", "http://0x7f.1/", "[::1]"]
    with client_of(folder, redis_url) as client:
        client.headers.update(EDITOR)
        for source in sources:
            assert client.post("/api/jobs", json={"sources": [source]}).status_code == 400, source
        for option in ({"trusted": True}, {"proxy": "http://localhost/"}):
            assert client.post("/api/jobs", json={"sources": ["example.org"], **option}).status_code == 422
        assert client.get("/api/jobs").json() == []


@pytest.mark.parametrize("host", ["10.1.2.3", "[::ffff:192.168.0.1]", "intranet", "printer.local"])
def test_plainly_private_hosts(host):
    with pytest.raises(InputError, match="not a public address"):
        backend.public_address(f"http://{host}/")


def test_a_source_with_a_login_is_refused_and_not_repeated():
    with pytest.raises(InputError, match="has a login") as refusal:
        backend.public_address("https://ann:secret@example.org/")
    assert "secret" not in str(refusal.value)


def test_a_job_that_cannot_run_is_one_line_in_the_log(folder, caplog):
    ThisMachine(folder, ()).leave_running("lost")
    (line,) = eventually(lambda: caplog.messages)
    assert line.startswith("The job lost stopped: there is no job")


def test_a_private_address_that_passes_the_first_check_is_still_not_fetched(
    folder, site_server, tmp_path, monkeypatch
):
    write_site(tmp_path / "site", 1, 1)
    site = site_server(tmp_path / "site")
    monkeypatch.setattr(backend, "public_address", lambda source: source)
    with client_of(folder) as client:
        path = (
            "/api/jobs/" + client.post("/api/jobs", json={"sources": [site.url]}, headers=EDITOR).json()["id"]
        )
        eventually(lambda: client.get(path).json()["state"] == "finished")
        assert [drop["url"] for drop in client.get(path, headers=EDITOR).json()["problems"]] == [site.url]
        assert client.get(path).json()["problems"] == []
    assert site.requests == []

"""One suite for both ledgers."""

import time
from contextlib import closing
from datetime import UTC, datetime

import pytest
from prometheus_client import generate_latest

from cutline.pipeline import moves
from cutline_common.errors import InputError, RefusedError, TransientError, UnavailableError
from cutline_common.ledger import jobs, open_ledger
from cutline_common.ledger.counters import PAGES_READ
from cutline_common.ledger.entries import FETCHER, IMAGE_SCORER, current_claim
from cutline_common.ledger.metrics import registry_of
from cutline_common.ledger.status import status_of
from cutline_common.messages import Drop, FetchedPage, Job, Task

PAGE = FetchedPage(url="u", base_url="u", html="h", source="u", captured_at=datetime(2020, 1, 1, tzinfo=UTC))


@pytest.fixture(params=["sqlite", "redis"])
def ledger(request, tmp_path):
    broker = request.getfixturevalue("redis_url") if request.param == "redis" else None
    with closing(open_ledger(broker, tmp_path)) as opened:
        yield opened


def task(key, **fields):
    return Task(key=key, kind="page", url=f"http://example.org/{key}", source="s", **fields)


def begin(ledger, *tasks, **options):
    ledger.running = jobs.submit(ledger, Job(sources=("s",), **options), tasks).id
    return ledger.running


def claim(ledger, stage=FETCHER, lease=60, limit=100):
    return ledger.claim(stage, limit, f"token{time.monotonic_ns()}", lease)


def settle(ledger, *outcomes):
    for job in ledger.settle(outcomes):
        jobs.advance(ledger, job, lambda: None)


def status(ledger):
    return status_of(ledger, ledger.state(ledger.running), 10)


def test_a_page_passes_from_stage_to_stage_and_the_job_ends(ledger):
    begin(ledger, task("a é \n b"))
    [first] = claim(ledger)
    assert Task.model_validate_json(first.message) == task("a é \n b")
    assert claim(ledger) == []
    settle(ledger, moves.onward(first, PAGE))
    assert ledger.depths() == {"fetcher": 0, "image-scorer": 1, "caption-scorer": 0, "assigner": 0}
    [second] = claim(ledger, IMAGE_SCORER)
    assert FetchedPage.model_validate_json(second.message) == PAGE
    assert status(ledger).state == "unfinished"
    settle(ledger, moves.onward(second, None))
    assert (status(ledger).state, status(ledger).owed) == ("finished", 0)


def test_a_key_is_owed_once(ledger):
    begin(ledger, task("a"), task("a"))
    [first] = claim(ledger)
    settle(ledger, moves.onward(first, None, tasks=[task("a"), task("b"), task("b")]))
    assert [each.key for each in claim(ledger)] == ["b"]


def test_a_move_counts_once_however_often_it_is_reported(ledger):
    begin(ledger, task("a"), task("b"))
    move = moves.onward(claim(ledger)[0], None, [Drop(what="image", url="x", reason="broken")])
    settle(ledger, move, move)
    settle(ledger, move)
    assert [(tally.reason, tally.count) for tally in status(ledger).skipped] == [("broken", 1)]
    assert (len(status(ledger).problems), status(ledger).owed) == (1, 1)
    counted = b'cutline_skipped_total{reason="broken",stage="fetcher",what="image"} 1.0'
    assert counted in generate_latest(registry_of(ledger))


def test_a_dead_workers_pages_come_back_one_at_a_time_and_its_late_word_is_ignored(ledger):
    begin(ledger, task("a"), task("b"))
    dead = claim(ledger, lease=0)
    [again] = claim(ledger)
    assert (len(dead), again.strikes) == (2, 1)
    settle(ledger, moves.onward(next(each for each in dead if each.key == again.key), None))
    assert status(ledger).owed == 2


def test_a_renewed_lease_holds(ledger):
    begin(ledger, task("a"))
    ledger.renew(claim(ledger, lease=0), 60)
    assert not ledger.is_due(FETCHER)


def test_a_failing_page_is_set_aside_after_three_tries_and_can_be_retried(ledger, monkeypatch):
    monkeypatch.setattr(moves, "BACK_OFF_SECONDS", (0, 0))
    job = begin(ledger, task("a"))
    ledger.notes(job).write({"catalogue": "kept"})
    for _ in range(3):
        settle(ledger, moves.after_error(claim(ledger)[0], TransientError("HTTP 503")))
    assert (status(ledger).state, status(ledger).failures[0].reason) == ("finished", "HTTP 503")
    assert ledger.retry(job) == 1
    assert (status(ledger).state, status(ledger).failed) == ("unfinished", ())
    assert claim(ledger)[0].attempts == 0
    assert ledger.notes(job).read(["catalogue"]) == ["kept"]


def test_a_retry_waits_and_an_outage_uses_no_try(ledger):
    begin(ledger, task("a"), task("b"), task("c"))
    a, b, c = claim(ledger)
    outage = moves.after_error(b, UnavailableError("down"))
    refusal = moves.after_error(c, RefusedError("too large"))
    settle(ledger, moves.after_error(a, TransientError("HTTP 429", retry_after=60)), outage, refusal)
    assert (claim(ledger), outage.attempts, status(ledger).owed) == ([], 0, 2)


def test_phases_run_in_order_and_max_pages_counts_only_pages_that_were_read(ledger):
    pages = [task(key, phase=1) for key in "dcba"]
    begin(ledger, task("last", phase=9, is_page=False), task("deep", phase=2), *pages, max_pages=2)
    rounds = []
    while claims := claim(ledger):
        rounds.append([each.key for each in claims])
        read = {each: int(each.key in "acd") for each in claims}
        settle(ledger, *(moves.onward(each, None, counts={PAGES_READ: n}) for each, n in read.items()))
    assert rounds == [["a", "b"], ["c"], ["last"]]
    assert [(tally.reason, tally.count) for tally in status(ledger).skipped] == [("over --max-pages", 2)]


def test_the_same_command_resumes_an_unfinished_job_and_replaces_a_finished_one(ledger):
    first = begin(ledger, task("a"))
    assert begin(ledger, task("a")) == first
    settle(ledger, moves.onward(claim(ledger)[0], None))
    second = begin(ledger, task("a"))
    assert second != first
    assert [each.id for each in ledger.states()] == [second]


def test_a_finished_job_keeps_no_login(ledger):
    job = begin(ledger, task("a"), headers=(("Cookie", "secret"),), proxy="http://me:secret@proxy")
    settle(ledger, moves.onward(claim(ledger)[0], None))
    assert "secret" not in ledger.record(job)


def test_notes(ledger):
    notes = ledger.notes(begin(ledger, task("a")))
    notes.write({"a": "1", "n": "5"})
    notes.append([("a", "2"), ("b", "3")])
    assert notes.read(["a", "b", "c"]) == ["12", "3", None]
    assert (notes.increment("n"), notes.increment("m", 2), notes.read(["n"])) == (6, 2, ["6"])
    assert notes.pace("host", 50) == 0
    assert 25 < notes.pace("host", 50) <= 50
    assert notes.pace("other", 50) == 0


def test_a_hold_ends_with_its_task(ledger):
    notes = ledger.notes(begin(ledger, task("a"), task("b")))
    a, b = claim(ledger)
    current_claim.set(a)
    assert notes.reserve(["x", "y"]) == [True, True]
    notes.write({"y": "done"})
    current_claim.set(b)
    assert notes.reserve(["x", "y", "z"]) == [False, False, True]
    settle(ledger, moves.onward(a, None))
    assert notes.reserve(["x", "y"]) == [True, False]


def test_a_bad_broker_is_named_without_its_password():
    with pytest.raises(InputError, match="redis://"):
        open_ledger("amqp://host")
    with (
        closing(open_ledger("redis://:secret@127.0.0.1:1")) as down,
        pytest.raises(UnavailableError) as error,
    ):
        down.states()
    assert "127.0.0.1:1" in str(error.value)
    assert "secret" not in str(error.value)

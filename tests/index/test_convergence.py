"""Any order, any repetition, any interruption and any overlap of writes gives one index."""

import itertools
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext, suppress

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from cutline_common.index import open_index
from cutline_common.index.opensearch import engine as opensearch_engine
from cutline_common.messages import GonePage
from tests.support.pictures import add, copy_of, day, everything, names, only, page, shot

SHOTS = [
    shot("one", "first"),
    shot("two", "second", data="one", no_ai=True),
    shot("bare", "third", data=None),
    *(copy_of(1, width) for width in (320, 480, 640)),
    *(shot(word, word, data="unavailable", is_photo=False) for word in ("ant", "bee", "cow")),
]
fresh = itertools.count()


class Killed(Exception):
    pass


class Meddled:
    """A store whose writes call `meddle` before each single item, as if they were not atomic."""

    def __init__(self, inner, meddle):
        self._inner, self._meddle = inner, meddle

    def __getattr__(self, name):
        return getattr(self._inner, name)

    def transaction(self):
        return nullcontext()

    def put(self, facts):
        for fact in facts:
            self._meddle()
            self._inner.put([fact])

    def swap(self, changes):
        outcomes = []
        for change in changes:
            self._meddle()
            outcomes += self._inner.swap([change])
        return outcomes


def at_step(step, action):
    steps = itertools.count()
    return lambda: next(steps) == step and action()


def kill():
    raise Killed


def deliver(index, message):
    if isinstance(message, GonePage):
        index.drop_pages([message])
    else:
        index.write([message])


@st.composite
def histories(draw):
    """Messages, and a run of deliveries: each with the step at which it dies, and whether it refreshes."""
    messages = []
    for number in range(draw(st.integers(2, 6))):
        name, at = draw(st.sampled_from("abc")), draw(st.integers(0, 2))
        shots = draw(st.lists(st.sampled_from(SHOTS), max_size=6))
        gone = GonePage(url=f"https://example.org/{name}", seen_at=day(at))
        messages.append(page(name, *shots, at=at, html=str(number)) if shots else gone)
    broken = draw(st.lists(st.tuples(st.sampled_from(messages), st.integers(0, 30)), max_size=5))
    return messages, draw(st.permutations([*broken, *((message, None) for message in messages)]))


def test_killed_repeated_and_reordered_writes(place, tmp_path):
    @settings(
        max_examples=6 if "://" in place else 15,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(histories())
    def check(history):
        messages, deliveries = history
        with open_index(str(tmp_path / f"plain{next(fresh)}"), create=True) as plain:
            for message in messages:
                deliver(plain, message)
            plain.refresh()
            expected = everything(plain)
        with open_index(f"{place}{next(fresh)}", create=True) as index:
            facts = index.facts
            for message, step in deliveries:
                index.facts = Meddled(facts, at_step(step, kill))
                with suppress(Killed):
                    deliver(index, message)
                    index.refresh()
            index.facts = facts
            index.refresh()
            assert everything(index) == expected

    check()


@pytest.mark.parametrize("step", [0, 1, 2, 4])
def test_a_slow_write_cannot_undo_a_newer_one_or_a_removal(opensearch_place, step):
    """Only OpenSearch lets one write fall between the steps of another."""

    def overtake():
        add(other, page("a", shot("new"), at=1))
        other.remove("https://example.org/secret.jpg")

    with open_index(opensearch_place, create=True) as index, open_index(opensearch_place) as other:
        index.facts = Meddled(index.facts, at_step(step, overtake))
        add(index, page("a", shot("old")), page("b", shot("secret"), shot("kept")))
        assert sorted(names(index)) == ["kept", "new"]


def test_a_stalled_merge_loses_its_turn_and_its_late_results(opensearch_place, monkeypatch):
    monkeypatch.setattr(opensearch_engine, "LEASE_SECONDS", 0.2)
    with open_index(opensearch_place, create=True) as index, open_index(opensearch_place) as other:
        index.write([page("a", shot("old"), shot("same", "before"))])
        newer = page("a", shot("same", "after"), at=1)
        index.facts = Meddled(index.facts, at_step(0, lambda: add(other, newer)))
        index.refresh()
        assert [result.caption for result in everything(index).values()] == ["after"]


WRITER = """
import random, sys
from cutline_common.index import open_index
from cutline_common.messages import AssignedPage
pages = [AssignedPage.model_validate_json(line) for line in sys.stdin]
random.Random(sys.argv[2]).shuffle(pages)
with open_index(sys.argv[1], create=True) as index:
    for start in range(0, len(pages), 6):
        index.write(pages[start : start + 6])
        index.refresh()
"""


def test_several_processes_create_and_write_at_once(place, tmp_path):
    pages = [page(f"p{n % 12}", *SHOTS[n % 7 :][:4], at=n) for n in range(36)]
    lines = "\n".join(one.model_dump_json() for one in pages)

    def write(seed):
        subprocess.run([sys.executable, "-c", WRITER, place, seed], input=lines, text=True, check=True)

    with ThreadPoolExecutor() as pool:
        list(pool.map(write, "123"))
    with open_index(place) as index, open_index(str(tmp_path / "plain"), create=True) as plain:
        add(plain, *pages)
        assert everything(index) == everything(plain) != {}


@pytest.mark.parametrize("step", range(0, 14, 2))
def test_a_killed_removal_is_finished_by_running_it_again(tmp_path, step):
    with open_index(str(tmp_path), create=True) as index:
        add(index, page("a", copy_of(1, 320), shot("kept")), page("b", copy_of(1, 640)), page("c", shot("x")))
        facts, targets = index.facts, [only(index, "photo").id, "https://example.org/c"]
        for target in targets:
            index.facts = Meddled(facts, at_step(step, kill))
            with suppress(Killed):
                index.remove(target)
            index.facts = facts
            index.remove(target)
        assert names(index) == ["kept"]

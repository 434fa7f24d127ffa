"""Pages into facts, in steps that may be cut short, repeated or run by several processes at once.

The page record is claimed by compare-and-set, and lists all that its write owes. Sightings carry its
revision, so a slower, older write cannot undo them. The record is marked complete last.
"""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from cutline_common.index import keys
from cutline_common.index.facts import StoredPage, StoredSighting, blobs_of, marks
from cutline_common.index.store import Fact, Facts, Stored
from cutline_common.messages import AssignedPage, AssignedPicture, FetchedPage

_GONE = "~"
"""Sorts after every HTML key: at the same instant, a page that is gone wins."""


class Change(NamedTuple):
    page_id: str
    seen_at: datetime
    page: FetchedPage | None = None
    sightings: Sequence[StoredSighting] = ()

    @property
    def age(self) -> tuple[float, str]:
        return self.seen_at.timestamp(), self.page.html if self.page else _GONE


def seen_at(page: FetchedPage) -> datetime:
    return page.read_at or page.captured_at


def change_of(assigned: AssignedPage) -> Change:
    page_id = keys.page(assigned.page)
    repeats: Counter[str] = Counter()
    sightings = []
    for item in assigned.pictures:
        url = item.picture.url
        repeats[url] += 1
        sightings.append(
            StoredSighting(
                id=keys.key(page_id, url, str(repeats[url])),
                page_id=page_id,
                content=keys.content(item.picture.sha256, url),
                pair=keys.pair(item.picture.sha256, url),
                **vars(item),
            )
        )
    return Change(page_id, seen_at(assigned.page), assigned.page, sightings)


def stored_pages(facts: Facts, records: Sequence[StoredPage]) -> list[AssignedPage]:
    """The messages that these records were written from."""
    bodies = facts.get("sighting", [id for record in records for id, _, _ in record.sightings])

    def pictures(record: StoredPage) -> tuple[AssignedPicture, ...]:
        found = (bodies[id].body for id, _, _ in record.sightings if id in bodies)
        return tuple(map(AssignedPicture.model_validate_json, found))

    return [AssignedPage(page=record.page, pictures=pictures(record)) for record in records if record.page]


def write(facts: Facts, changes: Sequence[Change]) -> None:
    newest = {change.page_id: change for change in sorted(changes, key=lambda change: change.age)}
    pending = list(newest.values())
    while pending:
        pending = attempt(facts, pending, facts.get("page", [change.page_id for change in pending]))


def attempt(facts: Facts, changes: Sequence[Change], before: dict[str, Stored]) -> list[Change]:
    """Apply each change unless its page record is no longer as in `before`. Gives those that lost."""
    plans = [plan for change in changes if (plan := _plan(change, before.get(change.page_id)))]
    if not plans:
        return []
    with facts.transaction():
        claims = facts.swap([(plan.claim, before.get(plan.change.page_id)) for plan in plans])
        won = [(plan, claim) for plan, claim in zip(plans, claims, strict=True) if claim]
        facts.put([fact for plan, _ in won for fact in plan.sightings])
        facts.put([fact for plan, _ in won for fact in plan.notes])
        # Where this fails, a newer write has taken over the record and its debts.
        facts.swap([(plan.completion, claim) for plan, claim in won])
    return [plan.change for plan, claim in zip(plans, claims, strict=True) if not claim]


class _Plan(NamedTuple):
    change: Change
    claim: Fact
    sightings: list[Fact]
    notes: list[Fact]
    completion: Fact


def _plan(change: Change, stored: Stored | None) -> _Plan | None:
    old = StoredPage(seen_at=change.seen_at, revision=0)
    if stored:
        old = StoredPage.model_validate_json(stored.body)
        if change.age < Change(change.page_id, old.seen_at, old.page).age:
            return None
    revision = old.revision + 1
    sightings = [sighting.fact(revision) for sighting in change.sightings]
    digest = keys.key(*(fact.body or "" for fact in sightings))
    same_pictures = old.complete and old.digest == digest
    if same_pictures and (old.page, old.seen_at) == (change.page, change.seen_at):
        return None

    entries = tuple((sighting.id, sighting.pair, sighting.content) for sighting in change.sightings)
    former = tuple(sorted({*old.sightings, *old.former}.difference(entries)))
    litter = tuple(sorted({*old.litter, *blobs_of(old.page)} - blobs_of(change.page)))
    lost = {id for id, _, _ in former} - {id for id, _, _ in entries}
    sightings += [Fact("sighting", id, None, revision=revision) for id in lost]
    notes = marks((pair, content) for _, pair, content in entries + former)
    if same_pictures:
        sightings, notes = [], []
    notes += [Fact("litter", blob, "") for blob in litter]

    record = StoredPage(
        seen_at=change.seen_at, revision=revision, page=change.page, digest=digest, sightings=entries
    )
    claim = record.model_copy(update={"former": former, "litter": litter}).fact(change.page_id)
    completion = record.model_copy(update={"complete": True}).fact(change.page_id)
    return _Plan(change, claim, sightings, notes, completion)

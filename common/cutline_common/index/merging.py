"""Results from facts. Marks say what changed; one process at a time derives those results again."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import chain

from cutline_common.index import keys
from cutline_common.index.copies import Image, gather
from cutline_common.index.document import document
from cutline_common.index.facts import MAX_SIGHTINGS, StoredImage, StoredSighting, dump, load, sightings_under
from cutline_common.index.merged import Merged, enrich
from cutline_common.index.store import Document, Engine, Fact, Facts, portions

Changes = Iterator[tuple[str, Document | None]]

_SIGHTINGS_AT_ONCE = 8000


def merge_marked(facts: Facts, engine: Engine) -> None:
    facts.sync()
    for batch in facts.scan("mark", size=engine.batch):
        ids = defaultdict(list)
        for id, mark in batch.items():
            ids[mark.body].append(id)
        sizes = dict.fromkeys(ids, 0) | facts.count("sighting", ids, MAX_SIGHTINGS)
        for contents in portions(sizes, _SIGHTINGS_AT_ONCE):
            _take_turn(facts, engine, [id for content in contents for id in ids[content]])


def _take_turn(facts: Facts, engine: Engine, ids: Sequence[str]) -> None:
    with engine.turn() as turn:
        # Marks are read before the facts, and cleared only if not made again since.
        if marked := facts.get("mark", ids):
            facts.sync()
            _merge(facts, engine, {id: mark.body for id, mark in marked.items()}, turn)
            facts.swap([(Fact("mark", id, None), mark) for id, mark in marked.items()])


def _merge(facts: Facts, engine: Engine, marked: dict[str, str], turn: int) -> None:
    groups = gather(facts, set(marked.values()))
    states = [(image, _state(image, group)) for group in groups for image in group]
    changed = [(image, _between(image.before, s), s) for image, s in states if s != image.before]
    # Until the results are written, an image's record must lead to both its old and its new company.
    facts.put([_fact(image, between, turn) for image, between, _ in changed])
    placeholders = {image.content for image, _ in states if image.placeholder}
    turned = {image.content for image, between, _ in changed if not between.settled}
    engine.apply(chain(_whole(facts, groups), _by_address(facts, marked, placeholders, turned)), turn)

    unshown = {image.content for image, _ in states if not image.sightings}
    forgotten = unshown - set(facts.get("correction", unshown)) - set(facts.get("tombstone", unshown))
    final = [_fact(image, state, turn) for image, between, state in changed if state != between]
    facts.put([fact for fact in final if fact.id not in forgotten])
    facts.put([Fact("image", content, None, revision=turn) for content in forgotten])


def _state(image: Image, group: Sequence[Image]) -> StoredImage:
    members = tuple(member.content for member in group) if len(group) > 1 else ()
    return StoredImage(
        content=image.content, fingerprint=image.fingerprint, members=members, placeholder=image.placeholder
    )


def _between(before: StoredImage | None, after: StoredImage) -> StoredImage:
    if before is None:
        return after.model_copy(update={"settled": False}) if after.placeholder else after
    members = tuple(sorted({*before.members, *after.members}))
    settled = before.settled and before.placeholder == after.placeholder
    if settled and members == after.members:
        return after
    return after.model_copy(update={"members": members, "settled": settled})


def _fact(image: Image, state: StoredImage, turn: int) -> Fact:
    return Fact("image", image.content, dump(state), image.buckets, revision=turn)


def _whole(facts: Facts, groups: Sequence[Sequence[Image]]) -> Changes:
    pictures = [_picture(group) for group in groups if group[0].sightings and not group[0].placeholder]
    ids = {picture.id for picture in pictures}
    yield from ((image.content, None) for group in groups for image in group if image.content not in ids)
    yield from ((picture.id, document(picture)) for picture in enrich(facts, pictures))


def _picture(group: Sequence[Image]) -> Merged:
    sightings = [sighting for image in group for sighting in image.sightings]
    former = [content for image in group for content in image.former_copies]
    return Merged(group[0].content, sightings, [image.content for image in group], former)


def _by_address(facts: Facts, marked: dict[str, str], placeholders: set[str], turned: set[str]) -> Changes:
    """A placeholder has a result for each address. All are visited only when it starts or stops being one."""
    pairs = {id: content for id, content in marked.items() if id != content}
    yield from _pairs(facts, {id for id, content in pairs.items() if content in placeholders})
    yield from ((id, None) for id, content in pairs.items() if content not in placeholders)
    for content in turned:
        for batch in facts.scan("sighting", content):
            found = {StoredSighting.model_validate_json(stored.body).pair for stored in batch.values()}
            yield from _pairs(facts, found) if content in placeholders else ((id, None) for id in found)


def _pairs(facts: Facts, pairs: Collection[str]) -> Changes:
    found = sightings_under(facts, pairs)
    yield from ((pair, None) for pair in pairs if pair not in found)
    pictures = enrich(facts, [Merged(pair, sightings) for pair, sightings in found.items()])
    yield from ((picture.id, document(picture)) for picture in pictures)


def find(facts: Facts, id: str) -> Merged | None:
    """The picture that an id now belongs to: its own, an earlier one, or that of a sighting."""
    if not keys.is_key(id):
        return None
    # The id of a picture without bytes is its address, which a picture with bytes may have too.
    found = sorted(sightings_under(facts, [id]).get(id, ()), key=lambda sighting: sighting.content != id)
    found = found or list(load(facts, "sighting", [id], StoredSighting).values())
    return picture_of(facts, found[0]) if found else None


def picture_of(facts: Facts, sighting: StoredSighting) -> Merged | None:
    image = load(facts, "image", [sighting.content], StoredImage).get(sighting.content)
    if image and image.placeholder:
        picture = Merged(sighting.pair, sightings_under(facts, [sighting.pair]).get(sighting.pair, []))
    else:
        groups = gather(facts, [sighting.content])
        picture = _picture(next(g for g in groups if any(i.content == sighting.content for i in g)))
    return enrich(facts, [picture])[0] if picture.sightings else None

"""Taking out pictures, pages and sites, and the bytes that nothing needs any longer."""

import re
from collections.abc import Collection, Iterator

from cutline_common.blobs import Blobs
from cutline_common.errors import InputError
from cutline_common.index import keys, tombstones, writing
from cutline_common.index.facts import INCOMPLETE, StoredImage, StoredPage, StoredSighting, load
from cutline_common.index.merged import Merged
from cutline_common.index.merging import find, picture_of
from cutline_common.index.store import Fact, Facts, Kind, Litter, Stored
from cutline_common.urls import resolve


def remove(facts: Facts, target: str) -> int:
    # A removal that was cut short may have left nothing by which to find the rest of its picture.
    request = keys.key(target)
    earlier = {key for batch in facts.scan("tombstone", request) for key in batch}
    buried = _tombstones(facts, target) | earlier
    if not buried:
        raise InputError(
            f"{target!r} is not the id of a picture in the index, a full URL, a file, a folder or site:HOST"
        )
    tombstones.bury(facts, buried, [request])
    return take_out(facts, buried)


def take_out(facts: Facts, buried: Collection[str]) -> int:
    """Apply tombstones to what is stored. Counts the pictures that were taken off at least one page."""
    facts.put([Fact("correction", key, None) for key in facts.get("correction", buried)])
    removed: set[str] = set()
    facts.sync()
    for batch in facts.scan("page", INCOMPLETE):
        _rewrite(facts, batch, removed)
    # A page that another process changes meanwhile is found again.
    while True:
        facts.sync()
        raced = [_rewrite(facts, batch, removed) for key in buried for batch in _pages_under(facts, key)]
        if not any(raced):
            return len(removed)


def _tombstones(facts: Facts, target: str) -> set[str]:
    if target.lower().startswith("site:"):
        return {keys.site(keys.typed_site(target[len("site:") :]))}
    if re.match(r"(?i)(https?|file):", target) and (url := resolve(target, target)):
        if url.startswith("file:") and url.endswith("/"):
            return {keys.folder(url)}
        # A picture that lies within its page has a fragment for a name.
        url += "".join(re.findall(r"#image-\w+$", target))
        bodies = (s.body for batch in facts.scan("sighting", keys.address(url)) for s in batch.values())
        shown = {s.pair: s for s in map(StoredSighting.model_validate_json, bodies)}
        pictures = filter(None, (picture_of(facts, sighting) for sighting in shown.values()))
        return {keys.address(url)}.union(*map(_names, pictures))
    picture = find(facts, target.lower())
    return _names(picture) if picture else set()


def _names(picture: Merged) -> set[str]:
    return {*picture.contents, *picture.addresses}


def _pages_under(facts: Facts, key: str) -> Iterator[dict[str, Stored]]:
    yield from facts.scan("page", key)
    for batch in facts.scan("sighting", key):
        yield facts.get("page", {StoredSighting.model_validate_json(s.body).page_id for s in batch.values()})


def _rewrite(facts: Facts, batch: dict[str, Stored], removed: set[str]) -> bool:
    """Write stored pages again, past the tombstones. True if one had changed meanwhile."""
    records = [StoredPage.model_validate_json(stored.body) for stored in batch.values()]
    if not all(record.complete for record in records):
        tombstones.announce(facts)
    changes, _ = tombstones.admit(facts, writing.stored_pages(facts, records))
    changes += [writing.Change(id, r.seen_at) for id, r in zip(batch, records, strict=True) if not r.page]
    kept = {sighting.id for change in changes for sighting in change.sightings}
    lost = {(pair, content) for record in records for id, pair, content in record.sightings if id not in kept}
    images = load(facts, "image", {content for _, content in lost}, StoredImage)
    for pair, content in lost:
        image = images.get(content) or StoredImage(content=content)
        removed.add(pair if image.placeholder else min(image.members, default=content))
    return bool(writing.attempt(facts, changes, batch))


def sweep(facts: Facts, blobs: Blobs, litter: Litter) -> None:
    """Delete the litter that no stored page refers to."""
    facts.sync()
    kinds: tuple[Kind, ...] = ("page", "sighting")
    for batch in facts.scan(litter):
        names = {keys.content(blob): blob for blob in batch}
        used = {name for kind in kinds for name in facts.tagged(kind, names, 1)}
        for blob in (blob for name, blob in names.items() if name not in used):
            # The measures go first: while they stand, a crawl takes the thumbnail to be there too.
            for shelf in ("measures", "thumbnails", "originals", "incoming", "html"):
                blobs.delete(shelf, blob)
        facts.put([Fact("keywords", name, None) for name in names if name not in used])
        facts.swap([(Fact(litter, blob, None), stored) for blob, stored in batch.items()])

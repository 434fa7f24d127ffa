"""A whole index to another place, on either back end."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from cutline_common.blobs import Blobs, Shelf
from cutline_common.errors import InputError
from cutline_common.index import tombstones, writing
from cutline_common.index.copies import bucket_tags
from cutline_common.index.facts import StoredCorrection, StoredImage, StoredPage, blobs_of, load, marks
from cutline_common.index.picture_index import PictureIndex
from cutline_common.index.removal import take_out
from cutline_common.index.store import Fact, Facts
from cutline_common.messages import AssignedPage

_IMAGE_SHELVES: tuple[Shelf, ...] = ("thumbnails", "originals", "measures")


def copy_index(source: PictureIndex, target: PictureIndex, progress: Callable[[int], None]) -> None:
    """What the target holds already is kept, so a copy that was cut short can be run again."""
    if source.folder.resolve() == target.folder.resolve():
        raise InputError(f"{source.place} cannot be copied onto itself")
    source.facts.sync()
    _copy_decisions(source.facts, target.facts)
    for batch in source.facts.scan("page"):
        records = {id: StoredPage.model_validate_json(stored.body) for id, stored in batch.items()}
        pages = writing.stored_pages(source.facts, list(records.values()))
        _copy_blobs(source.blobs, target.blobs, pages)
        target.write(pages)
        writing.write(
            target.facts, [writing.Change(id, r.seen_at) for id, r in records.items() if not r.page]
        )
        progress(len(pages))
    target.refresh()
    target.sweep(only_removed=True)


def _copy_decisions(source: Facts, target: Facts) -> None:
    for batch in source.scan("keywords", size=1000):
        target.put([Fact("keywords", id, stored.body) for id, stored in batch.items()])
        target.put(marks((id, id) for id in batch))
    for batch in source.scan("correction", size=1000):
        theirs = load(target, "correction", batch, StoredCorrection)
        made = {id: StoredCorrection.model_validate_json(stored.body).made_at for id, stored in batch.items()}
        newer = [id for id in batch if id not in theirs or theirs[id].made_at < made[id]]
        target.put([Fact("correction", id, batch[id].body) for id in newer])
        _copy_fingerprints(source, target, list(batch))
        target.put(marks((id, id) for id in batch))
    for batch in source.scan("tombstone", size=1000):
        tombstones.bury(target, batch)
        _copy_fingerprints(source, target, list(batch))
        take_out(target, batch)


def _copy_fingerprints(source: Facts, target: Facts, contents: list[str]) -> None:
    """They carry a correction or removal over to new copies of an image that no page shows any longer."""
    missing = set(contents) - set(target.get("image", contents))
    for content, image in load(source, "image", missing, StoredImage).items():
        if image.fingerprint:
            body = StoredImage(content=content, fingerprint=image.fingerprint).model_dump_json()
            target.put([Fact("image", content, body, bucket_tags(image.fingerprint), revision=0)])


def _copy_blobs(source: Blobs, target: Blobs, pages: list[AssignedPage]) -> None:
    html = {page.page.html for page in pages}

    def copy(key: str) -> None:
        shelves: tuple[Shelf, ...] = ("html",) if key in html else _IMAGE_SHELVES
        for shelf in shelves:
            if not target.has(shelf, key) and (data := source.get(shelf, key)) is not None:
                target.put(shelf, key, data)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(copy, {key for page in pages for key in blobs_of(page.page)}))

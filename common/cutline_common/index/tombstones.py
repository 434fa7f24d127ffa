"""What was removed stays out: a tombstone names an image's bytes, an address, a site or a folder."""

import uuid
from collections.abc import Collection, Sequence

from cutline_common.index import keys
from cutline_common.index.facts import blobs_of
from cutline_common.index.store import Fact, Facts
from cutline_common.index.writing import Change, change_of, seen_at
from cutline_common.messages import AssignedPage, Drop

_REASON = "removed from the index"


def latest(facts: Facts) -> str | None:
    """Changes with each removal; None if there has been none."""
    stored = facts.get("meta", ["removal"]).get("removal")
    return stored.body if stored else None


def bury(facts: Facts, buried: Collection[str], tags: Sequence[str] = ()) -> None:
    facts.put([Fact("tombstone", key, "", tags) for key in buried])
    announce(facts)


def announce(facts: Facts) -> None:
    """Make each write that is under way check its pages, and write them, again."""
    facts.put([Fact("meta", "removal", uuid.uuid4().hex)])


def are_removed(facts: Facts, urls: Sequence[str]) -> list[bool]:
    names = [_names(url) for url in urls]
    buried = facts.get("tombstone", set().union(*names))
    return [not buried.keys().isdisjoint(mine) for mine in names]


def admit(facts: Facts, pages: Sequence[AssignedPage]) -> tuple[list[Change], list[Drop]]:
    """The pages without what was removed, whose bytes are noted for purging."""
    page_names = [_names(page.page.url) for page in pages]
    image_names = [_image_names(page) for page in pages]
    asked = set().union(*page_names, *(names for page in image_names for _, names in page.values()))
    buried = set(facts.get("tombstone", asked))
    copied = _copies_of_removed(facts, pages)
    changes, drops, litter = [], [], set()
    for page, mine, images in zip(pages, page_names, image_names, strict=True):
        if mine & buried:
            change = Change(keys.page(page.page), seen_at(page.page))
            drops.append(Drop(what="page", url=page.page.url, reason=_REASON, routine=True))
        else:
            out = {position for position, (_, names) in images.items() if names & buried}
            out.update(item.position for item in page.pictures if item.fingerprint in copied)
            change = change_of(_without(page, out))
            drops += [
                Drop(what="image", url=images[at][0], reason=_REASON, routine=True) for at in sorted(out)
            ]
        changes.append(change)
        litter |= blobs_of(page.page) - blobs_of(change.page)
    facts.put([Fact("purge", blob, "") for blob in litter])
    return changes, drops


def _names(url: str) -> set[str]:
    return {keys.address(url), *keys.enclosing(url)}


def _image_names(page: AssignedPage) -> dict[int, tuple[str, set[str]]]:
    """By position: the image's URL, and the tombstones that would keep it out."""
    images = {
        image.position: (image.url, {*_names(image.url), keys.content(image.sha256, image.url)})
        for image in page.page.images
    }
    for item in page.pictures:
        picture = item.picture
        _, names = images.setdefault(item.position, (picture.url, set()))
        names.update(_names(picture.url), map(keys.address, picture.urls))
        names.add(keys.content(picture.sha256, picture.url))
    return images


def _copies_of_removed(facts: Facts, pages: Sequence[AssignedPage]) -> set[str]:
    from cutline_common.index.copies import bucket_tags, copies_of, stored_buckets

    fingerprints = {item.fingerprint for page in pages for item in page.pictures if item.fingerprint}
    buckets = stored_buckets(facts, {bucket for one in fingerprints for bucket in bucket_tags(one)})
    near = {image.content for images in buckets.values() for image in images}
    standing = near - set(facts.get("tombstone", near))
    return {fingerprint for fingerprint in fingerprints if copies_of(fingerprint, buckets, standing)}


def _without(page: AssignedPage, positions: set[int]) -> AssignedPage:
    images = tuple(image for image in page.page.images if image.position not in positions)
    pictures = tuple(item for item in page.pictures if item.position not in positions)
    return AssignedPage(page=page.page.model_copy(update={"images": images}), pictures=pictures)

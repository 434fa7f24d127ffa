"""Which images are one picture: copies of each other, unless the bytes are only a placeholder."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache

from cutline_common.index import keys
from cutline_common.index.facts import StoredImage, StoredSighting, load, sightings_under
from cutline_common.index.store import Facts
from cutline_common.picture import Picture
from cutline_common.urls import file_name

MAX_BUCKET = 250
"""A likeness bucket with more images than this is not searched for copies, which bounds the work."""
_PLACEHOLDER_URLS = {False: 3, True: 20}
"""How many addresses on one domain, with as many captions, make a placeholder: a graphic, or a photograph."""
_PLACEHOLDER_NAMES = 8
"""So many file names are enough: a photograph that is used again mostly keeps its name."""


@dataclass
class Image:
    content: str
    sightings: list[StoredSighting]
    before: StoredImage | None
    former_copies: list[str] = field(default_factory=list)
    """Copies that no page shows any longer, but whose corrections hold."""

    @cached_property
    def fingerprint(self) -> str | None:
        known = (sighting.fingerprint for sighting in self.sightings if sighting.fingerprint)
        return next(known, self.before.fingerprint if self.before else None)

    @cached_property
    def buckets(self) -> list[str]:
        return bucket_tags(self.fingerprint) if self.fingerprint else []

    @cached_property
    def placeholder(self) -> bool:
        return _is_placeholder(self.sightings)

    @cached_property
    def area(self) -> int:
        """Lowest of all for an image that no page shows."""
        if not self.sightings:
            return -1
        picture = self.sightings[0].picture
        return (picture.width or 0) * (picture.height or 0)

    def is_like(self, other: "Image") -> bool:
        return _are_copies(self.fingerprint or "", other.fingerprint or "")


def _are_copies(a: str, b: str) -> bool:
    from cutline_common.likeness import same_picture  # With numpy, which a refresh of nothing can do without.

    return a == b or same_picture(a, b)


@lru_cache(maxsize=4096)
def bucket_tags(fingerprint: str) -> list[str]:
    from cutline_common.likeness import buckets

    return list(dict.fromkeys(buckets(fingerprint)))


def _is_placeholder(sightings: Sequence[StoredSighting]) -> bool:
    if len(sightings) < _PLACEHOLDER_URLS[False]:
        return False
    pictures = [sighting.picture for sighting in sightings]
    return (
        _most_captions(pictures, str) >= _PLACEHOLDER_URLS[bool(pictures[0].is_photo)]
        or _most_captions(pictures, file_name) >= _PLACEHOLDER_NAMES
    )


def _most_captions(pictures: Sequence[Picture], name: Callable[[str], str]) -> int:
    """The most different captions on any one domain, counting one for each name of a URL."""
    texts: dict[str, dict[str, str]] = defaultdict(dict)
    for picture in pictures:
        if text := picture.caption or picture.alt:
            owner = ".".join(keys.site_of(picture.url).split(".")[-2:])
            texts[owner].setdefault(name(picture.url), text)
    return max((len(set(by_name.values())) for by_name in texts.values()), default=0)


def stored_buckets(facts: Facts, buckets: Collection[str]) -> dict[str, list[StoredImage]]:
    """A bucket that is too full is given as empty."""
    read = cache(StoredImage.model_validate_json)  # Each image lies in several buckets.
    return {
        bucket: list(map(read, bodies)) if len(bodies) <= MAX_BUCKET else []
        for bucket, bodies in facts.tagged("image", buckets, MAX_BUCKET + 1).items()
    }


def copies_of(fingerprint: str, among: Mapping[str, list[StoredImage]], skip: Collection[str]) -> list[str]:
    others = {
        other.content: other.fingerprint
        for bucket in bucket_tags(fingerprint)
        for other in among.get(bucket, ())
        if other.fingerprint and other.content not in skip
    }
    return [content for content, other in others.items() if _are_copies(fingerprint, other)]


def gather(facts: Facts, contents: Collection[str]) -> list[list[Image]]:
    """These images, their copies and those they were merged with, grouped as they now belong."""
    images: dict[str, Image] = {}
    buckets: dict[str, list[StoredImage]] = {}
    wanted = set(contents)
    while wanted:
        before, sightings = load(facts, "image", wanted, StoredImage), sightings_under(facts, wanted)
        new = [
            Image(
                content, [s for s in sightings.get(content, ()) if s.content == content], before.get(content)
            )
            for content in wanted
        ]
        images.update((image.content, image) for image in new)
        buckets |= stored_buckets(facts, {bucket for image in new for bucket in image.buckets} - set(buckets))
        wanted = {member for old in before.values() for member in old.members} - set(images)
        known = {*images, *wanted}
        for image in new:
            if image.fingerprint:
                found = copies_of(image.fingerprint, buckets, known)
                known.update(found)
                wanted.update(found)
    return _grouped(images, {bucket for bucket, stored in buckets.items() if not stored})


def _grouped(images: dict[str, Image], too_full: set[str]) -> list[list[Image]]:
    """Likeness is not transitive: a tiny copy can match two charts that differ. So, from the largest down,
    an image joins a group only if it matches an image of that group's largest size, and no other group's."""
    crowding = Counter(bucket for image in images.values() for bucket in image.buckets)
    groups: dict[str, list[Image]] = {}
    placed: dict[str, list[tuple[Image, str]]] = defaultdict(list)
    for image in sorted(images.values(), key=lambda image: (-image.area, image.content)):
        usable = (b for b in image.buckets if b not in too_full and crowding[b] <= MAX_BUCKET)
        buckets = [] if image.placeholder else list(usable)
        matched: set[str] = set()
        for other, largest in {o.content: (o, at) for b in buckets for o, at in placed[b]}.values():
            full_size = other.area == images[largest].area
            if (
                largest not in matched
                and image.is_like(other)
                and (full_size or image.is_like(images[largest]))
            ):
                matched.add(largest)
        home = matched.pop() if len(matched) == 1 else image.content
        if image.sightings:
            for bucket in buckets:
                placed[bucket].append((image, home))
        elif home != image.content:
            images[home].former_copies.append(image.content)
            home = image.content
        groups.setdefault(home, []).append(image)
    return [sorted(group, key=lambda image: image.content) for group in groups.values()]

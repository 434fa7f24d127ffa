"""One picture: its sightings, with what people and the annotator have said of it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from cutline_common.index import keys
from cutline_common.index.facts import (
    DAY,
    MAX_SIGHTINGS,
    StoredCorrection,
    StoredKeywords,
    StoredSighting,
    load,
    milliseconds,
)
from cutline_common.index.records import Correction, Detail, Result, Sighting
from cutline_common.index.store import Crowd, Facts


@dataclass
class Merged:
    id: str
    sightings: list[StoredSighting]
    contents: Sequence[str] = ()
    """Empty for one address of a placeholder, whose bytes say nothing of the picture."""
    former_contents: Sequence[str] = ()
    correction: Correction | None = None
    keywords: StoredKeywords | None = None
    crowds: list[Crowd] = field(default_factory=list)
    """Days, and pages by `no_ai` flag and site, for each image that has more sightings than were read."""

    def __post_init__(self) -> None:
        self.sightings = sorted(self.sightings, key=_merit)
        self.addresses = set(map(keys.address, {sighting.picture.url for sighting in self.sightings}))

    @property
    def has_bytes(self) -> bool:
        return bool(self.contents and self.sightings[0].picture.sha256)

    def sites(self) -> list[str]:
        sites = {keys.site_of(sighting.picture.page_url) for sighting in self.sightings}
        return sorted(sites.union(group[1:] for crowd in self.crowds for group in crowd.groups) - {""})

    def moments(self) -> list[int]:
        """When it was seen, in milliseconds. Of a sighting that was not read, only the day is known."""
        read = {milliseconds(s.picture.captured_at) for s in self.sightings if s.picture.captured_at}
        days = {day for crowd in self.crowds for day in crowd.days} - {moment // DAY for moment in read}
        return sorted(read.union(day * DAY for day in days))

    def result(self) -> Result:
        return Result(**self._fields())

    def detail(self) -> Detail:
        sightings = tuple(
            Sighting(id=s.id, page_id=s.page_id, position=s.position, picture=s.picture)
            for s in self.sightings[:MAX_SIGHTINGS]
        )
        return Detail(**self._fields(), sightings=sightings)

    def _fields(self) -> dict[str, Any]:
        best = self.sightings[0]
        pages = tuple(dict.fromkeys(sighting.picture.page_url for sighting in self.sightings))
        fields = vars(best.picture) | {
            "id": self.id,
            "pages": pages[:MAX_SIGHTINGS],
            "page_count": max(len(pages), sum(sum(crowd.groups.values()) for crowd in self.crowds)),
            "has_thumbnail": best.has_thumbnail,
            "correction": self.correction,
            "no_ai": any(sighting.picture.no_ai for sighting in self.sightings)
            or any(group[0] == "1" for crowd in self.crowds for group in crowd.groups),
        }
        if self.keywords:
            models = best.picture.models | {"keywords": self.keywords.version}
            fields |= {"keywords": self.keywords.keywords, "models": models}
        if self.keywords and (score := self.keywords.photo_score) is not None:
            fields |= {"photo_score": score, "is_photo": score >= 0.5}
        if self.correction and (caption := self.correction.caption) is not None:
            fields |= {"caption": caption or None, "caption_score": 1.0 if caption else None}
        if self.correction and (is_photo := self.correction.is_photo) is not None:
            fields |= {"is_photo": is_photo, "photo_score": float(is_photo)}
        return fields


def _merit(sighting: StoredSighting) -> tuple[int, int, str, float, int, str]:
    """Time decides only among the captures of one page, or the order of a crawl would pick the caption."""
    picture = sighting.picture
    area = (picture.width or 0) * (picture.height or 0)
    moment = picture.captured_at.timestamp() if picture.captured_at else 0
    return sighting.rank, -area, picture.page_url, -moment, sighting.position, sighting.id


def enrich(facts: Facts, pictures: list[Merged]) -> list[Merged]:
    contents = {content for picture in pictures for content in (*picture.contents, *picture.former_contents)}
    addresses = {address for picture in pictures for address in picture.addresses}
    corrections = load(facts, "correction", contents | addresses, StoredCorrection)
    keywords = load(facts, "keywords", contents, StoredKeywords)
    for picture in pictures:
        if corrections:
            picture.correction = _correction(picture, corrections)
        if keywords and picture.contents:
            known = (keywords[s.content] for s in picture.sightings if s.content in keywords)
            picture.keywords = next(known, None)
        if picture.contents and len(picture.sightings) >= MAX_SIGHTINGS:
            read = Counter(sighting.content for sighting in picture.sightings)
            picture.crowds = [facts.tally(content) for content, n in read.items() if n >= MAX_SIGHTINGS]
    return pictures


def _correction(picture: Merged, corrections: dict[str, StoredCorrection]) -> Correction | None:
    """The latest holds. One made on an image's bytes does not pass to other bytes at the same address."""
    by_content = [corrections.get(key) for key in (*picture.contents, *picture.former_contents)]
    by_address = [corrections.get(key) for key in sorted(picture.addresses)]
    found = [stored for stored in by_content if stored]
    found += [stored for stored in by_address if stored and not (stored.had_bytes and picture.has_bytes)]
    return max(found, key=lambda stored: stored.made_at).correction if found else None

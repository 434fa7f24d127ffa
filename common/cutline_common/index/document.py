"""A merged picture as the search engine holds it."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from functools import lru_cache
from itertools import islice

from cutline_common.index import keys
from cutline_common.index.analysis import primary_language, stem_language, term, tokens
from cutline_common.index.facts import DAY, MAX_SIGHTINGS, dump
from cutline_common.index.merged import Merged
from cutline_common.index.records import Result
from cutline_common.index.store import Document
from cutline_common.picture import HIDDEN_KINDS, Picture

WEIGHTS = {
    "caption": 1.0,
    "alt": 0.7,
    "candidates": 0.45,
    "filename": 0.35,
    "title": 0.2,
    "credit": 0.2,
    "keywords": 0.1,
}
PADDING = "_"
"""Starts every weighted field, several times. Lengths then differ less, so that BM25's favour for short
texts seldom overturns the order of the fields; and both engines count every document in every field."""
TRAITS = ("size", "shape", "format", "has_caption", "is_photo")
"""Facets with few values are stored as one term, so that one pass counts them all."""

_PADDED = f"{PADDING} " * 8
MAX_TEXT = 5000
_MAX_TEXTS = 2000
_EPOCH = date(1970, 1, 1)
_FURNITURE_PAGES = 20
_LEAST_CANDIDATE_SCORE = 0.15
_PHOTO_WEIGHTS = {True: 1.0, None: 0.85, False: 0.7}
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_NOT_WORDS = re.compile(r"\.\w{3,4}$|[0-9a-fA-F-]{20,}")


def document(picture: Merged) -> Document:
    result = picture.result()
    moments = picture.moments()
    sites = picture.sites()
    weight = _weight(result)
    # Ties fall in an order that depends on the picture alone.
    chance = int(result.id[:10], 16) / 16**10
    fields: Document = {
        "id": result.id,
        "record": dump(result),
        "site": sites,
        "domains": sorted({domain for site in sites for domain in keys.domains(site)}),
        "format": result.format,
        "language": primary_language(result.language),
        "has_caption": result.caption is not None,
        "is_photo": result.is_photo,
        "has_keywords": bool(result.keywords),
        "has_thumbnail": result.has_thumbnail and picture.has_bytes,
        "annotated": picture.keywords.version if picture.keywords else None,
        "corrected": result.correction is not None,
        "captured_at": moments,
        "year": sorted({str((_EPOCH + timedelta(moment // DAY)).year) for moment in moments}),
        "caption_score": result.caption_score,
        "photo_score": result.photo_score,
        "weight": weight * (1 + chance / 1000),
        "standing": round(100 * weight) + 10 * (result.caption is not None) + chance,
        "doubt": round(1000 * _doubt(result)) + chance,
        **_measures(result),
        **_text_fields(picture, result),
    }
    fields["traits"] = "|".join(
        "" if fields.get(name) is None else str(fields[name]).lower() for name in TRAITS
    )
    return {name: value for name, value in fields.items() if value is not None}


def _weight(result: Result) -> float:
    if not result.is_photo and not result.caption and result.page_count >= _FURNITURE_PAGES:
        return 0.01
    is_content = result.role == "content" or bool(result.correction and result.correction.caption)
    return _PHOTO_WEIGHTS[result.is_photo] * (1 if is_content else 0.25)


def _doubt(result: Result) -> float:
    """1 where a model was at even odds, and 0 where both were sure."""
    visible = (caption.score for caption in result.captions if caption.kind not in HIDDEN_KINDS)
    caption = max(visible, default=0) if result.caption_score is None else result.caption_score
    return max(1 - abs(2 * score - 1) for score in (caption, result.photo_score or 0))


def _measures(result: Result) -> Document:
    if not (result.width and result.height):
        return {}
    short, long = sorted((result.width, result.height))
    oblong = "landscape" if result.width > result.height else "portrait"
    return {
        "min_side": short,
        "size": "small" if long < 400 else "medium" if long < 1000 else "large",
        "shape": "square" if long <= 1.1 * short else oblong,
    }


def _text_fields(picture: Merged, result: Result) -> dict[str, str]:
    terms = {name: [_PADDED] for name in WEIGHTS}
    exact: dict[str, None] = {}
    for name, text, language in islice(_distinct_texts(picture, result), _MAX_TEXTS):
        plain, stemmed = _analysed(text[:MAX_TEXT], language)
        terms[name].append(stemmed)
        if name != "keywords":
            exact[plain] = None
    return {name: " ".join(parts) for name, parts in terms.items()} | {"exact": f" {PADDING} ".join(exact)}


def _distinct_texts(picture: Merged, result: Result) -> Iterator[tuple[str, str, str]]:
    pictures = [sighting.picture for sighting in picture.sightings[:MAX_SIGHTINGS]]
    yield "keywords", " ".join(keyword.word for keyword in result.keywords), "en"
    said: set[str | None] = {None, ""}
    if result.correction and result.correction.caption is not None:
        # A caption that a person has rejected must no longer find the picture.
        said.update(one.caption for one in pictures)
        yield "caption", result.correction.caption, stem_language(result.language)
    texts = dict.fromkeys((name, text, one.language) for one in pictures for name, text in _texts(one))
    for name, text, language in sorted(texts, key=lambda item: -WEIGHTS[item[0]]):
        if text and text not in said:
            said.add(text)
            yield name, text, stem_language(language)


def _texts(picture: Picture) -> Iterator[tuple[str, str | None]]:
    yield "caption", picture.caption
    yield "alt", picture.alt
    yield "title", picture.page_title
    yield "credit", picture.credit
    yield from _file_names(picture.url)
    for candidate in picture.captions:
        likely = candidate.kind in HIDDEN_KINDS or candidate.score >= _LEAST_CANDIDATE_SCORE
        if likely and candidate.kind != "filename":
            yield "alt" if candidate.kind == "alt" else "candidates", candidate.text


@lru_cache(maxsize=64)
def _file_names(url: str) -> list[tuple[str, str]]:
    from cutline_common.urls import file_name

    name = _NOT_WORDS.sub(" ", file_name(url)[:MAX_TEXT])
    return [("filename", name), ("filename", _CAMEL_HUMP.sub(" ", name))]


@lru_cache(maxsize=1024)
def _analysed(text: str, language: str) -> tuple[str, str]:
    found = tokens(text)
    return " ".join(found), " ".join([term(token, language) for token in found])

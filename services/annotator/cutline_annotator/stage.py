"""Annotate the pictures of an index, from their stored thumbnails."""

import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING

from cutline_annotator.model import KeywordModel
from cutline_common.blobs import Blobs
from cutline_common.errors import RefusedError
from cutline_common.imaging import decode
from cutline_common.index import keys
from cutline_common.picture import Keyword

if TYPE_CHECKING:
    from cutline_common.index import PictureIndex

SURELY_GRAPHIC = 0.02
"""Charts and screenshots have a photograph score below this, and odd photographs seldom do."""

log = logging.getLogger(__name__)


def annotate_index(index: "PictureIndex", model: KeywordModel, limit: int) -> int:
    """Annotate one batch of the pictures that this model has not seen, and say how many there were."""
    return annotate_pictures(index, model, index.unannotated(model.version, limit))


def annotate_pictures(index: "PictureIndex", model: KeywordModel, sha256s: Sequence[str]) -> int:
    """Every picture is marked as seen, even one that gets no keyword, so that the work comes to an end."""
    images = {}
    for sha256 in sha256s:
        try:
            if not (model.header.photographs_only and _is_graphic(index, sha256)):
                images[sha256] = decode(thumbnail(index.blobs, sha256)).image
        except RefusedError as error:
            log.warning("no keywords for %s: %s", sha256, error)
    keywords: dict[str, Sequence[Keyword]] = dict.fromkeys(sha256s, ())
    photo_scores = None
    if images:
        bags = model.describe(list(images.values()))
        keywords.update(zip(images, model.confident(bags), strict=True))
        if scores := model.photo_scores(bags):
            photo_scores = dict(zip(images, scores, strict=True))
    if keywords:
        index.set_keywords(model.version, keywords, photo_scores)
    return len(sha256s)


def thumbnail(blobs: Blobs, sha256: str) -> bytes:
    data = blobs.get("thumbnails", sha256)
    if data is None:
        raise RefusedError("missing thumbnail")
    return data


def _is_graphic(index: "PictureIndex", sha256: str) -> bool:
    result = index.result(keys.content(sha256))
    return result is not None and result.photo_score is not None and result.photo_score < SURELY_GRAPHIC

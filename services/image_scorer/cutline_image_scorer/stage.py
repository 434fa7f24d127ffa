"""The image scorer's stage: from the bytes of a page's images to their photograph scores."""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from cutline_common.batches import batched
from cutline_common.blobs import Blobs
from cutline_common.messages import Drop, FetchedPage, MeasuredPage, Pixels
from cutline_common.urls import file_name
from cutline_image_scorer.measures import BATCH, Measures
from cutline_image_scorer.model import ImageModel, NamedImage
from cutline_image_scorer.stored import measure_once

MANY_IMAGES = 200
"""From this many on, one page would keep the other cores idle, so its images are shared among threads."""
MAX_THREADS = 4


def score_images(page: FetchedPage, blobs: Blobs, model: ImageModel) -> tuple[MeasuredPage, list[Drop]]:
    """An image that is dropped here has no pixels, but is still indexed by its text."""
    measured = _measure_all(blobs, list({image.sha256: None for image in page.images if image.sha256}))
    usable, drops = {}, []
    for image in page.images:
        if image.sha256 is None:
            continue
        measures = measured[image.sha256]
        if measures.refusal:
            reason, detail = measures.refusal
            drops.append(Drop(what="image", url=image.url, reason=reason, detail=detail))
            if reason == "not an image":  # A page can name any file, and only pictures are to be kept.
                blobs.delete("originals", image.sha256)
        else:
            usable[image.position, image.sha256] = NamedImage(file_name(image.url), measures)
    pixels = {
        position: _pixels(sha256, measured[sha256], score, model)
        for (position, sha256), score in zip(usable, model.scores(list(usable.values())), strict=True)
    }
    return MeasuredPage(page=page, pixels=pixels, image_model=model.version), drops


def _measure_all(blobs: Blobs, hashes: list[str]) -> dict[str, Measures]:
    if len(hashes) < MANY_IMAGES:
        return measure_once(blobs, hashes)
    with ThreadPoolExecutor(min(MAX_THREADS, os.cpu_count() or 1)) as threads:
        parts = threads.map(partial(measure_once, blobs), batched(hashes, BATCH))
        return {sha256: measures for part in parts for sha256, measures in part.items()}


def _pixels(sha256: str, measures: Measures, score: float, model: ImageModel) -> Pixels:
    return Pixels(
        sha256=sha256,
        format=measures.format,
        width=measures.width,
        height=measures.height,
        has_thumbnail=bool(measures.factors),
        fingerprint=measures.fingerprint,
        embedded=measures.embedded,
        photo_score=round(score, 4),
        is_photo=score >= model.threshold,
    )

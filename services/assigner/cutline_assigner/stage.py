"""Scores to final captions, and those to the records that the index stores."""

from collections.abc import Sequence
from typing import NamedTuple

from cutline_assigner.matching import best_uncrossed, visible
from cutline_assigner.paper import PUBLISHED, FinalPhase, best_first, rate
from cutline_assigner.twins import twin_groups
from cutline_common.messages import (
    AssignedPage,
    AssignedPicture,
    Candidate,
    Drop,
    FetchedImage,
    Pixels,
    ScoredImage,
    ScoredPage,
)
from cutline_common.page.furniture import size_reason
from cutline_common.picture import HIDDEN_KINDS, Caption, Picture

THRESHOLD = 0.4
"""Below this probability a picture has no caption."""
RUNNERS_UP = 4
LETTER_HEIGHT = 24
"""An icon no taller than this belongs to the text beside it, which is no caption."""

_PIXEL_FIELDS = ("is_photo", "photo_score", "width", "height", "format", "sha256")


class _Captioned(NamedTuple):
    image: ScoredImage
    caption: Candidate | None
    kept: list[Caption]


def assign(page: ScoredPage, threshold: float = THRESHOLD, phase: FinalPhase = PUBLISHED) -> AssignedPage:
    """`threshold` is for the default method, and `phase` for the paper's."""
    fetched = {image.position: image for image in page.measured.page.images}
    images, drops = _without_furniture(page, threshold)
    captioned = _by_paper(page, images, phase) if page.method == "paper" else _by_matching(images, threshold)
    pictures = tuple(
        _picture(page, [captioned[index] for index in group], fetched)
        for group in twin_groups([image.urls for image in images])
    )
    return AssignedPage(page=page.measured.page, pictures=pictures, drops=tuple(drops))


def _without_furniture(page: ScoredPage, threshold: float) -> tuple[list[ScoredImage], list[Drop]]:
    """Leave out what only its pixels show to be a spacer or an icon, unless it is an icon with a caption."""
    images, drops = [], []
    for image in page.images:
        pixels = page.measured.pixels.get(image.position)
        reason = size_reason(pixels.width, pixels.height) if pixels else None
        if reason == "icon" and page.method == "default" and pixels and (pixels.height or 0) > LETTER_HEIGHT:
            reason = None if any(text.score >= threshold for _, text in visible(image)) else reason
        if reason:
            drops.append(Drop(what="image", url=image.urls[0], reason=reason, routine=True))
        else:
            images.append(image)
    return images, drops


def _by_matching(images: Sequence[ScoredImage], threshold: float) -> list[_Captioned]:
    chosen = best_uncrossed(images, threshold)
    taken = {caption.span: caption.score for caption in chosen if caption and not caption.shared}
    captioned = []
    for image, caption in zip(images, chosen, strict=True):
        # A text that went to another image describes this one only if that choice was wrong.
        rivals = [
            (text.score * (1 - taken.get(text.span, 0)), text)
            for _, text in visible(image)
            if text is not caption
        ]
        rivals.sort(key=lambda rival: -rival[0])
        kept = [_kept(text, score) for score, text in rivals[:RUNNERS_UP]]
        kept += [_kept(text, text.score) for text in (caption, *_hidden(image)) if text]
        captioned.append(_Captioned(image, caption, kept))
    return captioned


def _by_paper(page: ScoredPage, images: Sequence[ScoredImage], phase: FinalPhase) -> list[_Captioned]:
    photo_scores = {position: pixels.photo_score for position, pixels in page.measured.pixels.items()}
    rated = [rate(image, photo_scores.get(image.position), phase) for image in images]
    captioned = []
    for image, chosen in zip(rated, best_first(rated, phase.threshold, phase.most_captions), strict=True):
        texts = chosen + [text for text in _hidden(image) if text.score >= phase.threshold]
        captioned.append(
            _Captioned(image, next(iter(chosen), None), [_kept(text, text.score) for text in texts])
        )
    return captioned


def _hidden(image: ScoredImage) -> list[Candidate]:
    return [text for text in image.candidates if text.span is None or text.kind in HIDDEN_KINDS]


def _kept(candidate: Candidate, score: float) -> Caption:
    return Caption(text=candidate.text, kind=candidate.kind, score=round(score, 4))


def _picture(page: ScoredPage, twins: list[_Captioned], fetched: dict[int, FetchedImage]) -> AssignedPicture:
    """One record for a picture, however often the page shows it: the best-captioned showing leads."""
    twins.sort(key=lambda twin: (-twin.caption.score if twin.caption else 0, twin.image.role != "content"))
    best, images = twins[0], [twin.image for twin in twins]
    source, pixels = _largest(page, images, fetched)
    urls = _urls(images, source)
    credits = (
        best.caption and best.caption.credit,
        *(image.credit for image in images),
        pixels and pixels.embedded and pixels.embedded.credit,
    )
    models = {"caption": page.caption_model}
    if pixels and page.measured.image_model:
        models["image"] = page.measured.image_model
    picture = Picture(
        page_url=page.measured.page.url,
        page_title=page.title,
        language=page.language,
        captured_at=page.measured.page.captured_at,
        url=urls[0],
        urls=urls,
        caption=best.caption.text if best.caption else None,
        caption_score=round(best.caption.score, 4) if best.caption else None,
        credit=next((credit for credit in credits if isinstance(credit, str) and credit), None),
        alt=next((image.alt for image in images if image.alt), None),
        captions=_distinct([caption for twin in twins for caption in twin.kept]),
        role=best.image.role,
        no_ai=page.measured.page.no_ai or any(fetched[image.position].no_ai for image in images),
        page_capture=page.measured.page.capture,
        image_capture=source.capture,
        models=models,
        **({field: getattr(pixels, field) for field in _PIXEL_FIELDS} if pixels else {}),
    )
    return AssignedPicture(
        position=source.position,
        picture=picture,
        fingerprint=pixels.fingerprint if pixels else None,
        has_thumbnail=pixels.has_thumbnail if pixels else False,
    )


def _largest(
    page: ScoredPage, images: Sequence[ScoredImage], fetched: dict[int, FetchedImage]
) -> tuple[FetchedImage, Pixels | None]:
    showings = [(fetched[image.position], page.measured.pixels.get(image.position)) for image in images]
    return max(showings, key=lambda showing: (showing[1].width or 0) if showing[1] else -1)


def _urls(images: Sequence[ScoredImage], source: FetchedImage) -> tuple[str, ...]:
    fullest_first = sorted(images, key=lambda image: -len(image.urls))
    urls = tuple(dict.fromkeys(url for image in fullest_first for url in image.urls))
    if source.url in urls or not source.url.startswith("file:"):
        return urls
    # In a folder, `/x.jpg` is the folder's own file. The fetcher knew where that is, and its URL shows it.
    paths = [url.removeprefix("file://") for url in urls if url.startswith("file:")]
    folder = next((source.url.removesuffix(path) for path in paths if source.url.endswith(path)), None)
    if folder is None:
        return urls
    moved = (
        folder + url.removeprefix("file://")
        if url.startswith("file:") and not url.startswith(f"{folder}/")
        else url
        for url in urls
    )
    return tuple(dict.fromkeys(moved))


def _distinct(captions: list[Caption]) -> tuple[Caption, ...]:
    """Best first. A visible text is kept beside an equal hidden one, since it can become the caption."""
    best: dict[tuple[str, bool], Caption] = {}
    for caption in sorted(captions, key=lambda caption: -caption.score):
        best.setdefault((caption.text, caption.kind in HIDDEN_KINDS), caption)
    return tuple(best.values())

"""The three stages after the fetcher, a batch of claims at a time."""

import faulthandler
import time
from collections.abc import Callable, Sequence

from cutline.pipeline import moves
from cutline.pipeline.allocator import release_freed_memory, reuse_freed_memory
from cutline.pipeline.desk import POLL_SECONDS, Desk
from cutline.pipeline.models import Models, caption_model, image_model
from cutline_assigner.stage import assign
from cutline_caption_scorer.stage import score_captions
from cutline_common.index import PictureIndex
from cutline_common.ledger import counters
from cutline_common.ledger.entries import ASSIGNER, CAPTION_SCORER, IMAGE_SCORER, Claim, Move
from cutline_common.messages import AssignedPage, Drop, FetchedPage, MeasuredPage, ScoredPage
from cutline_common.page import read_page
from cutline_image_scorer.stage import score_images

BATCH = {IMAGE_SCORER: 4, CAPTION_SCORER: 16, ASSIGNER: 100}
GATHER_SECONDS = 0.3
"""How long the assigner lets pages gather, since one large write costs less than many small ones."""
REFRESH_SECONDS = 2
HUNG_SECONDS = 900


class Scoring:
    def __init__(self, desk: Desk, index: PictureIndex, models: Models) -> None:
        reuse_freed_memory()
        self._desk = desk
        self._index = index
        self._models = models
        self._written_at = time.monotonic()
        self._unsearchable_since: float | None = None
        self._refresh_seconds: float = REFRESH_SECONDS

    def run(self, stages: Sequence[str], stopping: Callable[[], bool], linger: float) -> None:
        """Work until told to stop, or until there has been nothing to do for `linger` seconds."""
        busy_at = time.monotonic()
        while not stopping() and time.monotonic() - busy_at < linger:
            if sum(self._step(stage) for stage in stages):
                busy_at = time.monotonic()
            else:
                time.sleep(POLL_SECONDS)
            self._refresh_when_due()
        self._refresh_when_due(now=not stopping())

    def _refresh_when_due(self, now: bool = False) -> None:
        """A picture that is on many pages is merged anew each time, so slow refreshes are spaced out."""
        began = time.monotonic()
        if self._unsearchable_since and (now or began - self._unsearchable_since > self._refresh_seconds):
            self._index.refresh()
            release_freed_memory()
            self._unsearchable_since = None
            self._refresh_seconds = max(REFRESH_SECONDS, min(30, 15 * (time.monotonic() - began)))

    def _step(self, stage: str) -> int:
        if stage == ASSIGNER and not self._has_gathered():
            return 0
        if claims := self._desk.claim(stage, BATCH[stage]):
            # Ends the process even inside a C library. The ledger then finds the page that hangs.
            faulthandler.dump_traceback_later(HUNG_SECONDS, exit=True, file=2)
            try:
                outcomes = self._assign(claims) if stage == ASSIGNER else list(map(self._score, claims))
            finally:
                faulthandler.cancel_dump_traceback_later()
            self._desk.settle(outcomes)
        return len(claims)

    def _has_gathered(self) -> bool:
        if time.monotonic() - self._written_at > GATHER_SECONDS:
            return True
        depths = self._desk.ledger.depths()
        return depths[ASSIGNER] >= min(BATCH[ASSIGNER], sum(depths.values()))

    def _score(self, claim: Claim) -> Move:
        try:
            named = self._desk.job(claim.job).model
            if claim.stage == IMAGE_SCORER:
                fetched = FetchedPage.model_validate_json(claim.message)
                model = image_model(named or self._models.image)
                return moves.onward(claim, *score_images(fetched, self._index.blobs, model))
            measured = MeasuredPage.model_validate_json(claim.message)
            page = read_page(self._index.blobs.html(measured.page.html), measured.page.base_url)
            scored = score_captions(measured, page, caption_model(named or self._models.caption))
            return moves.onward(claim, scored)
        except Exception as error:  # noqa: BLE001 (one page's fault must not end the run)
            return self._desk.after_error(claim, error)

    def _assign(self, claims: Sequence[Claim]) -> list[Move]:
        try:
            pages = [assign(ScoredPage.model_validate_json(claim.message)) for claim in claims]
            kept_out = self._index.write(pages)
            self._unsearchable_since = self._unsearchable_since or time.monotonic()
            # With no other page on its way, this process merges sooner than a fetcher could load the code.
            self._refresh_when_due(now=sum(self._desk.ledger.depths().values()) == len(claims))
        except Exception as error:  # noqa: BLE001
            if len(claims) > 1 and not moves.is_outage(error):
                return [move for claim in claims for move in self._assign([claim])]
            return [self._desk.after_error(claim, error) for claim in claims]
        self._written_at = time.monotonic()
        removed = {drop.url: drop for drop in kept_out}
        return [_indexed(claim, page, removed) for claim, page in zip(claims, pages, strict=True)]


def _indexed(claim: Claim, page: AssignedPage, removed: dict[str, Drop]) -> Move:
    if page.page.url in removed:
        return moves.onward(claim, None, [removed[page.page.url]])
    pictures = [each.picture for each in page.pictures if each.picture.url not in removed]
    drops = [removed[each.picture.url] for each in page.pictures if each.picture.url in removed]
    counts = {
        counters.PAGES: 1,
        counters.PICTURES: len(pictures),
        counters.PHOTOGRAPHS: sum(bool(picture.is_photo) for picture in pictures),
        counters.CAPTIONS: sum(bool(picture.caption) for picture in pictures),
    }
    return moves.onward(claim, None, [*page.drops, *drops], counts=counts)

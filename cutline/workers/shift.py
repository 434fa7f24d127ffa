"""What a worker process does when it gets a hint: work on its stage until there is nothing to do."""

import logging
import time
from collections.abc import Callable
from functools import cached_property

from cutline.pipeline import annotating
from cutline.pipeline.desk import Desk
from cutline.pipeline.fetching import Fetching, max_waiting
from cutline.pipeline.models import Models, keyword_model
from cutline.pipeline.scoring import Scoring
from cutline.workers.roll import ANNOTATOR
from cutline_common.errors import CutlineError
from cutline_common.index import PictureIndex, open_index
from cutline_common.ledger.entries import FETCHER
from cutline_common.ledger.redis import RedisLedger

LINGER_SECONDS = 2
ANNOTATING_SECONDS = 60

log = logging.getLogger(__name__)


class Shift:
    """Made before Celery forks. Its connections open on first use, so each process has its own."""

    def __init__(
        self, service: str, broker: str, place: str, models: Models, stopping: Callable[[], bool]
    ) -> None:
        self._service = service
        self._broker = broker
        self._place = place
        self._models = models
        self._stopping = stopping
        self._waiting = max_waiting()

    @cached_property
    def _ledger(self) -> RedisLedger:
        return RedisLedger(self._broker)

    @cached_property
    def _index(self) -> PictureIndex:
        return open_index(self._place)

    def work(self) -> None:
        try:
            if self._service == ANNOTATOR:
                self._annotate()
            else:
                self._drain()
        except (CutlineError, OSError) as error:  # Nothing is lost: the sweeper sends another hint.
            log.warning("waiting", extra={"stage": self._service, "detail": str(error)})
            time.sleep(1)

    def _drain(self) -> None:
        desk = Desk(self._ledger, self._index, patience=None)
        try:
            if self._service == FETCHER:
                Fetching(desk, self._index.blobs, self._index, self._waiting).run(
                    self._stopping, LINGER_SECONDS
                )
            else:
                Scoring(desk, self._index, self._models).run([self._service], self._stopping, LINGER_SECONDS)
        finally:
            desk.close()

    def _annotate(self) -> None:
        from cutline_annotator.stage import annotate_pictures

        assert self._models.keywords
        model = keyword_model(self._models.keywords)
        while not self._stopping() and (batch := self._take_pictures(model.version)):
            annotate_pictures(self._index, model, batch)
            log.info("annotated", extra={"stage": ANNOTATOR, "detail": f"{len(batch)} pictures"})

    def _take_pictures(self, version: str) -> list[str]:
        """A batch that no other annotator has. If this one dies, the pictures fall free again."""
        taken: list[str] = []
        for sha256 in self._index.unannotated(version, 32 * annotating.BATCH):
            key = f"cutline:annotating:{version}:{sha256}"
            if self._ledger.command("SET", key, 1, "NX", "EX", ANNOTATING_SECONDS):
                taken.append(sha256)
            if len(taken) == annotating.BATCH:
                break
        return taken

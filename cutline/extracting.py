"""A job whose pictures go to the caller and not to an index, in one process and a passing folder."""

import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from cutline.pipeline import moves
from cutline.pipeline.desk import POLL_SECONDS, Desk
from cutline.pipeline.fetching import WIDTH, Fetching
from cutline.pipeline.models import Models, caption_model, image_model
from cutline.pipeline.submitting import submit
from cutline_assigner.stage import assign
from cutline_caption_scorer.stage import score_captions
from cutline_common.blobs import Blobs
from cutline_common.ledger.entries import IMAGE_SCORER, MAX_LOG, Claim, Move
from cutline_common.ledger.sqlite import SqliteLedger
from cutline_common.ledger.status import JobStatus, status_of
from cutline_common.messages import AssignedPage, Drop, FetchedPage, Job, ScoredPage
from cutline_common.page import read_page
from cutline_image_scorer.stage import score_images

Show = Callable[[ScoredPage, AssignedPage], None]


def extract_job(
    job: Job, models: Models, explain: bool, show: Show, report: Callable[[Drop], None]
) -> JobStatus:
    with (
        TemporaryDirectory(prefix="cutline-") as folder,
        closing(SqliteLedger(Path(folder))) as ledger,
        closing(Desk(ledger, None, patience=0)) as desk,
    ):
        ledger.running = submit(ledger, job).id
        blobs = Blobs(folder)
        # Files are read one at a time, so that their pictures come out in the same order on every run.
        width = WIDTH if any("://" in source for source in job.sources) else 1
        fetching = Fetching(desk, blobs, None, waiting=4 * WIDTH, width=width)
        reported = 0
        while True:
            fetching.run(lambda: False, linger=0)
            while claims := desk.claim(IMAGE_SCORER, WIDTH):
                desk.settle([_finish(claim, desk, blobs, models, explain, show) for claim in claims])
            for line in ledger.log(ledger.running, reported, MAX_LOG):
                report(Drop.model_validate_json(line))
                reported += 1
            if (state := ledger.state(ledger.running)) and state.finished:
                return status_of(ledger, state)
            time.sleep(POLL_SECONDS)


def _finish(claim: Claim, desk: Desk, blobs: Blobs, models: Models, explain: bool, show: Show) -> Move:
    try:
        fetched = FetchedPage.model_validate_json(claim.message)
        measured, drops = score_images(fetched, blobs, image_model(models.image))
        page = read_page(blobs.html(fetched.html), fetched.base_url)
        scored = score_captions(measured, page, caption_model(models.caption), explain)
        assigned = assign(scored)
    except Exception as error:  # noqa: BLE001 (one page's fault must not end the run)
        return desk.after_error(claim, error)
    show(scored, assigned)
    return moves.onward(claim, None, [*drops, *assigned.drops])

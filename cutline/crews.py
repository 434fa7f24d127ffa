"""Who does a job: this machine, or the workers behind a broker. The commands treat both alike."""

import time
from collections.abc import Sequence
from contextlib import closing

from cutline.pipeline.models import Models
from cutline_common.errors import InputError, UnavailableError
from cutline_common.index import open_index
from cutline_common.ledger import open_ledger
from cutline_common.ledger.entries import STAGES, Ledger
from cutline_common.ledger.status import PROBLEMS_RETURNED, JobStatus, Watcher, status_of
from cutline_common.messages import Job
from cutline_common.model_file import BUILT_IN

BROKER_PATIENCE_SECONDS = 120


class ThisMachine:
    WHEN_INTERRUPTED = "Interrupted. Run the same command to resume, or cutline cancel {job}"

    def __init__(self, place: str, choices: Sequence[str]) -> None:
        self.place = place
        self.models = Models.pick(choices)

    def ledger(self) -> Ledger:
        with open_index(self.place, check_blobs=False) as index:
            return open_ledger(None, index.folder)

    def submit(self, job: Job) -> str:
        from cutline import runner

        return runner.start(job, self.place, self.models)

    def complete(self, job: str, watch: Watcher) -> JobStatus:
        from cutline import runner
        from cutline.pipeline.annotating import annotate_all

        status = runner.run(job, self.place, self.models, watch)
        annotate_all(self.place, self.models)
        return status

    def unstaffed(self) -> list[str]:
        return []

    def leave_running(self, job: str) -> None:
        from cutline import background

        background.run_later(job, self.place, self.models)


class Workers:
    """`place` is None where the user named no index, and so accepts the workers' own."""

    WHEN_INTERRUPTED = "The workers go on. To stop them: cutline cancel {job}"

    def __init__(self, broker: str, place: str | None, choices: Sequence[str]) -> None:
        if not set(choices) <= set(BUILT_IN):
            raise InputError("workers hold their own models: give that --model to `cutline worker`")
        self._broker = broker
        self._place = place
        self._model = choices[-1] if choices else None

    def ledger(self) -> Ledger:
        return open_ledger(self._broker)

    def submit(self, job: Job) -> str:
        from cutline.pipeline.submitting import submit
        from cutline.workers.roll import check_index
        from cutline_common.ledger.redis import RedisLedger

        with closing(RedisLedger(self._broker)) as ledger:
            check_index(ledger, self._place)
            return submit(ledger, job.model_copy(update={"model": self._model})).id

    def complete(self, job: str, watch: Watcher) -> JobStatus:
        """Wait, through a restart of the broker too."""
        heard_at = time.monotonic()
        with closing(self.ledger()) as ledger:
            while True:
                try:
                    if (state := ledger.state(job)) is None:
                        raise InputError(f"the broker no longer knows the job {job}")
                    watch(ledger, job)
                    if state.finished:
                        return status_of(ledger, state, PROBLEMS_RETURNED)
                    heard_at = time.monotonic()
                except UnavailableError:
                    if time.monotonic() - heard_at > BROKER_PATIENCE_SECONDS:
                        raise
                time.sleep(0.1)

    def unstaffed(self) -> list[str]:
        """The stages that have no worker just now."""
        from cutline.workers.roll import present
        from cutline_common.ledger.redis import RedisLedger

        with closing(RedisLedger(self._broker)) as ledger:
            staffed = {worker.service for worker in present(ledger)}
        return [stage for stage in STAGES if stage not in staffed]

    def leave_running(self, job: str) -> None:
        """The workers need no one to wait for them."""


Crew = ThisMachine | Workers

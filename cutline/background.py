"""Runs the single-machine runner in a process of its own.

The runner forks, which is safe only where there are no threads and no open databases. A program that
calls the Python API, or the HTTP server, may have both.
"""

import logging
import os
import pickle
import subprocess
import sys
import threading

from cutline.pipeline.models import Models
from cutline_common.errors import CutlineError
from cutline_common.ledger.status import JobStatus
from cutline_common.terminal import printable

log = logging.getLogger(__name__)


def run(job: str, place: str, models: Models) -> JobStatus:
    request = pickle.dumps((os.getpid(), job, place, models))
    command, settings = [sys.executable, "-P", "-m", __name__], {"OPENBLAS_NUM_THREADS": "1", **os.environ}
    child = subprocess.run(command, input=request, stdout=subprocess.PIPE, env=settings)
    if child.returncode:
        raise CutlineError(
            f"the indexing process ended with status {child.returncode}; run it again to resume"
        )
    answer = pickle.loads(child.stdout)
    if isinstance(answer, Exception):
        raise answer
    return JobStatus.model_validate_json(answer)


def run_later(job: str, place: str, models: Models) -> None:
    def run_or_say_why_not() -> None:
        try:
            run(job, place, models)
        except (CutlineError, OSError) as error:
            log.error("The job %s stopped: %s", job, printable(str(error)))

    threading.Thread(target=run_or_say_why_not, daemon=True).start()


def _main() -> None:
    from cutline import runner
    from cutline.pipeline.annotating import annotate_all

    def end_with_the_caller(*_: object) -> None:
        if os.getppid() != caller:
            sys.exit(1)

    caller, job, place, models = pickle.load(sys.stdin.buffer)
    answer: object
    try:
        answer = runner.run(job, place, models, end_with_the_caller).model_dump_json()
        annotate_all(place, models, end_with_the_caller)
    except (CutlineError, OSError) as error:
        answer = error
    except KeyboardInterrupt:  # Ctrl-C reaches the caller too, which is the one to speak.
        sys.exit(130)
    pickle.dump(answer, sys.stdout.buffer)


if __name__ == "__main__":
    _main()

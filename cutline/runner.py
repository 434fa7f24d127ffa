"""The single-machine runner: fetching and scoring processes over a SQLite ledger."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass
from importlib import import_module
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from pathlib import Path

from filelock import FileLock, Timeout

from cutline.pipeline.desk import Desk
from cutline.pipeline.fetching import Fetching, max_waiting
from cutline.pipeline.models import Models, caption_model, image_model
from cutline.pipeline.submitting import submit
from cutline_common.errors import CutlineError
from cutline_common.index import open_index
from cutline_common.ledger.entries import STAGES, Ledger
from cutline_common.ledger.jobs import record_of
from cutline_common.ledger.sqlite import SqliteLedger
from cutline_common.ledger.status import PROBLEMS_RETURNED, JobStatus, Watcher, status_of
from cutline_common.messages import Job

PATIENCE_SECONDS = 45
"""How long an OpenSearch index may be unreachable before the run stops, to be resumed later."""
WATCH_SECONDS = 0.02
MAX_BLAMELESS_CRASHES = 3

Processes = dict[BaseProcess, Connection]
"""The processes, each with the pipe on which it reports an error and hears that it must stop."""


@dataclass(frozen=True)
class _Orders:
    job: Job
    place: str
    folder: Path
    models: Models
    waiting: int


def start(job: Job, place: str, models: Models) -> str:
    """Create the index if need be, and enter the job in its ledger. Return the job's id."""
    with open_index(place, create=bool(job.sources)) as index, closing(SqliteLedger(index.folder)) as ledger:
        return submit(ledger, job, models.versions(), models.keywords_from_anywhere()).id


def run(job: str, place: str, models: Models, watch: Watcher) -> JobStatus:
    """Work on a job until it is finished. One job runs on an index at a time; another waits its turn."""
    with open_index(place) as index:
        folder = index.folder
    with _turn(folder):
        blamed, blameless = None, 0
        while blameless < MAX_BLAMELESS_CRASHES:
            with closing(SqliteLedger(folder, job)) as ledger:
                orders = _Orders(record_of(ledger, job).job, place, folder, models, max_waiting())
                blameless = 0 if ledger.reclaim(blamed) else blameless + bool(blamed)
                if (state := ledger.state(job)) and state.finished:
                    watch(ledger, job)
                    return status_of(ledger, state, PROBLEMS_RETURNED)
            # No SQLite connection may be open across a fork, so a crash restarts all the processes.
            with _processes(orders) as processes, closing(SqliteLedger(folder, job)) as ledger:
                dead = _supervise(ledger, job, processes, watch)
            blamed = f"{dead.pid}-" if dead else None
    raise CutlineError("the worker processes keep dying; is the machine out of memory?")


def _turn(folder: Path) -> AbstractContextManager[object]:
    lock = FileLock(folder / "run.lock")
    try:
        return lock.acquire(timeout=1)
    except Timeout:
        print("Waiting for another run on this index to end.", file=sys.stderr)
        return lock.acquire()


@contextmanager
def _processes(orders: _Orders) -> Iterator[Processes]:
    """Fetchers start first, and work while this process loads what the scorers will share."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    # Fetching is under half of the work on a web page, but most of the work on an archive.
    on_the_web = all("://" in source for source in orders.job.sources)
    processes: Processes = {}
    try:
        _hire(processes, (cores + 1) // 2 if on_the_web else cores, orders, fetches=True)
        import_module("cutline.pipeline.scoring")
        image_model(orders.models.image)
        caption_model(orders.models.caption)
        _hire(processes, cores, orders, fetches=False)
        yield processes
    finally:
        for pipe in processes.values():
            pipe.close()
        for process in processes:
            process.join()


def _hire(processes: Processes, count: int, orders: _Orders, fetches: bool) -> None:
    # A fork shares the imports and models, which cost more than a small site does. macOS cannot fork safely.
    context = (
        multiprocessing.get_context("fork")
        if sys.platform == "linux"
        else multiprocessing.get_context("spawn")
    )
    gc.freeze()
    for _ in range(count):
        ours, theirs = context.Pipe()
        process = context.Process(
            target=_work, args=(theirs, [*processes.values(), ours], fetches, orders), daemon=True
        )
        process.start()
        theirs.close()
        processes[process] = ours


def _supervise(ledger: Ledger, job: str, processes: Processes, watch: Watcher) -> BaseProcess | None:
    """Wait for the job to finish, or for a process to die. Return that process."""
    while (state := ledger.state(job)) and not state.finished:
        watch(ledger, job)
        ready = wait(list(processes.values()), WATCH_SECONDS)
        for process, pipe in processes.items():
            if pipe in ready:
                try:
                    error = pipe.recv()
                except EOFError:
                    return process
                raise error
    return None


def _work(pipe: Connection, runners_ends: list[Connection], fetches: bool, orders: _Orders) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for end in runners_ends:
        end.close()
    stop = threading.Event()
    threading.Thread(target=_stop_with_the_runner, args=(pipe, stop), daemon=True).start()
    try:
        with (
            open_index(orders.place) as index,
            closing(SqliteLedger(orders.folder, orders.job.id)) as ledger,
            closing(Desk(ledger, index, PATIENCE_SECONDS)) as desk,
        ):
            if fetches:
                Fetching(desk, index.blobs, index, orders.waiting).run(stop.is_set, linger=float("inf"))
            else:
                from cutline.pipeline.scoring import Scoring

                Scoring(desk, index, orders.models).run(STAGES[1:], stop.is_set, linger=float("inf"))
    except (CutlineError, OSError) as error:
        if not stop.is_set():
            pipe.send(error)


def _stop_with_the_runner(pipe: Connection, stop: threading.Event) -> None:
    """The pipe closes when the runner is done or is killed. Work cut off here is still in the ledger."""
    pipe.poll(None)
    stop.set()
    time.sleep(0.5)
    os._exit(0)

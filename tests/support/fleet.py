"""Real Celery workers, each a process group that a test can kill."""

import os
import signal
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path

from cutline.workers import roll
from cutline_common.ledger.entries import STAGES
from cutline_common.ledger.redis import RedisLedger
from tests.support.commands import CUTLINE, eventually

FAULTY = [sys.executable, "-P", str(Path(__file__).with_name("faulty_worker.py"))]


class Fleet:
    def __init__(self, broker, place, folder, faults=""):
        self.broker, self.place, self.folder, self.faults = broker, place, Path(folder), faults
        self.workers = []

    def __enter__(self):
        return self

    def __exit__(self, *error):
        for _, process in self.workers:
            kill(process)

    def start(self, *services, options=(), wait=True):
        started = [self._start(service, options) for service in services or STAGES]
        with closing(RedisLedger(self.broker)) as ledger:
            for process in started if wait else ():
                eventually(lambda process=process: self._is_ready(ledger, process))
        return started

    def kill(self, service):
        """kill -9 the oldest worker of a service, with its children."""
        worker = next(worker for worker in self.workers if worker[0] == service)
        self.workers.remove(worker)
        kill(worker[1])

    def log(self):
        return (self.folder / "workers.log").read_text()

    def _start(self, service, options):
        home = self.folder / f"{service}-{len(self.workers)}"  # Workers share no working folder.
        home.mkdir(parents=True, exist_ok=True)
        arguments = ["worker", service, "--broker", self.broker, "--index", self.place, *map(str, options)]
        with (self.folder / "workers.log").open("a") as log:
            process = subprocess.Popen(
                [*(FAULTY if self.faults else CUTLINE), *arguments],
                stdout=log,
                stderr=log,
                cwd=home,
                env=os.environ | {"FAULTS": self.faults, "XDG_DATA_HOME": str(home)},
                start_new_session=True,
            )
        self.workers.append((service, process))
        return process

    def _is_ready(self, ledger, process):
        assert process.poll() is None, self.log()
        return process.pid in {worker.pid for worker in roll.present(ledger)}


def kill(process):
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()

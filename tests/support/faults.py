"""The fault run. The tests run a short one; benchmarks/faults.py runs a long one."""

import itertools
import time
from contextlib import closing, suppress
from pathlib import Path

from cutline_common.errors import UnavailableError
from cutline_common.ledger.entries import STAGES
from cutline_common.ledger.redis import RedisLedger
from cutline_common.ledger.status import status_of
from tests.support.commands import cutline, eventually, rows
from tests.support.fleet import Fleet
from tests.support.sites import SiteServer, write_site


def fault_run(stack, folder, pages, kills, outage):
    """Index a site while things die, with every message doubled. Check that each picture is there once.

    Returns the seconds for which each page of a killed worker waited for another.
    """
    settings = stack.start("redis", "opensearch")
    broker, place = settings["CUTLINE_BROKER"], settings["CUTLINE_INDEX"]
    captions = write_site(Path(folder) / "site", pages, images_per_page=2)
    with (
        SiteServer(Path(folder) / "site") as server,
        Fleet(broker, place, folder, faults="twice") as fleet,
        closing(RedisLedger(broker)) as ledger,
    ):
        fleet.start()
        # The pace spreads the job over the whole series of faults.
        delay = (kills * 3 + 10) / (pages * 3)
        job = cutline("index", server.url, "--broker", broker, "--detach", "--delay", delay).stdout.strip()
        orphans = Orphans(ledger)
        for number, service in zip(range(kills), itertools.cycle(STAGES), strict=False):
            orphans.watch(1)
            orphans.await_claim(service)
            fleet.kill(service)
            orphans.note(service)
            fleet.start(service)
            if number == kills // 2:
                stack.kill("redis")
                stack.start("redis")
        assert not ledger.state(job).finished, "the job ended before the faults did"
        stack.kill("opensearch")
        orphans.watch(outage)
        stack.start("opensearch")
        eventually(lambda: orphans.watch(0.2) or ledger.state(job).finished, 600)
        status = status_of(ledger, ledger.state(job), 10)

    assert (status.failed, status.skipped) == ((), ()), status
    assert (status.pages, status.pictures) == (pages, len(captions))
    found = rows("export", "--index", place)
    assert sorted((row["url"], row["caption"], row["page_count"]) for row in found) == sorted(
        (server.url + path, caption, 1) for path, caption in captions.items()
    )
    assert all(row["has_thumbnail"] for row in found)
    return orphans.waits


class Orphans:
    """Times the leases that killed workers leave, until another worker takes them over."""

    def __init__(self, ledger):
        self.waits = []
        self._ledger = ledger
        self._left = {}

    def await_claim(self, service):
        """Wait a moment for the worker to be in the middle of something."""
        deadline = time.monotonic() + 1
        while not (self._leases(service) - self._left.keys()) and time.monotonic() < deadline:
            time.sleep(0.001)

    def note(self, service):
        for lease in self._leases(service):
            self._left.setdefault(lease, time.monotonic())

    def watch(self, seconds):
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            with suppress(UnavailableError):
                current = {lease for service in STAGES for lease in self._leases(service)}
                for lease in self._left.keys() - current:
                    self.waits.append(time.monotonic() - self._left.pop(lease))
            time.sleep(0.1)

    def _leases(self, service):
        name = f"cutline:leased:{service}"
        entries = self._ledger.command("ZRANGE", name, 0, -1)
        return {(service, entry, self._ledger.command("ZSCORE", name, entry)) for entry in entries}

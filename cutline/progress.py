"""What the terminal shows of a job: a progress bar, a line for each problem, and a summary."""

import sys
import time
from collections import Counter
from typing import TYPE_CHECKING

import click

from cutline_common.ledger.counters import OUTAGE
from cutline_common.ledger.entries import MAX_LOG, Ledger
from cutline_common.ledger.status import JobStatus, status_of
from cutline_common.messages import Drop
from cutline_common.terminal import count, json_line, printable

if TYPE_CHECKING:
    from rich.progress import Progress

LINES_FOR_A_REASON = 10
DRAW_SECONDS = 0.2


class Display:
    """A watcher for a running job. It starts no thread, since the runner forks."""

    def __init__(self, told: int) -> None:
        """`told` is how many lines of the job's log are from earlier runs, and not to be shown."""
        self._read = told
        self._shown: Counter[str] = Counter()
        self._drawn_at = 0.0
        self._bar = _bar() if sys.stderr.isatty() else None

    def __call__(self, ledger: Ledger, job: str) -> None:
        state = ledger.state(job)
        if state is None or (not state.finished and time.monotonic() - self._drawn_at < DRAW_SECONDS):
            return
        self._drawn_at = time.monotonic()
        lines = ledger.log(job, self._read, MAX_LOG)
        self._read += len(lines)
        for drop in map(Drop.model_validate_json, lines):
            self._tell(drop)
        status = status_of(ledger, state)
        if status.outages and not self._shown[OUTAGE]:
            self._shown[OUTAGE] = 1
            print("The index or blob store was unusable, so pages had to wait for it.", file=sys.stderr)
        if self._bar:
            found = count(status.pictures, "picture")
            total = status.pages + status.owed
            self._bar.update(self._bar.task_ids[0], completed=status.pages, total=total, description=found)
            self._bar.refresh()

    def close(self) -> None:
        if self._bar:
            self._bar.stop()

    def _tell(self, drop: Drop) -> None:
        self._shown[drop.reason] += 1
        if drop.what == "source" or self._shown[drop.reason] <= LINES_FOR_A_REASON:
            print(problem_line(drop), file=sys.stderr)  # Not click.echo, which would bypass the bar.
        elif self._shown[drop.reason] == LINES_FOR_A_REASON + 1:
            print(f"More of '{printable(drop.reason)}': see cutline status --problems", file=sys.stderr)


def _bar() -> "Progress":
    from rich import progress
    from rich.console import Console

    columns = (progress.BarColumn(), progress.MofNCompleteColumn(), "pages, {task.description}")
    bar = progress.Progress(
        *columns,
        progress.TimeElapsedColumn(),
        console=Console(stderr=True, soft_wrap=True, markup=False, highlight=False, emoji=False),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
    )
    bar.add_task("", total=None)
    bar.start()
    return bar


def problem_line(drop: Drop) -> str:
    opening = "Cannot read" if drop.what == "source" else f"Skipped {drop.what}"
    return printable(
        f"{opening} {drop.url[:300]}: {drop.reason}" + (f" ({drop.detail})" if drop.detail else "")
    )


def tally_lines(status: JobStatus) -> list[str]:
    outcomes = {"skipped": status.skipped, "failed": status.failed}
    return [
        printable(f"{outcome} {count(tally.count, tally.what)}: {tally.reason}")
        for outcome, tallies in outcomes.items()
        for tally in tallies
    ]


def summary(status: JobStatus) -> list[str]:
    totals = [(status.pages, "page"), (status.pictures, "picture"), (status.photographs, "photograph")]
    lines = [", ".join(count(*total) for total in [*totals, (status.captions, "caption")])]
    lines += [f"  {line}" for line in tally_lines(status)]
    if status.outages and status.state == "unfinished":
        lines.append(f"  waited {count(status.outages, 'time')} for an unusable store: see the workers' logs")
    if status.failed:
        lines.append("  cutline retry takes up the failed ones again")
    return lines


def conclude(status: JobStatus, as_json: bool) -> None:
    click.echo(json_line(status.model_dump_json()) if as_json else "\n".join(summary(status)))

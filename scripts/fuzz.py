"""Feed Cutline's parsers mutated input: the targets that you name, or else each in turn.

A finding is any exception but a CutlineError, or an input that takes too long. The smallest input seen
for each is saved, and --replay runs it again with a traceback.
"""

import random
import re
import signal
import sys
import tempfile
import time
import traceback
from contextlib import suppress
from pathlib import Path

import click

sys.path.insert(0, str(Path(__file__).parents[1]))

from cutline_common.errors import CutlineError
from scripts.fuzzing.targets import TARGETS

MAX_INPUT = 200_000
SLOW_SECONDS = 3
"""Of CPU time, for an input of at most MAX_INPUT bytes."""
POOL = 200
NUMBERS = [b"0", b"-1", b"255", b"65536", b"4294967296", b"9" * 30, b"9" * 5000, b"1e999", b"nan", b".", b""]
ODD_TEXT = [
    *(char.encode(errors="surrogatepass") for char in "\0\r\n\t \x1b\x85\xa0\u2028\u202e\ufeff\uffff\ud800"),
    *(char.encode() for char in "\"'<>&%\\/:;,#[](){}-*²٣İßǅ語😀\u0301"),
    *(
        b"\xff",
        b"\xff\xfe",
        b"\xff" * 4,
        b"\0" * 4,
        b"%00",
        b"%ff",
        b"&#0;",
        b"&#xd800;",
        b"\\ud800",
        b"null",
    ),
]


class TooSlow(BaseException):
    """Not an Exception, so that no handler in the code under test can swallow it."""


def mutated(data, pool, chance):
    for _ in range(chance.choice([1, 1, 2, 3, 6])):
        start, end = _span(data, chance)
        match chance.randrange(8):
            case 0:
                data = data[:start] + chance.randbytes(1) + data[start + 1 :]
            case 1:
                data = data[:start] + data[end if chance.random() < 0.9 else len(data) :]
            case 2:
                data = data[:start] + chance.choice(ODD_TEXT) + data[start:]
            case 3:
                odd = chance.choice(ODD_TEXT)  # In place, which keeps stated lengths true.
                data = data[:start] + odd + data[start + len(odd) :]
            case 4 | 5:
                other = chance.choice(pool)
                data = (
                    data[:start] + other[slice(*_span(other, chance))] + data[chance.choice([start, end]) :]
                )
            case 6 if number := re.compile(rb"\d+").search(data, start):
                data = data[: number.start()] + chance.choice(NUMBERS) + data[number.end() :]
            case 7:
                # Long runs are what show up quadratic time and deep recursion.
                piece = data[start:end] or chance.choice(ODD_TEXT)
                size = MAX_INPUT // 2 if chance.random() < 0.1 else chance.choice([50, 900, 5000])
                data = data[:start] + piece * (1 + size // len(piece)) + data[end:]
    return data[:MAX_INPUT]


def _span(data, chance):
    """A short stretch, half of the time from one tag or line to another."""
    start = chance.randint(0, len(data))
    end = start + chance.choice([1, 2, 4, 10, 30, 100, 400])
    if chance.random() < 0.5:
        edge = re.compile(rb"<|(?<=\n)|\Z")
        start, end = (edge.search(data, min(at, len(data))).start() for at in (start, end))
    return start, end


def finding(run, data):
    """What went wrong and where, or None."""
    try:
        signal.setitimer(signal.ITIMER_PROF, SLOW_SECONDS)
        try:
            with suppress(CutlineError):
                run(data)
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # noqa: BLE001 (A panic in a Rust library is not an Exception.)
        frames = traceback.extract_tb(error.__traceback__)
        frame = [each for each in frames if "cutline" in each.filename][-1:] or frames[-1:]
        return f"{type(error).__name__}-{Path(frame[0].filename).stem}-{frame[0].name}-{frame[0].lineno}"
    return None


def _too_slow(*_):
    raise TooSlow


def fuzz(target, folder, seconds, chance, findings):
    """Report on one target, and say whether it was sound."""
    run, seeds = TARGETS[target](folder)
    for data in seeds:
        run(data)  # Seeds must be good input, or the fuzzing would only try the first check.
    pool, found, runs, end = list(seeds), {}, 0, time.process_time() + seconds
    while time.process_time() < end:
        data = mutated(chance.choice(chance.choice([seeds, pool])), pool, chance)
        runs += 1
        if name := finding(run, data):
            path = findings / f"{target}-{name}"
            found[path] = min(found.get(path, data), data, key=len)
            findings.mkdir(parents=True, exist_ok=True)
            path.write_bytes(found[path])
        elif len(data) < MAX_INPUT // 10:
            pool = [*pool[-POOL:], data]
    for path, data in found.items():
        click.echo(f"{path} ({len(data):,} bytes)")
    click.echo(f"{target}: {runs:,} inputs, {len(found)} findings")
    return not found


@click.command(help=__doc__)
@click.argument("targets", nargs=-1, type=click.Choice(TARGETS))
@click.option("--seconds", type=float, default=60, show_default=True, help="CPU time for each target.")
@click.option("--seed", type=int, default=0, show_default=True)
@click.option("--findings", type=Path, default="fuzz-findings", show_default=True, help="Where inputs go.")
@click.option("--replay", type=click.File("rb"), help="Run this one input instead.")
def main(targets, seconds, seed, findings, replay):
    signal.signal(signal.SIGPROF, _too_slow)
    sound = True
    for target in targets or TARGETS:
        with tempfile.TemporaryDirectory() as folder:
            if replay:
                run, _ = TARGETS[target](Path(folder))
                return run(replay.read())
            sound &= fuzz(target, Path(folder), seconds, random.Random(seed), findings)
    sys.exit(not sound)


if __name__ == "__main__":
    main()

"""Runs `cutline` as users do: a process of its own."""

import json
import subprocess
import sys
import time

CUTLINE = [sys.executable, "-m", "cutline"]


def cutline(*arguments, status=0, **options):
    done = subprocess.run([*CUTLINE, *map(str, arguments)], capture_output=True, text=True, **options)
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done


def rows(*arguments, **options):
    return [json.loads(line) for line in cutline(*arguments, **options).stdout.splitlines()]


def exported(place):
    """Every picture by its id, without the one field that tells two crawls apart."""
    return {row["id"]: row | {"captured_at": None} for row in rows("export", "--index", place)}


def eventually(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited too long"
        time.sleep(0.05)
    return value

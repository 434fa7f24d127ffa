"""The names of a job's counters. A name with parts has tabs between them."""

from collections.abc import Iterator, Mapping

from cutline_common.ledger.entries import FAILED

OUTAGE = "store unusable"
PAGES_READ = "pages read"
PAGES, PICTURES, PHOTOGRAPHS, CAPTIONS = "pages", "pictures", "photographs", "captions"


def handled(stage: str) -> str:
    return f"handled\t{stage}"


def microseconds(stage: str) -> str:
    return f"microseconds\t{stage}"


def skipped(stage: str, what: str, reason: str) -> str:
    return f"skipped\t{stage}\t{what}\t{reason}"


def failed(stage: str, what: str, reason: str) -> str:
    return f"{FAILED}{stage}\t{what}\t{reason}"


def retried(stage: str, reason: str) -> str:
    return f"retried\t{stage}\t{reason}"


def named(counts: Mapping[str, int], first_part: str) -> Iterator[tuple[list[str], int]]:
    """The other parts, and the value, of each counter of one family."""
    for name, n in sorted(counts.items()):
        first, *parts = name.split("\t")
        if first == first_part:
            yield parts, n

"""Taking things a batch at a time."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

T = TypeVar("T")


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    """The last may be short, and none is empty. Python 3.11 has no `itertools.batched`."""
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch

"""The C allocator's settings for a process that decodes and indexes one picture after another."""

import ctypes
import sys

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
_LARGEST_REUSED, _MOST_KEPT = 64 << 20, 256 << 20
"""The pixels of a 16-megapixel picture, and the four copies of them that a WebP needs."""


def reuse_freed_memory() -> None:
    mallopt = getattr(ctypes.CDLL(None), "mallopt", None) if sys.platform == "linux" else None
    if not mallopt:
        return
    # Each write to the search index starts threads, and each would keep its peak in a pool of its own.
    mallopt(_M_ARENA_MAX, 1)
    # glibc hands large blocks back at once, and faulting them in again is a tenth of decoding.
    # Before 2.35 it refuses so high a threshold, and is better left to adjust both by itself.
    if mallopt(_M_MMAP_THRESHOLD, _LARGEST_REUSED):
        mallopt(_M_TRIM_THRESHOLD, _MOST_KEPT)

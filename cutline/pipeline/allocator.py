"""The C allocator's settings for a process that decodes and indexes one picture after another."""

import ctypes
import platform

_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
_LARGEST_REUSED, _MOST_KEPT = 64 << 20, 256 << 20
"""The pixels of a 16-megapixel picture, and the four copies of them that a WebP needs."""


def reuse_freed_memory() -> None:
    if not _GLIBC:
        return
    # Each write to the search index starts threads, and each would keep its peak in a pool of its own.
    _GLIBC.mallopt(_M_ARENA_MAX, 1)
    # glibc hands large blocks back at once, and faulting them in again is a tenth of decoding.
    # Before 2.35 it refuses so high a threshold, and is better left to adjust both by itself.
    if _GLIBC.mallopt(_M_MMAP_THRESHOLD, _LARGEST_REUSED):
        _GLIBC.mallopt(_M_TRIM_THRESHOLD, _MOST_KEPT)


def release_freed_memory() -> None:
    """The gaps between blocks in use would otherwise add up over a long job."""
    if _GLIBC:
        _GLIBC.malloc_trim(0)

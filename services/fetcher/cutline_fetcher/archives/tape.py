"""Reading forward through bytes of any length, in bounded memory."""

import re
import zlib
from collections.abc import Callable

STEP = 1 << 16
HISTORY = 1 << 20
"""How far a tape without random access can go back, to look for the record after a damaged one."""
BOMB_SIZE = 100 << 20
BOMB_RATIO = 250

_BLANK = re.compile(rb"[\r\n]*")


class Tape:
    """A buffered reader that can look ahead and step back. `jump` is the source's seek, if it has one."""

    def __init__(self, read: Callable[[int], bytes], jump: Callable[[int], object] | None = None) -> None:
        self._read = read
        self._jump = jump
        self._buffer = bytearray()
        self._start = 0
        self.position = 0

    @property
    def has_random_access(self) -> bool:
        return self._jump is not None

    def peek(self, size: int) -> bytes:
        while self._end < self.position + size and self._fill():
            pass
        at = self.position - self._start
        return bytes(memoryview(self._buffer)[at : at + size])

    def seek(self, position: int) -> None:
        """Go as near to `position` as the source allows."""
        if self._jump and not self._start <= position <= self._end:
            self._jump(position)
            self._buffer.clear()
            self._start = position
        while self._end < position:
            self.position = self._end
            if not self._fill():
                return
        self.position = max(position, self._start)

    def skip_blank_lines(self) -> bool:
        """Return whether anything follows them."""
        while self.peek(1):
            blank = _BLANK.match(self._buffer, self.position - self._start)
            assert blank
            self.position = self._start + blank.end()
            if self.position < self._end:
                return True
        return False

    @property
    def _end(self) -> int:
        return self._start + len(self._buffer)

    def _fill(self) -> bool:
        if (stale := self.position - self._start - HISTORY) > HISTORY:
            del self._buffer[:stale]
            self._start += stale
        data = self._read(STEP)
        self._buffer += data
        return bool(data)


def is_bomb(packed: int, unpacked: int) -> bool:
    return unpacked > BOMB_SIZE and unpacked > packed * BOMB_RATIO


class Inflater:
    """Unpacks one gzip member from a tape. A fault ends the data, so that what came before it is kept."""

    def __init__(self, tape: Tape) -> None:
        self._tape = tape
        self._first = tape.position
        self._zlib = zlib.decompressobj(zlib.MAX_WBITS | 16)
        self._unpacked = 0
        self.fault: tuple[str, str] | None = None
        """The reason and its detail."""

    def read(self, size: int) -> bytes:
        data = b""
        while not (data or self._zlib.eof or self.fault):
            data = self._step(size)
        return data

    def _step(self, size: int) -> bytes:
        packed = self._tape.peek(STEP // 2)
        try:
            data = self._zlib.decompress(packed, size)
        except zlib.error as error:
            self.fault = "damaged record", f"bad gzip data ({str(error).rpartition(': ')[2]})"
            return b""
        unread = self._zlib.unused_data if self._zlib.eof else self._zlib.unconsumed_tail
        self._tape.position += len(packed) - len(unread)
        self._unpacked += len(data)
        if not packed and not data:
            self.fault = "cut-off archive", "the file ends inside a gzip member"
        elif is_bomb(self._tape.position - self._first, self._unpacked):
            self.fault = "compression bomb", f"it unpacks to over {BOMB_RATIO} times its size"
        return data

"""Whether two files hold the same picture, at another size or in another encoding.

A fingerprint is a tiny, exactly placed copy of the picture. Hashes of its coarse shapes find the rivals,
and a comparison cell by cell confirms them.
"""

import base64
import hashlib
import struct
import zlib
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from cutline_common.imaging import Decoded

Cells = NDArray[np.float32]

_VERSION = 1
_HEADER = struct.Struct("<BHHII")
_GRID, _COLOUR_GRID, _WAVES, _BITS = 24, 6, 6, 32
_MIN_SIDE, _MIN_CONTRAST = 8, 6


class _Print(NamedTuple):
    width: int
    height: int
    encoding: int
    pixels: int
    light: Cells
    colour: Cells


def fingerprint(decoded: "Decoded") -> str | None:
    from PIL import Image

    if min(decoded.width, decoded.height) < _MIN_SIDE:
        return None
    image = decoded.image
    left, top, right, bottom = decoded.extent
    grey = image.convert("L").tobytes()
    plane = np.frombuffer(grey, np.uint8).reshape(-1, image.width).astype(np.float32)
    light = _tents(image.height, top, bottom) @ plane @ _tents(image.width, left, right).T
    if np.ptp(light) < _MIN_CONTRAST:
        return None
    small = image.resize((_COLOUR_GRID,) * 2, Image.Resampling.BILINEAR, decoded.extent, reducing_gap=6)
    colour = np.asarray(small.convert("YCbCr"))[..., 1:]
    file = decoded.file
    encoding = zlib.crc32(repr((decoded.format, file.mode, getattr(file, "quantization", None))).encode())
    header = _HEADER.pack(_VERSION, decoded.width, decoded.height, encoding, zlib.crc32(grey))
    return base64.b64encode(header + light.round().astype(np.uint8).tobytes() + colour.tobytes()).decode()


def buckets(fingerprint: str) -> list[str]:
    sides = _planes() @ _read(fingerprint).light.ravel()
    key = int.from_bytes(np.packbits(sides > 0, bitorder="little").tobytes(), "little")
    first, second = (1 << int(bit) for bit in np.abs(sides).argsort()[:2])
    return [f"{key ^ flip:08x}" for flip in (0, first, second, first | second)]


def same_picture(a: str, b: str) -> bool:
    one, other = _read(a), _read(b)
    if one[:3] == other[:3]:
        return a == b
    return bool(np.abs(one.light - other.light).max() <= 3 and np.abs(one.colour - other.colour).max() <= 4)


def _read(fingerprint: str) -> _Print:
    data = base64.b64decode(fingerprint)
    cells = np.frombuffer(data, np.uint8, offset=_HEADER.size).astype(np.float32)
    _, width, height, encoding, pixels = _HEADER.unpack_from(data)
    return _Print(width, height, encoding, pixels, cells[: _GRID**2].reshape(_GRID, _GRID), cells[_GRID**2 :])


@lru_cache(256)
def _tents(pixels: int, start: float, end: float) -> Cells:
    step = (end - start) / _GRID
    centres = start + (np.arange(_GRID, dtype=np.float32)[:, None] + 0.5) * step
    weights = np.maximum(0, 1 - np.abs(np.arange(pixels, dtype=np.float32) + 0.5 - centres) / max(step, 1))
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)


@lru_cache(1)
def _planes() -> Cells:
    waves = np.cos(np.outer(np.arange(_WAVES), np.arange(_GRID) + 0.5) * np.pi / _GRID)
    shapes = np.kron(waves, waves)[1:]
    mix = np.frombuffer(hashlib.shake_128(b"likeness").digest(_BITS * len(shapes)), np.int8)
    return np.asarray(mix.reshape(_BITS, -1) @ shapes, np.float32)

"""Whether two files hold the same picture, at another size or in another encoding.

A fingerprint holds three tiny grids: the picture's light, its colour, and its detail, which is each cell's
response to stripes about as wide as a letter. Hashes of the light find the rivals, and a comparison cell by
cell confirms them: resizing and compression move every cell a little, while an edit moves a few a lot.
"""

import base64
import hashlib
import math
import struct
import zlib
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cutline_common.errors import StoreError

if TYPE_CHECKING:
    from cutline_common.imaging import Decoded

Cells = NDArray[np.float32]

_VERSION = 1
_HEADER = struct.Struct("<BHH?II")
_SIDE, _COLOUR_SIDE, _DETAIL_ROWS = 16, 6, 24
_STRIPES, _UPRIGHT_STRIPES = 44, 30
"""Across the whole width. A stripe needs four pixels, and an upright page's thumbnail is narrower."""
_DETAIL_STEPS = 12
_MIN_SIDE, _MIN_CONTRAST = 4, 6
_WAVES, _BITS = 6, 26


class _Print(NamedTuple):
    width: int
    height: int
    crisp: bool
    """Lossless, or mostly of flat colour, as charts and screenshots are."""
    encoding: int
    pixels: int
    """Checksums of how it was saved, and of what came out."""
    light: Cells
    colour: Cells
    detail: Cells


def fingerprint(decoded: "Decoded") -> str | None:
    """None for a picture that is too small or too blank to tell from others. It merges only by its bytes."""
    if min(decoded.width, decoded.height) < _MIN_SIDE:
        return None
    left, top, right, bottom = decoded.extent
    height, width = decoded.grey.shape
    down = np.vstack([_tents(count, height, top, bottom) for count in (_SIDE, _DETAIL_ROWS)])
    rows, across = down @ decoded.grey.astype(np.float32), _tents(_SIDE, width, left, right)
    light = rows[:_SIDE] @ across.T
    if np.ptp(light) < _MIN_CONTRAST:
        return None
    grids = [light.round().astype(np.uint8).tobytes(), _colour(decoded)]
    stripes = _UPRIGHT_STRIPES if decoded.width < 0.87 * decoded.height else _STRIPES
    if width >= 4 * stripes:
        detail = rows[_SIDE:] @ _stripes(stripes, width, left, right).T
        steps = np.copysign(np.sqrt(np.abs(detail)) * _DETAIL_STEPS, detail)  # Finest where it is faint.
        grids.append(steps.round().clip(-127, 127).astype(np.int8).tobytes())
    return base64.b64encode(_header(decoded) + b"".join(grids)).decode()


def buckets(fingerprint: str) -> list[str]:
    """Four keys, of which a picture and its copies share at least one.

    Each bit says on which side of a fixed plane the light lies. The three closest calls get a key each.
    """
    sides = _planes() @ _read(fingerprint).light.ravel()
    key = int.from_bytes(np.packbits(sides > 0, bitorder="little").tobytes(), "little")
    flips = [1 << bit for bit in np.abs(sides).argsort()[:3].tolist()]
    return [f"{key ^ flip:07x}" for flip in (0, *flips)]


def same_picture(a: str, b: str) -> bool:
    """Not transitive: a small copy can match each of two pictures that differ in their small print."""
    small, large = sorted((_read(a), _read(b)), key=lambda each: each[:5])
    if _saved_alike(small, large):
        return a == b
    return (
        _same_shape(small, large)
        and _same_light(small, large)
        and _same_colour(small, large)
        and _same_detail(small, large)
    )


def _saved_alike(small: _Print, large: _Print) -> bool:
    """Neither resizing nor re-encoding can explain a difference here, so even one digit counts."""
    resized = large.width - small.width > large.width / 50 or large.height - small.height > large.height / 50
    return not resized and small.encoding == large.encoding and (small.crisp or large.crisp)


def _same_shape(small: _Print, large: _Print) -> bool:
    slack = 0.005 + 1 / small.width + 1 / small.height  # Each side is rounded to whole pixels.
    return abs(math.log(small.width * large.height / (small.height * large.width))) <= slack


def _same_light(small: _Print, large: _Print) -> bool:
    """Cells of a few pixels are mostly noise, so a small copy is compared on a coarser grid."""
    rows, columns = (min(_SIDE, max(3, side // 5)) for side in (small.height, small.width))
    change = _tents(rows, _SIDE, 0, _SIDE) @ (small.light - large.light) @ _tents(columns, _SIDE, 0, _SIDE).T
    shift, noise = change.mean(), 1 / min(small.width / columns, small.height / rows)
    change -= shift
    return bool(
        abs(shift) <= 3 + 16 * noise
        and np.abs(change).max() <= 4 + 40 * noise
        and change.std() <= 0.5 + 4 * noise + large.light.std() * (0.04 + 0.3 * noise)
    )


def _same_colour(small: _Print, large: _Print) -> bool:
    return bool(np.abs(small.colour - large.colour).max() <= 5 + 350 / min(small.width, small.height))


def _same_detail(small: _Print, large: _Print) -> bool:
    if not (small.detail.size and large.detail.size):
        # Too small to show the print of the larger one, which is what tells one screenshot from the next.
        return not (large.crisp and large.detail.size and large.width > 2.6 * small.width)
    sharpness = np.vdot(small.detail, large.detail) / (np.vdot(large.detail, large.detail) + 1e-6)
    change = np.abs(large.detail * min(max(sharpness, 0.7), 1.3) - small.detail)
    strength = np.maximum(np.abs(small.detail), np.abs(large.detail))
    expected = 0.15 + 0.1 * _spread(_spread(strength).T).T + 2 * change.mean()
    slack = 1.85 if small.crisp or large.crisp else 3
    return bool(change.mean() <= 0.15 + 0.45 * strength.mean() and (change <= slack * expected).all())


def _spread(cells: Cells) -> Cells:
    """The greatest of each cell and those above and below it."""
    padded = np.vstack([cells[:1], cells, cells[-1:]])
    return np.asarray(np.maximum(np.maximum(padded[:-2], padded[2:]), cells))


def _header(decoded: "Decoded") -> bytes:
    file, lines, lossy = decoded.file, decoded.grey[::8], decoded.lossy
    flat = np.count_nonzero(lines[:, 1:] == lines[:, :-1]) > 0.4 * lines.size
    # A palette alters a photograph. Screenshots are saved with or without one as their colours allow.
    altered = file.mode == "P" and not flat
    encoding = (decoded.format, getattr(file, "quantization", None)) if lossy else (altered,)
    checksums = zlib.crc32(repr(encoding).encode()), zlib.crc32(decoded.grey.data)
    return _HEADER.pack(_VERSION, decoded.width, decoded.height, flat or not lossy, *checksums)


def _colour(decoded: "Decoded") -> bytes:
    from PIL.Image import Resampling

    picked = decoded.image.resize((16 * _COLOUR_SIDE,) * 2, Resampling.NEAREST, decoded.extent)
    small = picked.reduce(4).resize((_COLOUR_SIDE,) * 2, Resampling.BILINEAR)
    triples = small.convert("YCbCr").tobytes()
    return triples[1::3] + triples[2::3]


@lru_cache(1024)
def _read(fingerprint: str) -> _Print:
    data = base64.b64decode(fingerprint)
    version, width, height, crisp, encoding, pixels = _HEADER.unpack_from(data)
    if version != _VERSION:
        raise StoreError(f"a stored fingerprint has format {version}, and this Cutline reads {_VERSION}")
    cells = np.frombuffer(data, np.uint8, offset=_HEADER.size)
    light, colour, detail = np.split(cells, [_SIDE**2, _SIDE**2 + 2 * _COLOUR_SIDE**2])
    steps = detail.view(np.int8).reshape(-1, _SIDE) / _DETAIL_STEPS
    grids = light.reshape(_SIDE, _SIDE), colour, steps * np.abs(steps)
    return _Print(width, height, crisp, encoding, pixels, *(grid.astype(np.float32) for grid in grids))


@lru_cache(256)
def _tents(count: int, pixels: int, start: float, end: float) -> Cells:
    """Weights that average a line of pixels into overlapping cells, so that a slight shift changes little."""
    step = (end - start) / count
    centres = start + (np.arange(count, dtype=np.float32)[:, None] + 0.5) * step
    weights = np.maximum(0, 1 - np.abs(np.arange(pixels, dtype=np.float32) + 0.5 - centres) / max(step, 1))
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)


@lru_cache(256)
def _stripes(count: int, pixels: int, start: float, end: float) -> Cells:
    """Weights that give the strength of the stripes in each cell, and nothing for a flat one."""
    place = (np.arange(pixels, dtype=np.float32) + 0.5 - start) / (end - start)
    window = _tents(_SIDE, pixels, start, end) * (np.minimum(place, 1 - place) * _SIDE).clip(0, 1)
    window /= window.sum(axis=1, keepdims=True)
    stripes = window * np.cos(2 * math.pi * count * place)
    softening = float(np.sinc(count / (end - start)))  # What averaging into pixels did to them.
    return np.asarray((stripes - stripes.sum(axis=1, keepdims=True) * window) * (2 / softening), np.float32)


@cache
def _planes() -> Cells:
    """Fixed random mixes of the coarse waves. Finer waves are fainter in pictures, so they weigh more."""
    waves = np.cos(np.outer(np.arange(_WAVES), np.arange(_SIDE) + 0.5) * np.pi / _SIDE)
    fineness = np.hypot(*np.indices((_WAVES, _WAVES))).reshape(-1, 1)
    mixes = np.frombuffer(hashlib.shake_128(b"likeness").digest(_BITS * _WAVES**2), np.int8)
    return np.asarray(mixes.reshape(_BITS, -1) @ (np.kron(waves, waves) * np.sqrt(fineness)), np.float32)

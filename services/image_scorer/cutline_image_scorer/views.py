"""The few small arrays that all factors share, so that a factor costs the same for any size of image."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from cutline_common.imaging import Decoded

Array = NDArray[Any]
Factors = dict[str, Any]
"""Numbers by name, Python's or numpy's."""

SIDE = 48
_LEAST_SUBJECT = 24
_MARGIN_CONTRAST = 12


class Views:
    """All but `triples` show the subject: the picture without any plain margin round it."""

    def __init__(self, decoded: Decoded) -> None:
        self.decoded = decoded
        image = decoded.image
        rows = image.resize((image.width, min(image.height, 12)), Image.Resampling.NEAREST)
        self.triples = np.frombuffer(rows.tobytes("raw", "RGBX"), "<u4").reshape(-1, image.width) & 0xFFFFFF
        """Whole rows of pixels, evenly spaced, with each colour as one number."""
        self.colour_counts = np.sort(np.unique_counts(self.triples).counts)[::-1]
        """How many of `triples` have each colour, commonest first."""

        left, top, right, bottom = box = _subject(decoded.grey)
        self.subject_share = (right - left) * (bottom - top) / decoded.grey.size
        self.grey: Array = decoded.grey[top:bottom, left:right]
        if min(self.grey.shape) < _LEAST_SUBJECT:
            self.grey = np.pad(self.grey, [(0, max(0, _LEAST_SUBJECT - n)) for n in self.grey.shape], "edge")
        half = Image.fromarray(self.grey).reduce(2)
        self.half = _array(half)
        self.small = _array(half.resize((SIDE, SIDE), Image.Resampling.BILINEAR))
        self.sample = image.resize((SIDE, SIDE), Image.Resampling.NEAREST, box)
        """Pixels picked and not averaged, so that no new colour is mixed."""


def entropy(counts: Array) -> float:
    shares = counts[counts > 0] / (counts.sum() + 1e-9)
    return float(-(shares @ np.log2(shares)))


def numbered(name: str, values: Array) -> Factors:
    return {f"{name}_{number}": value for number, value in enumerate(values.tolist())}


def _array(grey: Image.Image) -> Array:
    return np.frombuffer(grey.tobytes(), np.uint8).reshape(-1, grey.width)


def _subject(grey: Array) -> tuple[int, int, int, int]:
    step = 1 + min(grey.shape) // 64
    marked = np.abs(grey[::step, ::step].astype(np.int16) - grey[0, 0]) > _MARGIN_CONTRAST
    rows, columns = marked.any(axis=1).nonzero()[0], marked.any(axis=0).nonzero()[0]
    if min(len(rows), len(columns)) * step < _LEAST_SUBJECT:
        return 0, 0, grey.shape[1], grey.shape[0]
    return int(columns[0]) * step, int(rows[0]) * step, int(columns[-1]) * step + 1, int(rows[-1]) * step + 1

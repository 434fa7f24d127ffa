"""The few small arrays that all factors share, so that a factor costs the same for any size of image."""

import numpy as np
from PIL import Image

from cutline_common.imaging import Decoded

SAMPLE_SIDE = 64


class Views:
    def __init__(self, decoded: Decoded) -> None:
        self.decoded = decoded
        image = decoded.image
        rows = image.resize((image.width, min(image.height, 16)), Image.Resampling.NEAREST)
        self.triples = np.frombuffer(rows.tobytes("raw", "RGBX"), "<u4").reshape(-1, image.width) & 0xFFFFFF
        """Whole rows of pixels, evenly spaced, with each colour as one number."""
        self.colour_counts = np.sort(np.unique_counts(self.triples).counts)[::-1]

"""Factors of light, colour and layout."""

import numpy as np

from cutline_image_scorer.views import SIDE, Factors, Views, entropy, numbered

_PIXELS = SIDE * SIDE
_HUES = (0, 3, 7, 12, 28, 36, 42, 58)
"""Where each band starts, of 64 round the wheel: red, skin, yellow, green, cyan, sky, violet, rose."""
_RANKS = np.array([0.02, 0.25, 0.5, 0.75, 0.98])


def light(views: Views) -> Factors:
    """A photograph's histogram is broad and smooth; a graphic's is a few spikes."""
    step = 1 + int((views.grey.size / 8000) ** 0.5)
    levels = np.bincount(views.grey[::step, ::step].ravel(), minlength=256)
    levels = levels / levels.sum()
    bands = levels.reshape(32, 8).sum(axis=1)
    commonest, middle = np.sort(bands)[::-1], bands[1:30]
    in_middle, pairs = middle.sum() + 1e-3, levels[8:240:2] + levels[9:240:2]
    return {
        "level_entropy": entropy(levels),
        "commonest_level": levels.max(),
        "commonest_band": commonest[0],
        "four_commonest_bands": commonest[:4].sum(),
        "main_band": bands.argmax(),
        "white": bands[31],
        "black": bands[0],
        "midtone_entropy": entropy(middle),
        "commonest_midtone": middle.max() / in_middle,
        "level_spikes": np.abs(pairs[1:] - pairs[:-1]).sum() / in_middle,
        "band_spikes": np.abs(middle[2:] + middle[:-2] - 2 * middle[1:-1]).sum() / in_middle,
        **numbered("light_rank", levels.cumsum().searchsorted(_RANKS)),
    }


def colour(views: Views) -> Factors:
    """Shares are of the pixels that are not white, so that a product on white is judged by itself."""
    hsv = np.frombuffer(views.sample.convert("HSV").tobytes(), np.uint8)
    hue, saturation, value = hsv.reshape(-1, 3).T.astype(np.int32, order="C")
    chroma = saturation * value >> 8
    coloured, inked = chroma > 12, (value < 240) | (chroma > 12)
    in_colour, in_ink = np.count_nonzero(coloured) + 1, np.count_nonzero(inked) + 1
    hues = np.bincount(hue[coloured] >> 2, minlength=64)
    palette = np.bincount(hue[coloured] >> 4 << 6 | saturation[coloured] >> 5 << 3 | value[coloured] >> 5)
    return {
        "grey": np.count_nonzero(inked & (chroma <= 2)) / in_ink,
        "coloured": in_colour / in_ink,
        "chroma": chroma.sum() / in_ink,
        "saturation": saturation @ coloured / in_colour,
        "vivid": np.count_nonzero(chroma > 120) / in_ink,
        "fully_saturated": np.count_nonzero((saturation > 235) & (value > 100)) / in_ink,
        "fully_bright": np.count_nonzero((value > 245) & (chroma > 30)) / in_ink,
        "palette_entropy": entropy(palette),
        "hue_entropy": entropy(hues),
        "commonest_hue": hues.max() / in_colour,
        **numbered("hue", np.add.reduceat(hues, _HUES) / in_colour),
    }


def layout(views: Views) -> Factors:
    """Graphics have plain borders, ruled lines and symmetry; photographs are lit from above."""
    small = views.small.astype(np.float32)
    border = np.sort(np.concatenate([small[1], small[-2], small[:, 1], small[:, -2]]))
    ground, spread = border[len(border) // 2], small.std() + 1
    down, across = small[1:] - small[:-1], small[:, 1:] - small[:, :-1]
    steps_down, steps_across = np.abs(down).sum() + 1, np.abs(across).sum() + 1
    third, quarter = SIDE // 3, SIDE // 4
    return {
        "subject_share": views.subject_share,
        "aspect": views.decoded.width / views.decoded.height,
        "border_light": ground,
        "plain_border": np.count_nonzero(np.abs(border - ground) < 3) / len(border),
        "centre_light": small[quarter:-quarter, quarter:-quarter].sum() * 4 / _PIXELS - ground,
        "top_light": (small[:third] - small[-third:]).sum() * 3 / _PIXELS,
        "ruled_rows": np.abs(down.sum(axis=1)).sum() / steps_down,
        "ruled_columns": np.abs(across.sum(axis=0)).sum() / steps_across,
        "asymmetry": np.abs(small - small[:, ::-1]).sum() / _PIXELS / spread,
        "contrast": spread,
        "busyness": (steps_down + steps_across) / _PIXELS / spread,
    }


def origin(views: Views) -> Factors:
    return {"lossy": views.decoded.lossy, "shrinkage": views.decoded.width / views.decoded.image.width}

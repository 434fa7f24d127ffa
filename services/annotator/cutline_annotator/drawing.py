"""A sheet that shows the regions behind each keyword."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageFont, ImageOps
from scipy.ndimage import gaussian_filter

from cutline_annotator import networks
from cutline_annotator.bags import Bag, Floats, Indices, unit
from cutline_annotator.cuts import cut_patches
from cutline_annotator.model import KeywordModel
from cutline_common.picture import Keyword

PANEL = 320
LABEL = 30
GAP = 8
COLUMNS = 3


def draw_regions(
    model: KeywordModel, image: Image.Image, bag: Bag, keywords: Sequence[Keyword]
) -> Image.Image:
    """The picture, then a copy for each keyword with all but its best regions dimmed."""
    words = [model.header.words.index(keyword.word) for keyword in keywords]
    layout, support = _support(model, image, bag, words)
    scale = PANEL / max(image.size)
    picture = image.resize((max(1, round(image.width * scale)), max(1, round(image.height * scale))))
    panels = [("", picture)]
    for keyword, strengths in zip(keywords, support, strict=True):
        best = strengths >= (strengths.max() + np.median(strengths)) / 2
        panels.append((f"{keyword.word}  {keyword.score:.2f}", _lit(picture, Image.fromarray(best[layout]))))
    return _sheet(panels)


def _support(
    model: KeywordModel, image: Image.Image, bag: Bag, words: list[int]
) -> tuple[NDArray[np.integer[Any]], list[Floats]]:
    """The picture's regions and, for each word, how strongly each region speaks for it."""
    evidence = model.evidence
    if evidence.regions is not None:
        return bag.layout, [evidence.regions.leanings(bag, word) for word in words]
    assert evidence.texts is not None
    vectors, layout = networks.siglip_regions(image, _cut_smoothly)
    return layout, [vectors @ evidence.texts[word] for word in words]


def _cut_smoothly(patches: Floats) -> Indices:
    """SigLIP's patches are speckled with outliers, so each is first blended with its neighbours."""
    side = round(len(patches) ** 0.5)
    grid = unit(patches).reshape(side, side, -1)
    return cut_patches(gaussian_filter(grid, 0.8, axes=(0, 1)).reshape(patches.shape))


def _lit(picture: Image.Image, cells: Image.Image) -> Image.Image:
    smooth = cells.convert("L").resize(picture.size, Image.Resampling.BILINEAR)
    mask = smooth.point(lambda value: 255 * (value > 127))
    dimmed = ImageEnhance.Brightness(ImageOps.grayscale(picture)).enhance(0.35).convert("RGB")
    dimmed.paste("yellow", mask=mask.filter(ImageFilter.MaxFilter(3)))
    return Image.composite(picture, dimmed, mask)


def _sheet(panels: list[tuple[str, Image.Image]]) -> Image.Image:
    width, height = max(panels[0][1].width, PANEL // 2) + GAP, panels[0][1].height + LABEL
    rows = -(-len(panels) // COLUMNS)
    sheet = Image.new("RGB", (min(len(panels), COLUMNS) * width + GAP, rows * height + GAP), "white")
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(18)
    for number, (label, panel) in enumerate(panels):
        left, top = GAP + number % COLUMNS * width, number // COLUMNS * height
        pen.text((left, top + 6), label, "black", font)
        sheet.paste(panel, (left, top + LABEL))
    return sheet

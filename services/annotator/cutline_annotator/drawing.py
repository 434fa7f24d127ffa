"""A sheet that shows the regions behind each keyword."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageFont, ImageOps

from cutline_annotator import networks
from cutline_annotator.bags import Bag, Floats
from cutline_annotator.cuts import cut_patches
from cutline_annotator.instances import log_ratios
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
    layout, support = _support(model, image, bag)
    scale = PANEL / max(image.size)
    picture = image.resize((max(1, round(image.width * scale)), max(1, round(image.height * scale))))
    panels = [("", picture)]
    for keyword in keywords:
        strengths = support[:, model.header.words.index(keyword.word)]
        best = strengths >= (strengths.max() + np.median(strengths)) / 2
        panels.append((f"{keyword.word}  {keyword.score:.2f}", _lit(picture, Image.fromarray(best[layout]))))
    return _sheet(panels)


def _support(model: KeywordModel, image: Image.Image, bag: Bag) -> tuple[NDArray[np.integer[Any]], Floats]:
    """The picture's regions, and how strongly each one speaks for each word."""
    evidence = model.evidence
    if evidence.regions is not None:
        return bag.layout, log_ratios(evidence.regions.log_likelihoods([bag])[0], evidence.priors)
    assert evidence.texts is not None
    vectors, layout = networks.siglip_regions(image, cut_patches)
    return layout, vectors @ evidence.texts.T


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

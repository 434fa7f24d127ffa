"""Precision against recall, as a picture."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from cutline_common.curves import Tally

_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
_LEFT, _TOP, _SIDE = 150, 110, 1000
_LINE = 44


def draw_curves(curves: Mapping[str, Sequence[Tally]], path: Path, title: str = "") -> None:
    """Write a PNG of precision against recall, with a named line for each curve."""
    legend = _TOP + _SIDE + 130
    image = Image.new("RGB", (_LEFT + _SIDE + 60, legend + _LINE * len(curves)), "white")
    pen = ImageDraw.Draw(image)
    pen.font = ImageFont.load_default(28)
    pen.text((_LEFT + _SIDE / 2, 36), title, "black", anchor="mm")
    _draw_axes(pen)
    for number, ((name, tallies), colour) in enumerate(zip(curves.items(), cycle(_COLOURS))):
        points = [_point(each.recall, each.precision) for each in tallies]
        if points:
            pen.line(points, colour, 5, joint="curve")
            pen.circle(points[-1], 8, colour)
        y = legend + _LINE * number
        pen.line((_LEFT, y, _LEFT + 60, y), colour, 5)
        pen.text((_LEFT + 80, y), name, "black", anchor="lm")
    image.reduce(2).save(path, "PNG")  # Pillow's lines have no anti-aliasing of their own.


def _draw_axes(pen: ImageDraw.ImageDraw) -> None:
    for share in (tenth / 10 for tenth in range(11)):
        x, y = _point(share, share)
        pen.line((_point(share, 0), _point(share, 1)), "#dddddd", 2)
        pen.line((_point(0, share), _point(1, share)), "#dddddd", 2)
        pen.text((x, _TOP + _SIDE + 30), f"{share:.1f}", "black", anchor="mm")
        pen.text((_LEFT - 16, y), f"{share:.1f}", "black", anchor="rm")
    pen.text((_LEFT + _SIDE / 2, _TOP + _SIDE + 76), "Recall", "black", anchor="mm")
    pen.text((_LEFT - 16, _TOP - 40), "Precision", "black", anchor="rm")


def _point(recall: float, precision: float) -> tuple[float, float]:
    return _LEFT + recall * _SIDE, _TOP + (1 - precision) * _SIDE

"""The ways to learn keywords. They differ in how they see a picture, and in which factors they weigh."""

from collections.abc import Sequence
from typing import Literal

from PIL import Image
from threadpoolctl import threadpool_limits

from cutline_annotator import appearance, networks, vision
from cutline_annotator.bags import Bag

Method = Literal["default", "paper", "vision", "siglip"]
PRETRAINED: tuple[Method, ...] = ("vision", "siglip")

_LEARNT = {"regions": 0.2, "whole picture": 1.0, "log whole picture": 2.0, "frequency": 0.0}
USUAL_WEIGHTS: dict[Method, tuple[dict[str, float], float]] = {
    "default": (_LEARNT, 1.0),
    "paper": ({"posterior": 0.5}, -2.0),
    "vision": ({**_LEARNT, "text match": 0.2}, 1.0),
    "siglip": ({"text match": 1.0}, -6.4),
}
"""Each method's factors with their weights, and an intercept. Calibration starts from these."""


def describe(method: Method, images: Sequence[Image.Image]) -> list[Bag]:
    # One picture's matrices are so small that more threads would only spin.
    with threadpool_limits(1, "blas"):
        return _describe(method, images)


def _describe(method: Method, images: Sequence[Image.Image]) -> list[Bag]:
    match method:
        case "default":
            return [appearance.with_logarithms(appearance.describe(image)) for image in images]
        case "paper":
            return [appearance.describe(image) for image in images]
        case "vision":
            return vision.describe(images)
        case "siglip":
            return [vision.bag_of_one(vector) for vector in networks.siglip_images(images)]

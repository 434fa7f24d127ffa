"""More training images, made from the labelled ones: as other sites might show them, or an artist might."""

import io
import math
from collections.abc import Iterator
from random import Random

import numpy as np
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageOps

from cutline_image_scorer.views import Array

SOURCE_SIDE = 350
"""The size to decode an original at."""
_FILTERS = (Image.Resampling.LANCZOS, Image.Resampling.BILINEAR, Image.Resampling.BICUBIC)
_LEAST_SIDE = 60


def variations(
    image: Image.Image, is_photo: bool, count: int, chance: Random
) -> Iterator[tuple[bytes, bool]]:
    """`count` files with their labels, and for a photograph some more: cut out, or redrawn as a graphic."""
    for _ in range(count):
        yield republished(_retouched(image, is_photo, chance), chance), is_photo
        if not is_photo or min(image.size) < _LEAST_SIDE:
            continue
        if chance.random() < 0.4:
            yield republished(_cut_out(image, chance), chance), True
        if chance.random() < 0.4:
            drawn = chance.choice((_sketched, _engraved))(_resized(image, chance), chance)
            yield republished(_retouched(drawn, False, chance), chance), False
        if chance.random() < 0.2:
            yield republished(_painted(_resized(image, chance), chance), chance), False


def republished(image: Image.Image, chance: Random) -> bytes:
    """At another size and in another format, so that neither tells where a picture came from."""
    image, out, choice = _resized(image, chance), io.BytesIO(), chance.random()
    if choice < 0.7:
        image.save(out, "JPEG", quality=chance.randint(55, 95))
    elif choice < 0.82:
        image.quantize(chance.choice((128, 256)), Image.Quantize.FASTOCTREE).save(out, "GIF")
    else:
        image.save(out, "PNG", compress_level=1)
    return out.getvalue()


def _resized(image: Image.Image, chance: Random) -> Image.Image:
    scale = min(1, 90 * 10 ** chance.random() / math.sqrt(image.width * image.height))
    return image.resize(
        (math.ceil(image.width * scale), math.ceil(image.height * scale)), chance.choice(_FILTERS)
    )


def _retouched(image: Image.Image, is_photo: bool, chance: Random) -> Image.Image:
    if min(image.size) > _LEAST_SIDE and chance.random() < 0.6:
        left, top, right, bottom = (int(chance.uniform(0, 0.15) * side) for side in image.size * 2)
        image = image.crop((left, top, image.width - right, image.height - bottom))
    if chance.random() < 0.5:
        image = ImageOps.mirror(image)
    if chance.random() < 0.3:
        image = _scanned(image, is_photo, chance)
    if chance.random() < 0.2:
        image = ImageEnhance.Sharpness(image).enhance(chance.uniform(0.3, 2.5))
    if chance.random() < 0.1:
        margin = int(min(image.size) * chance.uniform(0.01, 0.15))
        image = ImageOps.expand(image, margin, chance.choice(("white", "white", "white", "black")))
    return image


def _scanned(image: Image.Image, is_photo: bool, chance: Random) -> Image.Image:
    """As from an old book: grey or yellowed, and a photograph grainy too."""
    grey = image.convert("L")
    if is_photo and chance.random() < 0.6:
        light = _light(grey, chance.uniform(0, 4)) ** chance.uniform(0.55, 1.2)
        grey = _image(light + _grain(light, chance) * chance.uniform(0.004, 0.03))
    if chance.random() < 0.7:
        return grey.convert("RGB")
    ink = chance.randint(0, 50)
    paper = (chance.randint(215, 250), chance.randint(200, 225), chance.randint(160, 200))
    return ImageOps.colorize(grey, (ink + chance.randint(0, 15), ink, ink), paper)


def _cut_out(image: Image.Image, chance: Random) -> Image.Image:
    """A shape from the photograph on a plain ground, as in a product shot or a round portrait."""
    mask, (width, height) = Image.new("L", image.size), image.size
    if chance.random() < 0.25:
        ImageDraw.Draw(mask).circle((width / 2, height / 2), min(width, height) * 0.47, 255)
    else:
        corners = [(n * math.pi / 3 + chance.uniform(-0.4, 0.4), chance.uniform(0.35, 0.5)) for n in range(6)]
        points = [(width * (0.5 + r * math.cos(a)), height * (0.5 + r * math.sin(a))) for a, r in corners]
        ImageDraw.Draw(mask).polygon(points, 255)
    ground = Image.new("RGB", image.size, chance.choice(("white",) * 4 + ("#eee8e0", "black")))
    return Image.composite(image, ground, mask.filter(ImageFilter.BoxBlur(0.6)))


def _sketched(image: Image.Image, chance: Random) -> Image.Image:
    """Pencil where the picture is darker than its surroundings."""
    light = _light(image)
    darker = np.minimum(1, (light + 0.03) / (_blurred(light, chance.uniform(1.5, 5)) + 0.03))
    return _image(darker ** chance.uniform(1.5, 4)).convert("RGB")


def _engraved(image: Image.Image, chance: Random) -> Image.Image:
    """Lines that bend with the forms and swell in the shadows."""
    light, angle = _light(image), chance.uniform(0, math.pi)
    forms, (y, x) = _blurred(light, 3), np.indices(light.shape, np.float32)
    lines = np.sin(
        (x * math.cos(angle) + y * math.sin(angle) + forms * 25) * math.tau / chance.uniform(2.5, 5)
    )
    ink = 2.5 * light - 1.5 * forms + 0.35 * lines - chance.uniform(0.25, 0.5)
    return _image(ink * 4 + 0.5).convert("RGB")


def _painted(image: Image.Image, chance: Random) -> Image.Image:
    """Softened, in few pigments, on a rough canvas under yellow varnish."""
    muted = ImageEnhance.Color(image.filter(ImageFilter.GaussianBlur(chance.uniform(0.4, 1.2))))
    colours = np.asarray(muted.enhance(chance.uniform(0.3, 0.8)), np.float32) / 255
    varnish = np.array([1, chance.uniform(0.75, 0.92), chance.uniform(0.45, 0.7)], np.float32)
    colours = colours ** chance.uniform(1, 2.5) * chance.uniform(0.6, 0.9) + chance.uniform(0.04, 0.12)
    canvas = _grain(colours[..., :1], chance) * chance.uniform(0.005, 0.025)
    return _image(colours * varnish + canvas)


def _light(image: Image.Image, cutoff: float = 2) -> Array:
    return np.asarray(ImageOps.autocontrast(image.convert("L"), cutoff), np.float32) / 255


def _blurred(light: Array, radius: float) -> Array:
    return np.asarray(_image(light).filter(ImageFilter.GaussianBlur(radius)), np.float32) / 255


def _grain(like: Array, chance: Random) -> Array:
    return np.random.default_rng(chance.getrandbits(32)).standard_normal(like.shape, np.float32)


def _image(light: Array) -> Image.Image:
    return Image.fromarray((light * 255).clip(0, 255).astype(np.uint8))

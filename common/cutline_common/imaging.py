"""The one image decoder: web and scan formats only, within stated limits, to upright RGB on white."""

import io
import math
import re
import struct
import threading
import warnings
from contextlib import closing, nullcontext
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import (
    AvifImagePlugin,
    BmpImagePlugin,
    GifImagePlugin,
    Image,
    JpegImagePlugin,
    PngImagePlugin,
    TiffImagePlugin,
    UnidentifiedImageError,
    WebPImagePlugin,
)
from PIL.ImageFile import ImageFile

from cutline_common.errors import RefusedError

THUMBNAIL_SIDE = 208
"""Whole-number shrinking leaves a 4:3 thumbnail between 240 and 480 pixels wide."""
MAX_FILE_BYTES = 200_000_000
MAX_PIXELS = 170_000_000
MAX_SIDE = 65_535
FREE_MEMORY, MAX_MEMORY, MAX_EXPANSION = 300_000_000, 1_000_000_000, 300
"""Bytes that one decode may need: the first for any file, and up to the second at so many for each byte of
the file. That lets in the largest scans and camera files, and keeps out a bomb, which is a small file."""
MAX_JPEG_SCANS = 500

# Pillow's peak bytes for each colour pixel. Naming the plugins also spares it from importing the others.
_BYTES_PER_PIXEL = {
    JpegImagePlugin.JpegImageFile.format: 4,
    PngImagePlugin.PngImageFile.format: 4,
    GifImagePlugin.GifImageFile.format: 4,
    WebPImagePlugin.WebPImageFile.format: 16,
    AvifImagePlugin.AvifImageFile.format: 14,
    TiffImagePlugin.TiffImageFile.format: 8,
    BmpImagePlugin.BmpImageFile.format: 4,
}
_FORMATS = tuple(map(str, _BYTES_PER_PIXEL))
_UNREAD_FORMATS = {b"ftyphei": "HEIC", b"jP  \r\n": "JPEG 2000", b"JXL \r\n": "JPEG XL", b"%PDF-": "PDF"}
_BAND_PIXELS = 2_000_000
_LARGE_DECODE = threading.Lock()
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_SVG = re.compile(rb"(?:\xef\xbb\xbf)?(?>\s+|<\?.*?\?>|<!--.*?-->)*+<(?:!DOCTYPE\s+)?(?:\w+:)?svg[\s>]", re.S)

DAMAGE = (OSError, SyntaxError, ValueError, EOFError, RuntimeError, TypeError, LookupError, struct.error)
"""What Pillow raises on damaged bytes."""

# Pillow warns of large images and odd metadata. The first has its own limits here, and the second is routine.
warnings.filterwarnings("ignore", module=r"PIL\.")


@dataclass(frozen=True)
class Decoded:
    image: Image.Image
    """Upright RGB on white, perhaps shrunk."""
    width: int
    height: int
    """The full size, as displayed."""
    format: str
    extent: tuple[float, float, float, float]
    """The picture's exact box in `image`: shrinking rounds the size up to whole pixels."""
    file: ImageFile
    """For its headers; it is closed."""
    exif: Image.Exif

    @property
    def lossy(self) -> bool:
        return self.format in ("jpeg", "webp", "avif")

    @cached_property
    def grey(self) -> NDArray[np.uint8]:
        return np.frombuffer(self.image.convert("L").tobytes(), np.uint8).reshape(-1, self.image.width)


def read_file(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            size = path.stat().st_size or MAX_FILE_BYTES  # A pipe has no size.
            if size > MAX_FILE_BYTES:
                raise RefusedError("image too large", f"the limit is {MAX_FILE_BYTES // 10**6} MB")
            return file.read(size)
    except OSError as error:
        raise RefusedError("unreadable file", error.strerror or "") from error


def is_svg(data: bytes) -> bool:
    return _SVG.match(data, endpos=65_536) is not None


def decode(data: bytes, side: int | None = THUMBNAIL_SIDE) -> Decoded:
    """The first frame, shrunk by a whole number while the root of its area stays at least `side`.

    With `side=None` it keeps its full size. Whatever cannot be decoded raises RefusedError.
    """
    try:
        return _decode(data, side)
    except UnidentifiedImageError as error:
        raise RefusedError("not an image", _what_it_is(data)) from error
    except (Image.DecompressionBombError, MemoryError) as error:
        raise RefusedError("image too large", f"the limit is {MAX_PIXELS // 10**6} megapixels") from error
    except DAMAGE as error:
        raise RefusedError("damaged image", str(error)) from error


def to_jpeg(image: Image.Image, quality: int = 80) -> bytes:
    """A JPEG of the pixels alone."""
    out = io.BytesIO()
    image.save(out, "JPEG", quality=quality, comment=b"", xmp=b"")  # Pillow would carry these over.
    return out.getvalue()


def _what_it_is(data: bytes) -> str:
    if not data:
        return "the file is empty"
    if is_svg(data):
        return "SVG has no pixels"
    if data[:1024].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
        return "it is HTML or XML"
    for mark, name in _UNREAD_FORMATS.items():
        if mark in data[:12]:
            return f"it is {name}, which Cutline does not read"
    return f"its header is not that of {', '.join(_FORMATS[:-1])} or {_FORMATS[-1]}"


def _decode(data: bytes, side: int | None) -> Decoded:
    stream = io.BytesIO(data)
    file = Image.open(stream, formats=_FORMATS)
    width, height = file.size
    factor = max(1, int(math.sqrt(width * height) / side), max(file.size) // (4 * side)) if side else 1
    memory = len(data) + _held_coefficients(file, data, stream.tell())
    scale = _draft(file, factor)
    memory += file.width * file.height * _pixel_bytes(file)
    _check_size(width, height, memory, len(data))
    factor //= scale
    with _LARGE_DECODE if memory > FREE_MEMORY // 20 else nullcontext(), closing(file):
        image = _shrunk(file, factor)
    extent = (0.0, 0.0, width / factor / scale, height / factor / scale)
    exif = _exif(file)
    orientation = exif.get(0x0112)
    if isinstance(orientation, int) and orientation in _TURNS:
        extent = _turned(extent, image.size, orientation)
        image = image.transpose(_TURNS[orientation])
        width, height = (height, width) if orientation > 4 else (width, height)
    kind = "jpeg" if file.format == "MPO" else str(file.format).lower()
    return Decoded(image, width, height, kind, extent, file, exif)


def _pixel_bytes(file: ImageFile) -> int:
    return _BYTES_PER_PIXEL.get(file.format or "", 4) // (4 if file.mode in ("1", "L", "P") else 1)


def _check_size(width: int, height: int, memory: int, file_bytes: int) -> None:
    allowed = min(MAX_MEMORY, max(FREE_MEMORY, MAX_EXPANSION * file_bytes))
    if max(width, height) > MAX_SIDE:
        raise RefusedError("image too large", f"{width} x {height}; the limit is {MAX_SIDE} pixels a side")
    if memory > allowed or width * height > MAX_PIXELS:
        limit = min(MAX_PIXELS, width * height * allowed // memory) // 10**6
        raise RefusedError(
            "image too large", f"{width} x {height}; the limit for such a file is {limit} megapixels"
        )


def _held_coefficients(file: ImageFile, data: bytes, header_end: int) -> int:
    """A JPEG of several scans is held whole, at two bytes a sample, at whatever scale it is decoded."""
    if not isinstance(file, JpegImagePlugin.JpegImageFile):
        return 0
    first_scan_is_whole = data.startswith(b"\xff\xda", header_end - 8 - 2 * len(file.layer))
    if first_scan_is_whole and not file.info.get("progressive"):
        return 0
    if data.count(b"\xff\xda", header_end) > MAX_JPEG_SCANS:
        raise RefusedError("image too large", f"the limit is {MAX_JPEG_SCANS} JPEG scans")
    samples = [across * down for _, across, down, _ in file.layer]
    return 2 * file.width * file.height * sum(samples) // max(1, *samples)


def _draft(file: ImageFile, factor: int) -> int:
    """Have a JPEG decoded at a half, a quarter or an eighth of its size, which skips most of the work."""
    width, scale = file.width, min(8, 1 << factor.bit_length() - 1)
    drafted = file.draft(None, (max(1, width // scale), max(1, file.height // scale)))
    return round(width / drafted[1][2]) if drafted else 1


def _shrunk(file: ImageFile, factor: int) -> Image.Image:
    file.load()
    width, height = file.size
    if file.mode == "RGB" and not file.has_transparency_data:
        return file.reduce(factor)
    if width * height <= _BAND_PIXELS:
        return _in_rgb(_on_white(file).reduce(factor), file)
    # Band by band, since a converted copy of the whole would double the memory.
    step = factor * max(1, _BAND_PIXELS // width // factor)
    bands = [
        _on_white(file.crop((0, top, width, min(top + step, height)))).reduce(factor)
        for top in range(0, height, step)
    ]
    whole = Image.new(bands[0].mode, (bands[0].width, sum(band.height for band in bands)))
    for number, band in enumerate(bands):
        whole.paste(band, (0, number * step // factor))
    return _in_rgb(whole, file)


def _on_white(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):
        return image.convert("I").point(lambda value: value / 257).convert("L")  # `convert` alone clips.
    if image.mode == "F":
        return image.point(lambda value: value * 255).convert("L")
    if image.has_transparency_data:
        clear = image if image.mode == "RGBA" else image.convert("RGBA")
        white = Image.new("RGB", image.size, (255, 255, 255))
        white.paste(clear, mask=clear)
        return white
    return image if image.mode in ("L", "CMYK") else image.convert("RGB")


def _in_rgb(image: Image.Image, file: ImageFile) -> Image.Image:
    """Inks have no meaning without their profile; an RGB profile is close enough to sRGB to ignore."""
    if image.mode == "CMYK" and (profile := file.info.get("icc_profile")):
        from PIL import ImageCms

        try:
            screen = ImageCms.createProfile("sRGB")
            return ImageCms.profileToProfile(image, io.BytesIO(profile), screen, outputMode="RGB") or image
        except ImageCms.PyCMSError:
            pass  # Browsers ignore a damaged profile too.
    return image if image.mode == "RGB" else image.convert("RGB")


def _exif(file: ImageFile) -> Image.Exif:
    """Damaged EXIF is common, and the pixels are still good. Pillow turns a TIFF upright by itself."""
    exif = Image.Exif()
    try:
        if data := file.info.get("exif"):
            exif.load(data)
            exif.get(0x0112)
    except DAMAGE:
        return Image.Exif()
    return exif


def _turned(
    extent: tuple[float, float, float, float], size: tuple[int, int], orientation: int
) -> tuple[float, float, float, float]:
    left, top, right, bottom = extent
    if orientation in (2, 3, 7, 8):
        left, right = size[0] - right, size[0]
    if orientation in (3, 4, 6, 7):
        top, bottom = size[1] - bottom, size[1]
    return (top, left, bottom, right) if orientation > 4 else (left, top, right, bottom)

"""Two features of Pillow's own C libraries that Pillow has no binding for.

Where it links them statically, as on Windows, their functions cannot be reached and Cutline does without.
"""

import ctypes
from ctypes import c_char_p, c_int, c_size_t, c_void_p
from functools import cache
from importlib import import_module
from typing import Any

from PIL import Image

_WEBP_ABI = 0x0209
"""libwebp refuses the call if the major version of its structures is not this one."""
_WEBP_RGBA = 1


class _WebPConfig(ctypes.Structure):
    """WebPDecoderConfig of libwebp's decode.h, flattened. A field that starts with _ is left as it is."""

    _fields_ = (
        ("_features", c_int * 10),
        ("colorspace", c_int),
        ("_size", c_int * 2),
        ("is_external_memory", c_int),
        ("rgba", c_void_p),
        ("stride", c_int),
        ("size", c_size_t),
        ("_planes", c_void_p * 5),
        ("_strides_and_padding", c_int * 8),
        ("_private_memory", c_void_p),
        ("_filtering_and_cropping", c_int * 7),
        ("use_scaling", c_int),
        ("scaled_width", c_int),
        ("scaled_height", c_int),
        ("_other_options", c_int * 9),
    )


def can_scale_webp() -> bool:
    return _function("_webp", "WebPDecode") is not None


def scaled_webp(data: bytes, size: tuple[int, int]) -> Image.Image:
    """A still WebP as RGBA, shrunk while it is decoded. Pillow would hold four copies at full size."""
    pixels, config = ctypes.create_string_buffer(4 * size[0] * size[1]), _WebPConfig()
    if not _function("_webp", "WebPInitDecoderConfigInternal")(ctypes.byref(config), _WEBP_ABI):
        raise OSError("this version of libwebp is not supported")
    config.colorspace, config.is_external_memory = _WEBP_RGBA, True
    config.rgba, config.stride, config.size = ctypes.addressof(pixels), 4 * size[0], len(pixels)
    config.use_scaling, config.scaled_width, config.scaled_height = True, *size
    if status := _function("_webp", "WebPDecode")(c_char_p(data), c_size_t(len(data)), ctypes.byref(config)):
        raise OSError(f"libwebp stopped with status {status}")
    return Image.frombuffer("RGBA", size, pixels.raw, "raw", "RGBA", 0, 1)


@cache
def silence_libtiff() -> None:
    """It prints its errors to stderr, naming no file. Pillow raises an exception for them as well."""
    if set_handler := _function("_imaging", "TIFFSetErrorHandler"):
        set_handler(None)


@cache
def _function(extension: str, name: str) -> Any:
    return getattr(ctypes.CDLL(import_module(f"PIL.{extension}").__file__), name, None)

"""Any stored image as a JPEG that every loader shows alike, and that does not say where it was taken."""

import io
import re

from PIL import ExifTags, Image

from cutline_common.imaging import DAMAGE, decode, to_jpeg

QUALITY = 95
_START_OF_SCAN = 0xDA
# Of comments and application segments, only JFIF, the ICC profile and Adobe's transform bear on the pixels.
_METADATA = re.compile(rb"\xff(?!\xe0..JFIF\0|\xe2..ICC_PROFILE\0|\xee..Adobe)[\xe0-\xef\xfe]", re.DOTALL)


def plain_jpeg(data: bytes) -> tuple[bytes, tuple[int, int]]:
    """The JPEG and its size. One that is upright already keeps its pixels exactly."""
    if (size := _size_if_plain(data)) and (stripped := _without_metadata(data)):
        return stripped, size
    image = decode(data, side=None).image
    return to_jpeg(image, QUALITY), image.size


def _size_if_plain(data: bytes) -> tuple[int, int] | None:
    try:
        with Image.open(io.BytesIO(data), formats=["JPEG"]) as file:
            upright = file.getexif().get(ExifTags.Base.Orientation, 1) == 1
            return file.size if upright and file.format == "JPEG" and file.mode in ("RGB", "L") else None
    except (*DAMAGE, Image.DecompressionBombError):
        return None


def _without_metadata(data: bytes) -> bytes | None:
    """None if the segments are out of order. What follows the end mark, as a phone's film does, goes too."""
    kept, at = [data[:2]], 2
    while at + 4 <= len(data) and data[at] == 0xFF and 0xC0 <= data[at + 1] < 0xFF:
        if data[at + 1] == _START_OF_SCAN:
            end = data.find(b"\xff\xd9", at)
            return (
                b"".join([*kept, data[at : end + 2]])
                if end > 0 and not _METADATA.search(data, at, end)
                else None
            )
        following = at + 2 + int.from_bytes(data[at + 2 : at + 4])
        if not _METADATA.match(data, at):
            kept.append(data[at:following])
        at = following
    return None

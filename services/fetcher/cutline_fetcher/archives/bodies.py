"""A record's body as a browser would have had it."""

import re
import zlib
from io import BytesIO

from warcio.bufferedreaders import ChunkedDataReader

from cutline_common.errors import RefusedError
from cutline_fetcher.archives.records import Record
from cutline_fetcher.archives.starts import GZIP, ZSTANDARD
from cutline_fetcher.documents import too_large

_IMAGE = re.compile(
    rb"\xff\xd8\xff|\x89PNG|GIF8|RIFF|BM|II\*\x00|MM\x00\*|....ftyp|\xff\xfe|\xfe\xff", re.DOTALL
)
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1a\x1c-\x1f]")


def read_body(record: Record, limit: int) -> bytes:
    """Many crawlers store a body decoded and leave its headers alone, so those are only a hint."""
    if record.raw is None or record.size - record.body_start > limit:
        raise too_large(limit)
    data = record.raw[record.body_start :]
    if "chunked" in record.http.get("transfer-encoding", "").lower():
        data = ChunkedDataReader(BytesIO(data)).read()
    claimed = re.findall(r"gzip|deflate|br|zstd", record.http.get("content-encoding", "").lower())
    for encoding in reversed(claimed[-3:] or ["gzip"]):
        data = _decode(data, encoding, limit)
        if len(data) > limit:
            raise RefusedError("compression bomb", f"its body unpacks to over {limit >> 20} MB")
    return data


def _decode(data: bytes, encoding: str, limit: int) -> bytes:
    if data.startswith(ZSTANDARD):
        raise RefusedError("unknown encoding", "its body is compressed with Zstandard")
    if data.startswith(GZIP):
        decoded = _inflate(data, zlib.MAX_WBITS | 16, limit)
    elif encoding == "deflate":
        decoded = _inflate(data, zlib.MAX_WBITS, limit) or _inflate(data, -zlib.MAX_WBITS, limit, whole=True)
    elif encoding == "br":
        decoded = _unbrotli(data, limit)
    else:
        return data
    if decoded is not None:
        return decoded
    if _IMAGE.match(data) or not _CONTROL.search(data, 0, 512):
        return data
    raise RefusedError("damaged record", f"its body is not good {encoding} data")


def _inflate(data: bytes, form: int, limit: int, whole: bool = False) -> bytes | None:
    """Data with no header of its own must be `whole`, since plain text can pass for its beginning."""
    inflater = zlib.decompressobj(form)
    try:
        decoded = inflater.decompress(data, limit + 1)
    except zlib.error:
        return None
    complete = (inflater.eof and not inflater.unused_data) or len(decoded) > limit
    return decoded if complete or not whole else None


def _unbrotli(data: bytes, limit: int) -> bytes | None:
    import brotlicffi

    decoder, decoded = brotlicffi.Decompressor(), bytearray()
    try:
        # In steps, since the library allocates as much as it is allowed to return.
        while len(decoded) <= limit and (part := decoder.decompress(data, output_buffer_limit=1 << 20)):
            decoded += part
            data = b""
    except brotlicffi.error:
        return None
    return bytes(decoded) if decoder.is_finished() or len(decoded) > limit else None

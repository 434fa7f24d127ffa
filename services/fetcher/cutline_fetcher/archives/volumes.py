"""A volume is one stream of records: a file, or a member of a WACZ. It is named by a file: URL."""

import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO
from urllib.parse import quote, unquote, unquote_to_bytes

from cutline_common.errors import RefusedError
from cutline_fetcher.archives.starts import ZSTANDARD
from cutline_fetcher.archives.tape import BOMB_RATIO, Tape, is_bomb
from cutline_fetcher.documents import ARCHIVE_NAME

_LOCAL_HEADER = struct.Struct("<26xHH")
# What zipfile raises for a damaged directory, an encrypted member or a method that it lacks.
_ZIP_ERRORS = (zipfile.BadZipFile, RuntimeError, ValueError, OverflowError, struct.error)


def shown_name(volume: str) -> str:
    """`/crawls/a.warc.gz`, or `/crawls/a.wacz#archive/data.warc.gz`."""
    return unquote(volume.removeprefix("file://"))


def members(volume: str) -> list[str]:
    """The volumes inside a WACZ; none for any other file."""
    path, _ = _split(volume)
    with _reading(), path.open("rb") as file:
        magic = file.read(4)
        if magic == ZSTANDARD or path.suffix.lower() == ".zst":
            raise RefusedError("unknown encoding", "the file is compressed with Zstandard: unpack it first")
        if magic != b"PK\x03\x04":
            return []
        try:
            with zipfile.ZipFile(file) as package:
                names = [name for name in package.namelist() if ARCHIVE_NAME.search(name)]
        except _ZIP_ERRORS:
            # A cut-off zip has no directory, but its records can be found like those after any damage.
            return []
    if not names:
        raise RefusedError("not a web archive", "the zip file holds no WARC or ARC file")
    return [f"{volume}#{quote(name)}" for name in names]


@contextmanager
def open_volume(volume: str) -> Iterator[Tape]:
    path, member = _split(volume)
    with _reading(), path.open("rb", buffering=0) as file:
        if not member:
            yield _window(file, 0, path.stat().st_size)
            return
        try:
            tape = _open_member(file, member)
        except (KeyError, *_ZIP_ERRORS) as error:
            raise RefusedError("unreadable archive", str(error)) from error
        yield tape


def _open_member(file: IO[bytes], name: str) -> Tape:
    package = zipfile.ZipFile(file)
    info = package.getinfo(name)
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise RefusedError("unreadable archive", "the zip member is neither stored nor deflated")
    if is_bomb(info.compress_size, info.file_size):
        raise RefusedError("compression bomb", f"it unpacks to over {BOMB_RATIO} times its size")
    stream = package.open(info)
    if info.compress_type == zipfile.ZIP_DEFLATED:
        return Tape(stream.read)
    # Before Python 3.12, zipfile seeks by reading, even in a member that is only stored.
    file.seek(info.header_offset)
    name_and_extra = sum(_LOCAL_HEADER.unpack(file.read(_LOCAL_HEADER.size)))
    return _window(file, info.header_offset + _LOCAL_HEADER.size + name_and_extra, info.file_size)


def _window(file: IO[bytes], start: int, size: int) -> Tape:
    file.seek(start)
    return Tape(
        read=lambda wanted: file.read(max(0, min(wanted, start + size - file.tell()))),
        jump=lambda position: file.seek(start + min(position, size)),
    )


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise RefusedError("unreadable archive", error.strerror or str(error)) from error
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise RefusedError("damaged record", f"bad zip data ({error})") from error


def _split(volume: str) -> tuple[Path, str]:
    address, _, member = volume.partition("#")
    name = unquote_to_bytes(address.removeprefix("file://")).decode(errors="surrogateescape")
    return Path(name), unquote(member)

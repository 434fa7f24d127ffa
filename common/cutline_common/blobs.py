"""Bytes named by their hash, in a folder or an S3 bucket."""

import glob
import hashlib
import os
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from threading import get_ident
from typing import Literal, Protocol

from cutline_common.errors import MissingBlobError

Shelf = Literal["html", "incoming", "originals", "thumbnails", "measures", "meta"]
"""`incoming` holds an image until it is measured; `originals` holds it for good, on request."""


class Storage(Protocol):
    def get(self, name: str) -> bytes | None: ...
    def put(self, name: str, data: bytes) -> None: ...
    def has(self, name: str) -> bool: ...
    def delete(self, name: str) -> None: ...
    def names(self, prefix: str) -> Iterator[str]: ...


class Folder:
    """Paths are plain text here, since pathlib costs more than the file operations do."""

    def __init__(self, root: str) -> None:
        self._root = root

    def get(self, name: str) -> bytes | None:
        try:
            with open(f"{self._root}/{name}", "rb", buffering=0) as file:
                return file.readall()
        except FileNotFoundError:
            return None

    def put(self, name: str, data: bytes) -> None:
        folder, _, key = f"{self._root}/{name}".rpartition("/")
        draft = f"{folder}/.{key}.{os.getpid()}.{get_ident()}"
        if not os.path.isdir(folder):
            os.makedirs(folder, exist_ok=True)
        with open(draft, "wb") as file:
            file.write(data)
        os.replace(draft, f"{folder}/{key}")

    def has(self, name: str) -> bool:
        try:
            return os.stat(f"{self._root}/{name}").st_size > 0
        except FileNotFoundError:
            return False

    def delete(self, name: str) -> None:
        with suppress(FileNotFoundError):
            os.unlink(f"{self._root}/{name}")

    def names(self, prefix: str) -> Iterator[str]:
        return glob.iglob(f"{prefix}/*/*", root_dir=self._root)


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


class Blobs:
    """`place` is a folder or `s3://bucket/prefix`. Every write is whole or absent, and can be repeated.

    A power cut can leave a file empty. That counts as absent, so that the next crawl writes it again.
    """

    def __init__(self, place: str | Path) -> None:
        self.place = str(place)
        self._storage: Storage
        if self.place.startswith("s3://"):
            from cutline_common.bucket import Bucket

            self._storage = Bucket(self.place)
        else:
            self._storage = Folder(self.place)

    def get(self, shelf: Shelf, key: str) -> bytes | None:
        data = self._storage.get(_name(shelf, key))
        return data if shelf == "incoming" else data or None

    def put(self, shelf: Shelf, key: str, data: bytes) -> None:
        self._storage.put(_name(shelf, key), data)

    def has(self, shelf: Shelf, key: str) -> bool:
        return self._storage.has(_name(shelf, key))

    def delete(self, shelf: Shelf, key: str) -> None:
        self._storage.delete(_name(shelf, key))

    def keys(self, shelf: Shelf) -> Iterator[str]:
        return (name.rpartition("/")[2] for name in self._storage.names(shelf))

    def put_html(self, url: str, html: str) -> str:
        """The key covers the address too, so that removing a page takes no other page's HTML."""
        data = html.encode(errors="replace")
        key = digest(url.encode() + b"\n" + data)
        self.put("html", key, zlib.compress(data, 1))
        return key

    def html(self, key: str) -> str:
        data = self.get("html", key)
        if data is None:
            raise MissingBlobError(f"the stored HTML {key} is not in {self.place}")
        return zlib.decompress(data).decode()

    def put_image(self, data: bytes, keep: bool = False) -> str:
        """Hand an image to the image scorer, unless it has been measured already."""
        sha256 = digest(data)
        if keep:
            self.put("originals", sha256, data)
        if not self.has("measures", sha256):
            self.put("incoming", sha256, data)
        return sha256


def _name(shelf: Shelf, key: str) -> str:
    return f"{shelf}/{key[:2]}/{key}"

"""An export is written out of sight and moved into place when it is complete."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock, Timeout

from cutline_common.errors import InputError

# No wider than it must be, since --overwrite deletes these, and people name their own files by date or id.
_EXPORTED = re.compile(r"0\d{4}\.(tar|parquet)|0\d{8}\.jpg|metadata\.jsonl")
_LOCK = ".lock"


@contextmanager
def new_file(path: Path, overwrite: bool) -> Iterator[BinaryIO]:
    if path.is_dir():
        raise InputError(f"{path} is a folder, but this format is one file")
    if path.exists() and not path.is_file():
        with path.open("wb") as pipe:
            yield pipe
        return
    if path.exists() and path.stat().st_size and not overwrite:
        raise InputError(f"{path} exists already: add --overwrite to replace it")
    target = path.resolve()
    with _drafting(target.with_name(f".{target.name}.draft"), path) as draft:
        with durable(draft / "file") as file:
            yield file
        (draft / "file").replace(target)


@contextmanager
def new_folder(path: Path, overwrite: bool) -> Iterator[Path]:
    """The draft lies inside the folder, which may be a mount point and so cannot itself be renamed."""
    if path.exists() and not path.is_dir():
        raise InputError(f"{path} is a file, but this format is a folder")
    _check_folder(path, overwrite)
    with _drafting(path / ".cutline-draft", path) as draft:
        yield draft
        _check_folder(path, overwrite)
        # metadata.jsonl leaves first and arrives last, so it never names an image of another export.
        (path / "metadata.jsonl").unlink(missing_ok=True)
        for name in filter(_EXPORTED.fullmatch, _names(path)):
            (path / name).unlink()
        for name in _names(draft):
            if name not in (_LOCK, "metadata.jsonl"):
                (draft / name).replace(path / name)
        if (draft / "metadata.jsonl").exists():
            (draft / "metadata.jsonl").replace(path / "metadata.jsonl")


@contextmanager
def durable(path: Path) -> Iterator[BinaryIO]:
    with path.open("wb") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())


def _check_folder(path: Path, overwrite: bool) -> None:
    """Loaders read a whole folder, so it may hold nothing else but hidden files and a data set card."""
    older = False
    for name in _names(path) if path.exists() else ():
        if _EXPORTED.fullmatch(name):
            older = True
        elif not name.startswith((".", "README", "LICENSE", "lost+found")):
            raise InputError(
                f"{path} holds {name}, which is no part of an export: name an empty or new folder"
            )
    if older and not overwrite:
        raise InputError(f"{path} holds an export already: add --overwrite to replace it")


@contextmanager
def _drafting(draft: Path, target: Path) -> Iterator[Path]:
    draft.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(draft / _LOCK).acquire(timeout=0)
    except Timeout as error:
        raise InputError(f"another export is writing to {target}") from error
    try:
        with held:
            for name in _names(draft):  # Those of an export that was killed.
                if name != _LOCK:
                    (draft / name).unlink()
            yield draft
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _names(folder: Path) -> Iterator[str]:
    with os.scandir(folder) as entries:
        yield from (entry.name for entry in entries)

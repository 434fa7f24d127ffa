"""The training pictures that Debian 12's packages hold, as pictures.csv lists them.

Their labels are model-labelled. A picture from a set of renders or paintings is a graphic. The others are
those that SigLIP (google/siglip-base-patch16-224, no training) put clearly on one side, by odds of 4.5 to 1,
when it compared twelve phrases such as "a photo of an animal" with eighteen such as "clip art".
"""

import subprocess
import tarfile
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from cutline_common.tables import read_rows

LIST = Path(__file__).with_name("pictures.csv")


class Packaged(NamedTuple):
    package: str
    data: bytes
    is_photo: bool


def packaged_pictures(cache: Path) -> Iterator[Packaged]:
    """Downloads about 700 MB with apt-get into `cache`, once. Nothing is installed."""
    rows = [row.cells for row in read_rows(LIST)[1:]]
    for package, listed in groupby(rows, key=lambda cells: cells[0]):
        pictures = list(listed)
        folder = _unpacked(package, {path for _, path, _, _ in pictures}, cache)
        for _, path, offset, label in pictures:
            data = (folder / path).read_bytes()
            yield Packaged(package, _webp_at(data, int(offset)) if offset else data, label == "photo")


def _unpacked(package: str, paths: set[str], cache: Path) -> Path:
    folder = cache / package
    if all((folder / path).exists() for path in paths):
        return folder
    cache.mkdir(parents=True, exist_ok=True)
    subprocess.run(["apt-get", "download", "-qq", package], cwd=cache, check=True)
    command = ["dpkg-deb", "--fsys-tarfile", str(max(cache.glob(f"{package}_*.deb")))]
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE) as unpacker,
        tarfile.open(fileobj=unpacker.stdout, mode="r|") as archive,
    ):
        for member in archive:
            if member.name.removeprefix("./") in paths:
                archive.extract(member, folder, filter="data")
    return folder


def _webp_at(bundle: bytes, offset: int) -> bytes:
    """GCompris keeps its pictures, uncompressed, in Qt resource bundles."""
    return bundle[offset : offset + 8 + int.from_bytes(bundle[offset + 4 : offset + 8], "little")]

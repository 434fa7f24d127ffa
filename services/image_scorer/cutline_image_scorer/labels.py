"""Labelled images: the rows of a label file, or the corrections in an index."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from cutline_common.blobs import Blobs
from cutline_common.errors import InputError
from cutline_common.index.records import Detail
from cutline_common.tables import NamedRow, read_columns
from cutline_common.urls import file_name
from cutline_image_scorer.model import NamedImage
from cutline_image_scorer.stored import stored_measures

_REQUIRED = {"file": ("path", "image", "file name", "file path"), "label": ("is photo", "class", "photo")}
_OPTIONAL = {"source": ("site",)}
_MEANINGS = {
    **dict.fromkeys(("photo", "photograph", "yes", "y", "true", "1"), True),
    **dict.fromkeys(("graphic", "not photo", "not a photo", "no", "n", "false", "0"), False),
}


class Label(NamedTuple):
    place: str
    """The label file and its line, for messages."""
    file: str
    path: Path
    is_photo: bool
    source: str


class Example(NamedTuple):
    image: NamedImage
    is_photo: bool
    sha256: str | None = None
    """None for a variation, which is made up from another example."""
    weight: float = 1.0


def read_labels(data: Path) -> list[Label]:
    """`data` is a label file, or a folder that holds labels.csv. A repeated row counts once."""
    path = data / "labels.csv" if data.is_dir() else data
    rows = read_columns(path, _REQUIRED, _OPTIONAL)
    if rows is None:
        raise InputError(f"{path} needs a header row that names the columns 'file' and 'label'")
    labels: dict[Path, Label] = {}
    for row in rows:
        label = _label(path, row)
        if labels.setdefault(label.path, label).is_photo != label.is_photo:
            raise InputError(
                f"{label.place}: {label.file} has the opposite label at {labels[label.path].place}"
            )
    if not labels:
        raise InputError(f"{path} has no rows under its header")
    return list(labels.values())


def _label(path: Path, row: NamedRow) -> Label:
    place, file, word = f"{path}, line {row.line}", row.cells["file"], row.cells["label"]
    is_photo = _MEANINGS.get(" ".join(word.casefold().replace("_", " ").split()))
    if not file:
        raise InputError(f"{place}: there is no file name")
    if is_photo is None:
        raise InputError(f"{place}: the label of {file} is {word!r}; it must be 'photo' or 'graphic'")
    return Label(place, file, _find(path.parent, file), is_photo, row.cells["source"])


def _find(folder: Path, file: str) -> Path:
    """Windows writes backslashes, and macOS spells accents as separate marks."""
    paths = [folder / normalize(form, file.replace("\\", "/")) for form in ("NFC", "NFD")]
    return next(filter(os.path.exists, (folder / file, *paths)), folder / file)


def corrected_examples(pictures: Iterable[Detail], blobs: Blobs) -> Iterator[Example]:
    """Every copy of each picture that a person marked as a photograph, or as not one."""
    for detail in pictures:
        if detail.correction is None or detail.correction.is_photo is None:
            continue
        copies = {each.picture.sha256: each.picture.url for each in detail.sightings if each.picture.sha256}
        for sha256, url in copies.items():
            measures = stored_measures(blobs, sha256)
            if measures and measures.factors:
                yield Example(NamedImage(file_name(url), measures), detail.correction.is_photo, sha256)

"""Labelled pictures and word lists, as users give them."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PIL import Image

from cutline_annotator.bags import Bag
from cutline_annotator.methods import Method, describe
from cutline_annotator.networks import BATCH
from cutline_common.batches import batched
from cutline_common.errors import InputError, RefusedError
from cutline_common.imaging import decode, read_file
from cutline_common.tables import Row, read_columns, read_rows

MAX_PICTURES = 50_000
MAX_WORDS = 10_000
_COLUMNS = {
    "file": ("file name", "path", "image", "picture", "photo"),
    "keywords": ("keyword", "words", "word", "tags", "labels", "label"),
}
_BETWEEN_PHRASES = re.compile("[,;|\t\n]")
_IMAGE_NAME = re.compile(r"\.(jpe?g|png|gif|webp|avif|tiff?|bmp)$")

Report = Callable[[str], None]
"""Takes one line about something that was passed over."""


@dataclass(frozen=True)
class Example:
    name: str
    read: Callable[[], bytes]
    words: frozenset[str]
    group: str
    """Pictures of one group, such as a site, are held out together."""


@dataclass(frozen=True)
class Labelled:
    bag: Bag
    words: frozenset[str]
    group: str


def read_list(path: Path, report: Report) -> list[Example]:
    """Rows of a file and its keywords. Spaces part the keywords, unless the list uses commas or columns."""
    rows = _file_rows(path)
    phrases = _has_phrases(path, rows)
    examples: dict[Path, Example] = {}
    for line, (file, text) in rows:
        name = f"{path}, line {line}: {file}"
        words = frozenset(_tidied(_BETWEEN_PHRASES.split(text) if phrases else text.split()))
        if not file or not words:
            report(f"{name}: no {'keywords' if file else 'file name'}")
            continue
        image = path.parent / file.replace("\\", "/")
        if image in examples:
            words |= examples[image].words
        examples[image] = Example(name, partial(read_file, image), words, group=file)
    if not examples:
        raise InputError(f"{path} has no row with a file name, a tab or comma, and then keywords")
    _check_limit(path, len(examples), MAX_PICTURES, "pictures")
    _check_limit(path, len(vocabulary_of(examples.values())), MAX_WORDS, "different keywords")
    return list(examples.values())


def read_words(path: Path) -> list[str]:
    """Words or phrases, on their own lines or between commas."""
    cells = [cell for row in read_rows(path) for cell in row.cells]
    words = list(dict.fromkeys(_tidied(part for cell in cells for part in _BETWEEN_PHRASES.split(cell))))
    if words[:1] and words[0] in ("word", "words", "keyword", "keywords"):
        del words[0]
    if not words:
        raise InputError(f"{path} has no words")
    if file := next(filter(_IMAGE_NAME.search, words), None):
        raise InputError(f"{path} names the picture {file}, but siglip takes a list of words alone")
    _check_limit(path, len(words), MAX_WORDS, "words")
    return words


def vocabulary_of(examples: Iterable[Example | Labelled]) -> list[str]:
    return sorted({word for example in examples for word in example.words})


def described(method: Method, examples: Iterable[Example], report: Report) -> list[Labelled]:
    """Look at each picture that can be read. Only a batch of them is in memory at a time."""
    pictures: list[Labelled] = []
    for batch in batched(_loaded(examples, report), BATCH):
        bags = describe(method, [image for _, image in batch])
        pictures += [
            Labelled(bag, each.words, each.group) for (each, _), bag in zip(batch, bags, strict=True)
        ]
    if not pictures:
        raise InputError(
            "none of the labelled pictures could be read; in a list, a row starts with the file, "
            "absolute or relative to the list"
        )
    return pictures


def _loaded(examples: Iterable[Example], report: Report) -> Iterator[tuple[Example, Image.Image]]:
    for example in examples:
        try:
            yield example, decode(example.read()).image
        except RefusedError as error:
            report(f"{example.name}: {error}")


def _file_rows(path: Path) -> list[Row]:
    """Rows of two cells: the file, and all its keywords. The header is optional."""
    rows = read_rows(path)
    if named := read_columns(path, _COLUMNS):
        width = max((len(row.cells) for row in rows if row.line < named[0].line), default=0)
        _refuse_stray_cells(path, (row for row in rows if width and any(row.cells[width:])))
        return [Row(row.line, (row.cells["file"], row.cells["keywords"])) for row in named]
    if any(" " in cell for row in rows for cell in row.cells[1:]):
        # A third column may then be notes or another keyword, and a space may part words or join a phrase.
        _refuse_stray_cells(path, (row for row in rows if any(row.cells[2:])))
    return [Row(line, (file, "\t".join(filter(None, rest)))) for line, (file, *rest) in rows]


def _has_phrases(path: Path, rows: list[Row]) -> bool:
    """One stray comma must not turn the words of every other row into one long keyword."""
    parted = [row for row in rows if _BETWEEN_PHRASES.search(row.cells[1])]
    spaced = [row for row in rows if " " in row.cells[1] and not _BETWEEN_PHRASES.search(row.cells[1])]
    if 0 < len(parted) < len(spaced):
        raise InputError(
            f"{path}, line {spaced[0].line}: it is unclear whether {spaced[0].cells[1]!r} is one keyword, "
            f"since line {parted[0].line} has a comma or the like between its keywords and most do not. "
            "Part them by spaces in every row, or end each phrase with a comma"
        )
    return bool(parted)


def _refuse_stray_cells(path: Path, rows: Iterator[Row]) -> None:
    if row := next(rows, None):
        raise InputError(
            f"{path}, line {row.line}: it is unclear which of its {len(row.cells)} cells are keywords. "
            "Put them all in one cell, in quotation marks, under a header that names file and keywords"
        )


def _tidied(phrases: Iterable[str]) -> Iterator[str]:
    return filter(
        None, (" ".join(unicodedata.normalize("NFC", phrase).lower().split()) for phrase in phrases)
    )


def _check_limit(path: Path, count: int, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(f"{path} has {count:,} {what}; the limit is {limit:,}")

"""The index in a folder: facts in SQLite, results in tantivy, and the blobs beside them."""

import os
from pathlib import Path

from cutline_common.blobs import Blobs
from cutline_common.errors import StoreError
from cutline_common.index.embedded.engine import TantivyEngine
from cutline_common.index.embedded.facts import SqliteFacts
from cutline_common.index.facts import mark_all
from cutline_common.index.picture_index import PictureIndex
from cutline_common.index.store import no_index


def open_folder(place: str, create: bool) -> PictureIndex:
    folder = Path(place).expanduser().absolute()
    database = folder / "facts.sqlite"
    if not database.exists():
        if not create:
            raise no_index(place)
        if folder.exists() and not folder.is_dir():
            raise StoreError(f"{place} is a file, but an index is a folder")
        folder.mkdir(parents=True, exist_ok=True)
    writable = os.access(folder, os.W_OK)
    if create and not writable:
        raise StoreError(f"the index at {place} is read-only")
    facts = SqliteFacts(database, writable)
    engine = TantivyEngine(folder / "search", writable, on_new=lambda: mark_all(facts))
    return PictureIndex(place, facts, engine, Blobs(folder / "blobs"), folder)

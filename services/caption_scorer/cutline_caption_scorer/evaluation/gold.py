"""Reads `gold.jsonl`: one page a line, with the right caption for each of its pictures."""

import gzip
import os
import zlib
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, ConfigDict, Field

from cutline_common.errors import InputError, RefusedError
from cutline_common.json_lines import read_records
from cutline_common.page import Page, decode_html, read_page
from cutline_common.page.markup import MAX_BYTES
from cutline_common.picture import Record
from cutline_common.urls import resolve, site_of

Text = Annotated[str | None, AfterValidator(lambda text: text if text and text.strip() else None)]


class GoldImage(Record):
    urls: tuple[str, ...] = Field(min_length=1)
    caption: Text
    """Required, so that a misspelled key is not read as a picture without a caption."""
    other_captions: tuple[str, ...] = ()
    credit: Text = None
    in_figcaption: bool = False


class GoldPage(Record):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str = ""
    url: str
    site: str = ""
    """What keeps pages together in cross-validation; by default the host."""
    file: Path
    images: tuple[GoldImage, ...]
    where: str = ""
    """The label file and line, for messages."""

    def read(self) -> Page:
        """The saved page, which may be gzipped."""
        try:
            with (gzip.open if self.file.suffix.lower() == ".gz" else open)(self.file, "rb") as file:
                return read_page(decode_html(file.read(MAX_BYTES + 1)), self.url)
        except (OSError, EOFError, zlib.error, RefusedError) as error:
            raise InputError(f"{self.where}: cannot read {self.file}: {error}") from error


def read_gold(path: Path) -> list[GoldPage]:
    """`path` is the label file, or a folder that holds `gold.jsonl`."""
    path = path / "gold.jsonl" if path.is_dir() else path
    pages = [_located(page, path, where) for page, where in read_records(path, GoldPage)]
    if not any(page.images for page in pages):
        raise InputError(f"{path} lists no images")
    return pages


def _located(page: GoldPage, path: Path, where: str) -> GoldPage:
    if resolve(page.url, "") is None:
        raise InputError(f"{where}: url: {page.url!r} is not an http, https or file URL")
    file = path.parent / page.file
    if not os.path.isfile(file):  # noqa: PTH113 - Path.is_file raises for a name that is too long.
        raise InputError(f"{where}: file: {file} is not there")
    return page.model_copy(
        update={
            "id": page.id or str(page.file),
            "site": page.site or site_of(page.url) or str(page.file.parent),
            "file": file,
            "images": tuple(_with_absolute_urls(image, page.url) for image in page.images),
            "where": where,
        }
    )


def _with_absolute_urls(image: GoldImage, page_url: str) -> GoldImage:
    urls = tuple(url if "://" in url else resolve(page_url, url) or url for url in image.urls)
    return image.model_copy(update={"urls": urls})

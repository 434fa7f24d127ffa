"""Retrieval by captions against retrieval by the words of whole pages: the paper's Figure 14."""

import textwrap
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import NamedTuple
from urllib.parse import unquote

from pydantic import Field

from cutline_common.blobs import digest
from cutline_common.errors import InputError
from cutline_common.index import PictureIndex, open_index, page_id
from cutline_common.index.document import MAX_TEXT
from cutline_common.index.records import Search
from cutline_common.json_lines import read_records
from cutline_common.messages import AssignedPage, AssignedPicture, FetchedPage
from cutline_common.page import read_page
from cutline_common.picture import Caption, Picture, Record

DEPTH = 10


class _Line(Record):
    query: str = Field(min_length=1)
    relevant: tuple[str, ...] = Field(min_length=1)


class Question(NamedTuple):
    query: str
    relevant: Collection[str]
    """The sha256 of each relevant file, and each relevant URL, percent-decoded."""

    def wants(self, url: str, sha256: str | None) -> bool:
        return sha256 in self.relevant or unquote(url) in self.relevant

    def is_on(self, page: FetchedPage) -> bool:
        return any(self.wants(image.url, image.sha256) for image in page.images)


class Answer(NamedTuple):
    """Whether each of the first pictures is relevant, and whether each of the first pages shows one."""

    pictures: Sequence[bool]
    pages: Sequence[bool]

    @property
    def rank(self) -> int | None:
        return self.pictures.index(True) + 1 if any(self.pictures) else None


def read_questions(path: Path) -> list[Question]:
    questions = [_question(line, path, where) for line, where in read_records(path, _Line)]
    if not questions:
        raise InputError(f"{path} has no queries")
    return questions


def _question(line: _Line, path: Path, where: str) -> Question:
    try:
        named = [(name, path.parent / name.strip()) for name in line.relevant]
        return Question(line.query, {unquote(n) if "://" in n else digest(f.read_bytes()) for n, f in named})
    except (OSError, ValueError) as error:
        raise InputError(f"{where}: cannot read a relevant file: {error}") from error


def sites_in(folder: Path) -> list[Path]:
    """A folder with no page of its own holds one site in each subfolder."""
    subfolders = sorted(path for path in folder.glob("[!.]*") if path.is_dir() and any(path.rglob("*.htm*")))
    return [folder] if any(folder.glob("*.htm*")) or not subfolders else subfolders


def by_captions(index: PictureIndex, question: Question) -> Answer:
    hits = index.search(Search(query=question.query, limit=DEPTH)).results
    seen = [detail.sightings for hit in hits if (detail := index.get(hit.id))]
    pictures = [any(question.wants(s.picture.url, s.picture.sha256) for s in sightings) for sightings in seen]
    pages = map(index.page_by_id, dict.fromkeys(sightings[0].page_id for sightings in seen))
    return Answer(pictures, [question.is_on(page) for page in pages if page])


def by_whole_pages(index: PictureIndex, questions: Sequence[Question]) -> Iterator[Answer]:
    """Rank the pages that have images, by the same engine, and take their images in page order."""
    with TemporaryDirectory() as folder, open_index(folder, create=True) as whole:
        for page in index.pages():
            if page.images:
                whole.write([_as_one_picture(page, index.blobs.html(page.html))])
        whole.refresh()
        for question in questions:
            hits = whole.search(Search(query=question.query, limit=DEPTH)).results
            pages = [found for hit in hits if (found := index.page_by_id(hit.url))]
            images = {image.sha256 or image.url: image for page in pages for image in page.images}
            pictures = [question.wants(image.url, image.sha256) for image in islice(images.values(), DEPTH)]
            yield Answer(pictures, [question.is_on(page) for page in pages])


def _as_one_picture(page: FetchedPage, html: str) -> AssignedPage:
    """Its address is the page's id, and its only texts are the page's words."""
    read = read_page(html, page.base_url)
    words = read.root.xpath("//text()[not(ancestor::script or ancestor::style)] | //img/@alt")
    parts = textwrap.wrap(" ".join(words), MAX_TEXT, break_on_hyphens=False)
    picture = Picture(
        page_url=page.url,
        language=read.language,
        url=page_id(page),
        urls=(page_id(page),),
        captions=tuple(Caption(text=part, kind="page", score=1) for part in parts),
    )
    return AssignedPage(page=page, pictures=(AssignedPicture(position=0, picture=picture),))


def summary(answers: Sequence[Answer]) -> dict[str, float]:
    """Means over the queries. One with no results counts as 0."""
    return {
        "mrr": fmean(1 / answer.rank if answer.rank else 0 for answer in answers),
        "precision": fmean(fmean(answer.pictures or [0]) for answer in answers),
        "page_precision": fmean(fmean(answer.pages or [0]) for answer in answers),
    }

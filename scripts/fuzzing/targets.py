"""Each target takes a scratch folder, and gives a function of bytes with the inputs to start from."""

import gzip
import shutil
import zipfile
from contextlib import suppress
from html import escape
from io import BytesIO

import cutline
from cutline.export.jpegs import plain_jpeg
from cutline_caption_scorer.evaluation.gold import read_gold
from cutline_common.errors import RefusedError
from cutline_common.imaging import is_svg
from cutline_common.index import open_index
from cutline_common.index.records import Search
from cutline_common.page import decode_html, read_page
from cutline_common.page.versions import parse_srcset
from cutline_common.tables import read_columns, read_rows
from cutline_fetcher.archives.bodies import read_body
from cutline_fetcher.archives.captures import capture_of
from cutline_fetcher.archives.catalogue import url_key
from cutline_fetcher.archives.records import MAX_RECORD, Record, read_records
from cutline_fetcher.archives.tape import Tape
from cutline_fetcher.documents import kind_of
from cutline_fetcher.optouts import opt_outs
from cutline_fetcher.reading import read
from cutline_fetcher.sitemaps import as_json_ld, listed_images, sitemap_entries, with_listed_images
from cutline_fetcher.sources import web_address
from cutline_fetcher.url_lists import list_entries
from cutline_image_scorer.measures import measure_each
from scripts.fuzzing import samples
from tests.archives import making
from tests.support import pictures

URL = "https://example.org/news/page.html"


def records(folder):
    """The framing, headers and bodies of WARC and ARC records."""

    def run(data):
        for stream in map(BytesIO, (data, gzip.compress(data, 1))):
            for item in read_records(Tape(stream.read, stream.seek), lambda _: True):
                with suppress(RefusedError):
                    if isinstance(item, Record) and (capture := capture_of(item, "file:///a.warc")):
                        url_key(capture.url)
                        read_body(item, MAX_RECORD)

    return run, [
        *samples.warc_records(),
        b"".join(samples.warc_records()),
        making.packed(samples.warc_records()),
    ]


def archives(folder):
    """Whole files, WACZ too, through scanning and joining."""

    def run(data):
        shutil.rmtree(folder / "work", ignore_errors=True)
        (folder / "a.warc").write_bytes(data)
        making.read(folder, folder / "a.warc", replay_prefix="https://replay.test/")

    plain = b"".join(samples.warc_records())
    methods = zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED
    zips = [making.wacz(folder / "a.wacz", {"a.warc": plain}, method).read_bytes() for method in methods]
    return run, [plain, gzip.compress(plain), *zips]


def pages(folder):
    """Decoding a page, and finding its pictures and links."""
    return lambda data: read(decode_html(data), URL), samples.PAGES


def captions(folder):
    """Both caption models, with the assignment."""

    def run(data):
        for model in ("default", "paper"):
            for picture in cutline.extract(data, URL, model=model):
                picture.model_dump_json()

    return run, samples.PAGES


def srcset(folder):
    def run(data):
        text = data.decode(errors="replace")
        list(parse_srcset(text))
        read_page(f'<img srcset="{escape(text)}">', URL)

    return run, samples.SRCSETS


def sitemaps(folder):
    def run(data):
        kind_of(data)
        listed_images(with_listed_images("", data.decode(errors="replace")))
        for entry in sitemap_entries(data):
            web_address(entry.address)
            listed_images(with_listed_images("", as_json_ld(entry.images)))

    return run, samples.SITEMAPS


def url_lists(folder):
    return lambda data: [web_address(entry.address) for entry in list_entries(data)], samples.URL_LISTS


def directives(folder):
    """X-Robots-Tag."""
    return lambda data: opt_outs(headers=data.decode("latin-1").split("\n")), samples.DIRECTIVES


def labels(folder):
    def run(data):
        (path := folder / "labels.csv").write_bytes(data)
        read_rows(path)
        read_columns(path, {"file": ("path",), "label": ()}, {"source": ()})

    return run, samples.LABELS


def gold(folder):
    def run(data):
        (folder / "gold.jsonl").write_bytes(data)
        read_gold(folder)

    (folder / "a.html").write_bytes(samples.PAGES[0])
    return run, samples.GOLD


def queries(folder):
    """The query language, against an embedded index. A command line passes bad bytes on as surrogates."""
    index = open_index(str(folder / "index"), create=True)
    pictures.add(index, pictures.page("a", pictures.shot("a", "The old quay and an F-14, 運河の写真 café")))
    return lambda data: index.search(Search(query=data.decode(errors="surrogateescape"))), samples.QUERIES


def images(folder):
    """Decoding, embedded metadata, and the stripping of metadata for export."""

    def run(data):
        for _, measures, _ in measure_each([("", data)]):
            measures.model_dump_json()
        if not is_svg(data):
            plain_jpeg(data)

    return run, samples.images()


TARGETS = {
    target.__name__.replace("_", "-"): target
    for target in (
        *(records, archives, pages, captions, srcset, sitemaps),
        *(url_lists, directives, labels, gold, queries, images),
    )
}

"""An index with one picture of each kind that an export treats in its own way."""

import io
from datetime import UTC, datetime

from PIL import Image

from cutline_common.blobs import digest
from cutline_common.imaging import decode, to_jpeg
from cutline_common.index import open_index
from cutline_common.messages import AssignedPage, AssignedPicture, FetchedImage, FetchedPage
from cutline_common.picture import Caption, Keyword, Picture, Provenance
from tests.support.sites import photo

WHEN = datetime(2020, 6, 1, 12, tzinfo=UTC)


def saved(seed, form="JPEG", orientation=None):
    """An 800 by 600 original. With an orientation it has EXIF, and that says where it was taken."""
    exif, data = Image.Exif(), io.BytesIO()
    if orientation:
        exif.update({0x0112: orientation, 0x8825: {1: "N", 27: b"SECRET PLACE"}})
    Image.open(io.BytesIO(photo(seed, (800, 600)))).save(
        data, form, **({"exif": exif} if orientation else {})
    )
    return data.getvalue()


def add(index, name, data=None, keep=False, page="page", **fields):
    url, sha256 = f"http://museum.test/{name}", data and digest(data)
    if data:
        decoded = decode(data)
        index.blobs.put("thumbnails", sha256, to_jpeg(decoded.image))
        if keep:
            index.blobs.put("originals", sha256, data)
        pixels = {"width": decoded.width, "height": decoded.height, "format": decoded.format}
        fields = {"photo_score": 0.9, "is_photo": True, **pixels, **fields}
    if caption := fields.get("caption"):
        fields = {
            "caption_score": 0.95,
            "captions": [Caption(text=caption, kind="figcaption", score=0.95)],
        } | fields
    page_url = f"{url}/{page}"
    picture = Picture(page_url=page_url, url=url, urls=(url,), sha256=sha256, captured_at=WHEN, **fields)
    fetched = FetchedPage(
        url=page_url,
        base_url=page_url,
        html=index.blobs.put_html(page_url, "<p>"),
        captured_at=WHEN,
        source=page_url,
        images=(FetchedImage(position=0, url=url, sha256=sha256),),
    )
    pictures = (AssignedPicture(position=0, picture=picture, has_thumbnail=bool(data)),)
    index.write([AssignedPage(page=fetched, pictures=pictures)])


def fill(place):
    with open_index(place, create=True) as index:
        add(index, "plain.jpg", saved(1), keep=True, caption="A heron\u2028by the 運河 \x1b[31m")
        add(index, "located.jpg", saved(2, orientation=1), keep=True, caption="A heron at home")
        add(
            index, "turned.jpg", saved(3, orientation=6), keep=True, caption="A lighthouse", caption_score=0.5
        )
        add(
            index,
            "chart.png",
            saved(4, "PNG"),
            keep=True,
            caption="Rainfall",
            photo_score=0.1,
            is_photo=False,
        )
        add(
            index,
            "thumb.jpg",
            saved(5),
            caption="A tractor",
            credit="Farm archive",
            keywords=[Keyword(word="field", score=0.8)],
            image_capture=Provenance(file="a.warc", offset=2**40, captured_at=WHEN),
            models={"image": "default-1", "caption": "default-2"},
        )
        add(index, "bare.jpg", saved(6))
        add(index, "missing.jpg", caption="A lost picture")
        add(index, "mine.jpg", saved(7), caption="A heron that opted out")
        add(index, "mine.jpg", saved(7), page="other", no_ai=True)
        index.refresh()
    return place

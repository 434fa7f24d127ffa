"""Messages for the index, made without running the stages before it."""

from datetime import UTC, datetime, timedelta
from functools import cache

from cutline_common.blobs import digest
from cutline_common.imaging import decode, to_jpeg
from cutline_common.index.records import Filters, Search
from cutline_common.likeness import fingerprint
from cutline_common.messages import AssignedPage, AssignedPicture, FetchedImage, FetchedPage
from cutline_common.picture import Picture, Provenance
from tests.support.sites import photo

START = datetime(2020, 6, 1, tzinfo=UTC)
IMAGE_SHELVES = ("thumbnails", "measures", "originals")


def day(number):
    return START + timedelta(days=number)


def shot(name, caption=None, **fields):
    """A photograph at /NAME.jpg. Its bytes are its name, unless `data` gives others or None."""
    return {"name": name, "caption": caption, **fields}


def page(url, *shots, at=0, archived=False, html="", source="test", **shared):
    url = url if "://" in url else f"https://example.org/{url}"
    pictures = tuple(_picture(url, day(at), position, **shared | one) for position, one in enumerate(shots))
    fetched = FetchedPage(
        url=url,
        base_url=url,
        html=digest(f"{url}\n{html}".encode()),
        captured_at=day(at),
        capture=Provenance(file="a.warc", offset=0, captured_at=day(at)) if archived else None,
        source=source,
        images=tuple(
            FetchedImage(position=p.position, url=p.picture.url, sha256=p.picture.sha256) for p in pictures
        ),
    )
    return AssignedPage(page=fetched, pictures=pictures)


def _picture(page_url, moment, position, name, fingerprint=None, **fields):
    url = name if "://" in name else f"{page_url.rpartition('/')[0]}/{name}.jpg"
    data = fields.pop("data", name)
    defaults = {"caption_score": 0.9 if fields["caption"] else None}
    if data is not None:
        defaults |= {"sha256": digest(data.encode()), "format": "jpeg", "width": 800, "height": 600}
        defaults |= {"is_photo": True, "photo_score": 0.9}
    picture = Picture(page_url=page_url, captured_at=moment, url=url, urls=(url,), **defaults | fields)
    return AssignedPicture(
        position=position, picture=picture, fingerprint=fingerprint, has_thumbnail=bool(data)
    )


def add(index, *pages):
    drops = index.write(pages)
    index.refresh()
    return drops


def name_of(result):
    return result.url.rpartition("/")[2].removesuffix(".jpg")


def names(index, query="", **filters):
    return [name_of(hit) for hit in index.search(Search(query=query, filters=Filters(**filters))).results]


def only(index, query=""):
    (hit,) = index.search(Search(query=query)).results
    return hit


def everything(index):
    return {result.id: result for result in index.results(Search())}


@cache
def copy_of(seed, width, name=None, caption=None):
    """A shot of photograph number `seed`, scaled and encoded afresh, with its true fingerprint."""
    size = (width, width * 3 // 4)
    data = to_jpeg(decode(photo(seed, (640, 480)), None).image.resize(size), 90)
    fields = {
        "data": digest(data),
        "fingerprint": fingerprint(decode(data)),
        "width": width,
        "height": size[1],
    }
    return shot(name or f"photo{seed}-{width}", caption, **fields)


def with_blobs(index, *pages):
    """Store what the earlier stages would have."""
    for one in pages:
        index.blobs.put("html", one.page.html, b"html")
        for image in one.page.images:
            for shelf in IMAGE_SHELVES if image.sha256 else ():
                index.blobs.put(shelf, image.sha256, shelf.encode())
    return pages


def stored_blobs(index):
    return {shelf: set(index.blobs.keys(shelf)) for shelf in ("html", *IMAGE_SHELVES)}

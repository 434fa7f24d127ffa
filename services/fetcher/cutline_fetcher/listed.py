"""The pictures that a sitemap lists for a page. They outlast a run that does not read the sitemap."""

from dataclasses import replace

from cutline_common.messages import FetchedPage
from cutline_common.urls import resolve
from cutline_fetcher.context import Context
from cutline_fetcher.reading import Reading, read
from cutline_fetcher.sitemaps import as_json_ld, listed_images, with_listed_images

_READ = "sitemaps read"


def note_read(context: Context) -> None:
    """The job has learnt what a sitemap lists, or that there is none."""
    context.notes.write({_READ: "1"})


def note_failure(context: Context, source: str) -> None:
    context.notes.write({f"sitemap failed:{source}": "1"})


def add_listed(context: Context, url: str, html: str, earlier: FetchedPage | None) -> str:
    failure = f"sitemap failed:{earlier.source if earlier else ''}"
    listed, is_read, has_failed = context.notes.read([f"listed:{url}", _READ, failure])
    if not listed and earlier and earlier.images and (has_failed or not is_read):
        listed = _as_before(context, html, earlier)
    return with_listed_images(html, listed)


def without_listed(url: str, html: str, reading: Reading) -> Reading:
    """What the server itself sent."""
    listed = {resolve(url, address) for address, _ in listed_images(html)}
    own = [picture for picture in reading.pictures if picture.placed or listed.isdisjoint(picture.urls)]
    return replace(reading, pictures=own)


def _as_before(context: Context, html: str, earlier: FetchedPage) -> str | None:
    """What was listed last time, less any picture that has been taken off the page since."""
    before = context.html_of(earlier)
    if not (images := listed_images(before)):
        return None
    withdrawn = _placed(before, earlier.url) - _placed(html, earlier.url)
    kept = tuple(image for image in images if resolve(earlier.url, image[0]) not in withdrawn)
    return as_json_ld(kept) if kept else None


def _placed(html: str, url: str) -> set[str]:
    pictures = read(html, url, follow=False).pictures
    return {address for picture in pictures if picture.placed for address in picture.urls}

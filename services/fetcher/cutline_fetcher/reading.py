"""What the fetcher keeps of a page while it waits for the images. The tree itself is let go."""

from collections.abc import Iterable
from dataclasses import dataclass

from cutline_common.messages import Drop, FetchedImage
from cutline_common.page import PageImage, read_page
from cutline_fetcher.images import unfetched, versions_to_try
from cutline_fetcher.optouts import OptOuts, opt_outs


@dataclass(frozen=True, slots=True)
class Wanted:
    """One picture to fetch."""

    position: int
    urls: tuple[str, ...]
    versions: list[str]
    """Those of `urls` to try, in order."""
    inline: bytes | None
    """The bytes of a picture that lies in the page itself."""
    placed: bool = True
    """False of a picture that only metadata names."""

    def without_bytes(self) -> FetchedImage:
        return FetchedImage(position=self.position, url=self.urls[0])


@dataclass(frozen=True, slots=True)
class Reading:
    title: str | None
    pictures: list[Wanted]
    furniture: list[Drop]
    links: tuple[str, ...]
    canonical: str | None
    refresh: str | None
    opt_outs: OptOuts
    asks_password: bool


def read(html: str, url: str, robots_tags: Iterable[str] = (), follow: bool = True) -> Reading:
    page = read_page(html, url)
    kept, furniture = unfetched(page)
    images = (page.images[image.position] for image in kept)
    wishes = opt_outs(page.robots, robots_tags)
    return Reading(
        title=page.title,
        pictures=[_wanted(image) for image in images],
        furniture=furniture,
        links=tuple(page.links) if follow and not wishes.no_follow else (),
        canonical=page.canonical,
        refresh=page.refresh,
        opt_outs=wishes,
        asks_password=any(field.get("type", "").lower() == "password" for field in page.root.iter("input")),
    )


def _wanted(image: PageImage) -> Wanted:
    inline = None if image.inline is None else image.inline_bytes()
    return Wanted(image.position, image.urls, versions_to_try(image), inline, image.element is not None)

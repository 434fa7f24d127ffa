"""Which of a page's images to fetch, and in which version."""

from cutline_common.messages import Drop, FetchedImage
from cutline_common.page import Page, PageImage

MAX_VERSIONS = 4


def unfetched(page: Page) -> tuple[list[FetchedImage], list[Drop]]:
    """The page's pictures, without bytes, and a counted reason for each piece of furniture."""
    images, drops = [], []
    for image in page.images:
        if image.furniture:
            drops.append(Drop(what="image", url=image.urls[0][:200], reason=image.furniture, routine=True))
        else:
            images.append(FetchedImage(position=image.position, url=image.urls[0]))
    return images, drops


def versions_to_try(image: PageImage) -> list[str]:
    """Best first, so that the size and hash in the index are those of the picture's `url`.

    The last is always the poorest version, which is the one that a partial copy of a site tends to hold.
    """
    urls = list(image.urls)
    return urls if len(urls) <= MAX_VERSIONS else [*urls[: MAX_VERSIONS - 1], urls[-1]]

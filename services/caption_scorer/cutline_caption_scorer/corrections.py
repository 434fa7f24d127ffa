"""People's corrections in an index, as labelled pages."""

from collections import defaultdict
from pathlib import Path

from cutline_caption_scorer.evaluation.gold import GoldImage, GoldPage
from cutline_common.blobs import Blobs
from cutline_common.index import PictureIndex
from cutline_common.page import Page, read_page

MOST_SIGHTINGS = 3
"""A picture that is on a thousand pages is still one correction."""


class CorrectedPage(GoldPage):
    """`file` is the key of its HTML in the blob store at `blobs`."""

    blobs: str

    def read(self) -> Page:
        return read_page(Blobs(self.blobs).html(self.file.name), self.url)


def corrected_pages(index: PictureIndex) -> list[GoldPage]:
    captions: dict[str, dict[int, str]] = defaultdict(dict)
    for picture in index.corrected():
        if picture.correction and picture.correction.caption is not None:
            # "No caption" was said of the best sighting alone; a caption is looked for in the others too.
            for sighting in picture.sightings[: MOST_SIGHTINGS if picture.correction.caption else 1]:
                captions[sighting.page_id][sighting.position] = picture.correction.caption
    pages: list[GoldPage] = []
    for page_id, by_position in sorted(captions.items()):
        if stored := index.page_by_id(page_id):
            page = CorrectedPage(
                url=stored.base_url, file=Path(stored.html), blobs=index.blobs.place, images=()
            )
            images = [
                GoldImage(urls=image.urls, caption=by_position[image.position])
                for image in page.read().images
                if image.position in by_position
            ]
            pages.append(page.model_copy(update={"images": tuple(images)}))
    return pages

"""The texts that may caption each image (the paper's Figure 7)."""

from collections import Counter
from collections.abc import Collection, Iterator
from itertools import count
from typing import NamedTuple

from cutline_caption_scorer.paper.lines import Line, Sentence, lines_of
from cutline_caption_scorer.paper.words import is_excluded, name_in_words
from cutline_common.page import Page, PageImage


class Pair(NamedTuple):
    """A candidate caption for an image."""

    image: PageImage
    text: str
    kind: str
    distance: int = 0
    """In lines; negative above the image."""
    alike: int = 0
    """The image's candidates of this type at this distance, this one included; 0 if it is invisible."""
    place: int | None = None
    """None if it is invisible."""


class Located(NamedTuple):
    image: PageImage
    place: int
    pairs: list[Pair]


def locate(page: Page, positions: Collection[int], max_distance: int) -> list[Located]:
    """The images at these positions, each with its candidates."""
    lines, wanted = lines_of(page), set(positions)
    near = {
        line.image.position: (number, _near(lines, number, max_distance))
        for number, line in enumerate(lines)
        if line.image and line.image.position in wanted
    }
    places, image_places = count(), {}
    sentences: dict[int, list[tuple[int, Sentence]]] = {}
    for number in sorted({number for _, numbers in near.values() for number in numbers}):
        image_places[number] = next(places)
        found = lines[number].sentences(page.language or "en")
        sentences[number] = [(next(places), each) for each in found if not is_excluded(each.text)]
    located = []
    for image in (page.images[position] for position in sorted(wanted)):
        own, numbers = near.get(image.position, (-1, range(0)))
        texts = [(number - own, *placed) for number in numbers for placed in sentences[number]]
        pairs = [*_invisible(image), *_visible(image, texts)]
        located.append(Located(image, image_places.get(own, -1), pairs))
    return located


def _near(lines: list[Line], own: int, max_distance: int) -> range:
    """The lines within reach of an image's own, short of any other image."""
    first = last = own
    while first > max(0, own - max_distance) and lines[first - 1].image is None:
        first -= 1
    while last < min(len(lines) - 1, own + max_distance) and lines[last + 1].image is None:
        last += 1
    return range(first, last + 1)


def _visible(image: PageImage, texts: list[tuple[int, int, Sentence]]) -> Iterator[Pair]:
    alike = Counter((distance, sentence.kind) for distance, _, sentence in texts)
    for distance, place, (text, kind) in texts:
        yield Pair(image, text, kind if distance else "link", distance, alike[distance, kind], place)


def _invisible(image: PageImage) -> Iterator[Pair]:
    texts = {
        "filename": None if image.inline else name_in_words(image.urls[0]),
        "alt": image.alt,
        "link title": image.link and name_in_words(image.link),
    }
    return (Pair(image, text, kind) for kind, text in texts.items() if text and not is_excluded(text))

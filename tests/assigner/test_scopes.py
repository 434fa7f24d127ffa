from itertools import combinations, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cutline_assigner.matching import best_uncrossed
from cutline_assigner.paper import best_first
from cutline_common.messages import Candidate, ScoredImage


def text(first, score, last=None, **more):
    return Candidate(text=f"text {first}", kind="p", score=score, span=(first, last or first), **more)


def image(place, *candidates):
    return ScoredImage(
        position=place, place=place, urls=[f"http://example.org/{place}"], candidates=candidates
    )


@st.composite
def pages(draw, most_images=5):
    """Images at even places and texts between them, with any text a candidate for any image."""
    texts = st.builds(
        lambda first, length, score: text(2 * first + 1, score / 20, 2 * (first + length) + 1),
        st.integers(0, 8),
        st.integers(0, 1),
        st.integers(0, 20),
    )
    places = draw(st.lists(st.integers(0, 9), unique=True, max_size=most_images))
    return [image(2 * place, *draw(st.lists(texts, max_size=4))) for place in places]


def in_order(images, captions):
    pairs = sorted(
        (each.place, caption.span) for each, caption in zip(images, captions, strict=True) if caption
    )
    return all(one[1] < other[0] for (_, one), (_, other) in combinations(pairs, 2))


@given(pages())
def test_no_two_caption_scopes_cross(images):
    chosen = best_first(images, 0.25, 3)
    scopes = [
        (each.place, set(range(min(each.place, caption.span[0]), max(each.place, caption.span[1]) + 1)))
        for each, captions in zip(images, chosen, strict=True)
        for caption in captions
    ]
    assert all(
        one == other or first.isdisjoint(second) for (one, first), (other, second) in combinations(scopes, 2)
    )
    assert all(len(captions) <= 3 for captions in chosen)


@given(pages(most_images=4))
def test_the_matching_is_the_best_of_all_that_do_not_cross(images):
    def gain(captions):
        return sum(caption.score - 0.4 for caption in captions if caption)

    chosen = best_uncrossed(images, 0.4)
    every = product(*([None, *each.candidates] for each in images))
    assert in_order(images, chosen)
    assert gain(chosen) == pytest.approx(
        max(gain(captions) for captions in every if in_order(images, captions))
    )


def test_the_weaker_of_two_crossing_pairs_is_reassigned():
    images = [image(0, text(1, 0.4), text(2, 0.5)), image(3, text(1, 0.9), text(4, 0.3))]
    assert [[each.span[0] for each in captions] for captions in best_first(images, 0.25, 3)] == [[], [1, 4]]


def test_one_strong_pair_does_not_shift_a_page_of_captions_above():
    images = [image(1, text(0, 0.8), text(2, 0.85)), image(3, text(2, 0.8))]
    assert [caption.span[0] for caption in best_uncrossed(images, 0.4)] == [0, 2]


def test_a_row_of_pictures_takes_the_row_of_captions():
    images = [image(0, text(2, 0.9)), image(1, text(3, 0.9))]
    assert [caption.span[0] for caption in best_uncrossed(images, 0.4)] == [2, 3]


def test_a_gallery_caption_goes_to_all_that_have_none_better():
    shared = text(4, 0.7, shared=True)
    images = [image(0, shared), image(1, text(2, 0.9), shared), image(3, text(5, 0.6), shared)]
    assert [caption.span[0] for caption in best_uncrossed(images, 0.4)] == [4, 2, 4]

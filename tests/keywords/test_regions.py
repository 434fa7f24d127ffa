import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from cutline_annotator.appearance import describe, with_logarithms
from cutline_annotator.cuts import REGIONS, cut_patches


def test_no_region_crosses_a_clear_edge():
    image = Image.new("RGB", (192, 128), "blue")
    image.paste("green", (0, 64, 192, 128))
    layout = describe(image).layout
    assert not set(layout[:29].flat) & set(layout[35:].flat)


def test_regions_have_36_features_and_none_repeats_another(scene):
    bags = [describe(scene(("sky", "grass", "ball"), seed)) for seed in range(5)]
    assert {bag.regions.shape for bag in bags} == {(REGIONS, 36)}
    assert np.linalg.matrix_rank(np.concatenate([bag.regions for bag in bags]).astype(float)) == 36


@settings(max_examples=30)
@given(st.integers(1, 900), st.integers(1, 900), st.integers(0, 255), st.booleans())
def test_any_size_and_any_flat_or_grey_picture_gives_sound_features(width, height, level, flat):
    noise = np.random.default_rng(level).integers(0, 256, (height, width), dtype=np.uint8)
    image = Image.new("L", (width, height), level) if flat else Image.fromarray(noise)
    bag = with_logarithms(describe(image.convert("RGB")))
    assert np.isfinite(bag.regions).all()
    assert np.isfinite(bag.whole).all()
    assert set(bag.layout.flat) == set(range(len(bag.regions)))


def test_patches_are_cut_by_their_features():
    kinds = np.arange(256) % REGIONS
    layout = cut_patches(np.eye(REGIONS, dtype=np.float32)[kinds])
    assert len(set(zip(kinds, layout.flat, strict=True))) == len(set(layout.flat)) == REGIONS

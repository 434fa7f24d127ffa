import pytest
from PIL import Image

from cutline_common.charts import draw_curves
from cutline_common.curves import Tally, curve, folds, tally


def test_precision_recall_and_f1():
    counted = tally([True, True, False, False, False], [True, False, True, True, False])
    assert (counted.precision, counted.recall, counted.f1) == pytest.approx((1 / 2, 1 / 3, 0.4))
    assert Tally(0, 0, 0).precision == Tally(0, 0, 0).recall == Tally(0, 0, 0).f1 == 0


def test_tied_scores_are_one_point_of_the_curve():
    scored = [(0.2, True), (0.9, True), (0.5, False), (0.5, True)]
    assert curve(scored, wanted=4) == [(1, 1, 4), (2, 3, 4), (3, 4, 4)]


def test_folds_keep_groups_whole_and_sizes_even():
    assert folds(list("aabacdbd"), 2) == [0, 0, 1, 0, 0, 1, 1, 1]


def test_a_curve_is_drawn_where_its_figures_say(tmp_path):
    draw_curves({"half right": [Tally(1, 2, 10), Tally(9, 18, 10)], "empty": []}, tmp_path / "c.png")
    with Image.open(tmp_path / "c.png") as image:
        assert image.getpixel((300, 305)) == (0x00, 0x72, 0xB2)

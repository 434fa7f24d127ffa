import numpy as np
import pytest

from cutline_common import trees
from cutline_image_scorer import linear

RANDOM = np.random.default_rng(0)
ROWS = np.column_stack([RANDOM.uniform(0, 200, 4000), RANDOM.uniform(0, 1, 4000), np.ones(4000)])
LOGITS = (ROWS[:, 0] - 100) / 50
LABELS = RANDOM.random(4000) < trees.logistic(LOGITS)


@pytest.fixture(scope="module")
def line():
    return linear.fit(ROWS, LABELS, np.full(4000, 10))


def test_it_finds_the_slope_whatever_the_units(line):
    assert line.logits([[50, 0.1, 1], [150, 0.9, 1]]) == pytest.approx([-1, 1], abs=0.15)
    assert line.scaled(0.5).logits(ROWS) == pytest.approx(line.logits(ROWS) / 2, abs=1e-3)
    assert line.logits([]).shape == (0,)


def test_a_value_far_outside_the_training_range_counts_as_its_edge(line):
    assert line.logits([[1e9, 0.5, 1e9]]) == line.logits([[200, 0.5, 1]])


def test_trees_add_little_to_a_term_that_is_right_already():
    grown = trees.fit(ROWS, trees.logistic(LOGITS), trees.Growth(rounds=10, depth=2), offsets=LOGITS)
    assert np.abs(grown.logits(ROWS)).max() < 0.1

import numpy as np
import pytest
from pydantic import ValidationError

from cutline_common.trees import Growth, Trees, fit

RANDOM = np.random.default_rng(0)
ROWS = RANDOM.normal(size=(3000, 4))
LABELS = (ROWS[:, 0] > 0.5) != (ROWS[:, 1] > 0)
SMALL = Growth(rounds=40, depth=3, rate=0.3)


@pytest.fixture(scope="module")
def model():
    return fit(ROWS[:2000], LABELS[:2000], SMALL)


def test_it_learns_an_interaction(model):
    assert ((model.predict(ROWS[2000:]) > 0.5) == LABELS[2000:]).mean() > 0.96


def test_a_batch_scores_as_a_walk_down_each_tree_does(model):
    def walk(row):
        total = model.bias
        for tree in model.trees:
            answers = (row[column] > cut for column, cut in zip(tree.columns, tree.cuts, strict=True))
            total += tree.leaves[int("".join(str(int(answer)) for answer in answers), 2)]
        return total

    assert model.logits(ROWS)[-20:] == pytest.approx([walk(row) for row in ROWS[-20:]])
    assert model.predict([]).shape == (0,)


def test_it_is_plain_data_and_repeatable(model):
    copy = Trees.model_validate_json(model.model_dump_json())
    assert (copy.logits(ROWS) == model.logits(ROWS)).all()
    assert fit(ROWS[:2000], LABELS[:2000], SMALL).trees == model.trees


def test_effects_add_up_and_fall_on_the_factors_that_matter(model):
    effects = model.effects(ROWS[:2000])
    assert effects.sum(axis=1) == pytest.approx(model.logits(ROWS[:2000]) - model.logits(ROWS[:2000]).mean())
    sizes = np.abs(effects).mean(axis=0)
    assert sizes[:2].min() > 10 * sizes[2:].max()


def test_trees_of_another_depth_can_follow_a_base(model):
    wanted = LABELS | (ROWS[:, 2] > 1)
    grown = fit(ROWS, wanted, Growth(rounds=30, depth=4, rate=0.3), base=model)
    assert grown.trees[:40] == model.trees
    assert ((grown.predict(ROWS) > 0.5) == wanted).mean() > 0.96


def test_weights_set_the_probability():
    weighted = fit([[0], [0], [1], [1]], [1, 0, 1, 0], SMALL, weights=[90, 10, 20, 80])
    assert weighted.predict([[0], [1]]) == pytest.approx([0.9, 0.2], abs=0.02)


def test_constant_factors_and_missing_values_are_usable():
    assert fit([[1], [1]], [1, 1], SMALL).predict([[1]])[0] > 0.5
    missing = fit([[np.nan], [2]] * 50, [0, 1] * 50, SMALL)
    assert (missing.predict([[np.nan], [2]]) > 0.5).tolist() == [False, True]


def test_scaling_maps_the_logit(model):
    assert model.scaled(0.5, 1).logits(ROWS[:9]) == pytest.approx(model.logits(ROWS[:9]) / 2 + 1, abs=0.01)


@pytest.mark.parametrize("damage", [{"leaves": [0]}, {"columns": [9, 0, 0]}, {"cuts": [float("nan")] * 3}])
def test_a_damaged_tree_is_refused(model, damage):
    with pytest.raises(ValidationError):
        Trees.model_validate({"width": 4, "trees": [model.trees[0].model_dump() | damage]})

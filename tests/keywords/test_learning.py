import numpy as np
import pytest
from scipy.special import expit, logsumexp
from scipy.stats import multivariate_normal

from cutline_annotator import ridge
from cutline_annotator.calibration import choose_threshold, fit_weights
from cutline_annotator.evaluation import score
from cutline_annotator.examples import Labelled
from cutline_annotator.mining import best_cluster, neighbouring_pictures, purest
from cutline_annotator.mixtures import fit_by_mdl, fit_mixture
from cutline_annotator.training import FOLDS, split


def clouds(centres, size, seed=0):
    random = np.random.default_rng(seed)
    return np.concatenate([random.normal(centre, 0.5, (size, 2)) for centre in centres]).astype(np.float32)


def test_one_gaussian_agrees_with_scipy():
    points = clouds([(1, 2)], 200) @ np.float32([[1, 0.5], [0, 2]])
    expected = multivariate_normal(points.mean(axis=0), np.cov(points.T, bias=True)).logpdf(points)
    found = logsumexp(fit_mixture(points, 1, 1e-6).log_densities(points), axis=1) - np.log(2 * np.pi)
    assert found == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("count", [1, 2, 3])
def test_mdl_finds_the_number_of_components(count):
    points = clouds([(-5, 0), (0, 3), (6, 0)][:count], 150)
    assert len(fit_by_mdl(points, 8, 1).centres) == count


def test_the_papers_rule_keeps_the_cluster_that_negative_bags_lack():
    kept = best_cluster(clouds([(0, 0), (8, 8)], 40), clouds([(0, 0)], 200, seed=1))
    assert len(kept) > 5
    assert (kept > 5).all()


def test_purity_keeps_the_regions_that_only_positive_bags_have():
    has_word = np.arange(40) < 15
    bags = [
        clouds([(0, 0), (8, 8) if positive else (0, 0)], 5, seed) for seed, positive in enumerate(has_word)
    ]
    regions, owners = np.concatenate(bags), np.repeat(np.arange(40), 10)
    kept = purest(owners, neighbouring_pictures(regions, owners), has_word)
    assert np.bincount(owners[kept]).tolist() == [5] * 15
    assert (regions[kept] > 5).all()


def test_the_head_learns_from_more_pictures_than_landmarks_and_doubts_strange_ones(monkeypatch):
    monkeypatch.setattr(ridge, "LANDMARKS", 30)
    head = ridge.Ridge.fit(clouds([(0, 0), (6, 6)], 600), np.repeat(np.eye(2, dtype=bool), 600, axis=0))
    assert len(head.landmarks) == 30
    scores = head.predict(np.float32([(0, 0), (6, 6), (50, -50)]))
    assert scores == pytest.approx(np.array([[1, 0], [0, 1], [0, 0]]), abs=0.05)


def test_calibration_recovers_true_probabilities():
    random = np.random.default_rng(0)
    factors = random.normal(0, 1, (20_000, 1))
    weights, intercept = fit_weights("paper", factors, random.random(20_000) < expit(2 * factors[:, 0] - 1))
    assert [*weights, intercept] == pytest.approx([2, -1], abs=0.1)


@pytest.mark.parametrize(
    ("right", "threshold"),
    [([1, 1, 1, 0, 0], 0.5), ([1, 0, 0, 0, 1], 0.9), ([0, 1, 1, 0, 1], 0.7), ([0, 0, 1, 0, 1], None)],
)
def test_the_threshold_rises_until_held_out_keywords_are_precise(right, threshold):
    assert choose_threshold(np.array([0.9, 0.8, 0.7, 0.6, 0.1]), np.array(right, dtype=bool)) == threshold


def test_the_protocol_averages_over_words_in_both_parts():
    said = [{"sky", "sea"}, {"sky", "boat"}]
    scores = score(said, [{"sky", "new"}, {"sea"}], ["sky", "sea", "boat"])
    assert list(scores.words) == ["sky", "sea"]
    assert (scores.precision, scores.recall, scores.n_plus) == (0.25, 0.5, 1)
    assert scores.f == pytest.approx(1 / 3)


def test_a_group_is_never_on_both_sides_of_a_split():
    pictures = [Labelled(None, frozenset(), f"site {number % 7}") for number in range(70)]
    held_in_all = []
    for fold in range(FOLDS):
        kept, held = split(pictures, fold)
        assert not {each.group for each in kept} & {each.group for each in held}
        held_in_all += held
    assert len(held_in_all) == 70

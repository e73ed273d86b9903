"""Fitting the classifiers of the checks."""

import numpy as np
import pytest

from training.checks.examples import Example, Examples
from training.checks.fit import fit_classifier

PAIR = "The dog is sleeping in the garden.", "Der Hund schläft im Garten."


def test_logistic_regression_finds_the_true_probabilities_at_any_scale():
    rng = np.random.default_rng(1)
    features = rng.normal([0, 500], [1, 100], (4_000, 2))
    truth = 1 / (1 + np.exp(-2 * features[:, 0] + (features[:, 1] - 500) / 100))
    classifier = fit_classifier([*map(Example, features, rng.random(len(truth)) < truth)])
    assert classifier.probability(features) == pytest.approx(truth, abs=0.06)


def test_a_hidden_layer_learns_what_no_line_separates():
    features = np.random.default_rng(1).normal(size=(1_000, 2))
    answers = features.prod(axis=1) > 0
    classifier = fit_classifier([*map(Example, features, answers)], hidden_size=8)
    assert ((classifier.probability(features) > 0.5) == answers).mean() > 0.9


@pytest.mark.parametrize("side", [0, 1])
def test_a_deleted_word_leaves_its_counterpart_as_the_one_positive_example(en_de, side):
    maker = Examples(en_de)
    intact = maker.align([PAIR])
    [deletion] = maker.delete_a_word(intact, side)
    [deleted] = set(PAIR[side][:-1].split()) - set(deletion.pair[side][:-1].split())
    orphan = deletion.pair[1 - side][slice(*deletion.orphans[0])]
    assert {deleted, orphan} in ({"dog", "Hund"}, {"sleeping", "schläft"}, {"garden", "Garten"})
    answers = [example.answer for example in maker.of_words(intact, [deletion], 1 - side)]
    assert answers == [False, False, False, True]

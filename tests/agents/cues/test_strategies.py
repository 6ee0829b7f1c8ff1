from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from hcai_agents.cues import strategies
from hcai_agents.cues.similarity import nearest_exemplar, tversky
from hcai_agents.cues.trees import build_trees
from hcai_bench.cues.objects import read_objects
from hcai_bench.cues.tree import FrugalTree
from hcai_envs import InputError
from hcai_envs.cues import learn, orient


def bits(*shape):
    return arrays(int, shape, elements=st.integers(0, 1))


def test_the_worked_example():
    options = [[(4, 1, 2, 1, 4), (2, 1, 3, 5, 5), (5, 1, 3, 1, 2), (4, 4, 3, 2, 2), (2, 3, 5, 4, 4)]]
    weights = 0.5, 0.3, 0.1, 0.1, 0
    assert strategies.majority(options).tolist() == [[0, 1, 0, 0, 0]]
    assert strategies.lexicographic(options, weights).tolist() == [[0, 0, 1, 0, 0]]
    assert strategies.weighted_additive(options, weights).tolist() == [[0, 0, 0, 1, 0]]


@given(bits(5, 3, 4), st.permutations(range(4)), bits(5, 3))
def test_take_the_best_is_a_sum_with_weights_that_halve(cues, ranks, recognised):
    sums = cues @ 2 ** np.array(ranks) + 100 * recognised
    top = sums == sums.max(axis=1, keepdims=True)
    assert np.allclose(strategies.take_the_best(cues, ranks, recognised), top / top.sum(axis=1, keepdims=True))
    assert np.allclose(strategies.majority(cues, recognised), strategies.tally(cues, recognised))


def test_sums_that_differ_by_rounding_tie():
    assert strategies.weighted_additive([[[1, 1, 0], [0, 0, 1]]], [0.1, 0.2, 0.3]).tolist() == [[0.5, 0.5]]


def test_the_minimalist_is_decided_by_any_cue_that_differs():
    shares = strategies.minimalist(np.tile([[1, 1, 1, 0, 1], [0, 0, 0, 1, 1]], (20_000, 1, 1)), seed=0)
    assert shares[:, 0].mean() == pytest.approx(0.75, abs=0.01)


@pytest.mark.parametrize(
    "call",
    [
        lambda: strategies.tally([[1, 0], [0, 1]]),
        lambda: strategies.take_the_best(np.ones((2, 2, 3)), [0.9, 0.8]),
        lambda: strategies.take_the_best([[[np.nan], [1]]], [0.9]),
        lambda: strategies.majority(np.ones((2, 2, 3)), np.ones((3, 2))),
        lambda: nearest_exemplar(np.ones((1, 2, 3)), np.ones((1, 4, 3)), np.ones((1, 4)), [1, 1, 1]),
    ],
)
def test_wrong_arrays_are_refused(call):
    with pytest.raises(InputError):
        call()


def test_tversky_similarity_is_asymmetric():
    small, large = [1, 0, 0], [1, 1, 1]
    assert tversky(small, large, [3, 2, 1], alpha=2, beta=0.5) == 3 - 0.5 * 3
    assert tversky(large, small, [3, 2, 1], alpha=2, beta=0.5) == 3 - 2 * 3


@given(bits(2, 4), bits(6, 4))
def test_the_nearest_exemplar_is_the_most_similar(cases, exemplars):
    weights, criterion, contrast = [4, 3, 2, 1], np.arange(6.0) ** 2, (1, 2, 0.5)
    similarity = tversky(cases[:, None], exemplars, weights, *contrast)
    expected = [criterion[row == row.max()].mean() for row in similarity]
    assert nearest_exemplar([cases], [exemplars.T], [criterion], weights, *contrast)[0] == pytest.approx(expected)


@pytest.mark.parametrize("exits", [(), (0,), (1, 0), (0, 1), (1, 1, 0)])
def test_a_tree_is_recovered_from_its_own_verdicts(exits):
    cases = np.array(list(product((0, 1), repeat=4)))
    asked = [next((cue for cue, leaves in enumerate(exits) if case[cue] == leaves), len(exits)) for case in cases]
    classes = cases[np.arange(16), asked]
    trees = build_trees([cases], [classes], questions=4)
    verdicts, questions = trees.classify([cases])
    assert trees.exits() == exits
    assert np.array_equal(verdicts[0] > 0, classes) and np.array_equal(questions[0] - 1, asked)


@pytest.mark.parametrize(("file", "expected"), [("cities_original", 0.742), ("cities", 0.750)])
def test_the_german_cities(shared, file, expected):
    cities = read_objects(shared / f"data/german_cities/{file}.csv.gz", "population")
    known, pairs = learn([cities.values], [cities.scores]), np.array(list(combinations(range(83), 2)))
    cues, larger = orient([cities.values], known)[0][0, pairs], np.array(cities.scores)[pairs].argmax(axis=1)

    def accuracy(shares):
        return shares[np.arange(len(pairs)), larger].mean()

    assert round(accuracy(strategies.take_the_best(cues, known.validity[0])), 3) == expected
    if file == "cities_original":
        assert round(accuracy(strategies.tally(cues)), 3) == 0.741
        assert round(accuracy(strategies.weighted_additive(cues, known.validity[0])), 3) == 0.744
        assert round(np.mean([accuracy(strategies.minimalist(cues, seed)) for seed in range(500)]), 3) == 0.700
        assert round(strategies.search(cues, known.validity[0])[1].sum(axis=1).mean(), 1) == 4.2


def test_the_heart_tree(shared):
    patients = read_objects(shared / "data/heart/patients.csv.gz", "diagnosis")
    tree = FrugalTree.of(patients)
    assert [one.words for one in tree.questions()] == ["thal is fd or rd", "cp is a", "ca > 0.5"]
    assert tree.trees.exits() == (1, 0)
    assert tree.test(patients)["accuracy"] == pytest.approx(0.8)

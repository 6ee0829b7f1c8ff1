from functools import cache

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit, logit
from scipy.stats import bernoulli

from hcai_agents.policy.partner import network_in
from hcai_agents.policy.steps import log_chance_of_chosen, log_probs
from hcai_agents.preferences.asking import OPENING, next_pairs
from hcai_agents.preferences.bradley_terry import LinearReward, fit_each_rater, folds_of, group_raters, require_usable
from hcai_agents.preferences.branching import ClipMaker
from hcai_agents.preferences.clips import clip_steps, counts_in
from hcai_agents.preferences.comparisons import Comparisons
from hcai_agents.preferences.raters import SimulatedRater
from hcai_envs import InputError
from hcai_envs.kitchen import KitchenOptions
from hcai_envs.stopping import StoppingOptions
from support import bandit

RING = KitchenOptions.parse({"layout": "coordination_ring", "horizon": 100})
WEIGHTS = np.array([0.05, -1.0, 0.0])


def table(differences, preference, rater="a"):
    counts = np.stack([differences, np.zeros_like(differences)], axis=1).astype(float)
    names, count = ("score", "blocked", "other")[: counts.shape[2]], len(counts)
    return Comparisons(names, counts, np.array(preference, float), np.full(count, rater, object), np.ones(count, bool))


def rated(weights, count, rng, rater="a"):
    differences = rng.normal(0, [20, 1, 3], (count, 3))
    return table(differences, rng.random(count) < expit(differences @ weights), rater)


@cache
def ring_pairs():
    return ClipMaker("kitchen", RING, {"human_aware": "human_aware"}, {"proxy": "proxy"}, [0, 1], 20).pairs(30, 0)


def test_the_linear_reward_is_logistic_regression():
    ratings = rated(WEIGHTS, 2000, np.random.default_rng(0))
    likeliest = minimize(
        lambda weights: -bernoulli.logpmf(ratings.preference, expit(ratings.differences @ weights)).mean(),
        WEIGHTS,
        method="Nelder-Mead",
        tol=1e-7,
    )
    assert LinearReward.fit(ratings).weights == pytest.approx(likeliest.x, abs=1e-3)


def test_with_two_options_the_gap_is_the_logit_of_the_win_rate_and_ties_count_half():
    ratings = table(np.ones((1000, 1)), [1] * 600 + [0.5] * 200 + [0] * 200)
    assert LinearReward.fit(ratings).weights == pytest.approx(logit(0.7), abs=1e-3)


def test_intervals_cover_the_true_weights():
    rng = np.random.default_rng(0)
    low, high = np.array([LinearReward.fit(rated(WEIGHTS, 100, rng)).intervals() for _ in range(120)]).T
    assert 0.92 < ((low.T <= WEIGHTS) & (high.T >= WEIGHTS)).mean() < 0.98


def test_a_sure_rater_has_finite_weights_and_an_objective_that_never_differed_is_unknown():
    signs = np.array([1, -1] * 10)
    reward = LinearReward.fit(table(np.stack([signs, 0 * signs], axis=1), signs > 0))
    assert 1 < reward.intervals()[0, 0] < reward.weights[0] < 10 and reward.intervals()[1].tolist() == [-np.inf, np.inf]
    assert "blocked unknown" in reward.describe()


@pytest.mark.parametrize(
    ("preference", "cause"),
    [
        ([1, 0] * 4, "too few ratings: 8"),
        ([0.5] * 40, "too few ratings: 0"),
        ([0] * 12 + [0.5], "all 12 prefer the sec"),
    ],
)
def test_ratings_that_teach_nothing_are_refused(preference, cause):
    with pytest.raises(InputError, match=cause):
        require_usable(table(np.ones((len(preference), 1)), preference))


def test_like_minded_raters_are_grouped_and_a_fold_holds_whole_raters():
    rng, opposite = np.random.default_rng(0), WEIGHTS * [1, -1, 1]
    kinds = {"a": (WEIGHTS, 80), "b": (opposite, 80), "c": (3 * WEIGHTS, 80), "d": (opposite, 80), "e": (WEIGHTS, 5)}
    ratings = Comparisons.joined([rated(*kind, rng, name) for name, kind in kinds.items()])
    assert [group.raters for group in group_raters(ratings, 2)] == [["a", "c"], ["b", "d"]]
    assert list(fit_each_rater(ratings)) == ["a", "b", "c", "d"]
    assert all(len(set(folds_of(ratings)[ratings.rater == name])) == 1 for name in kinds)
    with pytest.raises(InputError, match="5 groups need as many raters"):
        group_raters(ratings, 5)


def test_pairs_that_are_chosen_where_the_model_is_unsure_teach_more_than_random_ones():
    def error(active, seed):
        rng = np.random.default_rng(seed)
        differences = rng.normal(0, [20, 1, 3], (400, 3)) * (rng.random((400, 3)) < 0.2)
        pool, asked = table(differences, rng.random(400) < expit(differences @ WEIGHTS)), np.arange(400) < OPENING
        for _ in range(4):
            left = np.flatnonzero(~asked)
            asked[left[next_pairs(pool.subset(asked), differences[left], 15, rng) if active else range(15)]] = True
        return np.linalg.norm((LinearReward.fit(pool.subset(asked)).weights - WEIGHTS) * [20, 1, 3])

    assert np.mean([error(True, seed) for seed in range(20)]) < 0.7 * np.mean(
        [error(False, seed) for seed in range(20)]
    )


def test_each_kind_of_error_of_a_simulated_rater():
    def choices(**settings):
        worths = np.tile([[1.0, 0.0], [5.0, 5.1]], (5000, 1))
        return SimulatedRater(weights={"score": 1}, **settings).choose(worths, np.random.default_rng(0)).reshape(-1, 2)

    assert choices(rationality=None).mean(axis=0).tolist() == [1, 0]
    assert choices().mean(axis=0) == pytest.approx(expit([1, -0.1]), abs=0.02)
    assert choices(rationality=None, mistakes=0.1).mean(axis=0) == pytest.approx([0.9, 0.1], abs=0.02)
    assert choices(rationality=None, same_within=0.2).mean(axis=0).tolist() == [1, 0.5]
    assert np.isnan(choices(skip_below=2)).mean(axis=0).tolist() == [1, 0]


def test_a_rater_by_regret_values_an_action_by_the_experts_chance_of_it(monkeypatch, tmp_path):
    bandit.register(monkeypatch)
    worths = SimulatedRater(expert=bandit.save_player(tmp_path)).worth([bandit.clip_of(arm) for arm in range(3)])
    assert worths == pytest.approx(np.log(3 * bandit.REFERENCE), abs=1e-6)


def test_the_clips_of_a_pair_branch_from_one_state_and_differ():
    for one, other in ring_pairs():
        shared = one.first_turn
        assert (one.episode.start, shared, one.seat) == (other.episode.start, other.first_turn, other.seat)
        assert np.array_equal(one.episode.actions[:shared], other.episode.actions[:shared])
        assert one.episode.actions[shared, 1 - one.seat] == other.episode.actions[shared, 1 - one.seat]
        assert len(one.episode.actions) == shared + 20 and (one.episode.actions != other.episode.actions).any()
        assert [holder.kind for holder in one.episode.start.holders][:: 1 - 2 * one.seat] == ["ai", "simulated"]
    assert len({one.first_turn for one, _ in ring_pairs()}) > 15 and {one.seat for one, _ in ring_pairs()} == {0, 1}


def test_an_ai_that_never_varies_makes_no_pairs_until_some_of_its_actions_are_random():
    game = "stopping", StoppingOptions(seats=1), {"optimal": "optimal"}, {}, [0]
    with pytest.raises(InputError, match="nearly always alike"):
        ClipMaker(*game).pairs(3, 0)
    assert len(ClipMaker(*game, epsilon=0.2).pairs(30, 0)) == 30


def test_a_clips_counts_are_those_of_the_person_in_its_own_turns_and_myopia_discounts_the_earlier():
    clips = [one for one, _ in ring_pairs()[:6]]
    for clip, plain, myopic in zip(clips, counts_in(clips), counts_in(clips, 0.9), strict=True):
        totals = []
        for batch in clip.episode.replay():
            batch.count_objectives()
            totals.append(batch.objectives()[0, 1 - clip.seat])
        each_turn = np.diff(totals[clip.first_turn :], axis=0)
        assert plain == pytest.approx(each_turn.sum(axis=0))
        assert myopic == pytest.approx(0.9 ** np.arange(19, -1, -1) @ each_turn)
    assert counts_in(clips).any()


def test_replayed_steps_are_as_likely_as_the_network_that_played_them_expects():
    policy = network_in("kitchen", RING, "human_aware", 0)
    steps = clip_steps([clip for pair in ring_pairs() for clip in pair], policy.about)
    logs = log_probs(policy, steps)
    assert len(steps) == 60 * 20
    assert log_chance_of_chosen(logs, steps).mean() == pytest.approx((np.exp(logs) * logs).sum(axis=1).mean(), abs=0.06)

import numpy as np
import pytest

from hcai_agents.stopping.advice_use import AcceptAdvice
from hcai_bench import match, run_study
from hcai_envs import InputError, Team, make_batch
from hcai_envs.registry import make_partner

EPISODES = 60_000
NEAR = {"abs": 0.007}  # 3.5 standard errors


def wins(*team, **options):
    return match("stopping", team, EPISODES, seats=len(team), **options).score.mean()


@pytest.mark.parametrize("distribution", ["neutral", "plentiful"])
@pytest.mark.parametrize(("length", "rate"), [(1, 1), (2, 0.75), (4, 0.655), (8, 0.616)])
def test_optimal_wins_at_the_known_rates(distribution, length, rate):
    assert wins("optimal", length=length, distribution=distribution) == pytest.approx(rate, **NEAR)


@pytest.mark.parametrize(("length", "rate"), [(4, 11 / 24), (8, 0.4098)])
def test_the_classic_rule_wins_at_the_secretary_problems_rates(length, rate):
    assert wins("heuristic", length=length) == pytest.approx(rate, **NEAR)


@pytest.mark.parametrize(("noise", "one", "two"), [(0.01, 0.616, 0.612), (10, 0.517, 0.554), (20, 0.413, 0.471)])
def test_with_errors_optimal_is_no_worse_than_the_best_thresholds(noise, one, two):
    assert wins("optimal", reading_noise=noise) > one - NEAR["abs"]
    assert wins("optimal", "optimal", reading_noise=noise, advice="estimate") > two - NEAR["abs"]


def test_allowing_for_slips_pays():
    trusting, wary = (
        wins(name, "proxy", reading_noise=10, advice="estimate") for name in ("optimal:slips=0", "optimal")
    )
    assert wary > trusting + 0.005


def test_a_person_keeps_their_lapses_as_the_adviser():
    team = Team(batch := make_batch("stopping", 5600, seed=0, advice="estimate"), ["idle", "proxy"])
    team.play_episode()
    astray = (np.abs(batch.state.advice - batch.state.weight) > 1).any(axis=1)
    assert astray.mean() == pytest.approx(np.mean(team.partners[1].lapse_rates()), abs=0.02)


@pytest.mark.parametrize(
    ("name", "selects"),
    [
        ("ignore_advice", [0, 0, 0, 0]),
        ("accept_advice", [1, 1, 1, 1]),
        ("accept_if_ai_surer", [0, 1, 0, 0]),
        ("accept_if_unsure", [1, 1, 0, 0]),
        ("pool_advice", [0, 1, 0, 1]),
    ],
)
def test_ways_of_using_advice(name, selects):
    own, advised = np.array([-8.0, -8, -20, -20]), np.array([2.5, 25, 10, 25])
    assert (make_partner("stopping", name).combine(own, advised) > 0).tolist() == selects


def test_a_wrapper_takes_any_player():
    played = match("stopping", [AcceptAdvice("heuristic"), "optimal"], 500)
    assert played.agreement.min() == 1
    assert played.score.equals(match("stopping", ["optimal", "idle"], 500).score)
    assert match("stopping", ["ignore_advice", "optimal"], 500).score.equals(
        match("stopping", ["proxy", "optimal"], 500).score
    )
    with pytest.raises(InputError, match="seat 0 of two"):
        match("stopping", ["optimal", "pool_advice:person=ibl"])


def test_with_the_true_weight_no_team_beats_the_optimal_player():
    results = [comparison.result for comparison in run_study("stopping").comparisons]
    assert len(results) == 7 and all(result.ci[0] <= 1 for result in results)
    assert results[0].versus_human.difference == 0  # ignoring advice is the same as playing alone
    assert {result.arms["team"].units for result in results} == {56}

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hcai_agents.stopping import bfo
from hcai_agents.stopping.problems import CONDITION, arrays
from hcai_agents.stopping.proxy import ConditionFits, ProxyFits, shipped_fits
from hcai_bench.stopping.choices import read_choices
from hcai_envs import Team, make_batch
from hcai_envs.stopping import optimal_thresholds
from hcai_envs.stopping.weights import weight_at

distributions = st.sampled_from(["neutral", "plentiful"])


def play(partner, games, **options):
    team = Team(make_batch("stopping", games, seed=0, seats=1, **options), [partner])
    team.play_episode()
    return team


def test_thresholds_are_shifted_from_the_optimal_ones():
    assert bfo.thresholds(0, 0, 8, "plentiful") == pytest.approx(optimal_thresholds(8, "plentiful"))
    assert bfo.thresholds(0.5, 1, 3, "neutral")[1:] == pytest.approx([84.1345, 0], abs=1e-3)  # Phi(0 + .5 + 1 / 2)


@given(st.integers(0, 999), st.integers(2, 9), distributions)
def test_hits_are_those_of_playing_the_thresholds(seed, length, distribution):
    random = np.random.default_rng(seed)
    weights = random.choice([0, 100, *random.uniform(0, 100, 9)], (30, length))  # with ties and both extremes
    choices = random.integers(length, size=30)
    hits = bfo.count_hits(weights, choices, distribution)
    for gamma, beta in random.integers(hits.shape, size=(20, 2)):
        bars = bfo.thresholds(bfo.BETAS[beta], bfo.GAMMAS[gamma], length, distribution)
        assert hits[gamma, beta] == (bfo.stops(weights, bars) == choices).sum()


@pytest.mark.parametrize(
    ("truth", "length", "distribution"),
    [((-0.5, 0.6, 0.9), 4, "neutral"), ((0.3, -0.8, 0.7), 8, "plentiful"), ((0, 0, 0.5), 12, "neutral")],
)
def test_known_parameters_are_recovered(truth, length, distribution):
    random, (beta, gamma, alpha) = np.random.default_rng(0), truth
    weights = weight_at(random.random((2000, length)), distribution)
    stops = bfo.stops(weights, bfo.thresholds(beta, gamma, length, distribution))
    choices = np.where(random.random(2000) < alpha, stops, (stops + random.integers(1, length, 2000)) % length)
    assert bfo.fit(weights, choices, distribution) == pytest.approx(truth, abs=0.05)


def test_a_proxy_gives_back_the_parameters_that_it_plays_by(monkeypatch):
    plain, wobbly = [(-0.4, 0.5, 0.7), (0.2, -0.3, 0.9)], [(-0.4, 0.5, 12, 0.1), (0.2, -0.3, 5, 0.3)]
    known = ConditionFits(length=8, distribution="neutral", plain=plain, wobbly=wobbly)
    monkeypatch.setattr("hcai_agents.stopping.proxy.shipped_fits", lambda: ProxyFits(fitted_to="", conditions=[known]))
    for partner, fit, truths in (("proxy", bfo.fit_wobbly, wobbly), ("proxy:wobble=false", bfo.fit, plain)):
        team = play(partner, 12_000)
        for person, truth in enumerate(truths):
            rows, state = team.partners[0].people() == person, team.batch.state
            found = fit(state.weight[rows], state.position[rows], "neutral")
            assert tuple(found) == pytest.approx(truth, abs=0.05, rel=0.1)


@pytest.mark.parametrize(("length", "nearest"), [(1, 4), (2, 4), (5, 4), (6, 8), (100, 8)])
def test_the_proxy_plays_any_length(length, nearest):
    assert shipped_fits().nearest(length, "plentiful").length == nearest
    team = play("proxy", 56 * 20, length=length, distribution="plentiful")
    assert set(team.partners[0].people()) == set(range(56))
    assert team.batch.ledger.score.mean() >= 1 / length


def test_the_proxy_is_as_accurate_as_people(shared):
    for (_, distribution), problems in read_choices(shared / "data/guan2020/stopping.csv").groupby(CONDITION):
        weights, stops = arrays(problems)
        theirs = np.random.default_rng(0).choice(weights, (20_000, 1))
        score = play("proxy", 20_000, sequences=theirs, distribution=distribution).batch.ledger.score
        assert score.mean() == pytest.approx((weights.argmax(axis=1) == stops).mean(), abs=0.03)

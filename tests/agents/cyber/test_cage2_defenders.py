import numpy as np
import pytest

from hcai_agents.cyber.specialists import BEELINE, MEANDER, OPENING_ROUNDS, UNKNOWN, SpecialistDefender
from hcai_bench import match
from hcai_envs import Team, make_batch

TRAINED = pytest.mark.parametrize("defender", ["selfplay", "specialists"])


def mean_score(defender, attacker, horizon, episodes):
    return match("cage2", [defender], episodes, seed=77, attacker=attacker, horizon=horizon).score.mean()


@TRAINED
@pytest.mark.parametrize(("attacker", "at_least"), [("beeline", -3.6), ("meander", -5.9)])
def test_one_defender_meets_both_attackers_at_any_length(defender, attacker, at_least):
    assert mean_score(defender, attacker, 30, 4000) >= at_least
    assert mean_score(defender, attacker, 100, 300) > mean_score("heuristic", attacker, 100, 300)


@TRAINED
def test_it_restores_nothing_while_the_attacker_sleeps(defender):
    assert mean_score(defender, "sleep", 100, 2) == 0


@TRAINED
def test_it_is_not_told_the_horizon(defender):
    scores = []
    for horizon in (30, 100):
        team = Team(make_batch("cage2", 100, seed=0, attacker="either", horizon=horizon), [defender])
        team.reset()
        for _ in range(30):
            team.play_turn()
        scores.append(team.batch.ledger.score)
    assert np.array_equal(*scores)


def test_the_attacker_is_recognised_after_the_opening_and_never_mistaken():
    defender = SpecialistDefender()
    team = Team(make_batch("cage2", 500, seed=0, attacker="either"), [defender])
    team.reset()
    for played in range(1, 30):
        team.play_turn()
        truth = np.where(team.batch.boards["meanders"], MEANDER, BEELINE)
        assert (
            defender.recognise(team.batch.view("memory", 0)) == (truth if played >= OPENING_ROUNDS else UNKNOWN)
        ).all()

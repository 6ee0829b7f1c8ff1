import numpy as np
import pytest
from numpy.testing import assert_equal

from hcai_bench import match
from hcai_envs import Team, Turn, make_batch
from hcai_envs.cyber import action_id
from hcai_envs.cyber.actions import APPROVE
from hcai_envs.cyber.network import HOST_NAMES
from hcai_envs.cyber.observe import PRIVILEGED, SCANNED
from hcai_envs.cyber.team_rules import REVIEW

GAMES = 2000
HOST = {name: number for number, name in enumerate(HOST_NAMES)}


def seated(partner, **options):
    """The partner in seat 0, and an empty table for the test to fill."""
    team = Team(make_batch("cyber", GAMES, seed=0, **options), [partner, None])
    team.reset()
    return team, team.batch.view("sight", 0)


def share(team, sight, action):
    chosen = team.ask(0, Turn(sight, np.ones(GAMES, bool), None))
    return (chosen == (APPROVE if action == "Approve" else action_id("cyber", *action.split()))).mean()


def test_the_heuristic_mends_what_it_sees_then_heeds_a_flag_then_raises_one():
    team, sight = seated("heuristic", flags=True)
    sight.activity[:, [HOST["User2"], HOST["Enterprise1"]]] = SCANNED
    sight.flags[:, 0, HOST["Op_Server0"]] = sight.flags[:, 1, HOST["User0"]] = 3  # its own, and a hopeless one
    assert share(team, sight, "Flag Enterprise1") == 1
    sight.flags[:, 1, HOST["Enterprise0"]] = 1
    assert share(team, sight, "Remove Enterprise0") == 1
    sight.compromised[:, HOST["User1"]] = PRIVILEGED
    assert share(team, sight, "Restore User1") == 1


@pytest.mark.parametrize(("partner", "lapses"), [("", 0.25), (":signal_lapses=0", 0), (":signal_lapses=1", 1)])
def test_the_proxy_forgets_to_flag_at_a_rate_that_results_call_assumed(partner, lapses):
    team, sight = seated(f"proxy:lapses=0{partner}", flags=True)
    sight.activity[:, HOST["User2"]] = SCANNED
    assert share(team, sight, "Flag User2") == pytest.approx(1 - lapses, abs=0.03)
    assert "assumed too, and so is how often it forgets to (signal_lapses)." in team.checks[0]
    assert "signal_lapses" not in seated("proxy")[0].checks[0]


@pytest.mark.parametrize(
    ("options", "flagged", "approves"),
    [
        ({"misses": [0, 1]}, False, 0.5),
        ({"misses": [0.5, 0]}, False, 0.75),
        ({"subnets": ["User"]}, False, 1),
        ({"subnets": ["Enterprise"]}, False, 0.5),
        ({}, True, 1),
    ],
)
def test_the_proxy_doubts_a_restore_only_as_far_as_it_trusts_its_own_sensor(options, flagged, approves):
    team, sight = seated("proxy", flags=True, **options)
    sight.phase[:], sight.intended[:, 1] = REVIEW, action_id("cyber", "Restore", "Enterprise1")
    sight.flags[:, 0, HOST["Enterprise1"]] = flagged
    assert share(team, sight, "Approve") == pytest.approx(approves, abs=0.03)


@pytest.mark.parametrize("partner", ["proxy", "random", "ibl", "selfplay"])
def test_alone_flags_change_nothing(partner):
    assert_equal(*(match("cyber", [partner], 20, seats=1, flags=flags).score.to_numpy() for flags in (True, False)))


@pytest.mark.parametrize("partner", ["ibl", "ibl_table"])
def test_a_learner_plays_beside_a_partner_that_flags(partner):
    for team in ([partner, "random"], ["random", partner]):
        scores = match("cyber", team, 4, flags=True, approval=True, misses=0.5, subnets=["User", "Enterprise"]).score
        assert (scores < 0).all()

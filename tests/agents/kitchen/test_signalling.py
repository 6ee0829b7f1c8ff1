"""Cooks in kitchens with dials."""

import numpy as np
import pytest

from hcai_bench import match
from hcai_envs import Team, make_batch
from hcai_envs.kitchen import codes

CHANGING = {"layout": "two_soups", "orders": "changing"}
PRIVATE = CHANGING | {"told": [True, False], "signals": 2}


def score(team, episodes=32, **options):
    return match("kitchen", team, episodes, seed=1, **options).score.mean()


def servings(partners, games=64, **options):
    """(right, wrong) soups of each seat."""
    team, counts = Team(make_batch("kitchen", games, seed=1, **options), partners), np.zeros((2, 2))
    team.reset()
    while not team.batch.finished.all():
        team.play_turn()
        counts += (team.batch.earned > 0).sum(axis=0), (team.batch.earned < 0).sum(axis=0)
    return counts / games


def test_signals_bring_a_private_order_close_to_a_public_one():
    told, signalled = score(["heuristic"] * 2, **CHANGING), score(["heuristic"] * 2, **PRIVATE)
    assert 0.9 * told < signalled and score(["heuristic"] * 2, **PRIVATE | {"signals": 0}) < 0.9 * signalled
    right, wrong = servings(["heuristic"] * 2, **PRIVATE)
    assert right.min() > 2 and not wrong.any()


def test_cooks_who_are_never_told_guess_only_if_it_pays():
    right, wrong = servings(["heuristic"] * 2, **CHANGING, told=False, wrong_soup_cost=10).sum(axis=1)
    assert right > 4 and wrong == pytest.approx(right, rel=0.2)
    assert not servings(["heuristic"] * 2, 4, **CHANGING, told=False, wrong_soup_cost=21).any()
    assert score(["heuristic"] * 2, **CHANGING, told=False, wrong_soup_cost=30, private_orders=0.3) > 50


@pytest.mark.parametrize("lapses", [0, 0.25, 1])
def test_the_simulated_cook_forgets_a_share_of_its_signals_and_says_that_this_is_assumed(lapses):
    team = Team(make_batch("kitchen", 600, seed=0, **PRIVATE), [f"proxy:signal_lapses={lapses}", "idle"])
    team.reset()
    for _ in range(20):
        team.play_turn()
    signal = team.batch.view("notices", 1).signal[:, 0]
    assert np.mean(signal == 0) == pytest.approx(lapses, abs=0.05)
    assert np.array_equal(np.array([0, 12, 3])[signal], team.batch.state.order * (signal > 0))
    assert any("signal_lapses" in caveat and "assumed" in caveat for caveat in team.caveats)


def test_the_trained_cook_reads_the_order_from_a_person_who_never_signals():
    right, wrong = servings(["proxy:signal_lapses=1", "human_aware"], **PRIVATE)[:, 1]
    assert right > 2 and right > 2.5 * wrong


@pytest.mark.parametrize("cook", ["heuristic", "proxy"])
@pytest.mark.parametrize(
    "dials",
    [
        {"view_radius": 1},
        {"view_radius": 1, "layout": "forced_coordination"},
        {"pace": 0.5},
        {"barred": [["window"], ["onion_supply"]]},
        {"barred": [["pot"], ["dish_supply", "onion_supply", "window"]]},
    ],
)
def test_scripted_cooks_work_within_their_limits(cook, dials):
    assert score([cook] * 2, 8, **dials) > 0.2 * score([cook] * 2, 8, layout=dials.get("layout", "cramped_room"))


def test_a_scripted_cook_does_not_act_on_what_it_cannot_see():
    actions = []
    for order, hidden in ((12, codes.NOTHING), (3, codes.SOUP + 3)):
        team = Team(make_batch("kitchen", 8, seed=0, **PRIVATE, view_radius=1), ["idle", "heuristic"])
        team.reset()
        team.batch.state.order[:], team.batch.state.counter[:, team.batch.plan.cell(0, 2)] = order, hidden
        actions.append([team.play_turn() or team.batch.ledger.actions.tolist() for _ in range(3)])
    assert actions[0] == actions[1]

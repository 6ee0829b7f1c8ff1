import copy
import pickle

import numpy as np
import pytest

from hcai_agents.kitchen import errands
from hcai_agents.kitchen.heuristic import HeuristicCook
from hcai_envs import Team, make_batch
from hcai_envs.kitchen.layout_file import CLASSIC_LAYOUTS
from hcai_envs.seeding import uniform
from support.random_layouts import is_solvable, solvable_options

TWINS = ["heuristic", "heuristic"]
THREE_ONIONS = {"ingredients": ["onion"] * 3}


def team_of(names, games=8, first_row=0, **options):
    return Team(make_batch("kitchen", games, seed=0, first_row=first_row, **options), names)


def scores(names, **options):
    return team_of(names, **options).play_episode()


def drawn(picture, **keys):
    return {"grid": picture.split("/"), "start_all_orders": [THREE_ONIONS], **keys}


def trace(team, turns=60, mask=None):
    actions = []
    for _ in range(turns):
        team.play_turn(mask=mask)
        actions.append(team.batch.ledger.actions.copy())
    return np.array(actions)


@pytest.mark.parametrize(("layout", "least"), list(zip(CLASSIC_LAYOUTS, (220, 340, 220, 240, 150), strict=True)))
def test_twins_score_well_on_the_classic_layouts(layout, least):
    assert scores(TWINS, layout=layout).mean() >= least


@pytest.mark.parametrize(
    ("names", "count"),
    [(TWINS, 20), (["heuristic", "idle"], 10), (["heuristic"], 5), (["heuristic"] * 3, 5)],
)
def test_random_solvable_layouts_are_solved(names, count):
    kitchens = solvable_options(0, count, len(names), frozen=[1] if "idle" in names else [])
    assert [options for options in kitchens if not scores(names, games=1, horizon=250, **options)[0]] == []


def test_the_judge_of_layouts_can_say_no():
    assert is_solvable({"layout": drawn("XXXPX/O1X2S/XDXXX")})
    assert not is_solvable({"layout": drawn("XXXPX/O1X2S/XDXXX")}, frozen=[0])
    assert not is_solvable({"layout": drawn("XXXXPX/O1XX2S/XDXXXX")})


@pytest.mark.parametrize(
    "picture",
    [
        pytest.param("XXXXXXXX/O1    2P/XDXXXXSX", id="no overtaking"),
        pytest.param("XXXXXXXXX/O1     2P/XDXX XXSX/XXXXXXXXX", id="one siding"),
        pytest.param("XXXXX/O1X2P/D XXX/XSXXX", id="one hatch, both ways"),
        pytest.param("XXXXXXX/O1X2X3P/D X X S/XXXXXXX", id="relay"),
        pytest.param("XXXXX/O1P2D/XXXSX", id="only the pot is shared"),
    ],
)
@pytest.mark.parametrize("cooking", ["auto", "manual"])
def test_awkward_kitchens_keep_serving(picture, cooking):
    team = team_of(["heuristic"] * sum(map(str.isdigit, picture)), layout=drawn(picture), cooking=cooking)
    team.reset()
    for _ in range(3):
        before = team.batch.ledger.score.copy()
        trace(team, 130)
        assert (team.batch.ledger.score > before).all()


@pytest.mark.parametrize("layout", ["asymmetric_advantages", "counter_circuit_o_1order"])
@pytest.mark.parametrize("partner", ["idle", "random"])
def test_it_cooks_around_a_useless_partner(layout, partner):
    assert scores(["heuristic", partner], layout=layout).mean() >= 60
    assert scores([partner, "heuristic"], layout=layout).mean() >= 60


def test_it_prefers_the_bonus_order():
    mixed = {"ingredients": ["onion", "tomato", "tomato"]}
    layout = drawn("XXPXX/O1  T/XDXSX", start_all_orders=[THREE_ONIONS, mixed], start_bonus_orders=[mixed])
    plain = scores(["heuristic"], layout=layout | {"start_bonus_orders": []})
    assert scores(["heuristic"], layout=layout).min() > 1.5 * plain.max() > 0


@pytest.mark.parametrize("cooking", ["auto", "manual"])
def test_it_gets_rid_of_a_spoilt_pot(cooking):
    spoilt = {"name": "soup", "position": (2, 0), "_ingredients": [{"name": "tomato"}]}
    start = {"players": [{"position": (1, 1)}], "objects": [spoilt], "all_orders": [THREE_ONIONS]}
    assert scores(["heuristic"], layout=drawn("XXPXX/O1  T/XDXSX", start_state=start), cooking=cooking).min() >= 100


def test_another_rule_can_choose_among_the_errands():
    class Whimsical(HeuristicCook):
        def choose(self, turn):
            open_errands = self.errands.possible.copy()
            open_errands[:, errands.PUT_DOWN] = False
            appeal = (1 + self.errands.need) * open_errands
            return np.where(uniform(self.seat.streams, turn.rows) < 0.9, appeal.argmax(axis=1), errands.WAIT)

    assert 0 < scores([Whimsical], seats=1).mean() < scores(["heuristic"], seats=1).mean()


@pytest.mark.parametrize("name", ["heuristic", "proxy"])
def test_a_game_depends_on_no_other_row(name):
    whole, part = (
        team_of([name, "random"], games, first, layout="coordination_ring") for games, first in ((4, 0), (2, 2))
    )
    whole.reset()
    part.reset()
    trace(whole, mask=np.arange(4) < 2)
    assert (trace(whole)[:, 2:] == trace(part)).all()


@pytest.mark.parametrize("name", ["heuristic", "proxy"])
def test_copies_and_reseeded_teams_play_alike(name):
    team = team_of([name, "proxy"], layout="coordination_ring")
    team.reset(seed=3)
    opening = trace(team)
    copies = copy.deepcopy(team), pickle.loads(pickle.dumps(team))
    rest = trace(team)
    assert all((trace(other) == rest).all() for other in copies)
    team.reset(seed=3)
    assert (trace(team) == opening).all()


def test_two_proxies_are_the_two_cooks_of_a_pair():
    team = team_of(["proxy", "proxy"], games=32)
    team.reset()
    first, second = (partner.people() for partner in team.partners.values())
    assert (first // 2 == second // 2).all()
    assert (first != second).all()
    assert np.bincount(first).tolist() == [2] * 16

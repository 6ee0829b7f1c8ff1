import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hcai_agents.kitchen.people import pair_of, recorded_games
from hcai_envs import make_batch
from hcai_envs.kitchen import CLASSIC_LAYOUTS
from support.boards import Board, orders

GALLEY = """
    XPXDX
    O1  S
    XTX2X
    XXXXX"""
HALL = """
    XPXDXX
    O1 2 S
    X3   X
    XXXXXX"""
HATCH = """
    XOXOX
    S1X2P
    XDXXX"""
ONION, TOMATO = "wini", "sini"  # from the galley's first cell into its pot
FETCH_DISH, SERVE = "eeniwwn", "eei"
MANUAL = {"cooking": "manual"}


@pytest.mark.parametrize(
    ("moves", "places"),
    [
        (("e", "e", "e"), [(2, 1), (4, 1), (2, 2)]),
        (("e", "w", "e"), [(1, 1), (3, 1), (1, 2)]),  # one target: the bystander freezes too
        (("s", "e", "n"), [(1, 1), (3, 1), (1, 2)]),  # an exchange
        (("s", "e", "."), [(1, 1), (3, 1), (1, 2)]),  # into someone standing
        (("s", ".", "e"), [(1, 2), (3, 1), (2, 2)]),  # following
        (("w", "e", "s"), [(1, 1), (4, 1), (1, 2)]),  # a wall stops only oneself
    ],
)
def test_movement(moves, places):
    board = Board(HALL).play(*moves)
    assert board.places == places
    assert board.batch.state.facing[0].tolist() == [max("nsew".find(move), 0) for move in moves]


def test_four_cooks_go_round_a_square():
    board = Board(["XPXX", "O12S", "X43X", "XDXX"]).play("e", "s", "w", "n")
    assert board.places == [(2, 1), (2, 2), (1, 2), (1, 1)]


def test_interacts_go_from_the_first_cook_up():
    assert Board(HATCH).play("iei", ".wi").hands == ["nothing", "onion"]
    assert Board(HATCH).play(".ei", "iwi").hands == ["nothing", "nothing"]


def test_nothing_is_swapped_or_returned():
    assert Board(HATCH).play("ieisieini").hands[0] == "dish"


@pytest.mark.parametrize(("wait", "hand"), [(11, "dish"), (12, "soup")])
def test_auto_soup_can_be_taken_20_steps_after_its_third_onion(wait, hand):
    assert Board(GALLEY).play(ONION * 3 + FETCH_DISH + "." * wait + "i").hands[0] == hand


def test_only_the_manual_rule_lets_a_hand_start_a_pot():
    script = ONION + "i" + FETCH_DISH + "." * 20 + "i" + SERVE
    assert Board(GALLEY, MANUAL).play(script).score == 20
    assert Board(GALLEY).play(script).score == 0
    assert Board(GALLEY, MANUAL).play(ONION * 4).batch.state.tick[0, 0] == -1


@pytest.mark.parametrize(
    ("layout", "time", "value"),
    [
        ({}, 20, 20),
        ({"delivery_reward": 7, "cook_time": 3}, 3, 7),
        ({"delivery_reward": 0, "cook_time": 0}, 20, 20),
        ({"onion_value": 5, "tomato_value": 2, "onion_time": 4, "tomato_time": 1}, 9, 12),
        ({"start_all_orders": orders("ooo", "too"), "recipe_values": [1, 2], "recipe_times": [3, 4]}, 4, 2),
        ({"start_all_orders": orders("ooo"), "recipe_times": [3]}, 20, 0),
        ({"start_bonus_orders": orders("oot")}, 20, 40),
        ({"start_bonus_orders": orders("oot"), "order_bonus": 3, "cook_time": 300}, 300, 60),
    ],
)
def test_time_and_value_of_two_onions_and_a_tomato(layout, time, value):
    board = Board(GALLEY, {"observation": "lossless"}, **layout).play(ONION + TOMATO + ONION)
    assert board.seen()["time_left"][1, 0] == time - 1
    board.play(FETCH_DISH + "." * time + "i" + SERVE)
    assert board.step.reward[0].tolist() == [value, value]
    assert board.batch.earned[0].tolist() == [value, 0]
    assert board.hands[0] == "nothing"


def test_shaped_rewards_go_to_the_actor_and_stay_out_of_the_score():
    board = Board(GALLEY, {"shaping": 0.5}).play(ONION * 3 + FETCH_DISH + "." * 20 + "i")
    assert board.shaped.tolist() == [3 * 3 + 3 + 5, 0]
    assert board.step.reward[0].tolist() == [2.5, 0] and board.score == 0


@pytest.mark.parametrize(
    ("options", "script", "shaped"),
    [
        ({}, FETCH_DISH, 0),  # no pot is busy
        ({}, ONION + FETCH_DISH, 3 + 3),
        ({}, ONION + "eeniwni" + "eni", 3 + 3),  # the first dish lies on a counter
        (MANUAL, ONION * 3 + FETCH_DISH, 9),  # a full pot that has not started is not busy
        ({"seats": 1}, ONION + FETCH_DISH, 3),
    ],
)
def test_a_dish_is_rewarded_only_when_needed(options, script, shaped):
    assert Board(GALLEY, options).play(script).shaped[0] == shaped


def test_a_start_state_replaces_the_start_and_the_orders():
    soup = {"name": "soup", "position": [1, 0], "_ingredients": [{"name": "tomato"}]}
    cook = {"position": [2, 1], "orientation": [-1, 0], "held_object": {"name": "onion"}}
    start = {"players": [cook, {"position": [3, 2]}], "objects": [soup], "all_orders": orders("ot")}
    board = Board(GALLEY, MANUAL, start_state=start, start_all_orders=orders("ooo"))
    assert board.play("wnii" + FETCH_DISH + "." * 20 + "i" + SERVE).score == 20


def test_lossless_planes():
    board = Board(GALLEY, {"observation": "lossless", "horizon": 45}).play(ONION + "s")
    assert not board.seen()["closing"].any()
    planes = board.play("i").seen(seat=1)
    assert planes.pop("closing").all() and planes.pop("counter").sum() == 11
    marked = {name: np.argwhere(plane).tolist() for name, plane in planes.items() if plane.any()}
    assert marked == {
        **dict.fromkeys(["self", "self_faces_north"], [[3, 2]]),  # noqa: RUF024
        **dict.fromkeys(["partner", "partner_faces_south", "tomato"], [[1, 1]]),  # noqa: RUF024
        **dict.fromkeys(["pot", "unstarted_onions"], [[1, 0]]),  # noqa: RUF024
        "onion_supply": [[0, 1]],
        "tomato_supply": [[1, 2]],
        "dish_supply": [[3, 0]],
        "window": [[4, 1]],
    }


@given(st.sampled_from(CLASSIC_LAYOUTS), st.integers(0, 2**32), st.sampled_from([0, 1]))
def test_cooks_stay_apart_on_the_floor_and_observations_in_bounds(layout, seed, random_starts):
    options = {"cooking": "manual", "observation": "history", "random_starts": random_starts}
    batch = make_batch("kitchen", 16, seed=seed, layout=layout, **options)
    batch.reset()
    for actions in np.random.default_rng(seed).integers(6, size=(150, 16, 2)):
        batch.advance(actions)
        assert not batch.plan.tile[batch.state.cell].any()
        assert (batch.state.cell[:, 0] != batch.state.cell[:, 1]).all()
    for name, bounds in batch.observations.items():
        assert ((bounds.low <= batch.view(name, 1)) & (batch.view(name, 1) <= bounds.high)).all()


def test_random_starts_stir_their_share_of_games_and_keep_cooks_in_their_rooms():
    plain, stirred = (
        make_batch("kitchen", 2000, seed=0, layout="forced_coordination", random_starts=s) for s in (0, 0.3)
    )
    assert (plain.reset().obs != stirred.reset().obs).any(axis=(1, 2)).mean() == pytest.approx(0.3, abs=0.04)
    assert (stirred.state.cell // stirred.plan.height == [3, 1]).all()


def test_the_history_says_what_both_cooks_have_been_doing():
    seen = Board(GALLEY, {"observation": "history"}).play("ee.", ".n.").seen()
    expected = {
        "self.1_ago.stay": 1,
        "self.3_ago.east": 1,
        "partner.2_ago.north": 1,
        "self.just_after_bump": 1 / 2,
        "self.just_after_move": 1 / 3,
        "partner.long_since_move": 1,
        "partner.keys_lately": 0.1 * 0.9,
    }
    assert {name: seen[name] for name in expected} == pytest.approx(expected)


def test_the_76_human_games_replay_to_their_scores():
    games, points = recorded_games(), dict.fromkeys(CLASSIC_LAYOUTS, 0)
    for game in games:
        *_, batch = game.replay()
        assert batch.finished[0] and batch.ledger.score[0] == game.score
        points[batch.options.layout.name] += game.score
    assert list(points.values()) == [5680, 8960, 4900, 4060, 3660]
    assert (len(games), len(set(map(pair_of, games))), sum(game.rounds for game in games)) == (76, 17, 91_102)

"""Changing orders, private orders, view radius, signals, pace and barred stations."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from hcai_envs import InputError, Team, make_batch
from hcai_envs.kitchen import KitchenOptions, codes
from support.boards import Board, orders
from support.games import random_actions

ONIONS, TOMATOES = codes.recipe_of(3, 0), codes.recipe_of(0, 3)
CHANGING = {"layout": "two_soups", "orders": "changing"}
PRIVATE = CHANGING | {"told": [True, False], "signals": 2}
HALL = ["XSXXXPXX", "O1    2T", "XDXXXXXX"]
SIGNAL1, SIGNAL2 = 6, 7


def hall(**options):
    return Board(HALL, options, start_all_orders=orders("ooo", "ttt"))


def serving(games, **options):
    """In every step, cook 0 serves onion soup. Yields the batch before each."""
    batch = make_batch("kitchen", games, seed=3, **CHANGING, start_cells=[(4, 2), (1, 1)], **options)
    batch.reset()
    batch.step(np.tile([codes.SOUTH, codes.STAY], (games, 1)))
    for _ in range(20):
        batch.state.held[:, 0] = codes.SOUP + ONIONS
        yield batch
        batch.step(np.tile([codes.INTERACT, codes.STAY], (games, 1)))


def test_only_the_order_pays_and_any_soup_brings_an_independent_new_one():
    seen = [(batch.state.order.copy(), batch.ledger.score.copy()) for batch in serving(200, wrong_soup_cost=7)]
    called, scores = map(np.array, zip(*seen, strict=True))
    assert np.array_equal(np.diff(scores, axis=0), np.where(called[:-1] == ONIONS, 20, -7))
    pairs = np.unique(called[:-1].astype(int) * 100 + called[1:], return_counts=True)[1]
    assert len(pairs) == 4 and stats.chisquare(pairs).pvalue > 0.01


@pytest.mark.parametrize("share", [0, 0.3, 1])
def test_a_share_of_the_same_orders_is_kept_from_the_other_cook(share):
    missed = []
    for batch, usual in zip(serving(200, told=[True, False], private_orders=share), serving(200), strict=True):
        first, second = (batch.view("notices", seat) for seat in range(2))
        assert np.array_equal(first.told, usual.state.order)
        assert np.array_equal(second.told, np.where(first.private, 0, first.told))
        missed.append(first.private)
    assert np.mean(missed) == pytest.approx(share, abs=0.02)


def test_a_signal_takes_a_step_is_heard_afar_and_lasts_until_a_soup_is_served():
    board = hall(orders="changing", told=[True, False], signals=2, view_radius=1)
    batch = board.batch
    board.step = batch.step([[SIGNAL2, codes.STAY]])
    assert board.places == [(1, 1), (6, 1)]
    assert board.play("..").seen(1)["partner.signal2"] == board.seen(0)["self.signal2"] == 1
    assert batch.view("state", 1).order[0] == TOMATOES and not batch.view("notices", 1).told[0]
    batch.state.held[0, 0] = codes.SOUP + TOMATOES
    assert board.play("i").seen(1)["partner.signal2"] == batch.view("state", 1).order[0] == 0


def test_the_signal_of_a_cook_who_was_not_told_names_no_order():
    batch = hall(orders="changing", told=False, signals=2).batch
    batch.step([[SIGNAL1, SIGNAL2]])
    assert batch.view("state", 0).order[0] == batch.view("state", 1).order[0] == 0


@pytest.mark.parametrize("pace", [0.1, 1 / 3, 0.5, 0.75, 0.9])
def test_a_slow_cook_acts_in_its_share_of_steps_and_the_mask_says_when(pace):
    board, moves = hall(pace=[pace, 1]), 0
    for _ in range(180):
        before, allowed = board.places[0], board.batch.action_mask(0)[0].copy()
        assert allowed[codes.STAY] and board.seen(0)["self.resting"] != allowed[codes.EAST]
        board.play("e" if before == (1, 1) else "w")
        assert (board.places[0] != before) == allowed[codes.EAST]
        assert board.batch.action_mask(1).all()
        moves += board.places[0] != before
    assert moves == pytest.approx(180 * pace, abs=1)


def test_a_barred_station_does_nothing_for_that_cook_only():
    assert hall(barred=[["onion_supply"], []]).play("wi", "ei").hands == ["nothing", "tomato"]
    board = hall(barred=[["tomato_supply"], ["onion_supply", "tomato_supply"]]).play("wi", "ei")
    assert board.hands == ["onion", "nothing"]
    assert board.seen(1)["self.barred_onion_supply"] == board.seen(0)["partner.barred_onion_supply"] == 1


def test_a_cook_remembers_what_it_saw_and_knows_that_pots_cook_on():
    board = hall(view_radius=[1, None])
    true, seen = board.batch.state, board.batch.view("state", 0)
    true.pot[0], true.tick[0] = ONIONS, 0
    assert board.play("ee") and seen.pot[0, 0] == 0
    assert board.play("e") and (seen.pot[0, 0], seen.tick[0, 0]) == (ONIONS, 3)
    board.play("www")
    true.pot[0], true.tick[0] = 0, codes.NOT_STARTED
    assert board.play(".") and (seen.pot[0, 0], seen.tick[0, 0]) == (ONIONS, 7)
    assert board.batch.view("state", 1).pot[0, 0] == 0


@settings(max_examples=10)
@given(radius=st.integers(1, 3), cooks=st.integers(2, 4), seed=st.integers(0, 999))
def test_a_cook_sees_its_square_truly_and_supposes_the_others_outside_it(radius, cooks, seed):
    layout = {"grid": ["XXPXXXXX", "O1  X 2S", "X   X  X", "X3 4X  P", "XXDXXXXX"]}
    batch = make_batch("kitchen", 8, seed=seed, layout=layout, seats=cooks, view_radius=radius, random_starts=0.5)
    batch.reset()
    for actions in random_actions(batch, 30, seed):
        batch.step(actions)
        true, seen, in_view = batch.state, batch.view("state", 0), batch.view("notices", 0).in_view

        def near(cells, here=true.cell[:, :1]):
            return np.maximum(abs(cells // 5 - here // 5), abs(cells % 5 - here % 5)) <= radius

        assert np.array_equal(in_view, near(true.cell)) and np.array_equal(in_view, near(seen.cell))
        assert np.array_equal(seen.cell[in_view], true.cell[in_view])
        assert (seen.counter == true.counter)[near(np.arange(40))].all()
        assert not batch.plan.tile[seen.cell].any() and np.diff(np.sort(seen.cell)).all()


@pytest.mark.parametrize("name", ["features", "lossless", "history", "egocentric"])
def test_dials_that_hide_nothing_only_add_entries(name):
    usual = make_batch("kitchen", 8, seed=0, observation=name, random_starts=0.5)
    dialled = make_batch("kitchen", 8, seed=0, observation=name, random_starts=0.5, view_radius=32, signals=1)
    names = dialled.observations[name].names
    kept = [names.index(one) for one in usual.observations[name].names]
    assert np.array_equal(usual.reset().obs, dialled.reset().obs[..., kept])
    for actions in random_actions(dialled, 40):
        step = dialled.step(actions)
        assert np.array_equal(usual.step(np.where(actions == SIGNAL1, codes.STAY, actions)).obs, step.obs[..., kept])
        assert (step.obs <= dialled.observations[name].high).all()


def test_dials_that_are_off_leave_no_trace():
    off = KitchenOptions(told=[True, True], pace=1, barred=[[], []], view_radius=[None, None], signals=0)
    assert off.model_dump_json() == KitchenOptions().model_dump_json() and off.dials() == {}
    assert "told" not in off.model_dump() and make_batch("kitchen", 1, **dict(off)).action_mask(0) is None


def test_names_may_be_given_with_commas():
    assert KitchenOptions(barred="window, pot").barred == (("pot", "window"),)


def test_a_seat_takes_its_dials_with_it():
    options = KitchenOptions.parse(PRIVATE | {"pace": [1, 0.5], "barred": [[], "pot"]})
    assert options.reseated([1, 0]).dials() == options.dials() | {
        "told": [False, True],
        "pace": [0.5, 1],
        "barred": [["pot"], []],
    }
    assert options.solo(1).dials() == options.dials() | {"told": [False], "pace": [0.5], "barred": [["pot"]]}
    assert KitchenOptions.parse(options.model_dump(mode="json")).game() == options.game()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"told": [True, False]}, 'told is for orders that change. Add orders="changing"'),
        ({"orders": "changing"}, "two or more.*two_soups"),
        ({"orders": "changing", "layout": {"grid": ["XPXX", "O1 S", "XDXX"]}}, "two or more"),
        (CHANGING | {"told": [0]}, "told.*boolean"),
        ({"pace": [1, 0.5, 1]}, "pace has 3 values for 2 seat"),
        ({"pace": 0}, "pace.*greater"),
        ({"view_radius": True}, "view_radius takes numbers"),
        ({"view_radius": {"ai": 2}}, "Roles are for studies"),
        ({"barred": "windows"}, "window"),
        ({"signals": 5}, "signals.*less"),
    ],
)
def test_a_mistake_is_named(options, message):
    with pytest.raises(InputError, match=message):
        make_batch("kitchen", 1, **options)


def test_no_shaped_reward_tells_of_a_pot_that_is_out_of_view():
    for radius, hint in ((None, 3), (1, 0)):
        board = hall(view_radius=radius)
        board.batch.state.pot[0], board.batch.state.tick[0] = ONIONS, 0
        assert board.play("si").hands[0] == "dish" and board.shaped[0] == hint


@pytest.mark.parametrize(
    ("team", "told", "message"),
    [
        (["idle", "human_aware"], False, "None is shipped"),
        (["idle", "selfplay"], [True, False], "None is shipped"),
        (["human_aware", "idle"], [False, True], "plays only seat 1"),
    ],
)
def test_a_network_refuses_a_game_in_which_others_are_told(team, told, message):
    with pytest.raises(InputError, match=message):
        Team(make_batch("kitchen", 1, **PRIVATE | {"told": told}), team)


def test_a_network_refuses_a_game_with_dials_that_it_was_not_trained_for():
    for name in ("selfplay", "selfplay:general=true"):
        with pytest.raises(InputError, match=r"hcai train kitchen .*view_radius"):
            Team(make_batch("kitchen", 1, view_radius=2), [name, "idle"])

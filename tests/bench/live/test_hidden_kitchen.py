"""What a kitchen's dials hide from a seat changes nothing that the seat is given."""

import copy
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hcai_bench.kitchen.screens import KitchenControls
from hcai_bench.live.game import Person
from hcai_bench.live.screens import Reply
from hcai_bench.web.pictures import Pictures
from hcai_envs import InputError, make_batch
from hcai_envs.kitchen import codes
from support.games import random_actions
from support.live import playing, settled

PICTURES = Pictures()
SOUPS = [codes.recipe_of(3, 0), codes.recipe_of(0, 3)]
UNTOLD = {"orders": "changing", "told": [False, True]}
DIALS = {
    "told": UNTOLD,
    "private_orders": UNTOLD | {"private_orders": 0.5, "wrong_soup_cost": 5},
    "signals": UNTOLD | {"signals": 2},
    "view_radius": {"view_radius": [1, None]},
    "pace": {"pace": [1, 0.25]},
    "barred": {"barred": [["pot"], ["window"]], "view_radius": 2},
    "all": UNTOLD | {"signals": 1, "view_radius": 1, "pace": 0.5, "barred": "dish_supply"},
}


def given_to_first_seat(batch, controls):
    controls.stepped()
    views = {name: batch.view(name, 0) for name in (*batch.observations, "state", "notices")}
    said = controls.goal(), controls.keys(), controls.can_act(), json.dumps(PICTURES.encode(controls.view().picture))
    return views, batch.action_mask(0), batch.situation(0), batch.text(), batch.picture().tobytes(), said


def scramble(batch, radius, knows_order, chance):
    """All that is beyond the radius, an order that it does not know, the other's rest, and the orders to come."""
    plan, state = batch.plan, batch.state
    x, y = np.divmod(np.arange(len(plan.tile)), plan.height)
    far = np.maximum(abs(x - x[state.cell[0, 0]]), abs(y - y[state.cell[0, 0]])) > radius
    counters, pots = plan.counter_cells[far[plan.counter_cells]], far[plan.pot_cells]
    state.counter[0, counters] = chance.integers(codes.SOUP, size=len(counters))
    state.pot[0, pots], state.tick[0, pots] = chance.choice(SOUPS), chance.integers(10)
    if far[state.cell[0, 1]]:
        state.cell[0, 1] = chance.choice(np.flatnonzero(far & (plan.tile == codes.FLOOR)))
        state.facing[0, 1], state.held[0, 1] = chance.integers(4, size=2)
    if batch.options.changing_orders and not knows_order:
        state.order[0] = sum(SOUPS) - state.order[0]
    batch.service.rest[0, 1] = chance.uniform(0, 3)
    batch.streams[:] = chance.integers(2**62)
    return far[state.cell[0, 1]]


def compare_twins(dials, seed, radius=None, knows_order=None):
    chance = np.random.default_rng(seed)
    batch = make_batch("kitchen", 1, seed=seed, layout="two_soups", observation="history", random_starts=1, **dials)
    batch.reset()
    for actions in random_actions(batch, seed % 12, seed):
        batch.advance(actions)
    twin = copy.deepcopy(batch)
    controls = [KitchenControls(one, 0) for one in (batch, twin)]
    radius = radius or batch.options.of_seat("view_radius", 0) or 99
    is_far = scramble(twin, radius, not batch.service.private[0] if knows_order is None else knows_order, chance)
    walls = [way for way in range(4) if twin.plan.tile[twin.state.cell[0, 1] + twin.plan.offset[way]]]
    batch.advance([[codes.STAY, codes.STAY]])
    twin.advance([[codes.STAY, walls[0] if is_far else codes.STAY]])  # out of view, it also acts otherwise
    np.testing.assert_equal(*map(given_to_first_seat, (batch, twin), controls))


@pytest.mark.parametrize("dials", DIALS.values(), ids=DIALS)
@settings(max_examples=8)
@given(seed=st.integers(0, 10_000))
def test_nothing_depends_on_what_is_hidden(dials, seed):
    compare_twins(dials, seed)


@pytest.mark.parametrize(
    ("dials", "shown"), [({"view_radius": 4}, {"radius": 1}), ({"orders": "changing"}, {"knows_order": False})]
)
def test_the_same_changes_show_where_they_are_not_hidden(dials, shown):
    with pytest.raises(AssertionError):
        compare_twins(dials, 0, **shown)


@pytest.mark.parametrize("dials", [UNTOLD, {"view_radius": 2}])
def test_cooks_who_see_different_things_do_not_share_a_screen(dials):
    batch = make_batch("kitchen", 1, layout="two_soups", **dials)
    with pytest.raises(InputError, match="cannot share a screen"):
        KitchenControls(batch, 0, {0: "a", 1: "b"})


def test_keys_wait_while_a_slow_cook_rests(tmp_path):
    with playing(tmp_path / "game", "kitchen", {"pace": 0.5, "signals": 2}, [Person("p"), "idle"]) as machine:
        (screen,) = settled(machine)
        assert screen.takes_keys and dict(screen.bindings)["2"] == codes.INTERACT + 2
        machine.step({"p": Reply(screen=screen.number, value=codes.EAST, ms=1)})
        assert not machine.screen("p").takes_keys
        machine.step({})
        assert machine.screen("p").takes_keys

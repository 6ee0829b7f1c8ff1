import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hcai_envs import Team, make_batch
from hcai_envs.kitchen import codes, generate_layouts
from hcai_envs.kitchen.egocentric import EGOCENTRIC_NAMES
from hcai_envs.kitchen.grid import start_cells

ABSOLUTE = ("x", "y", "faces_north", "faces_south", "faces_east", "faces_west")
RELATIVE = [name not in ABSOLUTE for name in EGOCENTRIC_NAMES]


def kitchen(grid, *orders, **options):
    layout = {"grid": grid.split("/"), "start_all_orders": [{"ingredients": order.split()} for order in orders]}
    batch = make_batch("kitchen", 1, layout=layout, observation="egocentric", **options)
    batch.reset()
    return batch


def seen(batch, *actions):
    for action in actions:
        batch.step([[codes.ACTION_NAMES.index(action), *[codes.STAY] * (batch.seats - 1)]])
    return dict(zip(EGOCENTRIC_NAMES, batch.observe()[0, 0].tolist(), strict=True))


def turned_clockwise(layout):
    grid = ["".join(column) for column in zip(*layout["grid"][::-1], strict=True)]
    players = [{"position": cell, "orientation": (1, 0)} for cell in start_cells(tuple(grid))]
    return layout | {"grid": grid, "start_state": {"players": players, "all_orders": layout["start_all_orders"]}}


def with_ingredients_exchanged(layout):
    orders = json.dumps(layout["start_all_orders"]).replace("onion", "@").replace("tomato", "onion")
    grid = [row.translate(str.maketrans("OT", "TO")) for row in layout["grid"]]
    return layout | {"grid": grid, "start_all_orders": json.loads(orders.replace("@", "tomato"))}


@pytest.mark.parametrize("change", [turned_clockwise, with_ingredients_exchanged])
@settings(max_examples=15, deadline=None, derandomize=True)
@given(seed=st.integers(0, 10**6), cooks=st.integers(1, 4))
def test_the_same_choices_give_the_same_sights_in_a_changed_kitchen(change, seed, cooks):
    layout = generate_layouts(1, seed, cooks)[0]["layout"]
    layout |= {"start_all_orders": layout["start_all_orders"][:1], "recipe_values": [20]}
    first, second = (
        make_batch("kitchen", 4, seed=0, layout=one, observation="egocentric") for one in (layout, change(layout))
    )
    team, space = Team(first, ["heuristic"] * cooks), first.observations["egocentric"]
    events, unspoilt = first.count_events(), np.ones(4, bool)  # a spoilt pot is always filled up with onions
    team.reset()
    second.reset()
    for _ in range(60):
        before, other = first.observe().copy(), second.observe()
        assert np.array_equal(before[unspoilt][..., RELATIVE], other[unspoilt][..., RELATIVE])
        assert ((space.low <= before) & (before <= space.high)).all()
        team.play_turn()
        unspoilt &= ~events[..., -1].any(axis=1)
        choices = (space.turned(before[:, :, None], np.arange(6)) == first.ledger.actions[..., None]).argmax(axis=2)
        second.advance(space.turned(other, choices))
    assert np.array_equal(first.ledger.score, second.ledger.score)


def test_choices_are_relative_to_the_facing():
    batch = kitchen("XXPXX/O 1 S/XXDXX")
    seen(batch, "west")
    turned = batch.observations["egocentric"].turned(batch.observe()[0, 0], np.arange(6))
    assert [codes.ACTION_NAMES[action] for action in turned] == ["west", "east", "north", "south", "stay", "interact"]


def test_it_follows_the_order():
    batch = kitchen("XPX/O1T/D S/XXX", "onion tomato", cooking="manual")
    assert [seen(batch)[f"wanted_supply.{way}"] for way in ("left", "right")] == [1, 1]
    after_onion = seen(batch, "west", "interact", "north", "interact")
    assert [after_onion[f"wanted_supply.{way}"] for way in ("left", "right")] == [0, 1]
    assert (after_onion["self.would_start"], after_onion["self.would_spoil"], after_onion["full_pot.near"]) == (1, 1, 0)
    with_second_onion = seen(batch, "west", "interact", "north")
    assert [with_second_onion[name] for name in ("self.load_is_wanted", "self.would_spoil", "open_pot.near")] == [
        0,
        1,
        0,
    ]


def test_only_a_counter_between_the_rooms_is_a_hatch():
    sight = seen(kitchen("XXXXXXX/O X1X P/X   X2S/XDXXXXX", "onion onion onion"))
    assert (sight["empty_hatch.right"], sight["empty_hatch.left"], sight["empty_counter.near"]) == (1, 0, 1)
    assert (sight["empty_pot.near"], sight["empty_pot.lead"]) == (0, -1)


def test_events_add_up_to_what_happened():
    options = generate_layouts(1, 3)[0]
    team = Team(make_batch("kitchen", 20, seed=0, **options), ["heuristic", "random"])
    events, totals, stays = team.batch.count_events(), 0, 0
    team.reset()
    for _ in range(400):
        team.play_turn()
        totals, stays = totals + events, stays + (team.batch.ledger.actions == codes.STAY)
    count = dict(zip(team.batch.event_names, totals.transpose(2, 0, 1), strict=True))
    taken = count["pick_up"] + count["take_ingredient"] + count["take_dish"]
    assert np.array_equal(taken - count["put_down"] - count["fill"] - count["serve"], team.batch.state.held != 0)
    assert np.array_equal(count["stay"], stays) and count["serve"].sum() > 0


@pytest.mark.parametrize(
    ("actions", "spoiled"),
    [
        ("west interact north interact east interact north interact interact", []),
        ("west interact north interact interact", [4]),
        ("west interact north interact west interact north interact interact", [7]),
    ],
)
def test_a_pot_is_spoiled_once(actions, spoiled):
    batch = kitchen("XPX/O1T/D S/XXX", "onion tomato", cooking="manual")
    events = batch.count_events()
    assert [step for step, action in enumerate(actions.split()) if seen(batch, action) and events[0, 0, -1]] == spoiled

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hcai_envs import make_batch
from hcai_envs.kitchen import CLASSIC_LAYOUTS, codes
from hcai_envs.kitchen.features import FEATURE_NAMES
from support.boards import Board

WAYS = codes.ACTION_NAMES[:4]
BUSY = ["XXPXPXX", "O 1   T", "X  X  D", "D  2  O", "XXSXTXX"]


def steps_to_face(plan, cell, facing, targets, blocked):
    """An oracle: breadth first over (cell, facing)."""
    poses, seen = {(cell, facing)}, set()
    for steps in range(200):
        if any(cell + plan.offset[facing] in targets for cell, facing in poses):
            return steps
        seen |= poses
        poses = {moved(plan, cell, way, blocked) for cell, _ in poses for way in range(4)} - seen
    return None


def moved(plan, cell, way, blocked):
    ahead = cell + plan.offset[way]
    return (ahead if plan.tile[ahead] == codes.FLOOR and ahead not in blocked else cell), way


@given(
    st.sampled_from([*CLASSIC_LAYOUTS, {"grid": BUSY}, {"grid": ["XPXXXX", "O1 3 S", "X 4X2X", "XXDXXX"]}]),
    st.integers(0, 999),
)
def test_routes_equal_a_search_over_poses(layout, seed):
    batch = make_batch("kitchen", 4, layout=layout)
    batch.reset()
    for actions in np.random.default_rng(seed).integers(6, size=(40, 4, batch.seats)):
        observations = batch.step(actions).obs
    plan, state = batch.plan, batch.state
    for game in range(4):
        seen = dict(zip(FEATURE_NAMES, observations[game, 0], strict=True))
        cell, *others = state.cell[game].tolist()
        goals = {
            "window": plan.tile == codes.WINDOW,
            "onion_supply": plan.tile == codes.ONION_SUPPLY,
            "counter_onion": state.counter[game] == codes.ONION,
            "empty_counter": (plan.tile == codes.COUNTER) & (state.counter[game] == codes.NOTHING),
        }
        for goal, cells in goals.items():
            targets = set(np.flatnonzero(cells))
            for prefix, blocked in ((f"{goal}.", []), (f"{goal}.around_", others)):
                steps = steps_to_face(plan, cell, state.facing[game, 0], targets, blocked)
                assert seen[prefix + "near"] == pytest.approx(0 if steps is None else 1 / (1 + steps))
                for way, name in enumerate(WAYS):
                    after = steps_to_face(plan, *moved(plan, cell, way, blocked), targets, blocked)
                    assert seen[prefix + name] == (bool(steps) and after == steps - 1)


def test_every_feature_changes_in_play():
    batch = make_batch("kitchen", 256, layout={"grid": BUSY, "cook_time": 5}, cooking="manual", horizon=500)
    lowest = batch.reset().obs.min(axis=(0, 1))
    highest = lowest.copy()
    for actions in np.random.default_rng(0).integers(6, size=(500, 256, 2)):
        seen = batch.step(actions).obs
        lowest, highest = np.minimum(lowest, seen.min(axis=(0, 1))), np.maximum(highest, seen.max(axis=(0, 1)))
    constant = {name for name, low, high in zip(FEATURE_NAMES, lowest, highest, strict=True) if low == high}
    absent_from_this_grid = {"north.onion_supply", "north.tomato_supply", "north.dish_supply", "north.window"}
    absent_from_this_grid |= {"south.pot", "south.onion_supply", "south.dish_supply", "east.pot", "east.window"}
    absent_from_this_grid |= {"west.pot", "west.tomato_supply", "west.window"}
    absent_from_this_grid |= {
        "window.north",
        *(f"{pot}_pot.south" for pot in ("empty", "unstarted", "cooking", "ready")),
    }
    assert constant == absent_from_this_grid


def test_features_say_what_their_names_say():
    seen = Board(BUSY).play("wwien" + "iwwien", "e").seen()
    expected = {
        "self.holds_onion": 1,
        "self.faces_north": 1,
        "self.would_fill": 1,
        "self.x": 2 / 6,
        "partner.holds_nothing": 1,
        "partner.faces_east": 1,
        "partner.dx": 2 / 6,
        "partner.dy": 2 / 4,
        "ahead.pot": 1,
        "east.floor": 1,
        "pot0.onions": 1 / 3,
        "pot1.onions": 0,
        "pots.unstarted": 0.5,
        "unstarted_pot.near": 1,
        "ready_pot.near": 0,
        "tomato_supply.partner_near": 1 / 2,
        "empty_hatch.near": 1 / 3,
    }
    assert {name: seen[name] for name in expected} == pytest.approx(expected)


def test_a_lone_cook_has_the_same_features_with_no_partner():
    seen = Board(BUSY, {"seats": 1}).seen()
    assert len(seen) == len(FEATURE_NAMES)
    assert not any(value for name, value in seen.items() if "partner" in name)

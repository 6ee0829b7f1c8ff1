"""The picture and the text show everything in a game, and nothing else."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from hcai_envs import make_batch
from hcai_envs.drawing import Surface, to_array
from hcai_envs.errors import InputError
from hcai_envs.kitchen import codes
from hcai_envs.kitchen.layout import ALL_RECIPES
from hcai_envs.kitchen.render import draw

GRID = ["XOPTXX", "D1 2 S", "X3 4 X", "XXXXXX"]
LARGEST = ["XOPTDSXX" * 4, "X1234" + " " * 26 + "X", *["X" + " " * 30 + "X"] * 29, "X" * 32]
ITEMS = [codes.ONION, codes.TOMATO, codes.DISH, *(codes.SOUP + recipe for recipe in ALL_RECIPES)]
ONION_SOUP = {"ingredients": ["onion"] * 3}


def kitchen(games=1, grid=GRID, horizon=400, **layout):
    batch = make_batch("kitchen", games, layout={"grid": grid, **layout}, cooking="manual", horizon=horizon)
    batch.reset()
    return batch


def drawn(batch, size=(640, 480), fraction=1.0, **live):
    surface = Surface(size)
    draw(surface, batch.scene()._replace(**live), fraction)
    return to_array(surface)


def assert_all_look_different(games):
    looks = [(hash(batch.picture(row).tobytes()), batch.text(row)) for batch, row in games]
    pictures, texts = map(set, zip(*looks, strict=True))
    assert len(pictures) == len(texts) == len(games) > 1


def test_every_change_of_state_shows():
    plan = kitchen().plan
    changes = [{}, {"score": 20}, {"round": 1}]
    changes += [{"cell": (cook, plan.cell(2, 1))} for cook in range(4)]
    changes += [{"facing": (cook, facing)} for cook in range(4) for facing in (1, 2, 3)]
    changes += [{"held": (0, item), "facing": (0, facing)} for item in ITEMS for facing in range(4)]
    changes += [{"counter": (plan.cell(x, 3), item)} for item in ITEMS for x in (1, 2)]
    changes += [{"pot": (0, recipe), "tick": (0, tick)} for recipe in ALL_RECIPES for tick in (-1, 0, 20)]
    changes += [{"pot": (0, 12), "tick": (0, tick)} for tick in range(1, 20)]
    batch = kitchen(len(changes))
    for row, change in enumerate(changes):
        for field, value in change.items():
            if field in batch.state._fields:
                getattr(batch.state, field)[row, value[0]] = value[1]
            else:
                getattr(batch.ledger, field)[row] = value
    assert_all_look_different([(batch, row) for row in range(batch.games)])


def test_every_tile_and_order_shows():
    batches = [kitchen(grid=[*GRID[:3], f"X{letter}XXXX"]) for letter in "XPOTDS"]
    batches += [
        kitchen(horizon=500),
        kitchen(delivery_reward=2.5),
        kitchen(start_all_orders=[ONION_SOUP]),
        kitchen(start_all_orders=[{"ingredients": ["onion", "onion", "tomato"]}]),
        *(kitchen(start_bonus_orders=[ONION_SOUP], order_bonus=bonus) for bonus in (1, 2, float("inf"))),
    ]
    assert_all_look_different([(batch, 0) for batch in batches])


def test_text_is_an_aligned_board():
    batch = kitchen(grid=["XOPTX", "D1 2S", "XXXXX"], start_all_orders=[ONION_SOUP], start_bonus_orders=[ONION_SOUP])
    batch.state.facing[0] = codes.EAST, codes.SOUTH
    batch.state.held[0] = codes.DISH, codes.SOUP + codes.recipe_of(1, 2)
    batch.state.counter[0, batch.plan.cell(2, 2)] = codes.ONION
    batch.state.pot[0], batch.state.tick[0] = codes.recipe_of(2, 0), 8
    assert batch.text().splitlines() == [
        "Score 0   Step 0 of 400",
        "Orders (o onion, t tomato): (ooo) 40 bonus",
        "#######  ONIONS  [oo_]   TOMATO #######",
        "####### ####### 12 left ####### #######",
        " DISHES   1 >      .      2 v    SERVE ",
        "#######   dish           (ott)  #######",
        "####### ####### ####### ####### #######",
        "####### #######  onion  ####### #######",
    ]


@pytest.mark.parametrize("grid", [GRID, LARGEST])
def test_pictures_are_fresh_arrays_that_depend_on_the_game_alone(grid):
    batch = kitchen(3, grid)
    first, again = batch.picture(0), batch.picture(2)
    assert first.dtype == np.uint8 and first.shape[2] == 3 and first.flags.writeable
    assert first.shape[0] % 16 == first.shape[1] % 16 == 0
    assert np.array_equal(first, again) and not np.shares_memory(first, again)


@given(st.integers(1, 700), st.integers(1, 700), st.sampled_from([GRID, LARGEST]))
@example(1, 1, LARGEST)
@example(1920, 1080, GRID)
def test_drawing_covers_a_surface_of_any_size(width, height, grid):
    batch = kitchen(grid=grid)
    batch.state.pot[0], batch.state.tick[0], batch.state.held[0] = 9, 5, ITEMS[:4]
    used = Surface((width, height))
    used.fill((255, 0, 255))
    draw(used, batch.scene()._replace(you=1))
    assert np.array_equal(to_array(used), drawn(batch, (width, height), you=1))


def test_cooks_slide_from_their_previous_cells():
    batch = kitchen()
    batch.state.facing[0, 0] = codes.EAST
    before, previous = drawn(batch), tuple(cook.position for cook in batch.scene().cooks)
    batch.state.cell[0, 0] = batch.plan.cell(2, 1)
    start, middle, end = (drawn(batch, previous=previous, fraction=fraction) for fraction in (0, 0.5, 1))
    assert np.array_equal(start, before) and np.array_equal(end, drawn(batch))
    assert not np.array_equal(middle, start) and not np.array_equal(middle, end)


def test_any_seat_can_be_marked():
    batch = kitchen()
    assert len({drawn(batch, you=you).tobytes() for you in (None, 0, 1, 2, 3)}) == 5


@pytest.mark.parametrize("mode", ["picture", "text"])
def test_a_game_that_does_not_exist_is_refused(mode):
    with pytest.raises(InputError, match="row"):
        getattr(kitchen(2), mode)(2)
    with pytest.raises(InputError, match="reset"):
        getattr(make_batch("kitchen", 1), mode)()


HEADLESS = """
import sys
import hcai_envs

batch = hcai_envs.make_batch("kitchen", 1)
batch.restart()
assert "Score" in batch.text() and "pygame" not in sys.modules
assert batch.picture().std() > 20

import pygame

assert not pygame.display.get_init() and not pygame.mixer.get_init()
for restart in (False, True):
    before = batch.picture()
    pygame.quit()
    if restart:
        pygame.font.init()
    batch.ledger.score[0] += 20
    assert (batch.picture() != before).any()
"""


def test_drawing_needs_no_display_prints_nothing_and_survives_quit():
    run = subprocess.run([sys.executable, "-c", HEADLESS], env={}, capture_output=True, text=True)
    assert (run.returncode, run.stdout, run.stderr) == (0, "", "")

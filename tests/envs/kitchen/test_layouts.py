import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hcai_envs import InputError, make_batch
from hcai_envs.kitchen import load_layout
from support.boards import orders

FILE = '''{
    "grid":  """XXPXX
                O  2O
                X1  X
                XDXSX""",  # a comment
    "start_all_orders": [{"ingredients": ["onion", "onion", "onion"]},],
    "rew_shaping_params": None,
    "num_items_for_soup": 3, "start_order_list": None, "author": "anyone",
}'''
GRID = ["XXPXX", "O  2O", "X1  X", "XDXSX"]


def load(tmp_path, content):
    (path := tmp_path / "cramped_room.layout").write_bytes(content.encode() if isinstance(content, str) else content)
    return load_layout(path)


@pytest.mark.parametrize(
    "text", [FILE, "\ufeff" + FILE.replace("\n", "\r\n"), "\n\n  " + FILE + "\n\n", FILE.replace("    ", "\t")]
)
def test_a_file_loads_however_it_was_saved(tmp_path, text):
    assert load(tmp_path, text) == load_layout("cramped_room")


def test_an_infinite_bonus_loads(tmp_path):
    assert load(tmp_path, FILE.replace('"author": "anyone"', '"order_bonus": float("inf")')).order_bonus == math.inf


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"grid": open("made", "w")}', "Line 1 has code"),
        (FILE[:-1], "never closed"),
        (FILE.replace("None", "null"), "capital"),
        (FILE.replace("author", "cook_tme"), "Did you mean 'cook_time'"),
        ("[1]", "one dictionary"),
        ("", "one dictionary"),
        ("{}", "grid is missing"),
        pytest.param("[" * 9000, "dictionary", id="deep"),
        pytest.param("-" * 90_000 + "1", "dictionary", id="long chain"),
        pytest.param(" " * 300_000, "larger than", id="large"),
    ],
)
def test_bad_files_are_named(tmp_path, content, message):
    with pytest.raises(InputError, match=f"cramped_room.layout: .*{message}"):
        load(tmp_path, content)


@pytest.mark.parametrize(
    ("layout", "message"),
    [
        ({"grid": ["XXPXX", "O 1O", "XDXSX"]}, "ragged: row 2"),
        ({"grid": ["XXP X", "O 1 O", "XDXSX"]}, "not closed: row 1, column 4"),
        ({"grid": ["XXPXX", "O 1 o", "XDXSX"]}, "'o' at row 2, column 5. Did you mean 'O'"),
        ({"grid": ["XXPXX", "O1 3O", "XDXSX"]}, "found 1, 3"),
        ({"grid": ["XXPXXXX", "O12345O", "XDXSXXX"]}, "1 to 4 cooks"),
        ({"grid": ["XXXXX", "O 1 O", "XDXSX"]}, "no pot"),
        ({"grid": ["X" * 33] * 3}, "largest is 32 x 32"),
        ({"start_all_orders": orders("oot", "too")}, "listed twice"),
        ({"start_all_orders": orders("ooo"), "start_bonus_orders": orders("ttt")}, "not an order"),
        ({"start_all_orders": orders("oooo")}, "at most 3"),
        ({"start_all_orders": [{"ingredients": ["onions"]}]}, "Did you mean 'onion'"),
        ({"start_all_orders": orders("oo")}, 'cooking="manual"'),
        ({"onion_value": 2}, "both onion_value and tomato_value"),
        ({"cook_time": 2, "onion_time": 1, "tomato_time": 1}, "Keep one"),
        ({"recipe_values": [1]}, "one entry for each"),
        ({"cook_time": -1}, "cook_time"),
        ({"start_state": {"players": [{"position": [1, 1]}, {"position": [9, 1]}]}}, "outside"),
        ({"start_state": {"players": [{"position": [1, 1]}]}}, "1 players and the grid 2"),
    ],
)
def test_bad_layouts_are_named(layout, message):
    with pytest.raises(InputError, match=message):
        make_batch("kitchen", 1, layout={"grid": GRID} | layout)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"layout": "cramped"}, "Did you mean 'cramped_room'"),
        ({"layout": "counter_circuit"}, "Did you mean 'counter_circuit_o_1order'"),
        ({"layout": "absent.layout"}, "No such file"),
        ({"seats": 3}, "marks 2 cooks"),
        ({"start_cells": [[1, 1], [1, 1]]}, "Two cooks"),
        ({"start_cells": [[1, 1], [-1, 1]]}, "outside"),
        ({"start_cells": [[1, 1], [0, 0]]}, "not floor"),
        ({"start_cells": [[1, 1]]}, "each of the 2"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(InputError, match=message):
        make_batch("kitchen", 1, **options)


@given(st.lists(st.tuples(st.integers(0, 19), st.sampled_from([*" XPOTDS123", "", "\n"])), max_size=3))
def test_an_edited_grid_is_refused_or_closed(edits):
    letters = list("\n".join(GRID))
    for place, letter in edits:
        letters[place] = letter
    try:
        plan = make_batch("kitchen", 1, layout={"grid": "".join(letters)}).plan
    except InputError:
        return
    tiles = plan.tile.reshape(plan.width, plan.height)
    assert tiles[[0, -1]].all() and tiles[:, [0, -1]].all()

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hcai_bench.live.controls import find_controls
from hcai_bench.live.views import Cell
from hcai_bench.web.pictures import Pictures
from hcai_envs import make_batch
from hcai_envs.cyber import action_id
from hcai_envs.cyber.actions import APPROVE

PICTURES = Pictures()


def started(task, seed=0, **options):
    batch = make_batch(task, 1, seed=seed, **options)
    batch.reset()
    return find_controls(task)(batch, 0)


def play(controls, *actions):
    controls.batch.advance(np.array([actions]))


def decoys(view):
    cells = {row.name: row.cells[view.tables[0].columns.index("Decoys")] for row in view.tables[0].rows}
    return {host: int(cell.text) for host, cell in cells.items() if isinstance(cell, Cell)}


@pytest.mark.parametrize("task", ["cyber", "cage2"])
def test_each_button_shows_what_its_action_costs_in_the_game(task):
    alone = {"seats": 1} if task == "cyber" else {}
    form = started(task, **alone).prompt().form
    for entry in {entry.values[0]: entry for entry in form.entries}.values():
        controls, option = started(task, **alone), form.fields[0].options[entry.values[0]]
        play(controls, entry.action)
        cost = -controls.batch.ledger.score[0]  # the attacker gains nothing in the first round
        assert (f"({cost:g})" if cost else "free") in f"{option.label} {option.group}".lower()


@given(
    st.lists(
        st.tuples(st.sampled_from(["Misinform", "Restore"]), st.sampled_from(["Op_Host0", "Op_Host1"])), max_size=4
    )
)
def test_the_table_and_the_map_count_the_decoys_since_the_last_restore(plans):
    controls, placed = started("cyber", approval=False), {}
    for turn, (kind, host) in enumerate(plans):
        play(controls, *np.roll([action_id("cyber", kind, host), 0], turn))  # by each seat in turn
        placed[host] = placed.get(host, 0) + 1 if kind == "Misinform" else 0
    view, placed = controls.view(), {host: count for host, count in placed.items() if count}
    assert decoys(view) == placed
    picture, on_the_map = PICTURES.encode(view.picture), {}
    for _, x, y, words, *_ in (mark for mark in picture["marks"] if mark[0] == "t" and "decoy" in mark[3]):
        for host, (left, top, width, height) in picture["places"].items():
            if left < x < left + width and top < y < top + height:
                on_the_map[host] = int(words.split()[0])
    assert on_the_map == placed


def test_a_decoy_that_does_not_fit_its_host_leaves_no_mark():
    controls = started("cage2")
    play(controls, action_id("cage2", "DecoySSHD", "Enterprise0"))
    play(controls, action_id("cage2", "DecoyTomcat", "Op_Server0"))
    assert decoys(controls.view()) == {"Op_Server0": 1}


def test_guidance_covers_three_rounds_and_the_first_review_and_changes_only_the_prompts_text():
    controls, restore, guided = started("cyber"), action_id("cyber", "Restore", "User1"), []
    review = [(restore, restore), (APPROVE, 0), (APPROVE, 0)]
    for actions in [(0, 0)] * 3 + review * 2:
        plain, view = controls.prompt(), controls.view()
        controls.guided = True
        guided.append(controls.prompt().text != plain.text)
        assert (controls.prompt().model_copy(update={"text": plain.text}), controls.view()) == (plain, view)
        controls.guided = False
        play(controls, *actions)
    assert guided == [True, True, True, False, True, True, False, False, False]


def test_a_review_shows_the_cost_and_the_host_of_the_plan():
    controls = started("cyber")
    play(controls, 0, action_id("cyber", "Misinform", "User1"))
    assert controls.prompt().choices[0].label == "Approve (costs 0.5)"
    assert controls.view().marked == ("User1",)


def test_flag_is_offered_only_as_ones_own_action_beside_a_partner():
    def offered(controls):
        return any(option.label == "Flag (free)" for option in controls.prompt().form.fields[0].options)

    controls = started("cyber", flags=True)
    assert offered(controls) and "- Flag" in controls.goal()
    play(controls, 0, action_id("cyber", "Restore", "User1"))
    for other in (controls, started("cyber"), started("cyber", flags=True, seats=1)):
        assert not offered(other)


def test_the_table_says_who_flagged_a_host_and_the_map_draws_it():
    controls = started("cyber", flags=True, attacker="sleep", green=False)
    before = PICTURES.encode(controls.view().picture)
    for hosts in (("User1", "User2"), ("User3", "User3")):
        play(controls, *(action_id("cyber", "Flag", host) for host in hosts))
    (table,) = controls.view().tables
    cells = [row.cells[table.columns.index("Flag")] for row in table.rows[:4]]
    assert [getattr(cell, "text", cell) for cell in cells] == ["No", "You", "Partner", "Both"]
    assert len(PICTURES.encode(controls.view().picture)["marks"]) == len(before["marks"]) + 3


def test_the_rules_tell_each_seat_of_both_sensors():
    batch = started("cyber", misses=[0.25, 0], false_alarms=[0, 0.1], subnets=[["User", "Enterprise"], ["User"]]).batch
    first = "covers only the User and Enterprise subnets, and misses 25% of the signs of activity."
    second = "covers only the User subnet, and shows a false Exploit in 10% of rounds."
    for seat, (own, other) in enumerate([(first, second), (second, first)]):
        assert f"Your sensor {own} The other sensor {other}" in find_controls("cyber")(batch, seat).goal()
    assert "sensor" not in started("cyber").goal()

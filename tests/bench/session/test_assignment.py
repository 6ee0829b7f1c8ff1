from collections import Counter
from itertools import pairwise

import pytest

from hcai_bench.session.assignment import assign, latin_square
from hcai_bench.study.planning.from_file import plan_study
from hcai_envs import InputError


@pytest.mark.parametrize("size", range(1, 9))
def test_the_square_balances_positions_and_neighbours(size):
    orders = latin_square(size)
    positions = Counter(pair for order in orders for pair in enumerate(order))
    neighbours = Counter(pair for order in orders for pair in pairwise(order))
    assert len(positions) == size**2 and len(set(positions.values())) == 1
    assert len(neighbours) == size * (size - 1) and len(set(neighbours.values())) <= 1


def assigned(name, party, places):
    plan = plan_study(name, live=True)
    return [assign(plan, plan.study.session, party, place) for place in range(places)]


def test_between_subjects_each_run_of_places_has_every_arm():
    def cells():
        return [(blocks[0].setting.name, blocks[0].arm.name) for blocks in assigned("team-defense", 1, 24)]

    names = cells()
    runs = {tuple(names[first : first + 8]) for first in range(0, 24, 8)}
    assert all(len(set(run)) == 8 for run in runs) and len(runs) > 1
    assert names == cells()


def test_within_subjects_every_cell_comes_once_in_every_position():
    orders = [
        [(block.setting.name, block.arm.name) for block in blocks] for blocks in assigned("stopping-session", 1, 8)
    ]
    assert all(len(set(cells)) == 8 for cells in (*orders, *zip(*orders, strict=True)))


def test_pairs_and_single_people_get_their_own_arms_and_seats_alternate():
    assert {blocks[0].arm.role for blocks in assigned("kitchen-session", 2, 3)} == {"human"}
    assert [blocks[0].seating.people for blocks in assigned("kitchen-session", 1, 4)] == [(0,), (1,), (0,), (1,)]
    with pytest.raises(InputError, match="1 or 2 people at a time, not 3"):
        assigned("kitchen-session", 3, 1)

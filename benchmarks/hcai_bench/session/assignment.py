"""Which blocks a participant plays, and in what order: balanced, and fixed by the seed and their place."""

from typing import NamedTuple

import numpy as np

from hcai_bench.study.planning.plan import Plan, PlannedArm, Seating, Setting
from hcai_bench.study.protocol import Protocol
from hcai_envs import InputError


class Block(NamedTuple):
    setting: Setting
    arm: PlannedArm
    seating: Seating


def latin_square(size: int) -> list[list[int]]:
    """Williams's (1949): each item is equally often in each position, and right after each other item."""
    first = [(k + 1) // 2 if k % 2 else -k // 2 % size for k in range(size)]
    orders = [[(item + shift) % size for item in first] for shift in range(size)]
    return orders + [order[::-1] for order in orders if size % 2 and size > 1]


def party_sizes(plan: Plan) -> list[int]:
    """The numbers of people who play together in some arm."""
    return sorted({len(arm.seatings[0].people) for _, arm in live_arms(plan)})


def live_arms(plan: Plan) -> list[tuple[Setting, PlannedArm]]:
    arms = ((setting, arm) for setting in plan.settings for arm in setting.arms)
    return [(setting, arm) for setting, arm in arms if arm.human_seat == "live" and arm.seatings and arm.role != "pair"]


def conditions(plan: Plan, protocol: Protocol, party: int) -> list[list[tuple[Setting, PlannedArm]]]:
    """The between-subjects conditions that this many people can play, each with its within-subjects cells."""
    grouped: dict[tuple[str, str], list[tuple[Setting, PlannedArm]]] = {}
    for setting, arm in live_arms(plan):
        grouped.setdefault(protocol.condition_of(setting.name, arm.name), []).append((setting, arm))
    sizes = [{len(arm.seatings[0].people) for _, arm in cells} for cells in grouped.values()]
    if any(len(needed) > 1 for needed in sizes):
        raise InputError('One participant would play arms for different numbers of people. Set arms = "between".')
    if {party} not in sizes:
        needed = " or ".join(map(str, sorted(set().union(*sizes)))) or "no"
        raise InputError(
            f"This study is played by {needed} people at a time, not {party}. Give --participant for each."
        )
    return [cells for cells, needed in zip(grouped.values(), sizes, strict=True) if needed == {party}]


def assign(plan: Plan, protocol: Protocol, party: int, place: int) -> list[Block]:
    """Each run of as many places as there are conditions has one of each; orders, seats and seeds do within one."""

    def shuffled(purpose: int, number: int, count: int) -> int:
        return int(
            np.random.default_rng([plan.study.seed, party, purpose, number // count]).permutation(count)[number % count]
        )

    groups = conditions(plan, protocol, party)
    group, nth = shuffled(0, place, len(groups)), place // len(groups)
    orders = latin_square(len(groups[group]))
    order = shuffled(1 + group, nth, len(orders))
    side = order + nth // len(orders)
    blocks = []
    for setting, arm in (groups[group][index] for index in orders[order]):
        seeds = arm.training_seeds
        seed = seeds[shuffled(1 + len(groups) + group, nth, len(seeds))]
        seatings = [seating for seating in arm.seatings if seating.training_seed == seed]
        blocks.append(Block(setting, arm, seatings[side % len(seatings)]))
    return blocks

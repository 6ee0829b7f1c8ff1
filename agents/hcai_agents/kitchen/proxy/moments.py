"""Each step of recorded people, as the simulated cook would have described it.

A person's errand is read in hindsight, from the next thing that they picked up or put down.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from hcai_agents.kitchen import errands
from hcai_agents.kitchen.people import with_one_horizon
from hcai_agents.kitchen.proxy.cook import PlanningCook
from hcai_agents.kitchen.proxy.pressing import remember
from hcai_envs import Team, Turn
from hcai_envs.kitchen import codes
from hcai_envs.kitchen.state import State
from hcai_envs.records import Episode, replay_together


class Moments(NamedTuple):
    """One entry for each step of each person, up to their last change of hand."""

    game: np.ndarray  # its place among the episodes
    person: np.ndarray  # their name
    key: np.ndarray  # what they pressed
    errand: np.ndarray  # what they were about
    sets_off: np.ndarray  # bool: this is their first key since their hand changed
    standing: np.ndarray  # the rest are as in `Mind` and `Hands`
    steps: np.ndarray
    situation: np.ndarray
    pause: np.ndarray
    extra: np.ndarray
    kind: np.ndarray
    cues: np.ndarray

    def where(self, chosen: np.ndarray) -> "Moments":
        return Moments(*(column[chosen] for column in self))


def read_moments(episodes: Sequence[Episode]) -> Moments:
    """The episodes must be of people in every seat, with `cooking="auto"`."""
    parts: list[Moments] = []
    for numbers, turns in replay_together(with_one_horizon(episodes)):
        states, keys = [], []
        for batch in turns:
            states.append([array.copy() for array in batch.view("state", 0)])
            keys.append(batch.ledger.actions.copy())
        history = State(*map(np.array, zip(*states, strict=True)))
        team = Team(batch, [PlanningCook] * batch.seats)
        team.reset(seed=[0] * batch.games)  # so that no game's moments depend on which others are read
        for seat, cook in team.partners.items():
            names = np.array([episodes[number].start.holders[seat].name for number in numbers])
            parts += _follow(cook, history, np.array(keys)[1:, :, seat], np.array(numbers), names)
    return Moments(*map(np.concatenate, zip(*parts, strict=True)))


def _follow(cook: Any, history: State, keys: np.ndarray, games: np.ndarray, names: np.ndarray) -> Iterator[Moments]:
    """`history` and `keys` have a first axis of steps."""
    seat, mind, hands, each = cook.seat.index, cook.mind, cook.hands, np.arange(len(games))
    held = np.minimum(history.held[:, :, seat], codes.SOUP)
    faced = history.cell[:, :, seat] + cook.plan.offset[history.facing[:, :, seat]]
    changes = held[1:] != held[:-1]
    steps = np.where(changes, np.arange(len(keys))[:, None], len(keys))
    next_change = np.minimum.accumulate(steps[::-1])[::-1]
    undecided = np.ones(len(games), bool)
    for step, (key, change) in enumerate(zip(keys, next_change, strict=True)):
        turn = Turn(State(*(array[step] for array in history)).read_only(), change < len(keys), None)
        cook.look(turn)
        mind.target[:] = faced[change, each]
        mind.errand[:] = _errand_to(cook, held[step], held[np.minimum(change + 1, len(keys)), each])
        cook.plan_key(turn)
        sets_off = undecided & (key != codes.STAY)
        seen = mind.standing, mind.steps, hands.situation, hands.pause, hands.extra, hands.kind, hands.cues
        yield Moments(games, names, key, mind.errand, sets_off, *seen).where(turn.rows)
        undecided = changes[step] | (undecided & ~sets_off)
        cook.gait.action[:] = key
        remember(hands, cook.crew, cook.gait, mind.target, turn.rows)


def _errand_to(cook: PlanningCook, held: np.ndarray, held_next: np.ndarray) -> np.ndarray:
    """The errand that changes the hand so at `mind.target`. While it is not yet possible, the person is waiting."""
    target, each = cook.mind.target, np.arange(len(held))
    tile, users = cook.plan.tile[target], cook.crew.users[each, target]
    is_hatch = users & ~cook.crew.users[each, cook.crew.pose[:, cook.seat.index] // 4] != 0
    clears = (cook.mind.best == errands.CLEAR_HATCH) & (cook.errands.target[:, errands.CLEAR_HATCH] == target)
    errand = np.select(
        [clears, held == codes.NOTHING, held_next == codes.SOUP, tile == codes.POT, tile == codes.WINDOW, is_hatch],
        [errands.CLEAR_HATCH, held_next, errands.PLATE, errands.FILL, errands.SERVE, errands.PASS],
        errands.PUT_DOWN,
    )
    return np.where(cook.errands.possible[each, errand], errand, errands.WAIT)

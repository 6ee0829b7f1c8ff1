"""Dealing objects, and opening cues.

A generated object has a normal criterion, and each cue says whether a noisy copy of it is above 0. Its number is its
cues, read as bits, so both kinds of world look objects up in a table.
"""

from statistics import NormalDist
from typing import NamedTuple, Self

import numpy as np

from hcai_envs.compiled import inline, kernel
from hcai_envs.ledger import Ledger
from hcai_envs.seeding import as_uniform, next_below, next_uniform, scramble
from hcai_envs.trials.codes import ANSWERING, NO_ANSWER
from hcai_envs.trials.order import shuffled
from hcai_envs.trials.rules import ItemTable, State

QUANTILES = 1024  # of the criterion, within which a generated cue's chance is the same
_REDRAWS = 64  # of options that tie for the best


class Dealt(NamedTuple):
    objects: np.ndarray  # (games, trials, objects in a trial) rows of the world's values
    recognised: np.ndarray  # the same shape, bool
    opened: np.ndarray  # (games, trials, 2) for each seat, a bit for each cue, with the most valid lowest
    early: np.ndarray  # (games, trials, 2) how many of those it opened before the decider's turn

    @classmethod
    def empty(cls, games: int, trials: int, objects: int) -> Self:
        each, seats = (games, trials, objects), (games, trials, 2)
        return cls(np.zeros(each, np.int32), np.ones(each, bool), np.zeros(seats, np.uint16), np.zeros(seats, np.uint8))


def item_table(options: int) -> ItemTable:
    """An item's number has a bit for each option that is best. Those that tie share the point."""
    best = (np.arange(1 << options)[:, None] >> np.arange(options)) & 1
    best[0] = 1
    return ItemTable(best / best.sum(axis=1, keepdims=True), np.full(len(best), options), np.zeros(len(best), bool))


def cue_chances(validities: tuple[float, ...], classes: bool) -> np.ndarray:
    """(quantiles, cues): each cue's chance of being 1, such that it has its validity.

    If the noisy copy has a correlation r with the criterion, the cue orders a pair rightly with the chance
    1/2 + 2 asin(r / sqrt 2) / pi, and gives the criterion's sign with the chance 1/2 + asin(r) / pi.
    """
    normal, excess = NormalDist(), np.array(validities) - 0.5
    correlation = np.sin(np.pi * excess) if classes else np.sqrt(2) * np.sin(np.pi * excess / 2)
    slope = correlation / np.sqrt(np.maximum(1 - correlation**2, 1e-18))
    criterion = np.vectorize(normal.inv_cdf)((np.arange(QUANTILES) + 0.5) / QUANTILES)
    return np.vectorize(normal.cdf)(criterion[:, None] * slope)


@kernel
def generate_training(chances: np.ndarray, streams: np.ndarray, objects: np.ndarray, criterion: np.ndarray) -> None:
    """The criterion is given as its quantile, from 0 to 1."""
    for game in range(len(objects)):
        for one in range(objects.shape[1]):
            criterion[game, one] = next_uniform(streams, game)
            objects[game, one] = _generated(chances, criterion[game, one], streams, game)


@kernel
def generate_trials(
    state: State, dealt: Dealt, chances: np.ndarray, familiarity: np.ndarray, streams: np.ndarray, rows: np.ndarray
) -> None:
    games, trials, count = dealt.objects.shape
    for game in range(games):
        if not rows[game]:
            continue
        for trial in range(trials):
            best, highest = 0, -1.0
            for one in range(count):
                criterion = next_uniform(streams, game)
                dealt.objects[game, trial, one] = _generated(chances, criterion, streams, game)
                known = next_uniform(streams, game) < familiarity[int(criterion * QUANTILES)]
                dealt.recognised[game, trial, one] = known
                if criterion > highest:
                    best, highest = one, criterion
            if count == 1:
                best = int(highest > 0.5)
            _set_trial(state, dealt, game, trial, 1 << best, best)


@kernel
def split_training(count: int, keys: np.ndarray, objects: np.ndarray) -> None:
    """Each participant's training objects come first in their own order of the table."""
    for game in range(len(objects)):
        for place in range(objects.shape[1]):
            objects[game, place] = shuffled(place, count, keys[game])


@kernel
def draw_trials(
    state: State,
    dealt: Dealt,
    scores: np.ndarray,
    familiarity: np.ndarray,
    first_tested: int,
    keys: np.ndarray,
    episode: np.ndarray,
    streams: np.ndarray,
    rows: np.ndarray,
) -> None:
    """From the objects after the training ones. Options that tie for the best give way to others, drawn at random."""
    games, trials, count = dealt.objects.shape
    for game in range(games):
        if not rows[game]:
            continue
        for trial in range(trials):
            objects = dealt.objects[game, trial]
            _schedule(objects, episode[game] * trials + trial, len(scores) - first_tested, keys[game], streams, game)
            for one in range(count):
                objects[one] = shuffled(first_tested + objects[one], len(scores), keys[game])
            best, outcome = _best_of(objects, scores)
            for _ in range(_REDRAWS):
                if best == 1 << outcome:
                    break
                _draw_options(objects, first_tested, len(scores), keys[game], streams, game)
                best, outcome = _best_of(objects, scores)
            if count == 1:
                outcome = int(scores[objects[0]] > 0.5)
                best = 1 << outcome
            for one in range(count):
                lot = as_uniform(scramble(scramble(keys[game]) + np.uint64(objects[one])))
                dealt.recognised[game, trial, one] = lot < familiarity[objects[one]]
            _set_trial(state, dealt, game, trial, best, outcome)


@kernel
def open_cues(state: State, dealt: Dealt, ledger: Ledger, first_look: int, cost: float) -> None:
    games, seats = ledger.to_act.shape
    for game in range(games):
        if not ledger.active[game]:
            continue
        trial = state.trial[game]
        for seat in range(seats):
            cue = ledger.actions[game, seat] - first_look
            granted = cue >= 0 and ledger.to_act[game, seat] and not (dealt.opened[game, trial, seat] >> cue) & 1
            state.looking[game, seat] = granted
            if granted:
                dealt.opened[game, trial, seat] |= 1 << cue
                dealt.early[game, trial, seat] += state.phase[game] == ANSWERING
                state.spent[game] += cost


@inline
def _generated(chances: np.ndarray, criterion: float, streams: np.ndarray, game: int) -> int:
    bits, quantile = 0, int(criterion * QUANTILES)
    for cue in range(chances.shape[1]):
        bits |= int(next_uniform(streams, game) < chances[quantile, cue]) << cue
    return bits


@inline
def _schedule(places: np.ndarray, number: int, tested: int, key: np.ndarray, streams: np.ndarray, game: int) -> None:
    """The places among the tested objects for a participant's trial of this number. No lap has an object twice.

    Pairs follow a round-robin tournament, by the circle method, so none comes again until all have been met.
    """
    count = len(places)
    lap, turn = divmod(number, tested // count)
    order = scramble(key + np.uint64(lap + 1))
    if count != 2:
        for one in range(count):
            places[one] = shuffled(turn * count + one, tested, order)
        return
    circle, step = (tested - 1) | 1, 1 + shuffled(turn, tested // 2, order)  # an even number has one in the middle
    side = next_below(streams, game, 2)
    if 2 * step < circle:
        places[side], places[1 - side] = (lap + step) % circle, (lap + circle - step) % circle
    else:
        places[side], places[1 - side] = lap % circle, circle


@inline
def _draw_options(objects: np.ndarray, first: int, count: int, key: np.ndarray, streams: np.ndarray, game: int) -> None:
    drawn = 0
    while drawn < len(objects):
        objects[drawn] = shuffled(first + next_below(streams, game, count - first), count, key)
        is_new = True
        for earlier in range(drawn):
            is_new &= objects[earlier] != objects[drawn]
        drawn += is_new


@inline
def _best_of(objects: np.ndarray, scores: np.ndarray) -> tuple[int, int]:
    """A bit for each option that is best, and the first of them."""
    bits = first = 0
    for one in range(len(objects)):
        if scores[objects[one]] > scores[objects[first]]:
            bits, first = 0, one
        if scores[objects[one]] == scores[objects[first]]:
            bits |= 1 << one
    return bits, first


@inline
def _set_trial(state: State, dealt: Dealt, game: int, trial: int, best: int, outcome: int) -> None:
    state.item[game, trial], state.outcome[game, trial] = best, outcome
    for seat in range(2):
        state.opinion[game, trial, seat] = NO_ANSWER
        dealt.opened[game, trial, seat] = dealt.early[game, trial, seat] = 0

"""What gambles add to the rules of trials: draws, payoffs, and what each seat comes to know.

Every outcome has a random number of its own, keyed by who draws it, from what, and how often they have done so. So
what one seat draws changes nothing that the other sees, or that a choice pays.
"""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from hcai_envs.compiled import helper, inline, kernel
from hcai_envs.errors import InputError
from hcai_envs.gambles.knowledge import A, B, Knowledge, forget, see
from hcai_envs.gambles.options import GamblesOptions
from hcai_envs.gambles.table import ProblemTable
from hcai_envs.ledger import Ledger
from hcai_envs.seeding import as_uniform, next_bits, scramble
from hcai_envs.trials.codes import NO_ANSWER, first_look, option_of
from hcai_envs.trials.rules import State

DRAW_A, DRAW_B = first_look(2), first_look(2) + 1
MOST_AT_ONCE = 30  # of each option
LOOK_NAMES = ("draw A", "draw B", *(f"draw {count} of each" for count in range(1, MOST_AT_ONCE + 1)))
_LOOK_COSTS = np.array([1, 1, *range(2, 2 * MOST_AT_ONCE + 1, 2)])  # in draws
AFFORDABLE = np.arange(_LOOK_COSTS.max() + 1)[:, None] >= _LOOK_COSTS  # (draws left, looks)
_PAYOFF, _COIN = 2, 3  # sources of luck, after the two roles
_STEP = np.uint64(0x9E3779B97F4A7C15)


def draw_of_each(count: ArrayLike) -> np.ndarray:
    """The actions that draw so many times from each option, in turn.

    Args:
        count: From 1 to 30.
    """
    counts = np.asarray(count)
    if counts.dtype.kind not in "iu" or ((counts < 1) | (counts > MOST_AT_ONCE)).any():
        raise InputError(f"One action draws a whole number of times from each option, from 1 to {MOST_AT_ONCE}.")
    return DRAW_B + counts.astype(np.int64)


class Viewpoint(NamedTuple):
    """A seat's options, as compiled code reads them."""

    seat: int
    role: int
    described: bool
    given_draws: int
    own_draws: int
    repeated: bool
    feedback: bool

    @classmethod
    def of(cls, options: GamblesOptions, seat: int) -> Self:
        given, repeated = options.given_draws(seat), options.paradigm == "repeated"
        own = options.most_draws if options.may_draw(seat) else 0
        return cls(seat, options.role_of(seat), options.is_described(seat), given, own, repeated, options.feedback)

    def most_seen(self, trials: int) -> int:
        return 2 * self.given_draws + self.own_draws + (trials if self.repeated else 0)


class Account(NamedTuple):
    key: np.ndarray  # (games,) of the episode's luck
    choice: np.ndarray  # (games, trials) the option that was paid, or NO_ANSWER until then
    payoff: np.ndarray  # (games, trials)
    draws: np.ndarray  # (games,) seat 0's own, in the episode
    just_paid: np.ndarray  # (games,) bool: in the latest turn

    @classmethod
    def empty(cls, games: int, trials: int) -> Self:
        choice, payoff = np.zeros((games, trials), np.int8), np.zeros((games, trials))
        return cls(np.zeros(games, np.uint64), choice, payoff, np.zeros(games, np.int64), np.zeros(games, bool))


@kernel
def open_accounts(account: Account, state: State, table: ProblemTable, streams: np.ndarray, rows: np.ndarray) -> None:
    games, trials = state.item.shape
    for game in range(games):
        if not rows[game]:
            continue
        account.key[game], account.draws[game] = next_bits(streams, game), 0
        for trial in range(trials):
            account.choice[game, trial], account.payoff[game, trial] = NO_ANSWER, 0.0
            item = state.item[game, trial]
            state.outcome[game, trial] = A if table.gains[item, A] else B if table.gains[item, B] else NO_ANSWER


@kernel
def begin(
    known: Knowledge, who: Viewpoint, account: Account, state: State, table: ProblemTable, rows: np.ndarray
) -> None:
    for game in range(len(rows)):
        if rows[game]:
            known.last_choice[game], known.last_payoff[game] = NO_ANSWER, np.nan
            _meet(known, who, table, account.key[game], game, 0, state.item[game, 0])


@kernel
def look(known: Knowledge, who: Viewpoint, account: Account, state: State, table: ProblemTable, ledger: Ledger) -> None:
    for game in range(len(ledger.active)):
        if not ledger.active[game]:
            continue
        action, trial = ledger.actions[game, who.seat], state.trial[game]
        cost = 0 if action < DRAW_A else max(2 * (action - DRAW_B), 1)
        state.looking[game, who.seat] = 0 < cost <= known.draws_left[game]
        if state.looking[game, who.seat]:
            key, item = account.key[game], state.item[game, trial]
            first = action - DRAW_A if cost == 1 else _first_drawn(key, trial, who.role)
            _draw(known, who.role, table, key, game, trial, item, first, cost)
            known.draws_left[game] -= cost
            account.draws[game] += cost if who.seat == 0 else 0


@kernel
def pay(account: Account, state: State, table: ProblemTable, ledger: Ledger, repeated: bool) -> None:
    """After a turn of the trials' rules. A coin chooses for whoever passes, and the score takes the mean of both.

    A payoff is a reward only in repeated choice. Over different problems it would be mostly noise.
    """
    games, trials = state.item.shape
    for game in range(games):
        trial = ledger.round[game] - 1
        account.just_paid[game] = ledger.active[game] and trial >= 0 and account.choice[game, trial] == NO_ANSWER
        if not account.just_paid[game]:
            continue
        key, option = account.key[game], option_of(state.final[game, trial])
        if option == NO_ANSWER:
            option = int(_luck(key, trial, _COIN, 0, 0) < 0.5)
        payoff = _outcome(table, state.item[game, trial], option, _luck(key, trial, _PAYOFF, option, 0))
        account.choice[game, trial], account.payoff[game, trial] = option, payoff
        if trial == trials - 1:
            score = _mean_gain(state, table, game)
        else:
            score = ledger.score[game] + (payoff / trials if repeated else 0.0)
        for seat in range(ledger.reward.shape[1]):
            ledger.reward[game, seat] += score - ledger.score[game]
        ledger.score[game] = score


@kernel
def tell(known: Knowledge, who: Viewpoint, account: Account, state: State, table: ProblemTable, ledger: Ledger) -> None:
    """Show a seat the payoff, and the next problem if there is one."""
    for game in range(len(ledger.active)):
        if not account.just_paid[game]:
            continue
        trial = ledger.round[game] - 1
        option, payoff = account.choice[game, trial], account.payoff[game, trial]
        known.last_choice[game], known.last_payoff[game] = option, payoff if who.feedback else np.nan
        if who.repeated:
            see(known, game, int(option), payoff)
        elif not ledger.terminated[game]:
            _meet(known, who, table, account.key[game], game, trial + 1, state.item[game, trial + 1])


@helper
def _meet(
    known: Knowledge, who: Viewpoint, table: ProblemTable, key: np.ndarray, game: int, trial: int, item: int
) -> None:
    forget(known, game)
    known.described[game], known.draws_left[game] = who.described, who.own_draws
    if who.given_draws:
        _draw(known, who.role, table, key, game, trial, item, _first_drawn(key, trial, who.role), 2 * who.given_draws)
    for option in range(2 if who.described else 0):
        known.kinds[game, option] = table.kinds[item, option]
        for slot in range(table.kinds[item, option]):
            known.outcomes[game, option, slot] = table.outcomes[item, option, slot]
            known.weights[game, option, slot] = table.chances[item, option, slot]


@inline
def _draw(
    known: Knowledge,
    role: int,
    table: ProblemTable,
    key: np.ndarray,
    game: int,
    trial: int,
    item: int,
    first: int,
    count: int,
) -> None:
    """From each option in turn."""
    for number in range(count):
        option = (first + number) & 1
        is_sure = table.kinds[item, option] == 1
        luck = 0.0 if is_sure else _luck(key, trial, role, option, known.draws[game, option])
        see(known, game, option, _outcome(table, item, option, luck))


@inline
def _first_drawn(key: np.ndarray, trial: int, role: int) -> int:
    """At random, so that neither option is always the more recent."""
    return int(_luck(key, trial, _COIN, role, 1) < 0.5)


@inline
def _luck(key: np.ndarray, trial: int, source: int, option: int, number: int) -> float:
    """A number in [0, 1)."""
    place = np.uint64((((trial * 4 + source) * 2 + option) << 16) + number)
    return as_uniform(scramble(key + _STEP * place))


@inline
def _outcome(table: ProblemTable, item: int, option: int, luck: float) -> float:
    slot, passed = 0, 0.0
    for lower in range(table.kinds[item, option] - 1):
        passed += table.chances[item, option, lower]
        slot += passed <= luck
    return table.outcomes[item, option, slot]


@inline
def _mean_gain(state: State, table: ProblemTable, game: int) -> float:
    total, trials = 0.0, state.item.shape[1]
    for trial in range(trials):
        item, option = state.item[game, trial], option_of(state.final[game, trial])
        total += (table.gains[item, A] + table.gains[item, B]) / 2 if option == NO_ANSWER else table.gains[item, option]
    return total / trials

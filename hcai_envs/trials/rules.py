"""A round is one trial: both seats answer, each unseen by the other, and then the decider gives the final answer.

Where a task has looks, a seat may spend any of its turns on one, and is then still to act.
"""

from typing import NamedTuple, Self

import numpy as np

from hcai_envs.compiled import inline, kernel
from hcai_envs.ledger import Ledger, end_round
from hcai_envs.trials.codes import AI, ANSWERING, ASK, DECIDING, NO_ANSWER, OVER, PASS, PERSON, option_of
from hcai_envs.trials.options import TrialOptions


class Protocol(NamedTuple):
    """The options, as compiled code reads them."""

    answerers: int  # the seats that answer. A seat after them has another part, such as picking the items
    decider: int
    answer_first: bool
    on_request: bool
    show_confidence: bool
    show_explanation: bool
    feedback: bool

    @classmethod
    def of(cls, options: TrialOptions) -> Self:
        return cls(
            answerers=options.answerers,
            decider=AI if options.decider == "ai" else PERSON,
            answer_first=options.order == "answer_first",
            on_request=options.on_request,
            show_confidence=options.confidence_shown,
            show_explanation=options.explanation_shown,
            feedback=options.feedback,
        )


class ItemTable(NamedTuple):
    """What the rules know of each item."""

    chances: np.ndarray  # (items, options) of being right, or whatever else each option adds to the score
    option_count: np.ndarray  # (items,)
    explained: np.ndarray  # (items,) bool: the AI has an explanation of its own answer


class State(NamedTuple):
    # What the task deals, for each trial
    item: np.ndarray  # (games, trials) its row of the item table
    outcome: np.ndarray  # (games, trials) the option that turns out to be right
    opinion: np.ndarray  # (games, trials, 2) the option that the person's and the AI's evidence favour, or NO_ANSWER
    strength: np.ndarray  # (games, trials, 2) the probability that each gives it
    # What is played, as actions; PASS until then
    first: np.ndarray  # (games, trials)
    advice: np.ndarray  # (games, trials) as seat 1 gave it
    shown: np.ndarray  # (games, trials) as the person is, or would be, shown it
    final: np.ndarray  # (games, trials) the answer that stood
    seen: np.ndarray  # (games, trials) bool: the person has been shown the advice
    trial: np.ndarray  # (games,) in a finished game, the last
    phase: np.ndarray  # (games,)
    # What a task with looks sets before each turn is played
    looking: np.ndarray  # (games, 2) bool: the seat's action is a look that the task has granted
    spent: np.ndarray  # (games,) what the episode's looks have cost, where a right answer is worth 1

    @classmethod
    def empty(cls, games: int, trials: int) -> Self:
        shape = games, trials
        return cls(
            item=np.zeros(shape, np.int32),
            outcome=np.zeros(shape, np.int8),
            opinion=np.zeros((*shape, 2), np.int8),
            strength=np.zeros((*shape, 2)),
            first=np.zeros(shape, np.int16),
            advice=np.zeros(shape, np.int16),
            shown=np.zeros(shape, np.int16),
            final=np.zeros(shape, np.int16),
            seen=np.zeros(shape, bool),
            trial=np.zeros(games, np.int64),
            phase=np.zeros(games, np.int64),
            looking=np.zeros((games, 2), bool),
            spent=np.zeros(games),
        )


@kernel
def restart(state: State, ledger: Ledger, protocol: Protocol, rows: np.ndarray) -> None:
    games, trials = state.item.shape
    for game in range(games):
        if not rows[game]:
            continue
        for trial in range(trials):
            state.first[game, trial] = state.advice[game, trial] = PASS
            state.shown[game, trial] = state.final[game, trial] = PASS
            state.seen[game, trial] = False
        state.spent[game] = 0.0
        _open_trial(state, ledger, protocol, game, 0)


@kernel
def play(state: State, table: ItemTable, ledger: Ledger, protocol: Protocol) -> None:
    games, seats = len(ledger.active), protocol.answerers
    for game in range(games):
        if not ledger.active[game]:
            continue
        trial = state.trial[game]
        count = table.option_count[state.item[game, trial]]
        if seats == 2 and state.phase[game] == ANSWERING:
            _hear_answers(state, ledger, protocol, game, count)
        elif state.looking[game, protocol.decider if seats == 2 else 0]:
            continue
        elif seats == 1:
            state.first[game, trial] = _answer_in(ledger.actions[game, 0], count)
            _close_trial(state, table, ledger, protocol, game, state.first[game, trial])
        elif ledger.actions[game, PERSON] == ASK and can_ask(state, protocol, game):
            state.seen[game, trial] = True
        else:
            answer = _answer_in(ledger.actions[game, protocol.decider], count)
            if answer == PASS:
                answer = state.shown[game, trial] if protocol.decider == PERSON else state.first[game, trial]
            _close_trial(state, table, ledger, protocol, game, answer)


@inline
def can_ask(state: State, protocol: Protocol, game: int) -> bool:
    return protocol.on_request and state.phase[game] == DECIDING and not state.seen[game, state.trial[game]]


@inline
def _hear_answers(state: State, ledger: Ledger, protocol: Protocol, game: int, option_count: int) -> None:
    """Whoever answers waits for a seat that is still looking."""
    trial = state.trial[game]
    if ledger.to_act[game, PERSON] and not state.looking[game, PERSON]:
        state.first[game, trial] = _answer_in(ledger.actions[game, PERSON], option_count)
        ledger.to_act[game, PERSON] = False
    if ledger.to_act[game, AI] and not state.looking[game, AI]:
        state.advice[game, trial] = state.shown[game, trial] = _answer_in(ledger.actions[game, AI], option_count)
        ledger.to_act[game, AI] = False
    if not (ledger.to_act[game, PERSON] or ledger.to_act[game, AI]):
        state.seen[game, trial] = protocol.decider == PERSON and not protocol.on_request
        state.phase[game], ledger.to_act[game, protocol.decider] = DECIDING, True


@inline
def _answer_in(action: int, option_count: int) -> int:
    """Whatever names none of the item's options counts as a pass."""
    return action if 0 <= option_of(action) < option_count else PASS


@inline
def _open_trial(state: State, ledger: Ledger, protocol: Protocol, game: int, trial: int) -> None:
    last = protocol.answerers - 1
    state.trial[game], state.phase[game] = trial, ANSWERING
    for seat in range(ledger.to_act.shape[1]):
        ledger.to_act[game, seat] = seat == last or (seat < last and protocol.answer_first)


@inline
def _close_trial(state: State, table: ItemTable, ledger: Ledger, protocol: Protocol, game: int, answer: int) -> None:
    """A reward says no more than the feedback does. The last one brings their sum to the score."""
    trial, trials, seats = state.trial[game], state.item.shape[1], ledger.to_act.shape[1]
    state.final[game, trial] = answer
    if trial == trials - 1:
        score = _mean_chance(state, table, game) - state.spent[game] / trials
        state.phase[game], ledger.terminated[game] = OVER, True
        end_round(ledger, game, seats, score - ledger.score[game], trials)
        ledger.score[game] = score  # free of the sum's rounding
        return
    points = 0.0
    if protocol.feedback and answer == PASS:
        points = 1 / table.option_count[state.item[game, trial]]
    elif protocol.feedback and option_of(answer) == state.outcome[game, trial]:
        points = 1.0
    end_round(ledger, game, seats, points / trials, trials)
    _open_trial(state, ledger, protocol, game, trial + 1)


@inline
def _mean_chance(state: State, table: ItemTable, game: int) -> float:
    total, trials = 0.0, state.item.shape[1]
    for trial in range(trials):
        item, option = state.item[game, trial], option_of(state.final[game, trial])
        total += 1 / table.option_count[item] if option == NO_ANSWER else table.chances[item, option]
    return total / trials

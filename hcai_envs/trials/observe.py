"""What a seat may see. Observations, scenes and exports are all made from its `Sight`."""

from typing import NamedTuple

import numpy as np

from hcai_envs.batch import Observation
from hcai_envs.compiled import inline, kernel
from hcai_envs.trials.codes import AI, ANSWERING, DECIDING, NO_ANSWER, OVER, PASS, PERSON, option_of, percent_of
from hcai_envs.trials.rules import ItemTable, Protocol, State, can_ask

_SINGLE = ("deciding", "can_ask", "share_left", "first_confidence", "advice_confidence", "last_right", "last_wrong")
_FOR_EACH_OPTION = ("offered", "evidence", "first", "advice")
_SINGLES, _GROUPS = len(_SINGLE), len(_FOR_EACH_OPTION)


class Sight(NamedTuple):
    """The view "sight". Each array is (games,), but for `evidence`.

    An option that is not given, or not to be seen, is `NO_ANSWER`, and such a confidence is NaN. Confidences run from
    0 to 1.

    Attributes:
        trial: The trial's place in the episode, from 0.
        deciding: Whether the trial's first turn is over, and the final answer is due. With one seat it never is.
        can_ask: Whether this seat may now ask for the advice.
        option_count: How many options the item has.
        evidence: (games, options) the seat's private probabilities: `opinion_confidence` on `opinion`, and the rest
            shared evenly among the item's other options.
        opinion: The option that the seat's evidence names, if it has any.
        opinion_confidence: The probability of that option.
        first: The person's first answer. The AI sees it only if it decides.
        first_confidence: The person's confidence in it.
        advice: The advice as the person is shown it. The AI sees its own, unaltered.
        advice_confidence: The confidence that comes with it.
        explained: Whether the seat is shown the AI's explanation.
        last_answer: With feedback, the final answer of the latest trial that has ended in this episode.
        last_outcome: With feedback, the option that was right in that trial.
    """

    trial: np.ndarray
    deciding: np.ndarray
    can_ask: np.ndarray
    option_count: np.ndarray
    evidence: np.ndarray
    opinion: np.ndarray
    opinion_confidence: np.ndarray
    first: np.ndarray
    first_confidence: np.ndarray
    advice: np.ndarray
    advice_confidence: np.ndarray
    explained: np.ndarray
    last_answer: np.ndarray
    last_outcome: np.ndarray


def sight_of(state: State, table: ItemTable, protocol: Protocol, seat: int, role: int) -> Sight:
    games = len(state.trial)
    trial, option_count, opinion, first, advice, last_answer, last_outcome = np.empty((7, games), np.int64)
    opinion_confidence, first_confidence, advice_confidence = np.empty((3, games))
    deciding, may_ask, explained = np.empty((3, games), bool)
    sight = Sight(
        trial=trial,
        deciding=deciding,
        can_ask=may_ask,
        option_count=option_count,
        evidence=np.zeros((games, table.chances.shape[1])),
        opinion=opinion,
        opinion_confidence=opinion_confidence,
        first=first,
        first_confidence=first_confidence,
        advice=advice,
        advice_confidence=advice_confidence,
        explained=explained,
        last_answer=last_answer,
        last_outcome=last_outcome,
    )
    _write_sight(state, table, protocol, seat, role, sight)
    return sight


def features_observation(options: int, own: Observation | None = None) -> Observation:
    names = (*_SINGLE, *(f"{name}_{option}" for option in range(options) for name in _FOR_EACH_OPTION))
    low, high = np.zeros(len(names), np.float32), np.ones(len(names), np.float32)
    if own is None:
        return Observation(low, high, names)
    bounds = (np.concatenate(parts, dtype=np.float32) for parts in ((low, own.low), (high, own.high)))
    return Observation(next(bounds), next(bounds), (*names, *own.names))


@kernel
def write_features(sight: Sight, trials: int, observer: int, out: np.ndarray) -> None:
    for game in range(len(out)):
        features, answer, outcome = out[game, observer], sight.last_answer[game], sight.last_outcome[game]
        features[0] = sight.deciding[game]
        features[1] = sight.can_ask[game]
        features[2] = (trials - 1 - sight.trial[game]) / trials
        features[3] = 0.0 if np.isnan(sight.first_confidence[game]) else sight.first_confidence[game]
        features[4] = 0.0 if np.isnan(sight.advice_confidence[game]) else sight.advice_confidence[game]
        features[5] = answer != NO_ANSWER and answer == outcome
        features[6] = answer != NO_ANSWER and answer != outcome
        for option in range(sight.evidence.shape[1]):
            at = _SINGLES + _GROUPS * option
            features[at] = option < sight.option_count[game]
            features[at + 1] = sight.evidence[game, option]
            features[at + 2] = option == sight.first[game]
            features[at + 3] = option == sight.advice[game]


@kernel
def _write_sight(state: State, table: ItemTable, protocol: Protocol, seat: int, role: int, sight: Sight) -> None:
    for game in range(len(state.trial)):
        trial, phase = state.trial[game], state.phase[game]
        item = state.item[game, trial]
        sight.trial[game], sight.deciding[game] = trial, phase == DECIDING
        sight.can_ask[game] = seat == PERSON and can_ask(state, protocol, game)
        _write_evidence(
            sight, game, table.option_count[item], state.opinion[game, trial, role], state.strength[game, trial, role]
        )

        first = advice = PASS
        if phase != ANSWERING:
            if seat == PERSON or protocol.decider == AI:
                first = state.first[game, trial]
            if seat == AI:
                advice = state.advice[game, trial]
            elif state.seen[game, trial]:
                advice = state.shown[game, trial]
        sight.first[game], sight.first_confidence[game] = option_of(first), _confidence_of(first)
        sight.advice[game] = option_of(advice)
        sight.advice_confidence[game] = _confidence_of(advice) if seat == AI or protocol.show_confidence else np.nan
        # An explanation argues for the bank's own answer, and would give that away beside other advice.
        fits = protocol.show_explanation and advice != PASS and option_of(advice) == state.opinion[game, trial, AI]
        sight.explained[game] = (role == AI or fits) and table.explained[item]

        last = trial if phase == OVER else trial - 1
        sight.last_answer[game] = sight.last_outcome[game] = NO_ANSWER
        if protocol.feedback and last >= 0:
            sight.last_answer[game] = option_of(state.final[game, last])
            sight.last_outcome[game] = state.outcome[game, last]


@inline
def _write_evidence(sight: Sight, game: int, count: int, opinion: int, strength: float) -> None:
    sight.option_count[game], sight.opinion[game] = count, opinion
    sight.opinion_confidence[game] = np.nan if opinion == NO_ANSWER else strength
    each_other = 1 / count if opinion == NO_ANSWER else (1 - strength) / (count - 1)
    for option in range(count):
        sight.evidence[game, option] = strength if option == opinion else each_other


@inline
def _confidence_of(action: int) -> float:
    return np.nan if action == PASS else percent_of(action) / 100

"""What a seat sees: its own readings and the advice, never a weight or a cat still to come."""

from typing import NamedTuple

import numpy as np

from hcai_envs.batch import Observation
from hcai_envs.compiled import inline, kernel
from hcai_envs.stopping.codes import HEAVIEST, NO_ADVICE
from hcai_envs.stopping.rules import LARGEST_ERROR, State

FEATURE_NAMES = (
    "reading",
    "best_before",
    "is_best",
    "share_left",
    "advised",
    "advice",
    "advice_on_best",
    "highest_advice",
)


class Sight(NamedTuple):
    """The view "sight", for scripted players. Each array is (games,)."""

    position: np.ndarray  # from 0
    reading: np.ndarray  # on the 0-100 scale, which an error may overstep
    best_before: np.ndarray  # the highest earlier reading; -inf at the first cat
    advice: np.ndarray  # on this cat, or NO_ADVICE


def features_observation(noise: float) -> Observation:
    low, high = np.zeros(len(FEATURE_NAMES), np.float32), np.ones(len(FEATURE_NAMES), np.float32)
    low[:2] -= LARGEST_ERROR * noise / HEAVIEST
    high[:2] = 1 + LARGEST_ERROR * noise / HEAVIEST
    return Observation(low, high, FEATURE_NAMES)


def sight_of(state: State, seat: int) -> Sight:
    games = len(state.position)
    sight = Sight(state.position.copy(), np.zeros(games), np.zeros(games), np.zeros(games, np.int64))
    _write_sight(state, seat, sight)
    return sight


@kernel
def write_features(state: State, highest_action: int, first_seat: int, out: np.ndarray) -> None:
    length = state.weight.shape[1]
    for game in range(len(out)):
        cat, advice = state.position[game], state.advice[game]
        highest_advice = 0
        for earlier in range(cat):
            highest_advice = max(highest_advice, advice[earlier])
        for observer in range(out.shape[1]):
            readings, features = state.reading[game, first_seat + observer], out[game, observer]
            best = _best_before(readings, cat)
            features[0] = readings[cat] / HEAVIEST
            features[1] = readings[best] / HEAVIEST if cat else 0.0
            features[2] = readings[cat] >= readings[best]
            features[3] = (length - 1 - cat) / length
            features[4] = advice[cat] != NO_ADVICE
            features[5] = max(advice[cat], 0) / highest_action
            features[6] = max(advice[best], 0) / highest_action if cat else 0.0
            features[7] = highest_advice / highest_action


@kernel
def _write_sight(state: State, seat: int, sight: Sight) -> None:
    for game in range(len(state.position)):
        cat, readings = state.position[game], state.reading[game, seat]
        sight.reading[game], sight.advice[game] = readings[cat], state.advice[game, cat]
        sight.best_before[game] = readings[_best_before(readings, cat)] if cat else -np.inf


@inline
def _best_before(readings: np.ndarray, cat: int) -> int:
    best = 0
    for earlier in range(cat):
        if readings[earlier] > readings[best]:
            best = earlier
    return best

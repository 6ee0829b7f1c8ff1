"""What a seat sees of a trial's cues."""

from typing import NamedTuple

import numpy as np

from hcai_envs.batch import Observation
from hcai_envs.compiled import kernel
from hcai_envs.cues.knowledge import Knowledge, read_value, reading_of
from hcai_envs.cues.options import CuesOptions
from hcai_envs.cues.rules import Dealt


class Cases(NamedTuple):
    """The view "cues". Each game's cues are in the order of their learned validity, and point the learned way.

    A case to classify is given as two options, its classes. Each cue speaks for one of them.

    Attributes:
        positive: (games, options, cues) 1 where a cue speaks for an option. It is 0 where it does not, or is unseen.
        graded: The same for cues of many values, scaled so that the training objects run from 0 to 1.
        recognised: (games, options) bool. The cues of an option that is not recognised are unseen.
        closed: (games, cues) bool: those that the seat has yet to open.
        validity: (games, cues) as learned.
        weight: (games, cues) the log odds of the validity, drawn a little towards 0.5.
        prior: (games,) the log odds of class 1 among the training cases. It is 0 when choosing.
    """

    positive: np.ndarray
    graded: np.ndarray
    recognised: np.ndarray
    closed: np.ndarray
    validity: np.ndarray
    weight: np.ndarray
    prior: np.ndarray


def cases_of(
    values: np.ndarray,
    dealt: Dealt,
    knowledge: Knowledge,
    prior: np.ndarray,
    trial: np.ndarray,
    options: CuesOptions,
    seat: int,
) -> Cases:
    """The cases of one trial of each game, where `values` are those of the world's objects."""
    (games, cues), count = knowledge.column.shape, options.alternatives
    positive, graded = np.zeros((2, games, count, cues))
    recognised, closed = np.ones((games, count), bool), np.empty((games, cues), bool)
    cases = Cases(positive, graded, recognised, closed, knowledge.validity, knowledge.weight, prior)
    _write_cases(values, dealt, knowledge, trial, seat, options.closed, options.knows_all(seat), cases)
    return cases


def own_features(options: int, cues: int) -> Observation:
    of_cue = ("validity", "closed", *(f"option_{option}" for option in range(options)))
    names = (
        "base_rate",
        *(f"recognised_{option}" for option in range(options)),
        *(f"cue_{cue}_{name}" for cue in range(1, cues + 1) for name in of_cue),
    )
    return Observation(np.zeros(len(names), np.float32), np.ones(len(names), np.float32), names)


@kernel
def write_features(cases: Cases, observer: int, out: np.ndarray) -> None:
    """They come last in the observation."""
    games, options, cues = cases.graded.shape
    first = out.shape[2] - 1 - options - cues * (2 + options)
    for game in range(games):
        features = out[game, observer]
        features[first] = 1 / (1 + np.exp(-cases.prior[game]))
        for option in range(options):
            features[first + 1 + option] = cases.recognised[game, option]
        for cue in range(cues):
            at = first + 1 + options + cue * (2 + options)
            features[at], features[at + 1] = cases.validity[game, cue], cases.closed[game, cue]
            for option in range(options):
                features[at + 2 + option] = min(max(cases.graded[game, option, cue], 0.0), 1.0)


@kernel
def _write_cases(
    values: np.ndarray,
    dealt: Dealt,
    knowledge: Knowledge,
    trial: np.ndarray,
    seat: int,
    must_open: bool,
    knows_all: bool,
    cases: Cases,
) -> None:
    """What is unseen stays 0."""
    (games, cues), count = cases.closed.shape, dealt.objects.shape[2]
    for game in range(games):
        now = trial[game]
        opened = int(dealt.opened[game, now, seat]) if must_open else -1
        for one in range(count):
            cases.recognised[game, one] = knows_all or dealt.recognised[game, now, one]
        for cue in range(cues):
            cases.closed[game, cue] = not (opened >> cue) & 1
            if cases.closed[game, cue]:
                continue
            column, reading = knowledge.column[game, cue], reading_of(knowledge, game, cue)
            for one in range(count):
                value = values[dealt.objects[game, now, one], column]
                speaks_for, how_far = read_value(value, reading, knowledge, game, cue)
                if count == 1:  # a case to classify
                    cases.positive[game, int(speaks_for), cue] = cases.graded[game, int(speaks_for), cue] = 1.0
                elif cases.recognised[game, one]:
                    cases.positive[game, one, cue], cases.graded[game, one, cue] = speaks_for, how_far


@kernel
def write_closed(dealt: Dealt, trial: np.ndarray, seat: int, closed: np.ndarray) -> None:
    for game in range(len(closed)):
        opened = dealt.opened[game, trial[game], seat]
        for cue in range(closed.shape[1]):
            closed[game, cue] = not (opened >> cue) & 1

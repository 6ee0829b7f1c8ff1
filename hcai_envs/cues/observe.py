"""What a seat sees of a trial's cues."""

from typing import NamedTuple

import numpy as np

from hcai_envs.batch import Observation
from hcai_envs.compiled import kernel
from hcai_envs.cues.knowledge import Knowledge, orient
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
    games, trials, count = dealt.objects.shape
    now = np.arange(games) * trials + trial
    positive, graded = orient(values.take(dealt.objects.reshape(-1, count).take(now, axis=0), axis=0), knowledge)
    recognised = dealt.recognised.reshape(-1, count).take(now, axis=0) | options.knows_all(seat)
    if options.classifies:
        positive = graded = np.concatenate([1 - positive, positive], axis=1)
        recognised = np.ones((games, 2), bool)
    closed = np.zeros(knowledge.column.shape, bool)
    if options.closed or not recognised.all():
        opened = dealt.opened.reshape(-1, 2)[now, seat] if options.closed else np.full(games, 0xFFFF, np.uint16)
        _hide(opened, recognised, closed, positive, graded)
    return Cases(positive, graded, recognised, closed, knowledge.validity, knowledge.weight, prior)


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
def _hide(
    opened: np.ndarray, recognised: np.ndarray, closed: np.ndarray, positive: np.ndarray, graded: np.ndarray
) -> None:
    games, options, cues = positive.shape
    for game in range(games):
        for cue in range(cues):
            closed[game, cue] = not (opened[game] >> cue) & 1
            for option in range(options):
                if closed[game, cue] or not recognised[game, option]:
                    positive[game, option, cue] = graded[game, option, cue] = 0.0

"""Instance-Based Learning over the outcomes that a seat has seen, worked out afresh from their order.

It gives the engine's choices, and the tests hold it to that. Because it keeps no memory, it can score any trial of a
real person, skip a trial, and let its hope follow the size of the payoffs.
"""

import numpy as np

from hcai_envs.compiled import inline, kernel
from hcai_envs.gambles import Knowledge
from hcai_envs.gambles.knowledge import extremes
from hcai_envs.gambles.problems import MOST_OUTCOMES
from hcai_envs.gambles.table import nearly_equal
from hcai_envs.seeding import next_uniform

_SQRT2 = np.sqrt(2)  # the temperature is the noise times this
_TINY = 2.0**-54


def chance_by_recall(
    known: Knowledge,
    decay: np.ndarray,
    noise: np.ndarray,
    hope: float,
    samples: int,
    streams: np.ndarray,
    rows: np.ndarray,
) -> np.ndarray:
    """(games,): the share of so many noisy recalls in which A's blended value is the higher.

    Unless `hope` is NaN, each option starts with an imagined outcome, which makes it worth trying again. That lies
    above the best outcome seen, by `hope` times the largest in size.
    """
    games = len(known.kinds)
    decays = np.broadcast_to(decay, games)
    distinct, curve = (decays[:1], 0) if (decays == decays[0]).all() else np.unique(decays, return_inverse=True)
    fading = np.arange(1.0, known.seen_option.shape[1] + 2) ** -distinct[:, None]  # at the ages from 1
    curves, noises, chosen = (
        np.array(np.broadcast_to(values, games), kind) for values, kind in ((curve, int), (noise, float), (rows, bool))
    )
    out, scratch = np.full(games, 0.5), np.zeros((2, MOST_OUTCOMES))
    _recall(known.read_only(), fading, curves, noises, hope, samples, streams.reshape(games), chosen, scratch, out)
    return out


@kernel
def _recall(
    known: Knowledge,
    fading: np.ndarray,
    curve: np.ndarray,
    noise: np.ndarray,
    hope: float,
    samples: int,
    streams: np.ndarray,
    rows: np.ndarray,
    strength: np.ndarray,
    out: np.ndarray,
) -> None:
    for game in range(len(out)):
        if not (rows[game] and known.draws[game, 0] and known.draws[game, 1]):
            continue
        seen, sharpness = known.draws[game, 0] + known.draws[game, 1], 1 / (_SQRT2 * noise[game])
        for option in range(2):
            for slot in range(known.kinds[game, option]):
                strength[option, slot] = 0.0
        for place in range(seen):
            option, slot = known.seen_option[game, place], 0
            for lower in range(known.kinds[game, option] - 1):
                slot += known.outcomes[game, option, lower] < known.seen_outcome[game, place]
            strength[option, slot] += fading[curve[game], seen - 1 - place]
        for option in range(2):
            for slot in range(known.kinds[game, option]):
                strength[option, slot] **= sharpness
        lowest, highest = extremes(known, game)
        imagined, faded = highest + hope * max(highest, -lowest), fading[curve[game], seen] ** sharpness
        wins = 0.0
        for _ in range(samples):
            a = _blend(known, strength, game, 0, imagined, faded, streams)
            b = _blend(known, strength, game, 1, imagined, faded, streams)
            wins += 0.5 if nearly_equal(a, b, 0.0) else a > b
        out[game] = wins / samples


@inline
def _blend(
    known: Knowledge, strength: np.ndarray, game: int, option: int, imagined: float, faded: float, streams: np.ndarray
) -> float:
    total = 0.0 if np.isnan(imagined) else faded * _jolt(streams, game)
    value = total * imagined if total else 0.0
    for slot in range(known.kinds[game, option]):
        recalled = strength[option, slot] * _jolt(streams, game)
        total, value = total + recalled, value + recalled * known.outcomes[game, option, slot]
    return value / total


@inline
def _jolt(streams: np.ndarray, game: int) -> float:
    """What logistic noise on an activation multiplies an instance's weight by."""
    luck = next_uniform(streams, game)
    return np.exp(np.log((luck + _TINY) / (1 - luck)) / _SQRT2)

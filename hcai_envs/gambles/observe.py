"""What gambles add to the observation `features`. Amounts are divided by the largest that the seat knows of."""

import numpy as np

from hcai_envs.batch import Observation
from hcai_envs.compiled import kernel
from hcai_envs.gambles.knowledge import A, B, Knowledge, extremes
from hcai_envs.gambles.table import moments

_SINGLE = ("described", "can_draw", "size", "lead", "last_payoff")
_FOR_EACH_OPTION = ("known", "mean", "sd", "lowest", "highest", "lowest_chance", "highest_chance", "draws", "chosen")
_SIGNED = ("lead", "last_payoff", "mean", "lowest", "highest")
_SINGLES, _GROUPS = len(_SINGLE), len(_FOR_EACH_OPTION)
_HALF_WAY = 10  # a size or a number of draws, n, is observed as n / (n + 10)


def own_features() -> Observation:
    names = (*_SINGLE, *(f"{name}_{option}" for option in (A, B) for name in _FOR_EACH_OPTION))
    low = np.array([-1 if name in _SIGNED else 0 for name in _SINGLE + 2 * _FOR_EACH_OPTION], np.float32)
    return Observation(low, np.ones_like(low), names)


@kernel
def write_features(known: Knowledge, repeated: bool, observer: int, out: np.ndarray) -> None:
    """Into the last entries of `out`. The latest choice is left out unless it was in this problem."""
    first = out.shape[2] - _SINGLES - 2 * _GROUPS
    for game in range(len(out)):
        features, chosen = out[game, observer], known.last_choice[game] if repeated else -1
        lowest, highest = extremes(known, game)
        size = max(-lowest, highest)
        unit, lead, blur = size if size else 1.0, 0.0, 0.0
        for option in range(2):
            at, kinds, draws = first + _SINGLES + _GROUPS * option, known.kinds[game, option], known.draws[game, option]
            mean, variance = moments(known.outcomes, known.weights, known.kinds, game, option)
            top, total = max(kinds - 1, 0), max(draws, 1)
            features[at] = kinds > 0
            features[at + 1], features[at + 2] = mean / unit, np.sqrt(variance) / unit
            features[at + 3] = known.outcomes[game, option, 0] / unit
            features[at + 4] = known.outcomes[game, option, top] / unit
            features[at + 5] = known.weights[game, option, 0] / total
            features[at + 6] = known.weights[game, option, top] / total
            features[at + 7], features[at + 8] = draws / (draws + _HALF_WAY), option == chosen
            lead, blur = lead + (mean if option == A else -mean), blur + np.sqrt(variance) / 4
        compared = known.kinds[game, A] > 0 and known.kinds[game, B] > 0 and lead != 0
        features[first], features[first + 1] = known.described[game], known.draws_left[game] > 0
        features[first + 2] = size / (size + _HALF_WAY)
        features[first + 3] = lead / (abs(lead) + blur) if compared else 0.0
        features[first + 4] = known.last_payoff[game] / unit if chosen >= 0 else 0.0

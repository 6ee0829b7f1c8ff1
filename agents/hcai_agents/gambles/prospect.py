"""Cumulative prospect theory (Tversky and Kahneman 1992), with the choice rule of Erev et al. (2010).

An option's value is an area: over each stretch between two outcomes, the weighted chance of getting beyond it times
the stretch's length in subjective value. A's *advantage* is its value less B's, divided by the whole area between the
two. It runs from -1 to 1, reaches them where one option dominates, and does not depend on the unit of money.
"""

import numpy as np

from hcai_envs.compiled import inline, kernel
from hcai_envs.gambles import Knowledge

LEAST_GAMMA = 0.3  # below 0.28, a larger chance can get a smaller weight
_DIGITS = 1e12  # the weighting is infinitely steep at 0 and 1, so chances are rounded before it


@inline
def weight(chance: float, gamma: float) -> float:
    if chance <= 0 or chance >= 1 or gamma == 1:
        return chance
    raised = chance**gamma
    return raised / (raised + (1 - chance) ** gamma) ** (1 / gamma)


def advantage(
    known: Knowledge, alpha: np.ndarray, gamma: np.ndarray, loss_aversion: np.ndarray, rows: np.ndarray
) -> np.ndarray:
    """(games,): A's, by the chances that were described or the frequencies that were seen. It is 0 outside `rows`."""
    out = np.zeros(len(known.kinds))
    settings = np.empty((3, len(out)))
    settings[0], settings[1], settings[2] = alpha, gamma, loss_aversion
    _write_advantage(known.read_only(), settings, np.array(np.broadcast_to(rows, out.shape), bool), out)
    return out


@kernel
def _write_advantage(known: Knowledge, settings: np.ndarray, rows: np.ndarray, out: np.ndarray) -> None:
    for game in range(len(out)):
        if rows[game] and known.kinds[game, 0] and known.kinds[game, 1]:
            alpha, gamma, loss_aversion = settings[0, game], settings[1, game], settings[2, game]
            gained, gains = _areas(known, game, 1, alpha, gamma)
            lost, losses = _areas(known, game, -1, alpha, gamma)
            whole = gains + loss_aversion * losses
            if whole > 0:
                out[game] = (gained - loss_aversion * lost) / whole


@inline
def _areas(known: Knowledge, game: int, sign: int, alpha: float, gamma: float) -> tuple[float, float]:
    """Over gains (sign 1) or losses (-1), from the extreme inwards: A's area less B's, and the area between them."""
    total_a, total_b = _total(known, game, 0), _total(known, game, 1)
    passed_a = passed_b = 0
    beyond_a = beyond_b = lead = between = 0.0
    size_a, size_b = _size(known, game, 0, sign, 0), _size(known, game, 1, sign, 0)
    size = max(size_a, size_b)
    value = _value(size, alpha)
    while size > 0:
        if size_a == size:
            beyond_a += known.weights[game, 0, _slot(known, game, 0, sign, passed_a)] / total_a
            passed_a += 1
            size_a = _size(known, game, 0, sign, passed_a)
        if size_b == size:
            beyond_b += known.weights[game, 1, _slot(known, game, 1, sign, passed_b)] / total_b
            passed_b += 1
            size_b = _size(known, game, 1, sign, passed_b)
        size = max(size_a, size_b)
        inner = _value(size, alpha)
        gap = weight(_rounded(beyond_a), gamma) - weight(_rounded(beyond_b), gamma)
        lead, between, value = lead + gap * (value - inner), between + abs(gap) * (value - inner), inner
    return lead, between


@inline
def _rounded(chance: float) -> float:
    return np.rint(_DIGITS * chance) / _DIGITS


@inline
def _value(size: float, alpha: float) -> float:
    return size if alpha == 1 or size == 0 else size**alpha


@inline
def _slot(known: Knowledge, game: int, option: int, sign: int, passed: int) -> int:
    return passed if sign < 0 else known.kinds[game, option] - 1 - passed


@inline
def _size(known: Knowledge, game: int, option: int, sign: int, passed: int) -> float:
    """Of an option's next gain or loss, or 0 if it has no more."""
    if passed >= known.kinds[game, option]:
        return 0.0
    return max(sign * known.outcomes[game, option, _slot(known, game, option, sign, passed)], 0.0)


@inline
def _total(known: Knowledge, game: int, option: int) -> float:
    total = 0.0
    for slot in range(known.kinds[game, option]):
        total += known.weights[game, option, slot]
    return total

"""The order in which each participant meets a set of items.

It is a keyed permutation, so any place in it can be worked out alone, at a cost that does not depend on the number
of items: a Feistel network with cycle walking (Black and Rogaway 2002). Each pass through the items has its own key.
"""

import numpy as np

from hcai_envs.compiled import inline, kernel
from hcai_envs.seeding import Seeds, scramble

_PAIRS_OF_ROUNDS = 4
_FEWEST_BITS = 4  # a smaller network mixes poorly
_STEP = np.uint64(0xD1B54A32D192ED03)


def deal_in_order(choices: np.ndarray, seeds: Seeds, rows: np.ndarray, out: np.ndarray) -> None:
    """Fill the chosen rows of (games, trials) `out` with this episode's part of each participant's order."""
    bits = max((len(choices) - 1).bit_length(), _FEWEST_BITS)
    _deal(choices, bits, seeds.seed, seeds.row, seeds.episode, rows, out)


@kernel
def _deal(
    choices: np.ndarray,
    bits: int,
    seed: np.ndarray,
    number: np.ndarray,
    episode: np.ndarray,
    rows: np.ndarray,
    out: np.ndarray,
) -> None:
    games, trials = out.shape
    for game in range(games):
        if not rows[game]:
            continue
        participant = scramble(scramble(seed[game] + _STEP) + np.uint64(number[game]))
        for trial in range(trials):
            lap, place = divmod(episode[game] * trials + trial, len(choices))
            out[game, trial] = choices[_walk(place, len(choices), bits, scramble(participant + np.uint64(lap)))]


@inline
def shuffled(place: int, count: int, key: np.ndarray) -> int:
    """Which of 0 .. count - 1 stands at this place, in the order that the key picks."""
    bits = _FEWEST_BITS
    while 1 << bits < count:
        bits += 1
    return _walk(place, count, bits, key)


@inline
def _walk(place: int, count: int, bits: int, key: np.ndarray) -> int:
    place = _permute(place, bits, key)
    while place >= count:
        place = _permute(place, bits, key)
    return place


@inline
def _permute(place: int, bits: int, key: np.ndarray) -> int:
    """A permutation of the numbers of this many bits."""
    low_bits = bits // 2
    high_mask, low_mask = (1 << (bits - low_bits)) - 1, (1 << low_bits) - 1
    high, low = place >> low_bits, place & low_mask
    for _ in range(_PAIRS_OF_ROUNDS):
        key = key + _STEP
        high = (high + int(np.int64(scramble(key + np.uint64(low))))) & high_mask
        key = key + _STEP
        low = (low + int(np.int64(scramble(key + np.uint64(high))))) & low_mask
    return (high << low_bits) | low

"""The card game of Corvelo Benz and Gomez Rodriguez (2025): guess the colour of a card from a partly seen pile."""

import numpy as np

from hcai_envs.compiled import inline, kernel
from hcai_envs.seeding import next_uniform
from hcai_envs.trials.codes import AI, DECIDING, PASS, PERSON, action_of, option_of, percent_of
from hcai_envs.trials.rules import ItemTable, State

COLOURS = ("black", "red")
BLACK, RED = 0, 1
PILE, CARDS_SEEN = 65, 21

# The forecaster counts 5, 10, ... or 60 reds. For each count, one pile has more reds and one has as many fewer.
_COUNTS = np.arange(5, PILE, 5)
_ERRORS = np.array([4, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 4])
PILE_REDS = np.column_stack([_COUNTS - _ERRORS, _COUNTS + _ERRORS]).ravel()
FORECASTS = np.rint(100 * _COUNTS / PILE).astype(np.int64)  # percent red
KINDS = len(PILE_REDS)

# How many times likelier than another a card is to be shown, if it has the colour that the forecaster overcounts
BIAS = {"fair": 1.0, "towards": 0.25, "against": 4.0, "realigned": 4.0}

# The percent red that is shown for each forecast, by the person's first percent: 0-24, 25-49, 51-74 and 75-100
REALIGNED = np.array(
    [
        [8, 17, 24, 29],
        [19, 17, 24, 29],
        [31, 17, 24, 29],
        [31, 27, 24, 29],
        [56, 41, 40, 29],
        [56, 56, 40, 29],
        [56, 73, 56, 58],
        [56, 73, 68, 58],
        [56, 73, 82, 76],
        [56, 73, 82, 76],
        [56, 73, 82, 86],
        [56, 73, 82, 92],
    ]
)
_NEAREST_FORECAST = np.abs(np.arange(101)[:, None] - FORECASTS).argmin(axis=1)


def pile_table() -> ItemTable:
    red = PILE_REDS / PILE
    return ItemTable(np.column_stack([1 - red, red]), np.full(KINDS, len(COLOURS)), np.zeros(KINDS, bool))


def pile_ids(kinds: np.ndarray) -> np.ndarray:
    return np.array([f"{reds} reds" for reds in PILE_REDS], object)[kinds]


@kernel
def deal(state: State, bias: float, ai_cards: int, streams: np.ndarray, rows: np.ndarray) -> None:
    """With `ai_cards` of 0 the AI is the forecaster. It draws last, so that all AIs meet the same games."""
    games, trials = state.item.shape
    for game in range(games):
        if not rows[game]:
            continue
        for trial in range(trials):
            kind = state.item[game, trial]
            state.outcome[game, trial] = RED if next_uniform(streams, game) * PILE < PILE_REDS[kind] else BLACK
            odds = bias if PILE_REDS[kind] < _COUNTS[kind // 2] else 1 / bias
            reds = _reds_among(CARDS_SEEN, PILE_REDS[kind], odds, streams, game)
            _give_evidence(state, game, trial, PERSON, reds, CARDS_SEEN)
        for trial in range(trials):
            kind = state.item[game, trial]
            if ai_cards:
                reds = _reds_among(ai_cards, PILE_REDS[kind], 1.0, streams, game)
                _give_evidence(state, game, trial, AI, reds + 1, ai_cards + 2)  # Laplace's rule of succession
            else:
                _give_evidence(state, game, trial, AI, FORECASTS[kind // 2], 100)


@kernel
def realign(state: State, active: np.ndarray) -> None:
    """Adjust the advice to the person's first answer, if both were given."""
    for game in range(len(active)):
        trial = state.trial[game]
        first, advice = state.first[game, trial], state.advice[game, trial]
        if not active[game] or state.phase[game] != DECIDING or first == PASS or advice == PASS:
            continue
        own = _percent_red(first)
        band = 1 + option_of(first) if own == 50 else min(own // 25, 3)
        red = REALIGNED[_NEAREST_FORECAST[_percent_red(advice)], band]
        state.shown[game, trial] = action_of(RED, red) if red > 50 else action_of(BLACK, 100 - red)


@inline
def _reds_among(cards: int, pile_reds: int, odds: float, streams: np.ndarray, game: int) -> int:
    """Draw cards one by one, with these odds on each red: Wallenius's noncentral hypergeometric distribution."""
    reds = 0
    for drawn in range(cards):
        red_weight, black_weight = odds * (pile_reds - reds), PILE - pile_reds - (drawn - reds)
        reds += next_uniform(streams, game) * (red_weight + black_weight) < red_weight
    return reds


@inline
def _give_evidence(state: State, game: int, trial: int, role: int, red: int, whole: int) -> None:
    state.opinion[game, trial, role] = RED if 2 * red > whole else BLACK
    state.strength[game, trial, role] = max(red, whole - red) / whole


@inline
def _percent_red(action: int) -> int:
    return percent_of(action) if option_of(action) == RED else 100 - percent_of(action)

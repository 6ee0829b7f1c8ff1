"""Trials from a bank of items."""

import numpy as np

from hcai_envs.compiled import inline, kernel
from hcai_envs.errors import InputError, quote
from hcai_envs.seeding import Seeds, next_below, next_uniform
from hcai_envs.trials.bank import Bank
from hcai_envs.trials.codes import AI, NO_ANSWER, PERSON
from hcai_envs.trials.packing import Columns
from hcai_envs.trials.rules import ItemTable, State

LETTERS = tuple("ABCDEFGHIJ")


def item_table(bank: Bank) -> ItemTable:
    columns = bank.items.columns
    missing = bank.most_options - columns.chances.shape[1]
    chances = np.pad(columns.chances, ((0, 0), (0, missing))) if missing else columns.chances
    return ItemTable(chances, columns.option_count, columns.explained)


def recorded_items(bank: Bank, seeds: Seeds, trials: int) -> np.ndarray:
    """(games, trials). A record's items are no sample of its bank, so they serve only for replay."""
    games = seeds.games()
    if bank.episodes != games or len(bank.items) != len(games) * trials:
        raise InputError(
            f"A record holds only the items that were shown, so no other game of {quote(bank.name)} can be played "
            "from it. Set items to the bank's file."
        )
    return np.arange(len(bank.items)).reshape(len(games), trials)


@kernel
def deal(state: State, columns: Columns, people_accuracy: float, streams: np.ndarray, rows: np.ndarray) -> None:
    """A `people_accuracy` of NaN stands for each item's own. An AI that states no confidence is wholly sure."""
    games, trials = state.item.shape
    for game in range(games):
        if not rows[game]:
            continue
        for trial in range(trials):
            item = state.item[game, trial]
            chances, count = columns.chances[item], columns.option_count[item]
            state.outcome[game, trial] = _drawn(chances, count, next_uniform(streams, game))
            accuracy = columns.people_accuracy[item] if np.isnan(people_accuracy) else people_accuracy
            hunch = _hunch(chances, count, accuracy, streams, game)
            state.opinion[game, trial, PERSON] = NO_ANSWER if np.isnan(accuracy) else hunch
            state.strength[game, trial, PERSON] = accuracy
            confidence = columns.ai_confidence[item]
            state.opinion[game, trial, AI] = columns.ai_answer[item]
            state.strength[game, trial, AI] = 1.0 if np.isnan(confidence) else confidence


@inline
def _drawn(chances: np.ndarray, count: int, draw: float) -> int:
    for option in range(count - 1):
        draw -= chances[option]
        if draw < 0:
            return option
    return count - 1


@inline
def _hunch(chances: np.ndarray, count: int, accuracy: float, streams: np.ndarray, game: int) -> int:
    """The best option with this chance, and otherwise any other."""
    best = 0
    for option in range(count):
        if chances[option] > chances[best]:
            best = option
    other = (best + 1 + next_below(streams, game, count - 1)) % count
    return best if next_uniform(streams, game) < accuracy else other

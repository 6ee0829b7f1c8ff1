"""Telling a record that was edited or cut from one that was played."""

from collections.abc import Sequence

import numpy as np

from hcai_envs.errors import InputError
from hcai_envs.records.episode import Episode, replay_together


def require_true_scores(episodes: Sequence[Episode]) -> None:
    """Refuse episodes that do not replay, or whose actions lead to another end than the recorded one."""
    for numbers, turns in replay_together(episodes):
        *_, batch = turns
        scores = np.array([episodes[number].score for number in numbers], float)
        rounds = np.array([episodes[number].rounds for number in numbers], float)
        finished = np.array([episodes[number].score is not None for number in numbers])
        as_recorded = batch.finished & np.isclose(batch.ledger.score, scores) & (batch.ledger.round == rounds)
        if (finished & ~as_recorded).any():
            raise InputError("An episode does not replay to its recorded score. The record is damaged.")

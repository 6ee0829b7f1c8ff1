"""An episode's trials as they were played, with all that the seats could not see. It is for analysis."""

from typing import NamedTuple

import numpy as np

from hcai_envs.trials.codes import NO_ANSWER, decode_answer
from hcai_envs.trials.rules import ItemTable, State


class TrialLog(NamedTuple):
    """Each array is (games, trials), but for `chances`. What was not given is `NO_ANSWER`, with a confidence of NaN.

    Attributes:
        ended: Whether the trial has had its final answer.
        item: The item's number, which the batch's `item_ids` turns into its id.
        option_count: How many options it has.
        chances: (games, trials, options) each option's chance of being right.
        truth: The option that turned out to be right.
        first: The person's first answer. With one seat, the only answer.
        first_confidence: The confidence in it, from 0 to 1.
        advice: The advice as the person was, or would have been, shown it.
        advice_confidence: Its confidence, whether or not that was shown.
        own_advice: The advice as seat 1 gave it.
        own_confidence: Its confidence.
        advice_seen: Whether the person was shown the advice.
        final: The answer that stood.
        final_confidence: Its confidence.
    """

    ended: np.ndarray
    item: np.ndarray
    option_count: np.ndarray
    chances: np.ndarray
    truth: np.ndarray
    first: np.ndarray
    first_confidence: np.ndarray
    advice: np.ndarray
    advice_confidence: np.ndarray
    own_advice: np.ndarray
    own_confidence: np.ndarray
    advice_seen: np.ndarray
    final: np.ndarray
    final_confidence: np.ndarray

    def chance_of(self, answers: np.ndarray) -> np.ndarray:
        """(games, trials): each answer's chance of being right. No answer is split evenly among the options.

        Args:
            answers: (games, trials) options, such as `first`.
        """
        chosen = np.take_along_axis(self.chances, answers[..., None], axis=2)[..., 0]
        return np.where(answers == NO_ANSWER, 1 / self.option_count, chosen)


def log_of(state: State, table: ItemTable, rounds: np.ndarray) -> TrialLog:
    return TrialLog(
        np.arange(state.item.shape[1]) < rounds[:, None],
        state.item.copy(),
        table.option_count[state.item],
        table.chances.take(state.item, axis=0),
        state.outcome.astype(np.int64),
        *decode_answer(state.first),
        *decode_answer(state.shown),
        *decode_answer(state.advice),
        state.seen.copy(),
        *decode_answer(state.final),
    )

"""Keywords, spaces and infos, as every adapter presents them."""

from typing import Any

import numpy as np
from gymnasium import spaces

from hcai_envs.batch import Batch
from hcai_envs.errors import InputError, quote, unknown
from hcai_envs.registry import find_task, make_batch

_BATCH_KEYWORDS = ("seed", "first_row")


class UnknownKeywordError(InputError, TypeError):
    """Also Python's own kind of error, in Python's words: TorchRL offers a keyword, and withdraws it on seeing them."""


def batch_from_keywords(task: str, games: int, /, **keywords: Any) -> Batch:
    options = find_task(task).options_type.model_fields
    for key in keywords:
        if key not in options and key not in _BATCH_KEYWORDS:
            advice = unknown("option", key, options)
            raise UnknownKeywordError(f"The {task} task got an unexpected keyword argument {quote(key)}. {advice}")
    return make_batch(task, games, **keywords)


def observation_space(batch: Batch) -> spaces.Box:
    observation = batch.observations[batch.observation]
    return spaces.Box(observation.low, observation.high, dtype=observation.low.dtype.type)


def action_space(batch: Batch, seat: int) -> spaces.Discrete:
    return spaces.Discrete(len(batch.action_names[seat]))


def allowed_actions(batch: Batch, seat: int) -> np.ndarray:
    """(games, actions) bool, also for a task that has no mask."""
    batch.require_reset()
    mask = batch.action_mask(seat)
    return np.ones((batch.games, batch.action_counts[seat]), bool) if mask is None else mask.copy()


def infos(batch: Batch, seat: int, shaped: np.ndarray) -> dict[str, np.ndarray]:
    """A seat's info in every game."""
    info = {"score": batch.ledger.score.copy(), "shaped_reward": shaped.copy()}
    if (mask := batch.action_mask(seat)) is not None:
        info["action_mask"] = mask.astype(np.int8)
    return info


def one_info(info: dict[str, np.ndarray], row: int = 0) -> dict[str, Any]:
    """Numbers stay `np.float64`, which is a `float` and has the `dtype` that TorchRL reads."""
    return {key: values[row] for key, values in info.items()}

"""Spaces and infos, as every adapter presents them."""

from typing import Any

import numpy as np
from gymnasium import spaces

from hcai_envs.batch import Batch


def action_space(batch: Batch, seat: int) -> spaces.Discrete:
    return spaces.Discrete(len(batch.action_names[seat]))


def allowed_actions(batch: Batch, seat: int) -> np.ndarray:
    """(games, actions) bool, also for a task that has no mask."""
    batch.require_reset()
    mask = batch.action_mask(seat)
    return np.ones((batch.games, batch.action_counts[seat]), bool) if mask is None else mask.copy()


def infos(batch: Batch, seat: int, shaped: np.ndarray, games: slice | int = slice(None)) -> dict[str, Any]:
    """A seat's info in every game, or in one."""
    info = {"score": batch.ledger.score.copy()[games], "shaped_reward": shaped.copy()[games]}
    if (mask := batch.action_mask(seat)) is not None:
        info["action_mask"] = mask[games].astype(np.int8)
    return info


def one_info(info: dict[str, np.ndarray], row: int = 0) -> dict[str, Any]:
    """Numbers stay `np.float64`, which is a `float` and has the `dtype` that TorchRL reads."""
    return {key: values[row] for key, values in info.items()}

"""One decision as a table. Nothing is logged while deciding: the retrieval is replayed, with the same noise."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from hcai_agents.ibl.features import Feature
from hcai_agents.ibl.memory import Memory
from hcai_agents.ibl.retrieval import Query, Retrieval
from hcai_envs.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

COLUMNS = ("utility", "activation", "probability", "blended")


def explain(
    memory: Memory,
    retrieval: Retrieval,
    features: Sequence[Feature],
    agent: int,
    query: Query,
    streams: np.ndarray,
    values: np.ndarray,
) -> "pd.DataFrame":
    import pandas as pd

    if not query.now[agent]:
        raise InputError(f"Agent {agent} has made no decision to explain. Call choose first.")
    lines: list[tuple[Any, ...]] = []
    for action in np.flatnonzero(query.mask[agent]):
        mask = np.zeros_like(query.mask)
        mask[agent, action] = True
        alone = query._replace(mask=mask, rows=mask[:, action].copy())
        value = retrieval.blend(memory, alone, streams.copy())[agent, action]
        if np.isnan(value):  # the default utility, which was not stored
            key = np.append(action, query.features[agent, min(action, query.features.shape[1] - 1)])
            lines.append((action, *_split(key, features), values[action], np.nan, 1.0, values[action]))
            continue
        if value != values[action]:
            raise InputError("Feedback has since changed what that decision rested on. Call explain before giving it.")
        sheet = retrieval.sheet
        weights = sheet.weight[: sheet.options[0, 2]]
        for line, probability in enumerate(weights / weights.sum()):
            source = sheet.source[line]
            key = memory.shared.key[0, ~source] if source < 0 else memory.own.key[agent, source]
            lines.append(
                (action, *_split(key, features), sheet.utility[line], sheet.activation[line], probability, value)
            )
    names = [f"{one.name}_feature" if one.name in ("action", *COLUMNS) else one.name for one in features]
    return pd.DataFrame(lines, columns=["action", *names, *COLUMNS])


def _split(key: np.ndarray, features: Sequence[Feature]) -> list[Any]:
    parts = np.split(key, np.cumsum([1, *(feature.size for feature in features)]))[1:-1]
    return [part.item() if len(part) == 1 else tuple(part.tolist()) for part in parts]

"""One decision as a table. Nothing is logged while deciding: the retrieval is replayed, with the same noise."""

from typing import TYPE_CHECKING, Any

import numpy as np

from hcai_agents.ibl.columns import Columns
from hcai_agents.ibl.latest import Latest
from hcai_agents.ibl.retrieval import Retrieval
from hcai_agents.ibl.sheet import END
from hcai_envs.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

COLUMNS = ("utility", "activation", "probability", "blended")


def explain(retrieval: Retrieval, columns: Columns, latest: Latest, agent: int) -> "pd.DataFrame":
    import pandas as pd

    memory, query, values = retrieval.memory, latest.query, latest.values[agent]
    if not query.now[agent]:
        raise InputError(f"Agent {agent} has made no decision to explain. Call choose first.")
    lines: list[tuple[Any, ...]] = []
    for action in np.flatnonzero(query.mask[agent]):
        mask = np.zeros_like(query.mask)
        mask[agent, action] = True
        alone = query._replace(mask=mask, rows=mask[:, action].copy())
        replayed, matched = retrieval.blend(alone, latest.streams.copy())
        value = replayed[agent, action]
        if not matched:  # the default utility, which was not stored
            asked = columns.decode(query.features[agent, min(action, query.features.shape[1] - 1)]).values()
            lines.append((action, *asked, values[action], np.nan, 1.0, values[action]))
            continue
        if value != values[action]:
            raise InputError("Feedback has since changed what that decision rested on. Call explain before giving it.")
        sheet = retrieval.sheet
        weights = sheet.weight[: sheet.options[0, END]]
        for line, probability in enumerate(weights / weights.sum()):
            source = sheet.source[line]
            key = memory.shared.key[0, ~source] if source < 0 else memory.own.key[agent, source]
            remembered = columns.decode(key[1:]).values()
            lines.append((action, *remembered, sheet.utility[line], sheet.activation[line], probability, value))
    names = [f"{one.name}_feature" if one.name in ("action", *COLUMNS) else one.name for one in columns.features]
    return pd.DataFrame(lines, columns=["action", *names, *COLUMNS])

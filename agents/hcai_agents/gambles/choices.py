"""A frame of choices between gambles, and what the person knew at each.

It has a row for each paid choice, with these columns.

- `participant` and `paradigm`.
- `a` and `b`: in description, each option's (outcome, chance) pairs from the lowest outcome up.
- `seen_option` and `seen_outcome`: otherwise, arrays of what the person had seen of this problem, in order.
- `chose_a`: 1 or 0, or the share of a group that chose A.
- `weight`: 1, or the size of that group.
"""

import numpy as np
import pandas as pd

from hcai_envs import InputError
from hcai_envs.compiled import kernel
from hcai_envs.gambles import Knowledge
from hcai_envs.gambles.knowledge import see
from hcai_envs.gambles.problems import MOST_OUTCOMES, Pairs

COLUMNS = ["participant", "paradigm", "a", "b", "seen_option", "seen_outcome", "chose_a", "weight"]


def described(pairs: list[tuple[Pairs, Pairs]]) -> Knowledge:
    """Of seats that are each told one problem."""
    known = Knowledge.empty(len(pairs), 0)
    known.described[:] = True
    known.kinds[:] = [(len(a), len(b)) for a, b in pairs]
    if known.kinds.max() > MOST_OUTCOMES:
        raise InputError(f"A gamble has up to {MOST_OUTCOMES} outcomes. Merge some.")
    used = np.arange(MOST_OUTCOMES) < known.kinds[..., None]
    known.outcomes[used], known.weights[used] = np.array([pair for a, b in pairs for pair in (*a, *b)]).T
    return known


def knowledge_of(choices: pd.DataFrame) -> Knowledge:
    """A row for each choice. All must be of one paradigm."""
    if (paradigm := choices.paradigm.iloc[0]) == "description":
        return described(list(zip(choices.a, choices.b, strict=True)))
    counts = np.array([len(seen) for seen in choices.seen_option])
    options = (np.concatenate(list(choices.seen_option)) != 0).astype(np.int64)
    outcomes = np.concatenate(list(choices.seen_outcome)).astype(float)
    known = Knowledge.empty(len(choices), int(counts.max()))
    if len(options) != len(outcomes) or not _replay(known, counts, options, outcomes, paradigm == "repeated"):
        raise InputError(f"An option may have up to {MOST_OUTCOMES} different outcomes in a problem. Round them.")
    return known


@kernel
def _replay(known: Knowledge, counts: np.ndarray, options: np.ndarray, outcomes: np.ndarray, paid: bool) -> bool:
    """False if an option has too many different outcomes."""
    place = 0
    for row in range(len(counts)):
        for _ in range(counts[row]):
            option, outcome = options[place], outcomes[place]
            is_new = known.kinds[row, option] == MOST_OUTCOMES
            for slot in range(MOST_OUTCOMES if is_new else 0):
                is_new &= known.outcomes[row, option, slot] != outcome
            if is_new:
                return False
            see(known, row, option, outcome)
            if paid:
                known.last_choice[row] = option
            place += 1
    return True

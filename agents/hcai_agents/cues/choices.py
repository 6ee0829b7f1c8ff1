"""People's choices as a frame, and what each strategy would have chosen in their place."""

from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from hcai_agents.cues import strategies
from hcai_agents.cues.strategies import STRATEGIES

GROUP = ["participant", "condition"]
UNKNOWN = -1  # in place of the right option


def choices_frame(
    participant: object,
    condition: object,
    choice: np.ndarray,
    truth: np.ndarray,
    cues: np.ndarray,
    validities: np.ndarray,
    recognised: np.ndarray,
    graded: np.ndarray | None = None,
) -> pd.DataFrame:
    """A row for each trial, as the models of the cues task read it. Each person's trials are in the order played.

    Args:
        participant: (trials,) who chose.
        condition: (trials,) in which condition.
        choice: (trials,) the option chosen, from 0.
        truth: (trials,) the right option, or -1 if the person was not told.
        cues: (trials, options, cues) in which higher is better.
        validities: (cues,) or (trials, cues)
        recognised: (trials, options) booleans.
        graded: The cues that the weighted additive rule adds up, if they are others.
    """
    _, options, count = cues.shape
    weights = np.broadcast_to(validities, cues.shape[::2])
    columns = {"participant": participant, "condition": condition, "choice": choice, "truth": truth, "options": options}
    columns |= {f"knows_{option}": recognised[:, option].astype(float) for option in range(options)}
    columns |= {f"validity_{cue}": weights[:, cue] for cue in range(count)}
    for name, values in {"cue": cues, "graded": cues if graded is None else graded}.items():
        columns |= {f"{name}_{option}_{cue}": values[:, option, cue] for option, cue in np.ndindex(options, count)}
    return pd.DataFrame(columns)


def cue_count(choices: pd.DataFrame) -> int:
    return int(choices.columns.str.startswith("validity_").sum())


class Verdicts(NamedTuple):
    """A frame of choices as arrays."""

    shares: np.ndarray  # (trials, strategies, most options) what each strategy chooses
    choice: np.ndarray
    truth: np.ndarray
    options: np.ndarray  # (trials,) how many were offered
    recognised: np.ndarray  # (trials, most options)
    group: np.ndarray  # (trials,) a number for each person and condition, in the order of their first trials

    @classmethod
    def of(cls, choices: pd.DataFrame) -> Self:
        """Frames of different games may have been joined, which leaves NaN in the columns that a game lacks."""
        counts, cues = choices.options.to_numpy(), cue_count(choices)

        def block(names: list[str], *shape: int) -> np.ndarray:
            return np.nan_to_num(choices.reindex(columns=names).to_numpy(float)).reshape(len(choices), *shape)

        most = int(counts.max())
        recognised = block([f"knows_{option}" for option in range(most)], most) > 0
        validities = block([f"validity_{cue}" for cue in range(cues)], cues)
        positive, graded = (
            block([f"{name}_{option}_{cue}" for option, cue in np.ndindex(most, cues)], most, cues)
            for name in ("cue", "graded")
        )
        offered = np.arange(most) < counts[:, None]
        considered = np.where(recognised.any(axis=1, keepdims=True), recognised, offered)
        shares = np.stack(strategies.each_strategy(positive, graded, validities, considered), axis=1)
        group = choices.groupby(GROUP, sort=False).ngroup().to_numpy()
        return cls(shares, choices.choice.to_numpy(), choices.truth.to_numpy(), counts, recognised, group)

    def where(self, rows: np.ndarray) -> Self:
        return type(self)(*(array[rows] for array in self))

    def of_choice(self, by_option: np.ndarray) -> np.ndarray:
        """From (trials, ..., options), the entries of the option that was chosen."""
        return by_option[np.arange(len(by_option)), ..., self.choice]

    def named(self, strategy: str) -> np.ndarray:
        """(trials,) the option that a strategy names, or -1 where it ties."""
        shares = self.shares[:, STRATEGIES.index(strategy)]
        return np.where(shares.max(axis=1) == 1, shares.argmax(axis=1), -1)

    def chances(self, followed: np.ndarray, error: np.ndarray | float) -> np.ndarray:
        """(trials, options) from the (trials, strategies) chance of each strategy, and that of it with an error."""
        others = (1 - self.shares) * (np.arange(self.shares.shape[2]) < self.options[:, None])[:, None]
        mistaken = np.einsum("ts,tso->to", np.broadcast_to(error, followed.shape), others) / (self.options - 1)[:, None]
        return np.einsum("ts,tso->to", followed - error, self.shares) + mistaken

"""The chance that a person chooses A. Simulated people draw from it, and fits score real choices by it."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

import numpy as np
from scipy.special import expit

from hcai_agents.gambles.prospect import advantage
from hcai_agents.gambles.recall import chance_by_recall
from hcai_envs.gambles import A, B, Knowledge
from hcai_envs.trials import NO_ANSWER

Rule = Literal["prospect", "recall"]
# A trait that a model lacks has no effect.
_NEUTRAL = {"alpha": 1.0, "gamma": 1.0, "loss_aversion": 1.0, "sensitivity": 0.0, "inertia": 0.0, "lapse": 0.0}


class Mind(NamedTuple):
    """A rule and its traits. Each trait is one number, or an array with one for each person."""

    rule: Rule
    traits: Mapping[str, Any]

    def of_people(self, people: np.ndarray) -> "Mind":
        return Mind(self.rule, {name: own[people] if np.ndim(own) else own for name, own in self.traits.items()})

    def trait(self, name: str) -> Any:
        return self.traits[name] if name in self.traits else _NEUTRAL[name]

    def chance_of_a(
        self, known: Knowledge, repeated: bool, samples: int, streams: np.ndarray, rows: np.ndarray
    ) -> np.ndarray:
        """(games,). Recall is noisy, so its part is the mean of so many samples."""
        return self.with_habit(self.considered(known, repeated, samples, streams, rows), known, repeated)

    def considered(
        self, known: Knowledge, repeated: bool, samples: int, streams: np.ndarray, rows: np.ndarray
    ) -> np.ndarray:
        """(games,): the chance of A for a person who thinks the choice over. They first try each option once."""
        if self.rule == "recall":
            hope = self.trait("hope") if repeated else np.nan
            chance = chance_by_recall(known, self.trait("decay"), self.trait("noise"), hope, samples, streams, rows)
            return np.where(known.draws.all(axis=1), chance, 0.5 + untried(known) / 2) if repeated else chance
        lead = advantage(known, self.trait("alpha"), self.trait("gamma"), self.trait("loss_aversion"), rows)
        return expit(self.trait("sensitivity") * (lead + untried(known) if repeated else lead))

    def with_habit(self, considered: np.ndarray, known: Knowledge, repeated: bool) -> np.ndarray:
        """(games,): the chance of A, after lapses and repeating the last choice unthinkingly."""
        chance = considered + self.trait("lapse") * (0.5 - considered)
        return chance + self.habit(known) * ((known.last_choice == A) - chance) if repeated else chance

    def habit(self, known: Knowledge) -> np.ndarray:
        """(games,): the chance of repeating the last choice. After n choices it is inertia times 1 - 1 / n."""
        seen = np.maximum(known.draws[:, A] + known.draws[:, B], 1)
        return self.trait("inertia") * (1 - 1 / seen) * (known.last_choice != NO_ANSWER)


def untried(known: Knowledge) -> np.ndarray:
    """(games,): 1 if only A is still unknown, -1 if only B is, and otherwise 0."""
    return (known.kinds[:, A] == 0).astype(float) - (known.kinds[:, B] == 0)

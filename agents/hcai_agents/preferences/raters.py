"""Simulated raters, with the kinds of error of B-Pref (Lee et al. 2021)."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator
from scipy.special import expit

from hcai_agents.policy.names import PartnerName
from hcai_agents.policy.partner import network_in
from hcai_agents.policy.steps import log_chance_of_chosen, log_probs
from hcai_agents.preferences.asking import next_pairs
from hcai_agents.preferences.clips import Clip, clip_steps, counts_in
from hcai_agents.preferences.comparisons import SAME, Comparisons, Pair
from hcai_envs import InputError
from hcai_envs.objectives import as_vector
from hcai_envs.validation import Chance, Settings

Weights = dict[str, Annotated[float, Field(ge=-1e6, le=1e6)]]
_AT_ONCE = 10  # pairs that are asked between two fits


class SimulatedRater(Settings):
    """A rater who is fitted to nobody. It values each clip, and prefers the better one with some chance.

    Attributes:
        weights: What one unit of each objective is worth to it.
        expert: In place of weights, a trained partner by which it judges regret. A clip is worth the log of how much
            likelier its actions are for that partner than for a random player.
        rationality: A difference in worth is multiplied by this to give the log-odds. None is a perfect rater.
        mistakes: The share of choices that it then reverses.
        myopia: With each turn, the worth of all that came before is multiplied by this.
        skip_below: It cannot tell if both clips are worth less than this.
        same_within: It calls two clips the same if their worths are closer than this.
    """

    weights: Weights = Field({})
    expert: PartnerName | None = None
    rationality: float | None = Field(1.0, ge=0, le=1e6)
    mistakes: Chance = 0.0
    myopia: Chance = 1.0
    skip_below: float | None = None
    same_within: float = Field(0.0, ge=0)

    @model_validator(mode="after")
    def _require_one_standard(self) -> Self:
        if any(self.weights.values()) == bool(self.expert):
            raise InputError('A simulated rater needs either weights, as in {"weights":{"score":1}}, or an expert.')
        return self

    def worth(self, clips: Sequence[Clip]) -> np.ndarray:
        """(clips,).

        Args:
            clips: Clips of one game.
        """
        game = clips[0].episode.start.batch()
        if not self.expert:
            return counts_in(clips, self.myopia) @ as_vector(self.weights, game.objective_names)
        expert = network_in(game.name, game.options, self.expert, clips[0].seat)
        steps = clip_steps(clips, expert.about)
        at_random = steps.chosen.sum(axis=1) / steps.allowed.sum(axis=1)
        advantages = log_chance_of_chosen(log_probs(expert, steps), steps) - np.log(at_random)
        later_steps = steps.sum_after(np.ones(len(advantages)))
        return steps.sum_by_episode(advantages * self.myopia**later_steps)

    def choose(self, worths: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """A preference for each pair, or NaN where it cannot tell.

        Args:
            worths: (pairs, 2).
            rng: For its noise and its mistakes.
        """
        gap = worths[:, 0] - worths[:, 1]
        chance = (np.sign(gap) + 1) / 2 if self.rationality is None else expit(self.rationality * gap)
        first = (rng.random(len(gap)) < chance) != (rng.random(len(gap)) < self.mistakes)
        preference = np.where(abs(gap) < self.same_within, SAME, first)
        return preference if self.skip_below is None else np.where(worths.max(1) < self.skip_below, np.nan, preference)

    def rate(self, pool: Sequence[Pair], count: int, rng: np.random.Generator, name: str = "simulated") -> Comparisons:
        """Its comparisons of the pairs that it is asked about: later ones where its fitted reward is least sure.

        Args:
            pool: The pairs to choose from.
            count: How many it is asked about. Those of which it cannot tell are left out.
            rng: For the choice of pairs, and for its own noise.
            name: Its id as a rater.
        """
        preference = self.choose(self.worth([clip for pair in pool for clip in pair]).reshape(-1, 2), rng)
        rated = Comparisons.of(pool, np.nan_to_num(preference).tolist(), name, simulated=True)
        asked, told, counted = np.zeros(len(pool), bool), ~np.isnan(preference), replace(rated, pairs=None)
        for done in range(0, min(count, len(pool)), _AT_ONCE):
            left, size = np.flatnonzero(~asked), min(_AT_ONCE, count - done)
            asked[left[next_pairs(counted.subset(asked & told), rated.differences[left], size, rng)]] = True
        return rated.subset(asked & told)

"""What to train, and how each task likes to be learned."""

import shlex
from collections.abc import Callable
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any

from hcai_agents.policy.network import About
from hcai_envs import Batch, Options
from hcai_envs.records import Episode
from hcai_envs.registry import find_task, partner_home

Curve = list[tuple[int, float]]  # steps of training, and the mean score after them


@dataclass(frozen=True)
class Recipe:
    """PPO's settings. A task's own are made by `recipe(method, options)` in its partners' `training` module."""

    steps: int = 1_000_000
    observation: str | None = None  # by default the batch's own
    actions: tuple[int, ...] | None = None  # by default all
    options: dict[str, Any] = field(default_factory=dict)  # changed for training only
    slots: int = 256  # seats that the learner plays at once
    rollout: int = 64
    minibatch: int = 2048
    epochs: int = 3
    hidden: tuple[int, ...] = (64, 64)
    learning_rate: float = 2e-3  # falls to 0
    entropy: float = 0.02  # falls to `last_entropy`
    last_entropy: float = 0.0
    discount: float = 0.98
    gae_lambda: float = 0.95  # GAE's lambda
    reward_scale: float = 1.0
    worst_reward: float = -float("inf")  # a step's reward is cut off here
    shaping_until: float = 0.0  # the share of training over which shaped rewards fade out
    looks_past_horizon: bool = True  # false where the observation tells how near the end is
    greedy: bool = False
    trial_games: int = 1024  # for each point of the learning curve
    # For `human_aware`:
    selfplay_seeds: int = 3
    selfplay_steps: int = 500_000
    scripted_partners: tuple[str, ...] = ()
    people_to_train_with: Callable[[], list[Episode]] | None = None
    # For `clone`, when no records are given:
    people_to_imitate: Callable[[], list[Episode]] | None = None


@dataclass(frozen=True)
class Job:
    task: str
    method: str
    options: Options
    out: Path
    seed: int = 0
    steps: int | None = None  # by default the recipe's
    records: tuple[Episode, ...] = ()
    clone: Path | None = None  # for `human_aware`: a clone of the people to train with, if one is at hand

    @property
    def recipe(self) -> Recipe:
        home = partner_home(self.task)
        return import_module(f"{home}.training").recipe(self.method, self.options) if home else Recipe()

    @property
    def command(self) -> str:
        """It names no path of the user's."""
        words = ["hcai train", self.task, "--method", self.method, *self.options.as_arguments(), f"--seed {self.seed}"]
        words += [f"--steps {self.steps}"] * (self.steps is not None) + ["--records RECORDS"] * bool(self.records)
        return " ".join([*words, "--out", shlex.quote(self.out.name)])

    def batch(self, games: int = 1, seed: int = 0) -> Batch:
        return find_task(self.task).create(self.options, games, seed)

    def about(self, **more: Any) -> About:
        batch, recipe = self.batch(), self.recipe
        observation = recipe.observation or batch.observation
        facts = {
            "method": self.method,
            "task": self.task,
            "rules_version": batch.rules_version,
            "options": self.options.model_dump(exclude_none=True),
            "observation": observation,
            "features": batch.observations[observation].names,
            "actions": recipe.actions or range(batch.action_counts.max()),
            "greedy": recipe.greedy,
            "seed": self.seed,
            "command": self.command,
        }
        return About.parse(facts | more)

"""What a user asks to have trained."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from hcai_agents.preferences.comparisons import Comparisons
from hcai_agents.training.recipe import Recipe, recipe_for
from hcai_envs import Batch, Options
from hcai_envs.records import Episode
from hcai_envs.registry import find_task

Curve = list[tuple[int, float]]  # steps of training, and the mean score after them


@dataclass(frozen=True)
class Job:
    """One partner to train: the arguments of `hcai train`.

    Args:
        task: The task's name.
        method: The training method's name.
        options: The task's options.
        out: The folder for the partner and its checkpoint.
        seed: The same seed gives the same weights.
        settings: The method's settings that are not to have their defaults, such as `{"steps": 50_000}`.
        records: People's episodes, for a method that learns from them.
        ratings: Raters' comparisons of clips, likewise.
    """

    task: str
    method: str
    options: Options
    out: Path
    seed: int = 0
    settings: Mapping[str, Any] = field(default_factory=dict)
    records: tuple[Episode, ...] = ()
    ratings: Comparisons | None = None

    @cached_property
    def recipe(self) -> Recipe:
        """The task's recipe for this game."""
        return recipe_for(self.task, self.options)

    def batch(self, games: int = 1, seed: int = 0) -> Batch:
        """A batch of the game that was asked for.

        Args:
            games: How many games it holds.
            seed: Which games they are.
        """
        return find_task(self.task).create(self.options, games, seed)


def kept_at(job: Job, share: float) -> Path:
    """The folder of the copy that is kept after this share of a training."""
    return job.out / f"at-{round(100 * share)}"

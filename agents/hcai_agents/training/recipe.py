"""How a task is best learned."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from hcai_agents.training.errand_set import ErrandSet
from hcai_envs import Batch, Options
from hcai_envs.records import Episode
from hcai_envs.registry import find_recipe


@dataclass(frozen=True)
class Recipe:
    """What a task tells the training methods. It registers a function from its options to one, as `hcai.recipes`.

    Args:
        defaults: For a class of method, the settings that suit the task. They also serve its subclasses, except for
            a setting that a subclass declares again.
        actions: The actions that are worth learning. By default, all.
        people_to_train_with: Reads the recorded people whom a partner may be trained beside.
        people_to_imitate: Reads the recorded people whom a simulated person imitates when no records are given.
        generate_game: Draws the options of a game like this one, for training a general partner.
        general_defaults: Like `defaults`, for a general partner. They come first.
        evaluation_partners: The names of the partners beside whom BR-Prox is measured.
        errands: What a player may be about, by which `jepo` explains people's actions.
        stand_ins: Turns a teacher's actions into the nearest of those that are worth learning.
        overrides: From a batch and the (games, seats) actions about to be played in it: the (games, seats) actions
            that they put in place of what each seat chose in the turn before, or -1.
    """

    defaults: Mapping[type, Mapping[str, Any]] = field(default_factory=dict)
    actions: tuple[int, ...] | None = None
    people_to_train_with: Callable[[], list[Episode]] = list
    people_to_imitate: Callable[[], list[Episode]] = list
    generate_game: Callable[[np.random.Generator], Options] | None = None
    general_defaults: Mapping[type, Mapping[str, Any]] = field(default_factory=dict)
    evaluation_partners: tuple[str, ...] = ()
    errands: ErrandSet | None = None
    stand_ins: Callable[[np.ndarray], np.ndarray] | None = None
    overrides: Callable[[Batch, np.ndarray], np.ndarray] | None = None

    def with_defaults(self, changes: Mapping[type, Mapping[str, Any]]) -> Self:
        """The same recipe, with some settings added or replaced.

        Args:
            changes: Like `defaults`. A method keeps the settings that they do not name.
        """
        merged = {method: {**self.defaults.get(method, {}), **settings} for method, settings in changes.items()}
        return replace(self, defaults={**self.defaults, **merged})


def recipe_for(task: str, options: Options) -> Recipe:
    """The task's recipe for one game, or an empty one if the task registers none.

    Args:
        task: The task's name.
        options: The game's options.
    """
    recipe = find_recipe(task)
    return recipe(options) if recipe else Recipe()

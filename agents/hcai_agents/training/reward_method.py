"""The settings of every method that learns from rewards in play."""

from typing import Annotated, Any

from pydantic import Field

from hcai_agents.training.job import Job
from hcai_agents.training.network_method import NetworkMethod
from hcai_envs import InputError, Options
from hcai_envs.objectives import require_objectives
from hcai_envs.validation import error_context

TrainingOptions = Annotated[dict[str, Any], Field(description="Task options that are changed for training only")]


class RewardMethod(NetworkMethod):
    """The base of methods that learn from rewards in play, and so can keep to limits on the objectives."""

    training_options: TrainingOptions = Field({})
    budget: dict[str, float] = Field({}, description="For any objective, the most that an episode may have on average")
    floor: dict[str, float] = Field({}, description="For any objective, the least that an episode may have on average")

    def check(self, job: Job) -> None:
        super().check(job)
        asked = job.batch()
        for setting in ("budget", "floor"):
            with error_context(setting):
                require_objectives(getattr(self, setting), asked.objective_names)
        for name in self.budget.keys() & self.floor.keys():
            if self.floor[name] > self.budget[name]:
                raise InputError(f"The floor on {name} is above its budget, so both cannot be kept. Change one.")
        with error_context("training_options"):
            played = asked.create(self.options_in_training(self.played_options(job)), 1, 0)
            observation = self.observation or asked.observation
            offered = played.observations.get(observation)
            same_inputs = offered is not None and offered.names == asked.observations[observation].names
            if not same_inputs or (played.observation, played.action_names) != (asked.observation, asked.action_names):
                raise InputError("They may not change the game's seats, observation or actions. Use --set for that.")

    def played_options(self, job: Job) -> Options:
        """The game to learn in: by default that of an AI alone. A limit must be kept in the very game that tests it.

        Args:
            job: What is to be trained.
        """
        return job.options if self.budget or self.floor else job.options.for_ai_alone()

    def options_in_training(self, options: Options) -> Options:
        """A game's options, with `training_options` applied.

        Args:
            options: The game as it was asked for.
        """
        return options.parse(dict(options) | self.training_options)

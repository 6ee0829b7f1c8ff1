"""What the methods share that explain how recorded people played one game."""

from dataclasses import replace
from typing import Any

from hcai_agents.policy.network import About
from hcai_agents.training.job import Job
from hcai_agents.training.network_method import NetworkMethod
from hcai_agents.training.trajectories import game_of, people_in
from hcai_envs import InputError
from hcai_envs.records import Episode


class Demonstrated(NetworkMethod):
    """The base of methods that learn from the people who played this very game, for any length."""

    takes_records = True

    def demonstrations(self, job: Job) -> list[Episode]:
        """The job's records or, without any, those that ship for training. Only people in the learner's seats count.

        Args:
            job: What is to be trained.
        """
        episodes = [self._in_own_seats(one) for one in job.records or job.recipe.people_to_train_with()]
        played = [one for one in episodes if one.start.task == job.task and people_in(one) and len(one.actions)]
        starts = {one.start.batch_key(): one.start for one in played}
        same = {key for key, start in starts.items() if game_of(start.batch().options) == game_of(job.options)}
        return [one for one in played if one.start.batch_key() in same]

    def check(self, job: Job) -> None:
        super().check(job)
        if self.demonstrations(job):
            return
        if not job.records:
            raise InputError(
                f"{job.method} learns from recorded people, and none ship for this game of {job.task}. "
                "Give your own with --records, as from `hcai play`."
            )
        if self.seat is not None and self.model_copy(update={"seat": None}).demonstrations(job):
            raise InputError(f"No person in these records took seat {self.seat}. Leave the setting seat out.")
        if not any(map(people_in, job.records)):
            raise InputError("No person plays in these records. Give records that people played, as by `hcai play`.")
        raise InputError("No person in these records played this game. Give the records' options with --set.")

    def about(self, job: Job, **more: Any) -> About:
        about = super().about(job, **more)
        people = {name for one in self.demonstrations(job) for name in people_in(one).values()}
        return about.model_copy(update={"trained_on": tuple(sorted({*about.trained_on, *people}))})

    def _in_own_seats(self, episode: Episode) -> Episode:
        """Whoever holds another seat is part of the environment, as an AI is."""
        if self.seat is None:
            return episode
        holders = tuple(
            holder if seat == self.seat else holder.model_copy(update={"kind": "ai"})
            for seat, holder in enumerate(episode.start.holders)
        )
        return replace(episode, start=episode.start.model_copy(update={"holders": holders}))

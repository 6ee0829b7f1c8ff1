"""The method `human_aware`."""

from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from pydantic import Field

from hcai_agents.policy.names import PartnerFolder
from hcai_agents.policy.network import ABOUT, Policy
from hcai_agents.policy.partner import TrainedPartner
from hcai_agents.training.job import Curve, Job
from hcai_agents.training.method import MOST_STEPS
from hcai_agents.training.methods.clone import Clone
from hcai_agents.training.methods.selfplay import SelfPlay
from hcai_agents.training.partners import PartnerNames, by_public_name, check_partners, networks_of, require_other_seats
from hcai_agents.training.ppo_method import PPOMethod
from hcai_agents.training.selfplay_members import SKILL_LEVELS, member_jobs, members_in, shortened
from hcai_envs import InputError, Team
from hcai_envs.population import Population
from hcai_envs.progress import Progress
from hcai_envs.validation import error_context

SHORT_RUN = 0.1  # below this share of the default steps, the clone's tuning is cut short too


class HumanAware(PPOMethod):
    """PPO beside simulated people, scripted AIs and self-play checkpoints (Fictitious Co-Play, Strouse et al. 2021)."""

    takes_records = beside_partners = True

    selfplay_seeds: int = Field(3, ge=0, le=100, description="Self-play runs, each kept at three levels of skill")
    selfplay_steps: int = Field(
        500_000, ge=1, le=MOST_STEPS, description="Steps of each of those; the default shrinks if steps does"
    )
    simulated_people: PartnerNames = Field((), description="Names of the simulated people to train beside")
    scripted_partners: PartnerNames = Field((), description="Names of other partners to train beside")
    clone: PartnerFolder | None = Field(None, description="A clone to train beside; null makes one from the records")
    clone_steps: int | None = Field(
        None, ge=0, le=MOST_STEPS, description="Steps of that clone's tuning; null is the method clone's default"
    )
    people_share: float = Field(
        0.7,
        ge=0,
        lt=1,
        description="Share of episodes beside simulated people or, if there are none, scripted partners",
    )

    @classmethod
    def for_job(cls, job: Job) -> Self:
        asked = super().for_job(job)
        usual = cls.parse(cls.task_defaults(job.recipe, asked.general))
        if asked.steps < SHORT_RUN * usual.steps:
            job = replace(job, settings={"clone_steps": asked.steps} | dict(job.settings))
        return super().for_job(shortened(job, asked.steps / usual.steps, usual.selfplay_steps))

    def check(self, job: Job) -> None:
        super().check(job)
        require_other_seats(job)
        for setting in ("simulated_people", "scripted_partners"):
            with error_context(setting):
                check_partners(job, getattr(self, setting), self.other_seats(job))
        if not (self.selfplay_seeds or self.simulated_people or self.scripted_partners):
            raise InputError("There is nobody to train beside. Give selfplay_seeds, or name some scripted_partners.")
        with error_context("clone"):
            if self.general and (self.clone or job.records):
                raise InputError("A clone plays one game only, so a general partner cannot train beside it.")
            if self.clone and job.records:
                raise InputError("With a clone at hand, no records are read. Give this setting or --records, not both.")
            if self.clone and not Team(batch := job.batch(), [self.clone] * batch.seats).simulated_seats:
                raise InputError("This partner imitates nobody. Give a folder from `hcai train --method clone`.")

    def sources(self, job: Job) -> list[Policy]:
        named = self.simulated_people + self.scripted_partners
        return super().sources(job) + networks_of(job, named, self.other_seats(job))

    def train(self, job: Job, progress: Progress) -> Curve:
        from hcai_agents.training.loop import train_ppo

        people: dict[str, Any] = by_public_name(self.simulated_people)
        people |= {} if self.general else self._clones(job, job.out / "population" / "clone", progress)
        jobs = member_jobs(job, self.selfplay_seeds, self.selfplay_steps, self.general)
        for member in jobs:
            train_ppo(SelfPlay.for_job(member), member, progress, keep=SKILL_LEVELS)
        agents: dict[str, Any] = members_in(jobs)
        (agents if people else people).update(by_public_name(self.scripted_partners))
        shares = [self.people_share / len(people) for _ in people]
        shares += [(1 - self.people_share) / len(agents) for _ in agents]
        members = people | agents
        population = Population(job.task, list(members.values()), shares)
        return train_ppo(self, job, progress, population, trained_with=list(members))

    def _clones(self, job: Job, folder: Path, progress: Progress) -> dict[str, Any]:
        """The clone of the people to train with, by name, if there are any."""
        if not (self.clone or (folder / ABOUT).exists()):
            records = job.records or tuple(job.recipe.people_to_train_with())
            if not records:
                return {}
            settings = {} if self.clone_steps is None else {"steps": self.clone_steps}
            cloning = Job(job.task, "clone", job.options, folder, job.seed, settings, records)
            (policy,), _ = Clone.for_job(cloning).fit(records, [cloning], progress)
            policy.save(folder)
        clone = Policy.load(self.clone or folder)
        return {f"clones of {', '.join(clone.about.people)}": TrainedPartner(clone)}

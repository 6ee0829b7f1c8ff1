"""The method `human_aware`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field

from hcai_agents.policy.network import ABOUT, Policy
from hcai_agents.policy.partner import TrainedPartner
from hcai_agents.training.job import Curve, Job
from hcai_agents.training.method import MOST_STEPS, CommaSeparated, PartnerFolder
from hcai_agents.training.methods.clone import Clone
from hcai_agents.training.methods.selfplay import SelfPlay
from hcai_agents.training.ppo_method import PPOMethod
from hcai_envs import InputError, Team
from hcai_envs.errors import unknown
from hcai_envs.population import Population
from hcai_envs.progress import Progress
from hcai_envs.registry import partner_entries
from hcai_envs.validation import error_context

SKILL_LEVELS = (0.15, 0.4, 1.0)  # shares of self-play training at which a member is kept
SHORT_RUN = 0.1  # below this share of the default steps, the clone's tuning is cut short too


class HumanAware(PPOMethod):
    """PPO beside clones, scripted partners and self-play checkpoints (Fictitious Co-Play, Strouse et al. 2021)."""

    takes_records = True

    selfplay_seeds: int = Field(3, ge=1, le=100, description="Self-play runs, each kept at three levels of skill")
    selfplay_steps: int = Field(
        500_000, ge=1, le=MOST_STEPS, description="Steps of each of those; the default shrinks if steps does"
    )
    scripted_partners: Annotated[tuple[str, ...], CommaSeparated] = Field(
        (), description="Names of the task's partners to train beside"
    )
    clone: PartnerFolder | None = Field(None, description="A clone to train beside; null makes one from the records")
    clone_steps: int | None = Field(
        None, ge=0, le=MOST_STEPS, description="Steps of that clone's tuning; null is the method clone's default"
    )
    people_share: float = Field(0.7, ge=0, lt=1, description="Share of episodes beside clones and scripted partners")

    @classmethod
    def for_job(cls, job: Job) -> Self:
        """A shorter run than the task's default also spends less on its population, unless the job says otherwise."""
        asked, usual = super().for_job(job), super().for_job(replace(job, settings={}))
        scale = min(asked.steps / usual.steps, 1)
        shortened = {"selfplay_steps": max(1, round(usual.selfplay_steps * scale))}
        if scale < SHORT_RUN:
            shortened["clone_steps"] = asked.steps
        return super().for_job(replace(job, settings=shortened | dict(job.settings)))

    def check(self, job: Job) -> None:
        super().check(job)
        seats, names = job.batch().seats, partner_entries(job.task)
        if seats == 1:
            raise InputError("This game has one seat, so there is no partner to adapt to. Use --method selfplay.")
        with error_context("scripted_partners"):
            for partner in self.scripted_partners:
                if partner.partition(":")[0] not in names:
                    raise unknown(f"{job.task} partner", partner, names)
                Team(job.batch(), [partner] * seats)
        with error_context("clone"):
            if self.clone and job.records:
                raise InputError("With a clone at hand, no records are read. Give this setting or --records, not both.")
            if self.clone and not Team(job.batch(), [self.clone] * seats).simulated_seats:
                raise InputError("This partner imitates nobody. Give a folder from `hcai train --method clone`.")

    def train(self, job: Job, progress: Progress) -> Curve:
        """The population is kept in `job.out`, so that a resumed run finds it."""
        from hcai_agents.training.loop import train_ppo

        home = job.out / "population"
        people = {name: name for name in self.scripted_partners} | self._clones(job, home / "clone", progress)
        agents = {}
        for number in range(self.selfplay_seeds):
            seed, settings = job.seed + 1000 + number, {"steps": self.selfplay_steps}
            member = Job(job.task, "selfplay", job.options, home / f"selfplay-{seed}", seed % 2**63, settings)
            train_ppo(SelfPlay.for_job(member), member, progress, keep=SKILL_LEVELS)
            for folder in sorted(member.out.glob("at-*")):
                agents[f"{member.out.name} {folder.name}%"] = TrainedPartner(Policy.load(folder))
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

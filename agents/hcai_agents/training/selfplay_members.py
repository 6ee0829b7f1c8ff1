"""Self-play agents at several levels of skill, from which methods make a population."""

from collections.abc import Sequence
from dataclasses import replace

from hcai_agents.policy.network import Policy
from hcai_agents.policy.partner import TrainedPartner
from hcai_agents.training.job import Job, kept_at

SKILL_LEVELS = (0.15, 0.4, 1.0)  # shares of self-play training at which a member is kept


def member_jobs(job: Job, count: int, steps: int, general: bool) -> list[Job]:
    """They are kept in `job.out`, so that a resumed run finds them."""
    settings = {"steps": steps} | ({"general": True} if general else {})
    seeds = range(job.seed + 1000, job.seed + 1000 + count)
    home = job.out / "population"
    return [Job(job.task, "selfplay", job.options, home / f"selfplay-{seed}", seed % 2**63, settings) for seed in seeds]


def members_in(jobs: Sequence[Job]) -> dict[str, TrainedPartner]:
    """By name, once they are trained."""
    folders = [folder for job in jobs for folder in sorted(kept_at(job, share) for share in SKILL_LEVELS)]
    return {f"{folder.parent.name} {folder.name}%": TrainedPartner(Policy.load(folder)) for folder in folders}


def shortened(job: Job, share: float, usual_steps: int) -> Job:
    """A run that has only a share of the default steps also spends less on its members, unless it says otherwise."""
    return replace(job, settings={"selfplay_steps": max(1, round(usual_steps * min(share, 1)))} | dict(job.settings))

"""The partners that a method's settings name."""

from collections.abc import Sequence
from typing import Annotated

from hcai_agents.training.job import Job
from hcai_agents.training.method import CommaSeparated
from hcai_agents.training.ppo_method import PartnerName
from hcai_envs import InputError, Team

PartnerNames = Annotated[tuple[PartnerName, ...], CommaSeparated]


def require_other_seats(job: Job) -> None:
    if job.batch().seats == 1:
        raise InputError("This game has one seat, so there is no partner to adapt to. Use --method selfplay.")


def check_partners(job: Job, names: Sequence[str]) -> None:
    """Refuse any that cannot play the game."""
    for name in names:
        batch = job.batch()
        Team(batch, [name] * batch.seats)

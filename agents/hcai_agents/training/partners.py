"""The partners that a method's settings name."""

import copy
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from hcai_agents.policy.network import Policy
from hcai_agents.policy.partner import TrainedPartner
from hcai_agents.training.job import Job
from hcai_agents.training.method import CommaSeparated
from hcai_agents.training.network_method import PartnerName
from hcai_envs import InputError, Partner, Team

PartnerNames = Annotated[tuple[PartnerName, ...], CommaSeparated]


def require_other_seats(job: Job) -> None:
    if job.batch().seats == 1:
        raise InputError("This game has one seat, so there is no partner to adapt to. Use --method selfplay.")


def check_partners(job: Job, names: Sequence[str]) -> None:
    """Refuse any that cannot play the game."""
    for name in names:
        batch = job.batch()
        Team(batch, [name] * batch.seats)


def by_public_name(partners: Sequence[str]) -> dict[str, str]:
    """A path goes by its last part. A name that comes more than once gets its place in the list, from 1."""
    names = [Path(partner).name for partner in partners]
    public = [f"{name} ({place})" if names.count(name) > 1 else name for place, name in enumerate(names, 1)]
    return dict(zip(public, partners, strict=True))


def people_behind(partner: Partner | None, job: Job) -> tuple[str, ...]:
    """A shipped partner knows whom it was fitted to only once it has a seat."""
    if partner is None:
        return ()
    batch = job.batch()
    return Team(batch, [copy.deepcopy(partner)] + [None] * (batch.seats - 1)).partners[0].fitted_to


def networks_of(job: Job, partners: Sequence[str]) -> list[Policy]:
    """Of those that are trained partners."""
    seated = (Team(batch := job.batch(), [name] * batch.seats).partners[0] for name in partners)
    return [partner.policy for partner in seated if isinstance(partner, TrainedPartner)]

"""The partners that a method's settings name."""

import copy
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from hcai_agents.policy.names import PartnerName
from hcai_agents.policy.network import Policy
from hcai_agents.policy.partner import TrainedPartner
from hcai_agents.training.job import Job
from hcai_agents.training.method import CommaSeparated
from hcai_envs import InputError, Partner, Team

PartnerNames = Annotated[tuple[PartnerName, ...], CommaSeparated]


def require_other_seats(job: Job) -> None:
    if job.batch().seats == 1:
        raise InputError("This game has one seat, so there is no partner to adapt to. Use --method selfplay.")


def seated(job: Job, partner: Any, seats: Sequence[int]) -> Partner:
    """A partner in the first of some seats, if it can play them all. A shipped one picks its network only then."""
    batch = job.batch()
    team = Team(batch, [copy.deepcopy(partner) if seat in seats else None for seat in range(batch.seats)])
    return team.partners[seats[0]]


def check_partners(job: Job, names: Sequence[str], seats: Sequence[int]) -> None:
    """Refuse any that cannot play these seats."""
    for name in names:
        seated(job, name, seats)


def by_public_name(partners: Sequence[str]) -> dict[str, str]:
    """A path goes by its last part. A name that comes more than once gets its place in the list, from 1."""
    names = [Path(partner).name for partner in partners]
    public = [f"{name} ({place})" if names.count(name) > 1 else name for place, name in enumerate(names, 1)]
    return dict(zip(public, partners, strict=True))


def people_behind(job: Job, partner: Partner | None, seats: Sequence[int]) -> tuple[str, ...]:
    return seated(job, partner, seats).fitted_to if partner else ()


def networks_of(job: Job, partners: Sequence[str], seats: Sequence[int]) -> list[Policy]:
    """Of those that are trained partners."""
    players = (seated(job, name, seats) for name in partners)
    return [player.policy for player in players if isinstance(player, TrainedPartner)]

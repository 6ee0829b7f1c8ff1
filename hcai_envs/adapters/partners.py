"""An environment's `partner` argument: who fills each of the other seats."""

import warnings
from collections.abc import Iterable, Iterator
from typing import Any

from hcai_envs.batch import Batch
from hcai_envs.errors import InputError
from hcai_envs.partner import Partner
from hcai_envs.population import Population
from hcai_envs.registry import make_partner
from hcai_envs.team import Team

DEFAULT_PARTNER = "heuristic"
SELF = "self"


def other_seats(batch: Batch, partner: Any) -> list[Any]:
    """A partner for each seat but the learner's.

    A list has an entry for each of those seats, and an entry that is itself a list is drawn from for each episode.
    One such entry serves every seat. Beside a single seat, a plain list can only be one to draw from.
    """
    count = batch.seats - 1
    if not count:
        _check_unused(batch.name, partner)
        return []
    if not _is_list(partner):
        entries = [partner] * count
    elif len(partner) == 1 and _is_list(partner[0]):
        entries = [partner[0]] * count
    elif count == 1 and len(partner) != 1:
        entries = [partner]
    elif len(partner) == count:
        entries = list(partner)
    else:
        raise InputError(
            f"Give a partner for each of the {count} other seats; got {len(partner)}. "
            'To draw them from a list for each episode, nest it, as in partner=[["heuristic", "random"]].'
        )
    return [_seat_holder(batch.name, entry) for entry in entries]


def warn_of_test_people(teams: Iterable[Team]) -> None:
    """One warning, addressed to whoever called the environment's constructor."""
    seated = ((team.names[seat], partner) for team in teams for seat, partner in team.partners.items())
    for name, player in (pair for holder in seated for pair in _players(*holder)):
        if player.train_with_instead:
            warnings.warn(
                f"The partner {name!r} simulates the people who are kept for testing. That is fine for evaluation. "
                f"To train, use {player.train_with_instead!r}, so that the test people stay unseen.",
                stacklevel=3,
            )
            return


def _is_list(partner: Any) -> bool:
    return isinstance(partner, list | tuple)


def _seat_holder(task: str, entry: Any) -> Any:
    members = entry if _is_list(entry) else [entry]
    if not members or any(member is None for member in members):
        raise InputError('Give a partner, such as "random", for every other seat.')
    if any(map(_is_list, members)):
        raise InputError('A list to draw from holds partners, not lists. Give one such as ["heuristic", "random"].')
    if any(isinstance(member, str) and member == SELF for member in members):
        raise InputError(f'"{SELF}" works only in VecEnv, and not in a list. Name a partner, such as "random".')
    return Population(task, members) if _is_list(entry) else entry


def _check_unused(task: str, partner: Any) -> None:
    """A game of one needs no partner, but a wrong name is still wrong."""
    if _is_list(partner):
        for member in partner:
            _check_unused(task, member)
    elif isinstance(partner, str) and partner != DEFAULT_PARTNER:
        make_partner(task, partner)


def _players(name: str, partner: Partner) -> Iterator[tuple[str, Partner]]:
    if isinstance(partner, Population):
        for member in zip(partner.names, partner.members, strict=True):
            yield from _players(*member)
    else:
        yield name, partner

"""Refusing a model of people in a game that it cannot play: its score there would say nothing about people."""

import json
import math
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace

from hcai_bench.names import without_folders
from hcai_bench.study.matches import Match
from hcai_bench.study.planning.plan import Setting
from hcai_envs import InputError

GAMES = 16
LEAST_SHARE = 0.15  # of the heuristic's score. Recorded cooks make 40% to 50% of it
LENGTHS = (0.5, 3)  # of the task's usual episode: a quick look, and then a second chance


@dataclass(frozen=True, eq=False)
class PeopleCheck:
    """Of one task's simulated people. It may travel to a worker."""

    task: str
    seats: tuple[tuple[str, Match, int], ...]  # each with its setting's name

    @property
    def partners(self) -> set[str]:
        return {match.partners[seat] for _, match, seat in self.seats}

    def play(self) -> None:
        """Each partner that was fitted to real people plays each game once, with its own values in every seat."""
        for setting, match, seat in self.seats:
            name, own_game = match.partners[seat], replace(match, options=match.options.reseated([seat]))
            if _is_fitted(seat, match) and _is_lost(name, own_game):
                other = "Change the game" if name == "proxy" else "Use proxy"
                raise InputError(
                    f"{setting}: The simulated person {without_folders(name)} cannot play this game: it makes "
                    f"under {LEAST_SHARE:.0%} of the heuristic's score. {other}, or have people play it."
                )


def people_checks(settings: Iterable[Setting]) -> list[PeopleCheck]:
    by_task: dict[str, dict[tuple[str, str], tuple[str, Match, int]]] = {}
    for setting in settings:
        for seating in (seating for arm in setting.arms for seating in arm.seatings):
            match = seating.match
            for seat in seating.people:
                trial = match.partners[seat], json.dumps(match.options.reseated([seat]).game(), sort_keys=True)
                by_task.setdefault(match.task, {}).setdefault(trial, (setting.name, match, seat))
    return [PeopleCheck(task, tuple(seats.values())) for task, seats in by_task.items()]


def _is_fitted(seat: int, match: Match) -> bool:
    """A shipped network knows its people only once it has taken its seat."""
    return bool(match.team(range(1)).partners[seat].fitted_to)


def _is_lost(person: str, match: Match) -> bool:
    """Not where nobody scores, nor where random play does: there, a person who does badly is only weak."""
    usual = match.options.rounds and type(match.options)().rounds
    if not usual:  # so few episodes with no set length could not tell a lost person from an unlucky one
        return False
    with suppress(InputError):  # the task has no heuristic for this game
        for length in LENGTHS:
            game = _lasting(math.ceil(length * usual), match)
            enough = LEAST_SHARE * _gain("heuristic", game)
            if enough > 0 and _gain(person, game) >= enough:
                return False
        return enough > 0 and _gain("random", game) < enough
    return False


def _lasting(rounds: int, match: Match) -> Match:
    """The study's own episodes may be too short for anyone slow to score, or take long to play."""
    kind = type(match.options)
    given = kind.with_rounds(match.options.model_dump(mode="json"), rounds)
    return replace(match, options=kind.parse(given))


def _gain(partner: str, match: Match) -> float:
    """The mean score of a team of this partner, above the scale's zero."""
    team = replace(match, partners=(partner,) * len(match.partners), seed=0).team(range(GAMES))
    return float(team.play_episode().mean() - team.batch.zero_score())

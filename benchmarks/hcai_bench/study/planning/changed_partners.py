"""Noticing that the AI which people met is not the one that has its name today. A record holds only the name."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

import numpy as np

from hcai_agents.policy.partner import TrainedPartner
from hcai_bench.study.matches import BATCH_SIZE
from hcai_bench.study.planning.baselines import recorded_partner_finder
from hcai_bench.study.planning.plan import Setting
from hcai_envs import InputError
from hcai_envs.records import Episode
from hcai_envs.records.second_opinion import NOT_ASKED, second_opinion
from hcai_envs.registry import make_partner

OPENING_TURNS = 100  # of each participant's game
FLIPS, FLIPS_PER_TURN = 2, 1e-4  # differences that another machine's rounding may explain

Met = tuple[Episode, int]  # an episode, and the AI's seat in it


def changed_partners(settings: Iterable[Setting]) -> Iterator[str]:
    """A warning for each AI that is simulated alone, and clearly does not play as it did beside live people."""
    for (name, partner, task), met in _meetings(settings).items():
        differences, turns = Counter[str](), 0
        with suppress(InputError):  # it refuses the recorded game, or fails in it
            has_memory = type(make_partner(task, partner)).act is not TrainedPartner.act
            for episodes, seat in _batches(_openings(met, has_memory)):
                differing, compared = _compare(episodes, seat, partner)
                turns += compared
                for episode, count in zip(episodes, differing, strict=True):
                    differences[episode.unit] += int(count)
        if differences.total() > FLIPS + FLIPS_PER_TURN * turns:
            affected = _people(episode for episode, _ in met if differences[episode.unit])
            everyone = _people(episode for episode, _ in met)
            share = f"{'at least ' if affected < everyone else ''}{affected} of the {everyone} participants"
            yield (
                f"The {task} AI {name} has changed: it does not play as it did with {share} who met it. AI alone was "
                "simulated with today's version, so rho may mislead. Score with the release that recorded them, or "
                f"name the earlier partner's folder in the study, as earlier/{name}."
            )


def _meetings(settings: Iterable[Setting]) -> dict[tuple[str, str, str], list[Met]]:
    """By recorded name, today's partner and task. Only partners that the study plays anyway, so no other code runs."""
    meetings = defaultdict(list)
    for setting in settings:
        for team in (team for team in setting.arms_with("team") if team.episodes):
            find = recorded_partner_finder(setting)
            alone = {name for arm in setting.baselines_of(team) for one in arm.seatings for name in one.match.partners}
            for episode in team.episodes:
                holders = episode.start.holders
                if any(one.kind == "live" for one in holders):  # an imported AI did not draw from our streams
                    for seat, one in enumerate(holders):
                        with suppress(KeyError):
                            if one.kind == "ai" and (partner := find(one.name)) in alone:
                                key = one.name.removeprefix("./"), partner, episode.start.task
                                meetings[key].append((episode, seat))
    return meetings


def _openings(met: list[Met], has_memory: bool) -> Iterator[Met]:
    """Each participant's first episodes. An AI that may have a memory is fresh only in the very first."""
    turns = Counter[tuple[str, int, int, int]]()
    for episode, seat in met:
        game = episode.unit, episode.start.seed, episode.start.row, seat
        if episode.start.episode == 0 or (not has_memory and turns[game] < OPENING_TURNS):
            turns[game] += len(episode.actions)
            yield episode, seat


def _batches(met: Iterable[Met]) -> Iterator[tuple[list[Episode], int]]:
    groups = defaultdict(list)
    for episode, seat in met:
        groups[episode.start.batch_key(), seat].append(episode)
    for (_, seat), episodes in groups.items():
        yield from ((episodes[first : first + BATCH_SIZE], seat) for first in range(0, len(episodes), BATCH_SIZE))


def _compare(episodes: Sequence[Episode], seat: int, partner: str) -> tuple[np.ndarray, int]:
    """How often the partner would act otherwise in each episode, and in how many turns it was asked in all."""
    today, recorded = second_opinion(episodes, seat, partner, OPENING_TURNS)
    asked = today != NOT_ASKED
    differing = (asked & (today != recorded)).sum(axis=0)
    if differing.any():
        # A user's partner may draw its own random numbers. It then disagrees with itself too, and nothing can be told.
        row = int(np.flatnonzero(differing)[-1])
        again, _ = second_opinion([episodes[row]], seat, partner, OPENING_TURNS)
        if (again[:, 0] != today[: len(again), row]).any():
            raise InputError("It does not repeat its own play.")
    return differing, int(asked.sum())


def _people(episodes: Iterable[Episode]) -> int:
    return len({one.name for episode in episodes for one in episode.start.holders if one.kind == "live"})

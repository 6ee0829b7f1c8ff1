"""A short replay of a typical episode."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hcai_bench.report.gif import gif_bytes
from hcai_bench.study.planning.plan import PlannedArm, Seating
from hcai_bench.study.scores import Scores
from hcai_envs.records import Episode, Holder, Start
from hcai_envs.registry import find_task

TURNS, SECONDS, SIZE = 50, 15, 480  # the most of each
MOST_EPISODES_AGAIN = 20  # of a team with a memory, which must play all that came before the one that is shown


class Replay(NamedTuple):
    arm: PlannedArm
    score: float
    gif: bytes
    is_early: bool  # later episodes were not considered


def typical_replay(scores: Scores) -> Replay:
    """Of the team with the highest mean: the episode whose score is nearest to it, played again from its seed."""
    setting = scores.setting
    arm = max(setting.arms_with("team") or setting.arms, key=lambda arm: scores.arms[arm.name].score.mean())
    own = scores.arms[arm.name]
    distance = (own.score - own.score.mean()).abs()
    has_memory = not all(seating.match.has_separate_episodes for seating in arm.seatings)
    if is_early := has_memory and bool(own.episode.max() >= MOST_EPISODES_AGAIN):
        distance = distance.where(own.episode < MOST_EPISODES_AGAIN)
    nearest = int(distance.argmin())
    if arm.episodes:
        episode = arm.episodes[nearest]
    else:  # each seating's lines follow the last one's
        seating = arm.seatings[nearest * len(arm.seatings) // len(own)]
        episode = played_again(seating, int(own.row.iloc[nearest]), int(own.episode.iloc[nearest]))
    turns = min(TURNS, SECONDS * find_task(episode.start.task).frames_per_second)
    opening = replace(episode, actions=episode.actions[:turns])
    return Replay(arm, float(own.score.iloc[nearest]), gif_bytes(opening, size=SIZE), is_early)


def played_again(seating: Seating, row: int, episode: int) -> Episode:
    skipped = episode if seating.match.has_separate_episodes else 0
    team = seating.match.team_before([row], skipped)
    for _ in range(skipped, episode):
        team.play_episode()
    team.reset()
    batch = team.batch
    actions: list[np.ndarray] = []
    holders = [Holder(kind="simulated" if seat in seating.people else "ai", name="") for seat in range(batch.seats)]
    start = Start.of(batch, holders)
    while not batch.finished[0] and len(actions) < TURNS:
        team.play_turn()
        actions.append(batch.ledger.actions[0].copy())
    return Episode(start, np.array(actions))

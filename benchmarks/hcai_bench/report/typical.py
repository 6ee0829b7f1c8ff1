"""A short replay of a typical episode."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from hcai_bench.report.gif import gif_bytes
from hcai_bench.study.planning.plan import PlannedArm, Seating, Setting
from hcai_envs.records import Episode, Holder, Start

TURNS, SIZE = 50, 480


class Replay(NamedTuple):
    arm: PlannedArm
    score: float
    gif: bytes


def typical_replay(setting: Setting, scores: pd.DataFrame) -> Replay:
    """Of the team with the highest mean: the episode whose score is nearest to it, played again from its seed."""
    arm = max(setting.arms_with("team") or setting.arms, key=lambda arm: scores.score[scores.arm == arm.name].mean())
    own = scores[scores.arm == arm.name]
    nearest = int((own.score - own.score.mean()).abs().argmin())
    line = own.iloc[nearest]
    if arm.episodes:
        episode = arm.episodes[nearest]
    else:  # each seating's lines follow the last one's
        episode = played_again(arm.seatings[nearest * len(arm.seatings) // len(own)], int(line.row), int(line.episode))
    return Replay(arm, float(line.score), gif_bytes(replace(episode, actions=episode.actions[:TURNS]), size=SIZE))


def played_again(seating: Seating, row: int, episode: int) -> Episode:
    team = seating.match.team(range(row, row + 1))
    for _ in range(episode):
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

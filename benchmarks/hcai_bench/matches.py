"""Playing one team for many episodes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from hcai_envs import Options, Team
from hcai_envs.registry import find_task, make_partner
from hcai_envs.validation import whole_number

BATCH_SIZE = 1024
MOST_EPISODES = 100_000_000


@dataclass(frozen=True)
class Match:
    """A team in a game. Each row is a participant, whose partners keep their memory over its episodes."""

    task: str
    options: Options
    partners: tuple[Any, ...]
    seed: int
    episodes: int = 1  # in each row

    @classmethod
    def of(cls, task: str, options: dict[str, Any], partners: Sequence[Any], seed: int) -> "Match":
        """A team with no simulated person in it gets the task's defaults for AI alone."""
        parsed = find_task(task).options_type.parse(options)
        if not any(make_partner(task, partner).simulates_person for partner in partners):
            parsed = parsed.for_ai_alone()
        return cls(task, parsed, tuple(partners), seed)

    def team(self, rows: range) -> Team:
        return Team(find_task(self.task).create(self.options, len(rows), self.seed, rows.start), self.partners)

    def play(self, rows: range) -> pd.DataFrame:
        """A line for each episode. `person_k` says which fitted person a simulated person in seat k copies."""
        team = self.team(rows)
        played = []
        for episode in range(self.episodes):
            columns = {
                "row": np.array(rows),
                "episode": np.full(len(rows), episode),
                "score": team.play_episode(),
                "rounds": team.batch.ledger.round,
                **team.batch.measures(),
            }
            for seat, partner in team.partners.items():
                if (people := partner.people()) is not None:
                    columns[f"person_{seat}"] = people
            played.append({name: values.copy() for name, values in columns.items()})
        return pd.DataFrame({name: np.concatenate([one[name] for one in played]) for name in played[0]})

    def play_all(self, rows: int) -> pd.DataFrame:
        return pd.concat(map(self.play, batches(rows)), ignore_index=True)


def batches(rows: int) -> Iterator[range]:
    return (range(first, min(first + BATCH_SIZE, rows)) for first in range(0, rows, BATCH_SIZE))


def crossplay(task: str, partners: Sequence[str], episodes: int = 100, seed: int = 0, **options: Any) -> pd.DataFrame:
    """The mean score of each partner in seat 0 (the rows) with each in seat 1 (the columns)."""
    means = [[match(task, [a, b], episodes, seed, **options).score.mean() for b in partners] for a in partners]
    return pd.DataFrame(means, pd.Index(partners, name="seat 0"), pd.Index(partners, name="seat 1"))


def match(task: str, team: Sequence[Any], episodes: int = 100, seed: int = 0, **options: Any) -> pd.DataFrame:
    """Play independent episodes, each with fresh partners. Returns a line for each."""
    game = Match.of(task, options, team, seed)
    return game.play_all(whole_number("episodes", episodes, 1, MOST_EPISODES))

"""A study's work, cut into chunks that depend on no other, so that it does not matter who plays them or when."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from hcai_bench.study.matches import BATCH_SIZE, batches
from hcai_bench.study.planning.plan import Seating
from hcai_bench.study.running.pauses import Pause, play_in_order
from hcai_bench.study.running.versions import Version
from hcai_bench.study.saved_people import population_of
from hcai_envs import InputError
from hcai_envs.validation import error_context

MOST_SIDE_BY_SIDE = 16 * BATCH_SIZE  # episodes in a chunk, unless they must be played in order
SPOT_CHECK_ROWS, SPOT_CHECK_EPISODES = 64, 16


@dataclass(frozen=True, eq=False)
class Chunk:
    """Some episodes of some participants of one arm. It travels to a worker."""

    setting: str
    arm: str
    seating: Seating
    rows: range
    episodes: range  # all of them, unless the match has separate episodes
    version: Version
    pause: Pause | None = None  # from which it goes on

    @classmethod
    def cut(cls, setting: str, arm: str, seating: Seating, rows: range, version: Version) -> Iterator["Chunk"]:
        episodes = range(seating.match.episodes)
        for own in batches(rows):
            count = MOST_SIDE_BY_SIDE // len(own) if seating.match.has_separate_episodes else len(episodes)
            for first in episodes[::count]:
                yield cls(setting, arm, seating, own, episodes[first : first + count], version)

    @property
    def task(self) -> str:
        return self.seating.match.task

    @property
    def partners(self) -> set[str]:
        return set(self.seating.match.partners)

    @cached_property
    def key(self) -> str:
        """Two chunks with one key have the same scores."""
        match = self.seating.match
        game = match.task, match.options.model_dump_json(), match.partners, match.seed, self.rows, self.episodes
        return hashlib.sha256(repr((game, self.seating.people, self.version.digest)).encode()).hexdigest()

    def play(self) -> pd.DataFrame | Pause:
        """A line for each episode, with a `unit` only where fitted people play. Long play in order pauses."""
        self.version.require_unchanged()
        with error_context(f"{self.setting}, {self.arm}"):
            played = self._played()
        self.version.require_unchanged()
        if isinstance(played, Pause):
            return played
        people = self.seating.people
        if fitted := [seat for seat in people if f"person_{seat}" in played]:
            played["unit"] = self._units(played, fitted)
        if 0 < len(people) < len(self.seating.match.partners):
            played["person_seat"] = people[0]
        return played.drop(
            columns=[f"person_{seat}" for seat in range(len(self.seating.match.partners))], errors="ignore"
        )

    def spot_of(self, played: pd.DataFrame) -> np.ndarray:
        """The scores of its first rows in its first episodes, from all or some of its episodes."""
        scores = played.score.to_numpy().reshape(-1, len(self.rows))
        return scores[:SPOT_CHECK_EPISODES, :SPOT_CHECK_ROWS].copy()

    def still_gives(self, spot: np.ndarray) -> bool:
        """Play those again. Another package's partner may read files that we cannot know of."""
        return np.array_equal(self._spot_again(len(spot)), spot)

    def require_same_play(self, spot: np.ndarray) -> None:
        """A partner that never plays alike twice cannot be checked, and passes."""
        if not self.still_gives(spot) and self.still_gives(self._spot_again(len(spot))):
            raise InputError(
                f"{self.setting}, {self.arm} no longer plays as it did when the study began. Was a file that it reads "
                "replaced? A result must come from one version, so run the same command again."
            )

    def _played(self) -> pd.DataFrame | Pause:
        match = replace(self.seating.match, people=self.seating.people)
        if self.seating.match.has_separate_episodes:
            played = match.play_side_by_side(self.rows, self.episodes)
        else:
            lines = play_in_order(replace(match, episodes=self.episodes.stop), self.rows, self.pause)
            if isinstance(lines, Pause):
                return lines
            played = pd.DataFrame(lines, copy=False)
        if not np.isfinite(played.score).all():
            raise InputError("An episode's score is not finite, so it has no mean. Give the game finite rewards.")
        return played

    def _units(self, played: pd.DataFrame, seats: list[int]) -> "pd.Categorical[str]":
        """Arms are paired by these names, so a user's own people are named with their population."""
        match = self.seating.match
        populations = [population_of(match.task, match.partners[seat]) for seat in seats]
        suffixes = [f" of {population}" if population else "" for population in populations]
        group, groups = pd.MultiIndex.from_frame(played[[f"person_{seat}" for seat in seats]]).factorize()
        members = (sorted(set(zip(numbers, suffixes, strict=True))) for numbers in groups)
        names = ["simulated " + " & ".join(f"{number}{suffix}" for number, suffix in own) for own in members]
        return pd.Categorical(names).take(group)

    def _spot_again(self, episodes: int) -> np.ndarray:
        part = replace(self, rows=self.rows[:SPOT_CHECK_ROWS], episodes=self.episodes[:episodes], pause=None)
        while isinstance(played := part.play(), Pause):
            part = replace(part, pause=played)
        return part.spot_of(played)

"""A study's work, cut into chunks that depend on no other, so that it does not matter who plays them or when."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from hcai_bench.study.planning.plan import Seating
from hcai_bench.study.running.versions import Version
from hcai_bench.study.saved_people import population_of
from hcai_envs import InputError
from hcai_envs.validation import error_context

SPOT_CHECK = 64  # rows


@dataclass(frozen=True)
class Chunk:
    """Some participants of one arm. It is small, because it travels to a worker."""

    setting: str
    arm: str
    seating: Seating
    rows: range
    version: Version

    @cached_property
    def key(self) -> str:
        """Two chunks with one key have the same scores."""
        match = self.seating.match
        game = match.task, match.options.model_dump_json(), match.partners, match.seed, match.episodes
        return hashlib.sha256(repr((game, self.seating.people, self.rows, self.version.digest)).encode()).hexdigest()

    def play(self) -> pd.DataFrame:
        self.version.require_unchanged()
        with error_context(f"{self.setting}, {self.arm}"):
            played = self.seating.match.play(self.rows)
            if not np.isfinite(played.score).all():
                raise InputError("An episode's score is not finite, so it has no mean. Give the game finite rewards.")
        self.version.require_unchanged()
        people = self.seating.people
        if fitted := [seat for seat in people if f"person_{seat}" in played]:
            played["unit"] = self._units(played, fitted)
        else:
            played["unit"] = ("simulated participant " if people else "run ") + played.row.astype(str)
        if 0 < len(people) < len(self.seating.match.partners):
            played["person_seat"] = people[0]
        return played.drop(columns=played.filter(regex=r"^person_\d").columns)

    def still_gives(self, earlier: pd.DataFrame) -> bool:
        """Play the first rows again. Another package's partner may read files that we cannot know of."""
        again = self._first_rows().play()
        return np.array_equal(again.score, earlier.score[earlier.row.isin(again.row)])

    def require_same_play(self, earlier: pd.DataFrame) -> None:
        """A partner that never plays alike twice cannot be checked, and passes."""
        if not self.still_gives(earlier) and self.still_gives(self._first_rows().play()):
            raise InputError(
                f"{self.setting}, {self.arm} no longer plays as it did when the study began. Was a file that it reads "
                "replaced? A result must come from one version, so run the same command again."
            )

    def _units(self, played: pd.DataFrame, seats: list[int]) -> np.ndarray:
        """Arms are paired by these names, so a user's own people are named with their population."""
        match = self.seating.match
        populations = [population_of(match.task, match.partners[seat]) for seat in seats]
        suffixes = [f" of {population}" if population else "" for population in populations]
        groups, group = np.unique(played[[f"person_{seat}" for seat in seats]], axis=0, return_inverse=True)
        members = (sorted(set(zip(numbers, suffixes, strict=True))) for numbers in groups)
        names = ["simulated " + " & ".join(f"{number}{suffix}" for number, suffix in own) for own in members]
        return np.array(names)[group.ravel()]

    def _first_rows(self) -> "Chunk":
        return replace(self, rows=self.rows[:SPOT_CHECK])

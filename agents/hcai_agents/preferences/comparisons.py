"""Raters' choices between two clips."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from hcai_agents.preferences.clips import Clip, counts_in
from hcai_envs import InputError

FIRST, SAME, SECOND = 1.0, 0.5, 0.0  # as a preference
Pair = tuple[Clip, Clip]


@dataclass(frozen=True, eq=False)
class Comparisons:
    """Each array has an entry for each comparison. A pair of which the rater could not tell is no comparison.

    Attributes:
        objectives: The names of what `counts` counts, which are the task's `objective_names`.
        counts: (comparisons, 2, objectives) the totals of the first clip and of the second.
        preference: 1 for the first clip, 0 for the second, and 0.5 for the same. A share of votes may lie between.
        rater: Who chose.
        simulated: Whether that rater is simulated.
        pairs: The clips themselves, unless only their counts are known.
    """

    objectives: tuple[str, ...]
    counts: np.ndarray
    preference: np.ndarray
    rater: np.ndarray
    simulated: np.ndarray
    pairs: tuple[Pair, ...] | None = None

    def __post_init__(self) -> None:
        lengths = {len(self.rater), len(self.simulated), len(self.pairs or self.counts)}
        if lengths != {len(self)} or self.counts.shape != (len(self), 2, len(self.objectives)):
            raise InputError("Every comparison needs a preference, a rater, and each objective's count in both clips.")
        if not (np.isfinite(self.counts).all() and ((self.preference >= 0) & (self.preference <= 1)).all()):
            raise InputError("Counts must be finite numbers, and a preference runs from 0 to 1.")

    def __len__(self) -> int:
        return len(self.preference)

    @classmethod
    def of(cls, pairs: Sequence[Pair], preference: Sequence[float], rater: str, simulated: bool = False) -> Self:
        """One rater's choices between clips, which are replayed to count their objectives.

        Args:
            pairs: Clips of one task.
            preference: One for each pair. NaN, for "cannot tell", leaves the pair out.
            rater: The rater's id.
            simulated: Whether the rater is simulated.
        """
        if not pairs:
            raise InputError("There are no pairs of clips to compare.")
        given, names = np.asarray(preference, float), pairs[0][0].episode.start.batch().objective_names
        counts, count = counts_in([clip for pair in pairs for clip in pair]).reshape(len(pairs), 2, -1), len(given)
        raters = np.full(count, rater, object), np.full(count, simulated)
        return cls(names, counts, np.nan_to_num(given), *raters, tuple(pairs)).subset(~np.isnan(given))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """All the comparisons of some parts. The clips are kept if every part has them.

        Args:
            parts: Comparisons of one task.
        """
        if len({part.objectives for part in parts}) != 1:
            raise InputError("These ratings count different objectives. Give ratings of one task.")
        counts, preference, rater, simulated = (
            np.concatenate([getattr(part, field) for part in parts])
            for field in ("counts", "preference", "rater", "simulated")
        )
        known = all(part.pairs is not None for part in parts)
        pairs = tuple(pair for part in parts for pair in part.pairs or ()) if known else None
        return cls(parts[0].objectives, counts, preference, rater, simulated, pairs)

    def subset(self, chosen: np.ndarray) -> Self:
        """Some of the comparisons.

        Args:
            chosen: A boolean mask, or places.
        """
        places = np.flatnonzero(chosen) if chosen.dtype == bool else chosen
        pairs = None if self.pairs is None else tuple(self.pairs[place] for place in places)
        counts, preference = self.counts[places], self.preference[places]
        return type(self)(self.objectives, counts, preference, self.rater[places], self.simulated[places], pairs)

    @property
    def raters(self) -> list[str]:
        return list(dict.fromkeys(self.rater))

    def by_rater(self) -> dict[str, Self]:
        places: dict[str, list[int]] = {}
        for place, rater in enumerate(self.rater):
            places.setdefault(rater, []).append(place)
        return {rater: self.subset(np.array(own)) for rater, own in places.items()}

    @property
    def differences(self) -> np.ndarray:
        """(comparisons, objectives): the first clip's counts less the second's."""
        return self.counts[:, 0] - self.counts[:, 1]

    @property
    def clips(self) -> list[Clip]:
        """The first pair's two clips, then the next pair's, and so on."""
        if self.pairs is None:
            raise InputError(
                "These ratings have only the clips' counts, and this method learns from their actions. "
                "Give ratings from `hcai rate`, or use --method rlhf."
            )
        return [clip for pair in self.pairs for clip in pair]

    def describe(self) -> str:
        """How many there are and by whom, as in "300 comparisons by 1 simulated rater"."""
        kinds = {"rater": ~self.simulated, "simulated rater": self.simulated}
        counts = {kind: len(set(self.rater[own])) for kind, own in kinds.items() if own.any()}
        who = " and ".join(f"{count} {kind}{'s' if count > 1 else ''}" for kind, count in counts.items())
        return f"{len(self):,} comparisons by {who or 'nobody'}"

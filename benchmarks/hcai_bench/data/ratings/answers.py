"""What raters answered, wherever it was read from."""

from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from math import isnan, nan
from pathlib import Path

from hcai_agents.preferences.comparisons import FIRST, SAME, SECOND, Comparisons
from hcai_bench.study.participants.notes import Verdict

PREFERENCES: dict[Verdict, float] = {"left": FIRST, "right": SECOND, "same": SAME, "cannot tell": nan}


@dataclass(frozen=True)
class Conduct:
    """How one rater answered."""

    simulated: bool
    answers: int
    cannot_tell: int
    repeats: int  # pairs that they had seen before
    consistent: int  # of those, the ones that got the same answer as the first time, whichever side each clip was on

    @classmethod
    def of(cls, simulated: bool, answers: Iterable[tuple[Hashable, Hashable, float]]) -> "Conduct":
        """From the left clip's id, the right one's and the preference. Clips without ids are never repeats."""
        counts, first_time = Counter[str](), dict[frozenset[Hashable], object]()
        for left, right, preference in answers:
            counts.update(answers=1, cannot_tell=isnan(preference))
            verdict = _verdict(left, right, preference)
            if len(pair := frozenset((left, right))) == 2:
                if pair in first_time:
                    counts.update(repeats=1, consistent=first_time[pair] == verdict)
                first_time.setdefault(pair, verdict)
        return cls(simulated, *(int(counts[name]) for name in ("answers", "cannot_tell", "repeats", "consistent")))


def _verdict(left: Hashable, right: Hashable, preference: float) -> set[Hashable]:
    """The clips that are liked best: one, both, or none for "cannot tell"."""
    return {clip for clip, is_best in ((left, preference >= SAME), (right, preference <= SAME)) if is_best}


@dataclass(frozen=True)
class Ratings:
    """Comparisons, with what they leave out."""

    task: str
    comparisons: Comparisons
    raters: dict[str, Conduct]  # even those who made no comparison
    sources: tuple[Path, ...]
    remarks: tuple[str, ...] = ()

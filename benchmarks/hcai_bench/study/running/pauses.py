"""Episodes that must be played in order, with pauses from which a study can be resumed."""

import io
import time
import zipfile
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from hcai_bench.study.matches import Arrays, Match, joined, next_lines
from hcai_envs.carried import carried_by

SECONDS = 5.0  # of play between two pauses
BYTES_A_SECOND = 10_000_000  # a large pause is dear to send and to store, so it adds to those seconds


class Pause(NamedTuple):
    lines: Arrays  # of the episodes so far
    carried: Arrays  # the partners' memories after them

    @classmethod
    def read(cls, path: Path) -> Self | None:
        """None if it is missing or damaged. An archive has checksums."""
        try:
            with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
                pause = cls({}, {})
                for key, array in archive.items():
                    field, name = key.split(" ", 1)
                    pause[cls._fields.index(field)][name] = array
        except (OSError, ValueError, EOFError, RuntimeError, zipfile.BadZipFile):
            return None
        return pause if "episode" in pause.lines else None

    def to_bytes(self) -> bytes:
        content, parts = io.BytesIO(), self._asdict().items()
        np.savez(content, **{f"{field} {name}": array for field, arrays in parts for name, array in arrays.items()})
        return content.getvalue()

    @property
    def episodes(self) -> int:
        return int(self.lines["episode"][-1]) + 1

    @property
    def size(self) -> int:
        return sum(array.nbytes for arrays in self for array in arrays.values())


def play_in_order(match: Match, rows: range, last: Pause | None) -> Arrays | Pause:
    """All the lines, or else a pause. A team that does not say what it carries plays on to the end."""
    first, played = (last.episodes, [last.lines]) if last else (0, [])
    team = match.team_before(rows, first, last.carried if last else None)
    deadline = time.monotonic() + SECONDS + (last.size / BYTES_A_SECOND if last else 0)
    for episode in range(first, match.episodes):
        if episode > first and time.monotonic() >= deadline:
            if (carried := carried_by(team)) is not None:
                return Pause(joined(played), carried)
            deadline = np.inf
        played.append(next_lines(team, match.people))
    return joined(played)

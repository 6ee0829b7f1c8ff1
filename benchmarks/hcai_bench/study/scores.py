"""A study's scores as they are kept: numbers only. The text that labels each line is added on the way out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from hcai_bench.study.planning.plan import PlannedArm, Setting

LINES_AT_ONCE = 50_000
_NUMBERED = "run ", "simulated participant "


class Units:
    """A code for each unit of a setting. Those that are named after their rows take no memory here."""

    def __init__(self) -> None:
        self._codes: dict[object, int] = {}

    @staticmethod
    def of_rows(rows: np.ndarray, are_people: bool) -> np.ndarray:
        return rows * len(_NUMBERED) + are_people

    def of_names(self, names: pd.Series) -> np.ndarray:
        places, distinct = pd.factorize(names, use_na_sentinel=False)
        return np.array([self._codes.setdefault(name, -1 - len(self._codes)) for name in distinct], np.int64)[places]

    def names(self, codes: pd.Series) -> pd.Series:
        places, distinct = pd.factorize(codes)
        named = list(self._codes)
        names = [named[-1 - code] if code < 0 else f"{_NUMBERED[code % 2]}{code // 2}" for code in distinct.tolist()]
        return pd.Series(names).take(places).set_axis(codes.index)


@dataclass(frozen=True)
class Scores:
    """Of one setting."""

    setting: Setting
    arms: dict[str, pd.DataFrame]  # a line for each episode, with a code for its unit
    units: Units

    def labelled(self, arm: PlannedArm, lines: slice = slice(None)) -> pd.DataFrame:
        labels: dict[str, Any] = {"setting": self.setting.name}
        if task := self.setting.task:
            labels |= {"task": task.name, "rules_version": task.rules_version}
        table = self.arms[arm.name].iloc[lines]
        labels |= {"arm": arm.name, "role": arm.role, "human_seat": arm.human_seat}
        first = np.zeros(len(table), np.intp)
        labels = {name: pd.Index([label]).array.take(first) for name, label in labels.items()}
        labels |= {"unit": self.units.names(table.unit)}
        return pd.DataFrame(labels | {str(name): table[name] for name in table if name not in labels}, copy=False)

    def whole(self) -> pd.DataFrame:
        return pd.concat(map(self.labelled, self.setting.arms), ignore_index=True)


def labelled_parts(settings: Sequence[Scores]) -> Iterator[pd.DataFrame]:
    """One table of all the episodes, a part at a time. Every part has the columns and types of the whole."""
    arms = [(scores, arm) for scores in settings for arm in scores.setting.arms]
    kinds = {(bool(scores.setting.task), *scores.arms[arm.name].dtypes.items()): (scores, arm) for scores, arm in arms}
    example = pd.concat(scores.labelled(arm, slice(1)) for scores, arm in kinds.values())
    held: list[pd.DataFrame] = []
    for scores, arm in arms:
        for first in range(0, len(scores.arms[arm.name]), LINES_AT_ONCE):
            if sum(map(len, held)) >= LINES_AT_ONCE:
                yield _joined(example, held)
                held.clear()
            held.append(scores.labelled(arm, slice(first, first + LINES_AT_ONCE)))
    yield _joined(example, held)


def _joined(example: pd.DataFrame, tables: list[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat([example, *tables], ignore_index=True).iloc[len(example) :]

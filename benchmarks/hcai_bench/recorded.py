"""An arm whose scores come from records."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from hcai_bench.study import Role
from hcai_envs import InputError, Options
from hcai_envs.errors import unknown
from hcai_envs.records import Episode, read_record
from hcai_envs.registry import find_task, shipped_records

LENGTH_TOLERANCE = 0.1  # play speeds up or tires, so even a score per round depends on the length


class RecordShelf:
    """Reads each record once, however many arms use it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._read: dict[Path, list[Episode]] = {}

    def episodes(self, names: Sequence[str], task: str) -> list[Episode]:
        paths = dict.fromkeys(path.resolve() for name in names for path in self._files(name))
        for path in paths:
            if path not in self._read:
                self._read[path] = read_record(path)
        found = [episode for path in paths for episode in self._read[path] if episode.start.task == task]
        if names and not found:
            raise InputError(f"There is no {task} episode in {', '.join(names)}. Check the path and the task.")
        return found

    def _files(self, name: str) -> list[Path]:
        shipped, path = shipped_records(), self.folder / name
        if name in shipped:
            return [shipped[name].load()]
        if path.is_dir():
            return sorted([*path.glob("*.jsonl"), *path.glob("*.jsonl.gz")])
        if not path.suffix:
            raise InputError(f"{unknown('record', name, shipped)} Or give the path of a file or a folder.")
        return [path]


def role_of(episode: Episode) -> Role:
    is_ai = {holder.kind == "ai" for holder in episode.start.holders}
    return "team" if len(is_ai) == 2 else "ai" if True in is_ai else "human"


def recorded_scores(
    episodes: list[Episode], task: str, options: Options, role: Role, per_rounds: int | None
) -> tuple[pd.DataFrame, str, int]:
    """The finished episodes of this game and role; the kind of their human seats; their number of seats."""
    candidates = [e for e in episodes if e.score is not None and role_of(e) == role]
    wanted = options.game()
    games = [find_task(task).options_type.parse(episode.start.options).game() for episode in candidates]
    differences = [[key for key in wanted if game[key] != wanted[key]] for game in games]
    chosen = [episode for episode, keys in zip(candidates, differences, strict=True) if not keys]
    if not chosen:
        nearest: list[str] = min(differences, key=len, default=[])
        hint = f" The nearest differs in {', '.join(nearest)}." if nearest else ""
        raise InputError(f"The records hold no finished {role} episode of this game.{hint}")
    for episode in chosen:
        episode.start.require_current_rules()
        _check_length(episode, options, per_rounds)
    kinds = {holder.kind for episode in chosen for holder in episode.start.holders} - {"ai"}
    if len(kinds) > 1:
        raise InputError(f"The records mix {' and '.join(sorted(kinds))} people. Keep one kind in an arm.")
    units = [episode.unit or f"run {number}" for number, episode in enumerate(chosen)]
    if len(set(units)) < 2:
        raise InputError(f"The records hold only {units[0]}, and an interval needs two. Add more people.")
    scores = pd.DataFrame({"unit": units, "score": [e.score for e in chosen], "rounds": [e.rounds for e in chosen]})
    scores["episode"] = scores.groupby("unit").cumcount()
    return scores, min(kinds, default="none"), len(chosen[0].start.holders)


def _check_length(episode: Episode, options: Options, per_rounds: int | None) -> None:
    horizon, recorded = getattr(options, "horizon", None), episode.start.options.get("horizon")
    if horizon and recorded and abs(recorded - horizon) > (LENGTH_TOLERANCE * horizon if per_rounds else 0):
        raise InputError(
            f"A recorded episode has {recorded} rounds and the horizon is {horizon}. "
            f"Set horizon to the recorded length; with per_rounds they may differ by {LENGTH_TOLERANCE:.0%}."
        )

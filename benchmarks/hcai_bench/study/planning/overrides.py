"""A study with some task options replaced, as `hcai bench --set` does."""

import json
import os
import shlex
from collections.abc import Mapping
from itertools import combinations
from pathlib import Path
from typing import Any

from hcai_bench.names import without_folders
from hcai_bench.study.file import Study, TaskEntry
from hcai_bench.study.roles import dotted
from hcai_envs import InputError


def with_options(study: Study, options: Mapping[str, Any]) -> Study:
    """In every game. An arm's own options still come last."""
    if not options:
        return study
    located = {key: _located(value) for key, value in options.items()}
    label = ", ".join(f"{key}={_shown(value)}" for key, value in options.items())
    tasks = tuple(_entry(entry, located, label) for entry in study.tasks)
    for (old, new), (other_old, other_new) in combinations(zip(study.tasks, tasks, strict=True), 2):
        if _game(new) == _game(other_new) and _game(old) != _game(other_old):
            raise InputError(
                f"With {label}, {old.name or old.task} and {other_old.name or other_old.task} would be the same game. "
                "Choose a study that has one game, or edit a copy of this one."
            )
    return study.model_copy(update={"tasks": tasks})


def as_assignments(options: Mapping[str, Any]) -> tuple[str, ...]:
    """As they would be typed after `--set`, with no folders."""
    return tuple(shlex.quote(f"{key}={_shown(value)}") for key, value in options.items())


def _entry(entry: TaskEntry, options: dict[str, Any], label: str) -> TaskEntry:
    """Published and real results are of the game as it was, and so are left out."""
    keys = dotted(options).keys()
    for name in {key.partition(".")[0] for key in keys if "." in key} & entry.sweep.keys():
        raise InputError(f"The study sweeps {name} as a whole, so one role's value cannot be set. Edit a copy of it.")
    return entry.with_values(options).model_copy(
        update={
            "name": entry.name and f"{entry.name} ({label})",  # a game with no name is called by its options
            "sweep": {key: own for key, own in entry.sweep.items() if keys.isdisjoint({key, key.partition(".")[0]})},
            "published": {},
            "leaders": {},
            "real": None,
        }
    )


def _game(entry: TaskEntry) -> tuple[object, ...]:
    return entry.task, entry.options, entry.person, entry.sweep, entry.arms


def _located(value: Any) -> Any:
    """A file is looked for in the current folder first, and then beside the study."""
    value = str(value) if isinstance(value, Path) else value
    is_file = isinstance(value, str) and Path(value).suffix and os.path.isfile(value)  # noqa: PTH113 (it never raises)
    return str(Path(value).resolve()) if is_file else value


def _shown(value: Any) -> str:
    return without_folders(str(value)) if isinstance(value, str | Path) else json.dumps(value, default=str)

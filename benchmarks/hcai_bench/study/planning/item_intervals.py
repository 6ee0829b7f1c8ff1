"""Making the intervals of recorded people cover items too, where their task's records name them."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from importlib.metadata import entry_points

import pandas as pd

from hcai_bench.stats.items import covering_items
from hcai_bench.stats.seeds import SEED_COLUMN
from hcai_bench.study.exhibits import exhibits_of
from hcai_bench.study.planning.plan import PlannedArm, Setting
from hcai_envs import InputError


def with_items_covered(setting: Setting) -> Iterator[Setting]:
    """A setting for each team, since a comparison between teams would cover people only.

    The task's entry in `hcai.item_scores` gives a row for each trial of some episodes, with its `unit`, `item` and
    `score`, and each measure that is a baseline.
    """
    assert setting.task
    entries = list(entry_points(group="hcai.item_scores", name=setting.task.name))
    if not entries:
        raise InputError(f"--cover-items needs items, and records of {setting.task.name} have none. Leave it out.")
    if setting.per_rounds or setting.scale.negated:
        raise InputError("--cover-items needs the task's own scores. Leave it out, or the study's scale or per_rounds.")
    item_scores, teams = entries[0].load(), setting.arms_with("team")
    for team in teams:
        arms = (*setting.baselines_of(team, "human"), *setting.baselines_of(team, "ai"), team)
        own = item_scores(team.episodes)
        scores, trials = [], []
        for arm in arms:
            source = team if arm.measure else arm
            if source.recorded is None or not source.episodes:
                raise InputError(
                    f"--cover-items needs every arm's score on the items that people met, and {arm.name} is played "
                    "apart. Leave out the option, or give --study with a copy of the study that lacks this arm."
                )
            column, rows = arm.measure or "score", own if source is team else item_scores(source.episodes)
            scores.append(
                source.recorded.filter(["unit", SEED_COLUMN]).assign(arm=arm.role, score=source.recorded[column])
            )
            trials.append(rows[["unit", "item"]].assign(**{arm.role: rows[column]}))
        yield replace(
            setting,
            name=_name(setting, team),
            arms=arms if len(teams) > 1 else setting.arms,
            describe=partial(exhibits_of, team.episodes, cover_items=True),
            widen=partial(covering_items, table=pd.concat(scores), trials=pd.concat(trials)),
        )


def _name(setting: Setting, team: PlannedArm) -> str:
    return f"{setting.name}, {team.name}" if len(setting.arms_with("team")) > 1 else setting.name

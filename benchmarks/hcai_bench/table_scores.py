"""From a user's own tables of scores to a plan with nothing left to play."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from hcai_bench.contrasts import LARGEST_SCORE
from hcai_bench.names import NOT_STATED
from hcai_bench.plan import Plan, PlannedArm, Scale, Setting
from hcai_bench.rho import HUMAN_SEATS
from hcai_bench.study import Role, Study
from hcai_bench.tables import numbers, read_table, refuse
from hcai_envs.errors import InputError, unknown
from hcai_envs.validation import blame

ALONE = {NOT_STATED: 0, "one": 1, "two": 2}


@dataclass(frozen=True)
class TableForm:
    """How to read a table."""

    columns: dict[str, str]  # its names for arm, unit, score and episode
    labels: list[tuple[Role, str]]  # its names for the arms
    scale: Scale
    people: str = NOT_STATED
    alone: str = NOT_STATED
    paired: bool = True  # a unit's name means the same person in every arm


def plan_tables(paths: Sequence[Path], form: TableForm) -> Plan:
    if form.people not in (*HUMAN_SEATS, NOT_STATED):
        raise unknown("kind of people", form.people, HUMAN_SEATS)
    if form.alone not in ALONE:
        raise unknown("meaning of alone", form.alone, ["one", "two"])
    if len({label.strip().casefold() for _, label in form.labels}) < len(form.labels):
        raise InputError("One label is given for two arms. Give each arm its own.")
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError("A file is given twice, which would count its rows twice. Give it once.")
    scores = pd.concat([_read(path, form) for path in paths], ignore_index=True)
    if "episode" in scores and scores.episode.isna().any():
        scores = scores.drop(columns="episode")  # only some of the files have it
    spellings = scores.unit.drop_duplicates().sort_values(key=lambda units: units.str.casefold())
    alike = spellings[spellings.str.casefold().duplicated(keep=False)]
    if len(alike):
        raise InputError(
            f"The units {alike.iloc[0]!r} and {alike.iloc[1]!r} differ only in case. Spell them alike, or apart."
        )
    arms = tuple(_arm(scores, role, label, form) for role, label in form.labels)
    names = ", ".join(path.name for path in paths)
    study = Study(title=f"Scores from {names}", description=f"{len(scores):,} rows.")
    return Plan("score", "", study, (Setting(paths[0].stem, form.scale, arms),))


def _read(path: Path, form: TableForm) -> pd.DataFrame:
    arm, unit, score, episode = (form.columns[key].strip().lower() for key in ("arm", "unit", "score", "episode"))
    with blame(path):
        table = read_table(path, [arm, unit, score] + [episode] * (episode != "episode"))
        labels = {label.strip().casefold(): label for _, label in form.labels}
        scores = pd.DataFrame({"arm": table[arm].str.casefold().map(labels), "unit": table[unit]})
        advice = f"The arms are {', '.join(labels.values())}. Name yours with --human, --ai and --team."
        refuse(table, scores.arm.isna(), arm, advice)
        refuse(table, scores.unit == "", unit, "Name the person, pair or run on every row.")
        scores["score"] = numbers(table, score)
        refuse(table, scores.score.abs() > LARGEST_SCORE, score, "That is too large.")
        return scores.assign(episode=numbers(table, episode)) if episode in table else scores


def _arm(scores: pd.DataFrame, role: Role, label: str, form: TableForm) -> PlannedArm:
    rows = scores[scores.arm == label].drop(columns="arm")
    if rows.empty:
        raise InputError(f"No row is of the {label!r} arm. rho needs people alone, AI alone and a team (see --{role}).")
    if rows.unit.nunique() < 2:
        raise InputError(f"The {label!r} arm has one unit, and an interval needs two. Give each person or run its own.")
    rows = rows if form.paired else rows.assign(unit=f"{label}: " + rows.unit)
    return PlannedArm(label, role, "none" if role == "ai" else form.people, ALONE[form.alone], recorded=rows)

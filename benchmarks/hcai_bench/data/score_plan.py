"""From a user's own tables of scores to a plan with nothing left to play."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from hcai_bench.data.score_rows import ScoreReader, TableForm, label_key, label_keys, levels_of
from hcai_bench.data.tables.cells import missing
from hcai_bench.data.tables.reading import read_tables
from hcai_bench.ids import plain_name, refuse_lookalikes, tidy
from hcai_bench.names import NOT_STATED
from hcai_bench.stats.rho import HUMAN_SEATS
from hcai_bench.stats.seeds import SEED_COLUMN
from hcai_bench.study.file import MOST_SETTINGS, Role, Study
from hcai_bench.study.planning.plan import Plan, PlannedArm, Scale, Setting
from hcai_envs.errors import InputError, quote, unknown
from hcai_envs.validation import error_context

ALONE = {NOT_STATED: 0, "one": 1, "two": 2}


@dataclass(frozen=True)
class Design:
    """What a table cannot say about its experiment."""

    scale: Scale
    people: str = NOT_STATED
    alone: str = NOT_STATED
    paired: bool = True  # a unit's name means the same person in every arm


def plan_tables(paths: Sequence[Path], form: TableForm, design: Design) -> Plan:
    if design.people not in (*HUMAN_SEATS, NOT_STATED):
        raise unknown("kind of people", design.people, HUMAN_SEATS)
    if design.alone not in ALONE:
        raise unknown("meaning of alone", design.alone, ["one", "two"])
    if len({label_key(label) for _, label in form.labels}) < len(form.labels):
        raise InputError("One label is given for two arms. Give each arm its own.")
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError("A file is given twice, which would count its rows twice. Give it once.")
    scores, caveats = _read(paths, form)
    for _, units in scores.unit.groupby(scores.arm if not design.paired else lambda _: 0):
        refuse_lookalikes(units.unique())
    by_level = scores.groupby(levels_of(scores), sort=False)
    if len(by_level) > MOST_SETTINGS:
        raise InputError(f"--split-by may have at most {MOST_SETTINGS:,} levels. Choose another column.")
    settings = []
    for _, rows in by_level:
        level = f"{tidy(form.split_by)} {plain_name(rows.level.iloc[0])}" if form.split_by else ""
        with error_context(level):
            arms = tuple(_arm(rows, role, label, design) for role, label in form.labels)
        settings.append(Setting(level or tidy(paths[0].stem), design.scale, arms))
    if len(settings) > 1:
        caveats.append(f"Each of the {len(settings):,} levels has its own interval, not corrected for their number.")
    names = tidy(", ".join(path.name for path in paths))
    study = Study(title=f"Scores from {names}", description=f"{len(scores):,} rows.")
    return Plan("score", "", study, tuple(settings), (*caveats, *_merged(scores)))


def _read(paths: Sequence[Path], form: TableForm) -> tuple[pd.DataFrame, list[str]]:
    parts: list[pd.DataFrame] = []
    caveats, unmatched = [], set(form.exclusions())
    for path in paths:
        with error_context(path):
            for table in read_tables(path, form.wanted()):
                sheet = f"Sheet {quote(table.sheet)}" if table.sheet and form.sheets else ""
                with error_context(sheet):
                    reader = ScoreReader(table, form)
                    rows = reader.read()
                if not reader.names["unit"]:  # its units are named after their lines
                    rows["unit"] += f" of table {len(parts) + 1}"
                parts.append(rows.assign(source=len(parts)))
                unmatched -= reader.matched
                caveats += [": ".join(filter(None, (tidy(path.name), sheet, note))) for note in table.notes]
    if unmatched:
        column, value = min(unmatched)
        raise InputError(f"--leave-out: no row's {column or 'arm'} is {quote(value)}. Check the spelling.")
    scores = pd.concat(parts, ignore_index=True)
    if SEED_COLUMN in scores:
        seeds = scores[SEED_COLUMN].fillna("")
        scores[SEED_COLUMN] = label_keys(seeds).mask(missing(seeds), "")
    if scores.empty:
        raise InputError("Every row was left out. Check --leave-out, and the column of scores.")
    return scores, caveats


def _merged(scores: pd.DataFrame) -> list[str]:
    """Rows that are averaged as one unit's, though they may be two people's."""
    keys, notes = [key for key in ("level", "arm", "unit", SEED_COLUMN) if key in scores], []
    if spread := (scores.groupby(keys).source.nunique() > 1).sum():
        notes.append(
            f"{spread:,} unit(s) have rows of one arm in several files or sheets, and each counts as one. "
            "If the numbering starts again in each, rename the units."
        )
    if "episode" in scores and (repeats := scores.dropna().duplicated([*keys, "episode"]).sum()):
        notes.append(f"{repeats:,} row(s) repeat the arm, unit and episode of another, and are averaged with it.")
    return notes


def _arm(scores: pd.DataFrame, role: Role, label: str, design: Design) -> PlannedArm:
    rows = scores[scores.arm == label]
    if rows.empty:
        raise InputError(f"No row is of the {label!r} arm. rho needs people alone, AI alone and a team (see --{role}).")
    if role != "ai" and rows.unit.nunique() < 2:
        raise InputError(
            f"The {label!r} arm has one unit, and an interval needs two. Give each person or pair its own."
        )
    numbered = "episode" in rows and rows.episode.notna().all()
    seeded = SEED_COLUMN in rows and rows[SEED_COLUMN].nunique() > 1
    if seeded and (rows[SEED_COLUMN] == "").any():
        raise InputError(f"Only some rows of the {label!r} arm have a {SEED_COLUMN}. Give it in all of them, or none.")
    rows = rows[["unit", "score", *(["episode"] if numbered else []), *([SEED_COLUMN] if seeded else [])]]
    rows = rows if design.paired else rows.assign(unit=f"{label}: " + rows.unit)
    return PlannedArm(tidy(label), role, "none" if role == "ai" else design.people, ALONE[design.alone], recorded=rows)

"""From a file to a frame of choices."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import io

from hcai_agents.stopping.problems import CONDITION
from hcai_bench.data.episodes import read_if_records, table_options
from hcai_bench.data.sets import named_table
from hcai_bench.data.tables.cells import missing, numbers, refuse
from hcai_bench.data.tables.reading import PERSON_COLUMN, UserTable, Wanted, column_name, read_tables
from hcai_bench.data.tables.rows import is_summary_label, left_out
from hcai_bench.ids import read_ids, refuse_lookalikes
from hcai_envs.errors import InputError, quote
from hcai_envs.records import Episode, replay_together
from hcai_envs.stopping import Stopping
from hcai_envs.stopping.codes import HEAVIEST
from hcai_envs.stopping.options import LONGEST
from hcai_envs.stopping.weights import BETA_SHAPES
from hcai_envs.validation import error_context

LARGEST_MAT = 2_000_000  # bytes; the authors' file has 32,438
_VALUE = re.compile(r"value[ _.]?0*([0-9]+)")
_KNOWN = ("distribution", "choice", "length", "block", "trial")
_MAT_CONDITIONS = ((4, "neutral"), (4, "plentiful"), (8, "neutral"), (8, "plentiful"))


def read_choices(
    path: str | Path,
    unit_column: str | None = None,
    sheets: Sequence[str] = (),
    decimal: str | None = None,
    study: str | None = None,
) -> pd.DataFrame:
    """Read people's choices on the stopping task.

    Args:
        path: A table, the `.mat` file of Guan et al. (2020), a record, a session's folder of records, or the name of
            a fetched data set, such as `"guan2020"`. A file or folder of that name comes first.
        unit_column: In a table, the column that names the person.
        sheets: In a workbook, the sheets to read.
        decimal: In a table, `"point"` or `"comma"`: the decimal mark, where it is in doubt.
        study: For records, a study file whose exclusions replace theirs.

    Returns:
        A row for each problem, with each person's in the order played. The columns are `participant` (text), `length`,
        `distribution`, `stop` (the cat selected, from 0) and `weights` (an array). `attrs["caveats"]` says what was
        left out or assumed.
    """
    path = named_table(path, "stopping")
    is_mat, caveats = path.suffix.lower() == ".mat", list[str]()
    if is_mat and (unit_column or sheets or decimal):
        raise InputError("--unit-column, --sheet and --decimal are for tables. Leave them out.")
    if records := read_if_records(path, "stopping", study, table_options(unit_column, sheets, decimal)):
        choices = _from_records(records.episodes)
        caveats += records.remarks
    else:
        with error_context(path):
            choices = _from_mat(path) if is_mat else _from_tables(path, unit_column, sheets, decimal, caveats)
            _check_scale(choices)
    choices.attrs = {"caveats": tuple(caveats)}
    return choices


def _from_records(episodes: list[Episode]) -> pd.DataFrame:
    """Only a choice made alone shows a person's own thresholds. The weights are those that they read."""
    alone = [
        episode
        for episode in episodes
        if episode.score is not None and len(episode.start.holders) == 1 and episode.unit
    ]
    problems = {}
    for places, turns in replay_together(alone):
        *_, batch = turns
        assert isinstance(batch, Stopping)
        for row, number in enumerate(places if batch.options.length > 1 else []):
            condition = batch.options.length, batch.options.distribution
            problems[number] = alone[number].unit, *condition, batch.state.position[row], batch.state.reading[row, 0]
    if not problems:
        raise InputError("The records have no finished sequence that a person played alone, which is what is fitted.")
    return pd.DataFrame([problems[k] for k in sorted(problems)], columns=["participant", *CONDITION, "stop", "weights"])


def _check_scale(choices: pd.DataFrame) -> None:
    """Thresholds are compared with the optimal ones, which are for weights from 0 to 100."""
    people = choices.assign(heaviest=choices.weights.map(np.max)).groupby("participant", sort=False)
    heaviest, cats = people.heaviest.max(), people.length.sum()
    for top, fewest in ((1, 2), (10, 20)):
        if len(light := heaviest[(heaviest <= top) & (cats >= fewest)]):
            raise InputError(
                f"The weights of participant {quote(light.index[0])} all lie from 0 to {top}, "
                f"but the task's run from 0 to {HEAVIEST}. Multiply them by {HEAVIEST // top}."
            )


def _from_tables(
    path: Path, unit_column: str | None, sheets: Sequence[str], decimal: str | None, caveats: list[str]
) -> pd.DataFrame:
    named = [column_name(unit_column)] if unit_column else []
    wanted = Wanted(
        [["distribution", "choice", first, *named] for first in ("value1", "value_1", "value 1", "value.1", "value01")],
        lambda name: name in _KNOWN or _VALUE.fullmatch(name) or PERSON_COLUMN.fullmatch(name),
        everything=True,
        sheets=sheets,
        decimal=decimal,
    )
    parts, tables = [], read_tables(path, wanted)
    for table in tables:
        sheet = f"Sheet {quote(table.sheet)}" if sheets and table.sheet else ""
        with error_context(sheet):
            cells = table.cells
            labelled = cells.loc[:, [name for name in cells.columns if not _VALUE.fullmatch(name)]].apply(
                is_summary_label
            )
            summary = labelled.any(axis=1) & ~cells.distribution.str.lower().isin(BETA_SHAPES)
            table.notes += left_out("of means or totals", cells.index[summary])
            table.cells = cells[~summary]
            person = named[0] if named else _person_column(table)
            if not person and len(tables) > 1:
                raise InputError("No column names the person. Add a column participant to each sheet.")
            parts.append(_from_table(table.cells, person))
        caveats += [": ".join(filter(None, (sheet, note))) for note in table.notes]
    choices = pd.concat(parts, ignore_index=True)
    refuse_lookalikes(choices.participant.unique(), "participant")
    if spread := sum(part.participant.nunique() for part in parts) - choices.participant.nunique():
        caveats.append(f"In {spread:,} case(s) a participant goes on in a later sheet, and is fitted as one person.")
    return choices


def _person_column(table: UserTable) -> str | None:
    """Everyone is fitted as one person only if no column could tell people apart."""
    cells = table.cells
    if "participant" in cells:
        return "participant"
    others = [name for name in cells.columns if name not in _KNOWN and not _VALUE.fullmatch(name)]
    named = [name for name in others if PERSON_COLUMN.fullmatch(name) or (name == "id" and not cells[name].is_unique)]
    if len(named) == 1:
        table.notes.append(f"The participants are those of the column {quote(named[0])}.")
        return named[0]
    if candidates := named or [name for name in others if _groups_rows(cells[name])]:
        raise InputError(
            f"No column is named participant, and {quote(candidates)} may tell people apart. Give --unit-column, "
            "or if this is one person, add a column participant with one name."
        )
    table.notes.append("No column names the participant, so all rows are fitted as one person's.")
    return None


def _groups_rows(column: pd.Series) -> bool:
    """Its values come in runs, or each as often as the others, as people's names do."""
    counts = column.value_counts()
    in_runs = (column != column.shift()).sum() == len(counts)
    return 1 < len(counts) < len(column) and not missing(column).any() and bool(in_runs or counts.nunique() == 1)


def _from_table(table: pd.DataFrame, person: str | None) -> pd.DataFrame:
    if table.empty:
        raise InputError("There are no choices below the header.")
    table = table.rename(columns=lambda name: _VALUE.sub(r"value\1", name) if _VALUE.fullmatch(name) else name)
    if table.columns.has_duplicates:
        raise InputError(f"Two columns mean {table.columns[table.columns.duplicated()][0]}. Remove one.")
    columns = [f"value{cat + 1}" for cat in range(table.columns.str.fullmatch(r"value\d+").sum())]
    for column in columns:
        if column not in table:
            raise InputError(f"No column is named {column}. Number the weights' columns from 1, with no gap.")
    if "length" in table:
        length = numbers(table, "length")
        longest = min(len(columns), LONGEST)
        advice = f"Give a whole number from 2 to {longest}, with a value column for each cat."
        refuse(table, ~length.isin(range(2, longest + 1)), "length", advice)
    elif 2 <= len(columns) <= LONGEST:
        length = pd.Series(len(columns), table.index)
    else:
        raise InputError(f"A sequence has 2 to {LONGEST:,} weights, in the columns value1, value2 and so on.")

    weights = pd.DataFrame(np.nan, table.index, columns)
    for cat, column in enumerate(columns):
        inside, blank = length > cat, missing(table[column])
        advice = "The row is cut short. Complete it, or give its sequence's size in the column length."
        refuse(table, inside & blank, column, advice)
        refuse(table, ~inside & ~blank, column, "That is past the row's length. Correct one of them.")
        weights[column] = numbers(table.loc[inside, [column]], column, below_thousand=True)
        refuse(table, inside & ~weights[column].between(0, HEAVIEST), column, f"Weights run from 0 to {HEAVIEST}.")

    choice, distribution = numbers(table, "choice"), table.distribution.str.lower()
    outside = (choice < 1) | (choice > length) | (choice % 1 != 0)
    refuse(table, outside, "choice", "That is outside its sequence. Give the cat's position, counting from 1.")
    refuse(table, ~distribution.isin(BETA_SHAPES), "distribution", f"Write {' or '.join(BETA_SHAPES)}.")
    if person:
        refuse(table, missing(table[person]), person, "Name the person on every row.")
    people = read_ids(table[person], "participant") if person else "1"
    choices = pd.DataFrame({"participant": people, "length": length.astype(int)})
    choices = choices.assign(distribution=distribution, stop=choice.astype(int) - 1)
    choices["weights"] = pd.Series(
        [row[:size] for row, size in zip(weights.to_numpy(), choices.length, strict=True)], table.index
    )
    return choices.loc[_order_played(table, choices)].reset_index(drop=True)


def _order_played(table: pd.DataFrame, choices: pd.DataFrame) -> pd.Index:
    """By block and trial, where they are given. Trials that restart with no block keep their conditions' order."""
    keys = pd.DataFrame({"person": pd.factorize(choices.participant)[0]}, table.index)
    if "block" in table:
        keys["block"] = numbers(table, "block")
    if "trial" in table:
        trial = numbers(table, "trial")
        if keys.assign(trial=trial).duplicated().any():
            keys["condition"] = choices.groupby(["participant", *CONDITION], sort=False).ngroup()
        keys["trial"] = trial
        refuse(table, keys.duplicated(), "trial", "This person has played that trial already. Renumber or remove it.")
    return keys.sort_values([*keys.columns, "line"]).index


def _from_mat(path: Path) -> pd.DataFrame:
    if path.stat().st_size > LARGEST_MAT:
        raise InputError(f"A .mat file may have up to {LARGEST_MAT:,} bytes. Save the choices as CSV.")
    try:
        study = io.loadmat(path, variable_names=["d"])["d"][0, 0]
        stimuli, decisions, order, blocks = (
            study[field].astype(float) for field in ("stimuli", "decisions", "order", "conditionOrder")
        )
        people, problems, conditions, cats = stimuli.shape
        expected = decisions.shape == order.shape == (people, problems, 4) and blocks.shape == (people, 4)
        expected = (
            expected and stimuli.size and (conditions, cats) == (4, 8) and (np.sort(blocks) == [1, 2, 3, 4]).all()
        )
    except Exception:  # SciPy raises many types for a damaged file
        expected = False
    if not expected:
        raise InputError(
            "This is not laid out like optimalStoppingGuanEtAl2020.mat, which has a struct d with stimuli, decisions, "
            "order and conditionOrder. Use that file, or a CSV."
        )
    rows = []
    for person in range(people):
        for condition in blocks[person].astype(int) - 1:
            length, distribution = _MAT_CONDITIONS[condition]
            for problem in order[person, :, condition].argsort(kind="stable"):
                weights, choice = stimuli[person, problem, condition, :length], decisions[person, problem, condition]
                with error_context(f"Person {person + 1}, problem {problem + 1}, condition {condition + 1}"):
                    if choice not in range(1, length + 1):
                        raise InputError(f"The choice {choice:g} is outside its sequence. Count from 1.")
                    if not ((weights >= 0) & (weights <= HEAVIEST)).all():
                        raise InputError(f"A weight is missing, or is not from 0 to {HEAVIEST}.")
                rows.append((str(person + 1), length, distribution, int(choice) - 1, weights))
    return pd.DataFrame(rows, columns=["participant", *CONDITION, "stop", "weights"])

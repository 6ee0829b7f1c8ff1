"""From a lab's table, or our records, to a frame of choices."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from hcai_agents.cues.choices import UNKNOWN, choices_frame
from hcai_bench.cues.recorded import recorded_choices
from hcai_bench.cues.validities import validities_of
from hcai_bench.data.episodes import read_if_records, table_options
from hcai_bench.data.sets import named_table
from hcai_bench.data.tables.cells import missing, numbers, refuse
from hcai_bench.data.tables.reading import PERSON_COLUMN, UserTable, Wanted, column_name, person_column, read_tables
from hcai_bench.data.tables.rows import left_out, names_no_person
from hcai_bench.ids import read_ids
from hcai_envs.cues import MOST_CUES
from hcai_envs.errors import InputError, quote
from hcai_envs.validation import error_context

MOST_TRIALS = 500_000
LETTERS = "abcdef"
_SIDES = {"left": 0, "right": 1}
_OPTION, _GAP = r"(?P<option>[a-f]|left|right)", "[ _.]"
_CUE_COLUMNS = (
    re.compile(rf"(?:option{_GAP}?)?{_OPTION}{_GAP}?(?:cue{_GAP}?)?0*(?P<cue>[0-9]+)"),
    re.compile(rf"cue{_GAP}?0*(?P<cue>[0-9]+){_GAP}?(?:option{_GAP}?)?{_OPTION}"),
)
_KNOWS = re.compile(rf"(?:knows?|known|recogni[sz]e[sd]){_GAP}{_OPTION}")
_CHOSE = {f"chose{gap}{letter}": option for option, letter in enumerate("ab") for gap in ("_", " ", ".", "")}
_CORRECT = {f"{letter}{gap}correct": option for option, letter in enumerate("ab") for gap in ("_", " ", ".", "")}
_CHOICE = ("choice", "response", "decision", "chosen")
_TRUTH = ("truth", "correct_option", "correct option", "correct_answer", "correct answer")
_PAID = ("correct", "accuracy", "reward", "payoff")
_SIGNS = {"+": "1", "-": "0", "\N{MINUS SIGN}": "0", "\N{EN DASH}": "0"}


def read_choices(
    path: str | Path,
    unit_column: str | None = None,
    sheets: Sequence[str] = (),
    decimal: str | None = None,
    study: str | None = None,
    validities: str | Sequence[float] | None = None,
    condition_column: str | None = None,
) -> pd.DataFrame:
    """Read people's choices by cues.

    Args:
        path: A table, a record, a session's folder of records, or the name of a fetched data set.
        unit_column: In a table, the column that names the person.
        sheets: In a workbook, the sheets to read.
        decimal: In a table, `"point"` or `"comma"`: the decimal mark, where it is in doubt.
        study: For records, a study file whose exclusions replace theirs.
        validities: For a table, one for each cue, or `"outcomes"` to estimate them from the right answers. By default
            they are the columns `validity1` and so on, or else are assumed to fall evenly from 0.9 to 0.6.
        condition_column: In a table, the column of conditions. By default `condition`, if there is one.

    Returns:
        A row for each trial, as `choices_frame` lays it out. `attrs["caveats"]` says what was left out or assumed.
    """
    path, caveats = named_table(path, "cues"), list[str]()
    own_options = {"--condition-column": condition_column, "--validities": validities is not None}
    if records := read_if_records(path, "cues", study, table_options(unit_column, sheets, decimal) | own_options):
        choices = recorded_choices(records.episodes, caveats)
        caveats += records.remarks
    else:
        person, condition = (name and column_name(name) for name in (unit_column, condition_column))
        layouts = [[name, *filter(None, (person, condition))] for name in (*_CHOSE, *_CHOICE)]
        needs = "a person, their choice (chose_b, or choice), and the cues a1, b1, a2, b2 and so on"
        wanted = Wanted(layouts, _is_used, everything=True, sheets=sheets, decimal=decimal, needs=needs)
        with error_context(path):
            cells = _joined(read_tables(path, wanted), caveats)
            choices = _from_cells(cells, person or person_column(cells), condition, validities, caveats)
    choices.attrs = {"caveats": tuple(caveats)}
    return choices


def _is_used(name: str) -> bool:
    patterns = (*_CUE_COLUMNS, _KNOWS, PERSON_COLUMN)
    return name in (*_CORRECT, *_TRUTH, *_PAID, "condition", "block", "trial") or any(
        p.fullmatch(name) for p in patterns
    )


def _joined(tables: list[UserTable], caveats: list[str]) -> pd.DataFrame:
    if len({frozenset(filter(_is_used, table.header)) for table in tables}) > 1:
        raise InputError("The sheets have different columns. Fit each alone.")
    caveats += [note for table in tables for note in table.notes]
    cells = pd.concat([table.cells for table in tables]).fillna("")
    cells.attrs = tables[0].cells.attrs
    if len(cells) > MOST_TRIALS:
        raise InputError(f"A table may have up to {MOST_TRIALS:,} trials; this has {len(cells):,}. Fit it in parts.")
    return cells


def _from_cells(
    cells: pd.DataFrame, person: str, condition: str | None, given: str | Sequence[float] | None, caveats: list[str]
) -> pd.DataFrame:
    answer = next(name for name in (*_CHOSE, *_CHOICE) if name in cells)
    summary = names_no_person(cells[person]).to_numpy()
    blank = missing(cells[answer]).to_numpy() & ~summary
    caveats += left_out("of means or totals", cells.index[summary]) + left_out("with no choice", cells.index[blank])
    cells = cells[~(summary | blank)]
    if cells.empty:
        raise InputError("There are no choices below the header.")
    refuse(cells, missing(cells[person]), person, "Name the person on every row.")
    people = read_ids(cells[person], "participant").to_numpy()
    condition = condition or ("condition" if "condition" in cells else None)
    if condition:
        refuse(cells, cells[condition] == "", condition, "Name the condition on every row.")
    conditions = _spelt_alike(cells[condition]) if condition else np.full(len(cells), "all", object)
    cues, recognised = _cues(cells)
    choice = _option(cells, answer, _CHOSE, cues.shape[1])
    truth = _truth(cells, choice, cues.shape[1], caveats)
    validities = validities_of(cells, cues, truth, given, caveats)
    cues = np.where(validities[:, None] < 0.5, -cues, cues)
    frame = choices_frame(people, conditions, choice, truth, cues, np.maximum(validities, 1 - validities), recognised)
    return frame.iloc[_order_played(cells, people, conditions)].reset_index(drop=True)


def _spelt_alike(names: pd.Series) -> np.ndarray:
    """Names that differ only in case take their first spelling."""
    return names.groupby(names.str.casefold().to_numpy()).transform("first").to_numpy()


def _place(option: str) -> int:
    return _SIDES[option] if option in _SIDES else LETTERS.index(option)


def _cues(cells: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """(trials, options, cues) values, and (trials, options) whether each option is recognised."""
    columns: dict[tuple[int, int], str] = {}
    for name in cells.columns:
        for found in filter(None, (pattern.fullmatch(name) for pattern in _CUE_COLUMNS)):
            if columns.setdefault((_place(found["option"]), int(found["cue"])), name) != name:
                raise InputError(f"{quote(name)} and another column name the same cue of one option. Remove one.")
    knows = {_place(match["option"]): name for name in cells.columns if (match := _KNOWS.fullmatch(name))}
    if not (columns or knows):
        raise InputError("No column holds a cue. Call them a1, a2, ... and b1, b2, ..., or give knows_a and knows_b.")
    options = max(1, *knows, *(option for option, _ in columns)) + 1
    numbered = sorted({cue for _, cue in columns})
    if len(numbered) > MOST_CUES:
        raise InputError(f"There may be up to {MOST_CUES} cues; the table has {len(numbered)}. Remove some.")
    values, recognised = np.zeros((len(cells), options, len(numbered))), np.ones((len(cells), options), bool)
    for option, letter in enumerate(LETTERS[:options]):
        lacking = [f"{letter}{cue}" for cue in numbered if (option, cue) not in columns]
        if lacking := lacking + ([f"knows_{letter}"] if knows and option not in knows else []):
            raise InputError(f"No column is named {lacking[0]}. Every option needs the same columns.")
        if knows:
            recognised[:, option] = _flags(cells, knows[option])
        for place, cue in enumerate(numbered):
            name, known = columns[option, cue], recognised[:, option]
            signed = cells.loc[known, [name]].replace(_SIGNS)
            values[known, option, place] = numbers(signed, name) if known.any() else 0
    return values, recognised


def _flags(cells: pd.DataFrame, name: str) -> np.ndarray:
    values = numbers(cells, name, below_thousand=True)
    refuse(cells, ~values.isin([0, 1]), name, "Write 0 or 1.")
    return values.to_numpy() == 1


def _option(cells: pd.DataFrame, name: str, flags: dict[str, int], options: int) -> np.ndarray:
    """From 0 or 1 for a named option, a letter, a side, or a number."""
    if name in flags:
        if options > 2:
            raise InputError(f"With {options} options, {name} does not say which. Give the option's letter instead.")
        return np.where(_flags(cells, name), flags[name], 1 - flags[name])
    words = cells[name].str.lower().str.replace(f"^option{_GAP}?", "", regex=True)
    places = {letter: place for place, letter in enumerate(LETTERS[:options])} | (_SIDES if options == 2 else {})
    advice = f"Write the option's letter, A to {LETTERS[options - 1].upper()}, or its number from 1."
    if words.isin(places).any():
        refuse(cells, ~words.isin(places), name, advice)
        return words.map(places).to_numpy(int)
    values = numbers(cells, name, below_thousand=True)
    if (values == 0).any() and values.max() < options:
        raise InputError(f"{name} has a 0, which could mean either option, or none. {advice} Or call it chose_b.")
    refuse(cells, ~values.isin(range(1, options + 1)), name, advice)
    return values.to_numpy(int) - 1


def _truth(cells: pd.DataFrame, choice: np.ndarray, options: int, caveats: list[str]) -> np.ndarray:
    """A trial whose outcome is blank had no feedback."""
    truth = np.full(len(cells), UNKNOWN)
    name = next((name for name in (*_CORRECT, *_TRUTH, *_PAID) if name in cells), None)
    if name is None or not (told := ~missing(cells[name]).to_numpy()).any():
        return truth
    given = cells[told]
    if name not in _PAID or given[name].str.lower().isin([*LETTERS[:options], *_SIDES]).all():
        truth[told] = _option(given, name, _CORRECT, options)
    elif options == 2:
        paid = _flags(given, name) if name in ("correct", "accuracy") else numbers(given, name).to_numpy() > 0
        if name in ("reward", "payoff") and paid.all() == paid.any():
            caveats.append(
                f"{'Every' if paid.all() else 'No'} {name} is above 0, so the column does not say which choices were "
                "right, and was left out. Add a column correct, of 1 and 0."
            )
        else:
            truth[told] = np.where(paid, choice[told], 1 - choice[told])
    return truth


def _order_played(cells: pd.DataFrame, people: np.ndarray, conditions: np.ndarray) -> np.ndarray:
    """By block and trial, where they are given. Trials may be numbered anew in each condition."""
    keys = pd.DataFrame({"person": pd.factorize(people)[0]})
    keys["condition"] = keys.assign(name=conditions).groupby(["person", "name"], sort=False).ngroup()
    for name in (name for name in ("block", "trial") if name in cells):
        keys[name] = numbers(cells, name).to_numpy()
    if "trial" in cells:
        refuse(cells, keys.duplicated(), "trial", "This person has played that trial already. Renumber or remove it.")
    return keys.sort_values(list(keys.columns), kind="stable").index.to_numpy()

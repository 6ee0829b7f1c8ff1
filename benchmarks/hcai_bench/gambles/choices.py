"""From a lab's table, or our records, to a frame of choices."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from hcai_agents.gambles.choices import COLUMNS
from hcai_bench.data.episodes import read_if_records, table_options
from hcai_bench.data.sets import named_table
from hcai_bench.data.tables.cells import missing, numbers, refuse
from hcai_bench.data.tables.reading import PERSON_COLUMN, UserTable, Wanted, column_name, person_column, read_tables
from hcai_bench.data.tables.rows import is_summary_label, left_out, names_no_person
from hcai_bench.gambles import problems
from hcai_bench.gambles.recorded import recorded_choices
from hcai_bench.ids import plain_name, read_ids, refuse_lookalikes
from hcai_envs.errors import InputError, quote
from hcai_envs.gambles import A, B
from hcai_envs.gambles.options import MOST_DRAWS, PARADIGMS
from hcai_envs.gambles.problems import LARGEST_OUTCOME, MOST_OUTCOMES
from hcai_envs.validation import error_context

MOST_CHOICES, MOST_OF_A_PERSON = 200_000, 20_000
ASSUMED_GROUP = 20  # people behind a share, if the table does not say
_OPTIONS = {"a": A, "left": A, "risky": A, "b": B, "right": B, "safe": B}
# For each purpose, the columns that name an option, and those that say yes or no to one.
_CHOICE = {"choice": None, "response": None} | {f"chose_{word}": option for word, option in _OPTIONS.items()}
_TAKEN = {"option": None, "risky": A}
_FINAL = {"final": None, "final_choice": None} | {f"final_{word}": option for word, option in _OPTIONS.items()}
_SHARES = {"a_rate": A, "b_rate": B, "description": A}
_OUTCOMES = "outcome", "payoff"
_KNOWN = {*_CHOICE, *_TAKEN, *_FINAL, *_SHARES, "problem", "order", "draw", "trial", "people", "paradigm"}
_OFTEN = 10  # so many choices in one problem, with payoffs, may well be repeated choice


def read_choices(
    path: str | Path,
    unit_column: str | None = None,
    sheets: Sequence[str] = (),
    decimal: str | None = None,
    study: str | None = None,
) -> pd.DataFrame:
    """Read people's choices between gambles.

    Args:
        path: A table, a record, a session's folder of records, or the name of a fetched data set.
        unit_column: In a table, the column that names the person.
        sheets: In a workbook, the sheets to read.
        decimal: In a table, `"point"` or `"comma"`: the decimal mark, where it is in doubt.
        study: For records, a study file whose exclusions replace theirs.

    Returns:
        A row for each paid choice, with the columns `participant`, `paradigm`, `chose_a` and `weight`, and with what
        the person knew: the gambles `a` and `b`, or the arrays `seen_option` and `seen_outcome`. `attrs["caveats"]`
        says what was left out or assumed.
    """
    path, caveats = named_table(path, "gambles"), list[str]()
    if records := read_if_records(path, "gambles", study, table_options(unit_column, sheets, decimal)):
        choices = recorded_choices(records.episodes, caveats)
        caveats += records.remarks
    else:
        with error_context(path):
            choices = _from_tables(path, unit_column and column_name(unit_column), sheets, decimal, caveats)
    if len(choices) > MOST_CHOICES or choices.participant.value_counts().max() > MOST_OF_A_PERSON:
        raise InputError(f"Up to {MOST_CHOICES:,} choices are fitted, and {MOST_OF_A_PERSON:,} a person. Use a sample.")
    choices.attrs = {"caveats": tuple(caveats)}
    return choices


def _from_tables(
    path: Path, person: str | None, sheets: Sequence[str], decimal: str | None, caveats: list[str]
) -> pd.DataFrame:
    experienced = ([taken, outcome] for outcome in _OUTCOMES for taken in (*_TAKEN, *_CHOICE))
    wanted = Wanted(
        [[*layout, *filter(None, [person])] for layout in (*problems.LAYOUTS, *experienced)],
        lambda name: name in _KNOWN or problems.NUMBERED.fullmatch(name) or PERSON_COLUMN.fullmatch(name),
        everything=True,
        sheets=sheets,
        decimal=decimal,
        needs=f"a choice and its gambles ({problems.NEEDS}), or a choice and its outcome",
    )
    parts = []
    for table in read_tables(path, wanted):
        sheet = f"Sheet {quote(table.sheet)}" if sheets and table.sheet else ""
        with error_context(sheet):
            parts.append(_from_table(table, person))
        caveats += [": ".join(filter(None, (sheet, note))) for note in table.notes]
    choices = pd.concat(parts, ignore_index=True)
    refuse_lookalikes(choices.participant.unique(), "participant")
    return choices


def _from_table(table: UserTable, person: str | None) -> pd.DataFrame:
    cells = table.cells
    of_groups = bool(_named(cells, _SHARES) and problems.layout_of(cells) and not _named(cells, _CHOICE))
    person = None if of_groups else person or person_column(cells)
    if label := person or _named(cells, ["problem"]):
        summary = names_no_person(cells[label]) if person else is_summary_label(cells[label])
        table.notes += left_out("of means or totals", cells.index[summary])
        cells = cells[~summary]
    if cells.empty:
        raise InputError("There are no choices below the header.")
    if not person:
        return _of_groups(cells, table.notes)
    refuse(cells, missing(cells[person]), person, "Name the person on every row.")
    people = read_ids(cells[person], "participant")
    if (paradigm := _paradigm(cells, people)) == "description":
        return _described(cells, people, _options(cells, _CHOICE | _TAKEN, "the choice") == A, 1.0)
    return pd.DataFrame(_experienced(cells, people, paradigm, table.notes), columns=COLUMNS)


def _paradigm(cells: pd.DataFrame, people: pd.Series) -> str:
    layout, has_outcomes = problems.layout_of(cells), _named(cells, _OUTCOMES)
    if "paradigm" in cells:
        stated = cells.paradigm.str.lower()
        refuse(cells, ~stated.isin(PARADIGMS), "paradigm", f"Write {', '.join(PARADIGMS)}.")
        refuse(cells, stated != stated.iloc[0], "paradigm", "A table has one paradigm. Give each a sheet or a file.")
        if not (layout if stated.iloc[0] == "description" else has_outcomes):
            needs = problems.NEEDS if stated.iloc[0] == "description" else "outcome"
            raise InputError(f"The paradigm {stated.iloc[0]} needs the columns {needs}. Add them.")
        return stated.iloc[0]
    if has_outcomes and (cells.columns.str.startswith("final").any() or "draw" in cells):
        return "sampling"
    if layout and has_outcomes and cells.groupby([people, *layout]).size().max() >= _OFTEN:
        raise InputError(
            "People met a problem many times, and the table has both its gambles and payoffs. Add a column paradigm: "
            "description if they were told the gambles, or repeated if not."
        )
    return "description" if layout else "repeated"


def _described(
    cells: pd.DataFrame, people: pd.Series | str, chose_a: pd.Series, weight: pd.Series | float
) -> pd.DataFrame:
    a, b = (pd.Series(side, cells.index, object) for side in problems.gambles_in(cells))
    columns = {"participant": people, "paradigm": "description", "a": a, "b": b, "chose_a": chose_a.astype(float)}
    return pd.DataFrame(columns).assign(weight=weight, seen_option=None, seen_outcome=None)[COLUMNS]


def _of_groups(cells: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    column = _named(cells, _SHARES)
    share = problems.chances(cells, column)
    notes.append(f"The table has shares, in {column}, and no single person's choices. They are fitted as one person's.")
    if "people" in cells:
        refuse(cells, ~(size := numbers(cells, "people")).between(1, 1e9), "people", "Give the size of the group.")
    else:
        size = pd.Series(float(ASSUMED_GROUP), cells.index)
        notes.append(f"It has no column people, so each share is assumed to be of {ASSUMED_GROUP} people.")
    if "sampling" in cells or "repeated" in cells:
        notes.append("Shares of choices from experience were left out: a fit needs the outcomes that people saw.")
    return _described(cells, "everyone", share if _SHARES[column] == A else 1 - share, size)


def _experienced(cells: pd.DataFrame, people: pd.Series, paradigm: str, notes: list[str]) -> Iterator[tuple]:
    """A row for each problem that was sampled, or for each trial that was repeated."""
    sampled, column = paradigm == "sampling", _named(cells, _OUTCOMES)
    outcome = numbers(cells, column)
    refuse(cells, outcome.abs() > LARGEST_OUTCOME, column, f"An outcome lies within {LARGEST_OUTCOME:,.0f} of 0.")
    taken = _options(cells, _TAKEN | _CHOICE, "the option that gave each outcome")
    rows = pd.DataFrame({"person": people, "problem": _problems(cells, notes), "taken": taken, "outcome": outcome})
    if not sampled and not rows.duplicated(["person", "problem"]).any():
        raise InputError(
            "Nobody chose twice in a problem, so this is not repeated choice. If the gambles were described, give "
            f"their columns: {problems.NEEDS}."
        )
    if sampled:
        rows["final"] = _options(cells, _FINAL, "the final choice")
        changed = rows.final != rows.groupby(["person", "problem"]).final.transform("first")
        refuse(cells, changed, _named(cells, _FINAL), "This person's other draws in this problem have another.")
    kinds = (
        (~rows.duplicated(["person", "problem", "taken", "outcome"])).groupby([people, rows.problem, taken]).cumsum()
    )
    refuse(cells, kinds > MOST_OUTCOMES, column, f"An option has up to {MOST_OUTCOMES} outcomes. Round them.")
    too_long = rows.groupby(["person", "problem"]).cumcount() >= MOST_DRAWS
    refuse(cells, too_long, column, f"A person sees up to {MOST_DRAWS:,} outcomes in a problem. Remove the rest.")
    for (person, _), own in _in_order(cells, rows, "draw" if sampled else "trial").groupby(
        ["person", "problem"], sort=False
    ):
        options, outcomes = own.taken.to_numpy(np.int8), own.outcome.to_numpy()
        chosen = [(len(own), own.final.iloc[0])] if sampled else enumerate(options)
        for seen, option in chosen:
            yield person, paradigm, None, None, options[:seen], outcomes[:seen], float(option == A), 1.0


def _problems(cells: pd.DataFrame, notes: list[str]) -> pd.Series:
    if "problem" in cells:
        refuse(cells, missing(cells.problem), "problem", "Name the problem on every row.")
        return cells.problem.map({name: plain_name(name) for name in cells.problem.unique()})
    if layout := problems.layout_of(cells):
        return cells.groupby(layout).ngroup()
    notes.append("No column names the problem, so all of a person's rows are taken to be one problem.")
    return pd.Series("", cells.index)


def _in_order(cells: pd.DataFrame, rows: pd.DataFrame, counter: str) -> pd.DataFrame:
    """By person, by the order of their problems, and by draw or trial, where those are given."""
    keys = pd.DataFrame({"person": pd.factorize(rows.person)[0]}, cells.index)
    if "order" in cells:
        keys["order"] = numbers(cells, "order")
    keys["problem"] = rows.groupby(["person", "problem"], sort=False).ngroup()
    if counter in cells:
        keys[counter] = numbers(cells, counter)
        again = keys[["problem", counter]].duplicated()
        refuse(
            cells, again, counter, "This person has had that number in this problem. Give each problem its own name."
        )
    return rows.loc[keys.sort_values([*keys.columns, "line"]).index]


def _named(cells: pd.DataFrame, names: Sequence[str] | dict) -> str:
    return next((name for name in names if name in cells), "")


def _options(cells: pd.DataFrame, columns: dict[str, int | None], what: str) -> pd.Series:
    """A or B for each row, from the first of these columns that the table has."""
    if not (column := _named(cells, columns)):
        raise InputError(f"No column gives {what}. Add one of: {', '.join(columns)}.")
    layout = problems.layout_of(cells)
    either_is_risky = layout and layout != problems.RISKY_OR_SAFE
    if either_is_risky and column.endswith(("risky", "safe")):
        raise InputError(f"The column {column} does not say which side that is. Give A or B, or left or right.")
    if (meant := columns[column]) is not None:
        refuse(cells, ~(said := numbers(cells, column)).isin([0, 1]), column, "Write 1 for yes, or 0 for no.")
        return pd.Series(np.where(said == 1, meant, 1 - meant), cells.index)
    words = cells[column].str.lower()
    names = {word: option for word, option in _OPTIONS.items() if not (either_is_risky and word in ("risky", "safe"))}
    yes_or_no = "final_a" if column in _FINAL else "chose_a"
    refuse(
        cells, ~words.isin(names), column, f"Write A or B, or left or right. For 1 and 0, name the column {yes_or_no}."
    )
    return words.map(names)

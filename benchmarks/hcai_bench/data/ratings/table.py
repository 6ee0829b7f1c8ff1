"""A user's own table of comparisons: a row for each, with the rater, the choice and both clips' counts."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from hcai_agents.preferences.comparisons import FIRST, SAME, SECOND, Comparisons
from hcai_bench.data.ratings import spellings
from hcai_bench.data.ratings.answers import Conduct, Ratings
from hcai_bench.data.ratings.records import objectives_of
from hcai_bench.data.ratings.spellings import PLACED, RANKED, SHARE_COLUMNS, Sides, plain, stem_of
from hcai_bench.data.tables.cells import missing, numbers, refuse
from hcai_bench.data.tables.files import NUMBER
from hcai_bench.data.tables.reading import Wanted, read_tables
from hcai_bench.data.tables.rows import left_out, summary_rows
from hcai_bench.ids import read_ids, refuse_lookalikes
from hcai_envs import InputError
from hcai_envs.errors import quote, unknown
from hcai_envs.validation import error_context

LARGEST_COUNT = 1e9
_NEEDS = "choice, and counts in both clips such as left_score, right_score; or chosen_score, rejected_score"
_Columns = dict[str, tuple[str, str]]  # by what they are about, the first clip's column and the second's


def ratings_from_table(path: Path, task: str | None, sheets: Sequence[str] = (), decimal: str | None = None) -> Ratings:
    """`task` is needed only if the table does not name it."""
    with error_context(path):
        tables = read_tables(path, _wanted(task, sheets, decimal))
        task = _task_of([table.cells for table in tables], task)
        names, parts, remarks = objectives_of(task), [], []
        for table in tables:
            with error_context(table.sheet if len(tables) > 1 else None):
                parts.append(_read_rows(table.cells, names, table.sheet if len(tables) > 1 else path.stem, table.notes))
            remarks += [f"{path}: {note}" for note in table.notes]
        answers, counts = pd.concat([part[0] for part in parts]), np.concatenate([part[1] for part in parts])
        refuse_lookalikes(answers.rater.unique(), "rater")
        raters = {str(rater): _conduct(own) for rater, own in answers.groupby("rater", sort=False)}
    told = answers.preference.notna().to_numpy()
    who = answers.rater.to_numpy(object)[told], answers.simulated.to_numpy(bool)[told]
    comparisons = Comparisons(names, counts[told], answers.preference.to_numpy(float)[told], *who)
    return Ratings(task, comparisons, raters, (path,), tuple(remarks))


def _wanted(task: str | None, sheets: Sequence[str], decimal: str | None) -> Wanted:
    """Any one column that only a table of comparisons has marks the header."""
    ranked = [f"{side}_{name}" for side, _ in RANKED for name in (objectives_of(task) if task else ["score"])]
    ranked += [f"{name.partition('_')[2]}_{name.partition('_')[0]}" for name in ranked]
    marks = [name.replace("_", gap) for name in (*SHARE_COLUMNS, *ranked) for gap in "_. -"]

    def is_used(column: str) -> bool:
        has_side = any(stem_of(column, side) for sides in (*PLACED, *RANKED) for side in sides)
        return has_side or column in ("task", "simulated") or spellings.is_rater_column(column)

    layouts = [(name,) for name in (*spellings.CHOICE_COLUMNS, *marks)]
    return Wanted(layouts, is_used, everything=True, sheets=sheets, decimal=decimal, needs=_NEEDS)


def _task_of(frames: Sequence[pd.DataFrame], given: str | None) -> str:
    named = {cell for frame in frames if "task" in frame for cell in frame["task"].str.lower().unique()}
    if given and named - {given}:
        raise InputError(f"The column task has {quote(min(named - {given}))}. Give only ratings of {given}.")
    if not given and len(named) != 1:
        raise InputError("The table does not name one task. Give --task.")
    return given or named.pop()


def _read_rows(
    frame: pd.DataFrame, names: Sequence[str], default_rater: str, notes: list[str]
) -> tuple[pd.DataFrame, np.ndarray]:
    """Each row's answer, and its (2, objectives) counts. `notes` gains what was left out or assumed."""
    sides, columns = _sided_columns(frame, names)
    rater_column = _rater_column(frame)
    is_summary = summary_rows(frame[rater_column or frame.columns[0]], pd.Series(0, frame.index))
    notes += left_out("of totals or means", frame.index[is_summary].tolist())
    preference, unanswered = _preferences(frame := frame[~is_summary], is_ranked=sides in RANKED)
    if unanswered.all():
        raise InputError("No row has a choice. Fill them in.")
    notes += left_out("with no choice", frame.index[unanswered].tolist())
    frame, preference = frame[~unanswered], preference[~unanswered]
    if rater_column:
        raters = read_ids(frame[rater_column], "rater")
    else:
        raters = pd.Series(default_rater, frame.index)
        notes.append(f"No column names the rater, so all rows count as one rater's, called {quote(default_rater)}.")
    answers = pd.DataFrame({"rater": raters, "preference": preference, "simulated": _simulated(frame, raters)})
    ids = next((columns[stem] for stem in spellings.CLIP_IDS if stem in columns), None)
    answers["left"], answers["right"] = (frame[ids[0]], frame[ids[1]]) if ids else ("", "")

    counts, told = np.zeros((len(frame), 2, len(names))), preference.notna().to_numpy()
    for place, name in enumerate(names):
        for side, column in enumerate(columns.get(name, ()) if told.any() else ()):
            values = numbers(frame[told], column)
            refuse(frame[told], values.abs() > LARGEST_COUNT, column, f"Counts are limited to {LARGEST_COUNT:,.0f}.")
            counts[told, side, place] = values
    if lacking := [name for name in names if name not in columns]:
        notes.append(f"It has no counts of {', '.join(lacking)}, which are taken never to differ.")
    if sides in RANKED:  # or every choice would be for the first clip
        swapped = (answers.groupby("rater").cumcount() % 2 == 1).to_numpy()
        counts[swapped] = counts[swapped, ::-1]
        answers.loc[swapped, ["left", "right"]] = answers.loc[swapped, ["right", "left"]].to_numpy()
        answers["preference"] = answers.preference.mask(swapped, 1 - answers.preference)
    return answers, counts


def _sided_columns(frame: pd.DataFrame, names: Sequence[str]) -> tuple[Sides, _Columns]:
    """The words for the two sides, and the columns that both have."""
    found = {sides: [_stems(frame, side) for side in sides] for sides in (*PLACED, *RANKED)}
    counted = [sides for sides, stems in found.items() if any(name in own for own in stems for name in names)]
    if len(counted) > 1:
        one, other = ("/".join(sides) for sides in counted[:2])
        raise InputError(f"Some counts are named {one}, and others {other}. Name them all alike.")
    paired = [sides for sides, (first, second) in found.items() if first.keys() & second.keys()]
    for sides in counted or paired:
        first, second = found[sides]
        columns = {stem: (first[stem], second[stem]) for stem in first if stem in second}
        for stem, (column, _) in columns.items():
            if stem not in (*names, *spellings.NOT_COUNTS) and any(map(NUMBER.fullmatch, frame[column].unique())):
                raise InputError(f"{column}: {unknown('objective', stem, names)} Rename or remove its two columns.")
        for name in (name for name in names if (name in first) != (name in second)):
            has, lacks = (first[name], sides[1]) if name in first else (second[name], sides[0])
            raise InputError(f"There is a column {has}, but no {lacks}_{name}. Give the count in both clips.")
        if counted:
            return sides, columns
    raise InputError(
        f"No column counts an objective. The table needs: {_NEEDS}. The objectives are {', '.join(names)}."
    )


def _stems(frame: pd.DataFrame, side: str) -> dict[str, str]:
    stems: dict[str, str] = {}
    for column in frame.columns:
        if (stem := stem_of(column, side)) and stems.setdefault(stem, column) != column:
            raise InputError(f"The columns {stems[stem]} and {column} mean the same. Remove one.")
    return stems


def _rater_column(frame: pd.DataFrame) -> str | None:
    columns = [column for column in frame.columns if spellings.is_rater_column(column)]
    if len(columns) > 1 and "rater" not in columns:
        raise InputError(f"Both {columns[0]} and {columns[1]} could name the rater. Call the right one rater.")
    return "rater" if "rater" in columns else next(iter(columns), None)


def _preferences(frame: pd.DataFrame, is_ranked: bool) -> tuple[pd.Series, pd.Series]:
    """For the first clip, or NaN. Also which rows have no answer at all."""
    columns = [name for name in frame.columns if name in spellings.CHOICE_COLUMNS or plain(name) in SHARE_COLUMNS]
    if is_ranked:  # its rows may yet be marked as ties
        words = frame["choice"].map(spellings.plain_choice) if "choice" in columns else pd.Series("a", frame.index)
        preference = words.map(lambda word: spellings.CHOICES.get(word, FIRST)).astype(float)
        return preference.mask(preference == SECOND, FIRST), pd.Series(False, frame.index)
    if len(columns) != 1 and "choice" not in columns:
        problem = f"Both {columns[0]} and {columns[1]} could hold" if columns else "No column holds"
        raise InputError(f"{problem} the choice. Call the right one choice.")
    column = "choice" if "choice" in columns else columns[0]
    unanswered = missing(frame[column])
    if plain(column) in SHARE_COLUMNS:
        shares = numbers(frame[~unanswered], column, below_thousand=True)
        refuse(frame[~unanswered], ~shares.between(0, 1), column, "Write 1, 0, or a share between them.")
        return (1 - shares if SHARE_COLUMNS[plain(column)] else shares).reindex(frame.index), unanswered
    words = frame[column].map(spellings.plain_choice).str.replace(r"^([12])[.,]0+$", r"\1", regex=True)
    is_numbered = (words == "2").any() and set(words[words.str.fullmatch(NUMBER.pattern)]) <= {"1", "2"}
    known = spellings.CHOICES | ({"1": FIRST, "2": SECOND} if is_numbered else {})
    wrong = ~unanswered & ~words.isin(known)
    advice = f"Write left or right. Or, if 1 means left, 0 right and {SAME} the same, call the column chose_left."
    refuse(frame, wrong & words.str.fullmatch(NUMBER.pattern), column, f"That could mean either clip. {advice}")
    refuse(frame, wrong, column, "Write left, right, same or cannot tell.")
    return words.map(known).astype(float), unanswered


def _simulated(frame: pd.DataFrame, raters: pd.Series) -> pd.Series:
    if "simulated" not in frame:
        return pd.Series(False, frame.index)
    flags = numbers(frame, "simulated", below_thousand=True)
    refuse(frame, ~flags.isin([0, 1]), "simulated", "Write true or false.")
    differs = flags != flags.groupby(raters).transform("first")
    refuse(frame, differs, "simulated", "This rater's first row says otherwise. Give a simulated rater its own id.")
    return flags == 1


def _conduct(own: pd.DataFrame) -> Conduct:
    return Conduct.of(bool(own.simulated.any()), zip(own.left, own.right, own.preference, strict=True))

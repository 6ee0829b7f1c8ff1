"""From one of a user's tables to a row for each score: arm, unit, score, and perhaps episode, level and seed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from hcai_bench.data.tables.cells import missing, numbers, refuse
from hcai_bench.data.tables.reading import PERSON_COLUMN, ROW_NAMES, UserTable, Wanted, column_name
from hcai_bench.data.tables.rows import is_summary_label, left_out, summary_rows
from hcai_bench.ids import plain_name, read_ids
from hcai_bench.stats.samples import LARGEST_SCORE
from hcai_bench.stats.seeds import SEED_COLUMN
from hcai_bench.study.file import Role
from hcai_envs.errors import InputError, quote

FIXED_AI = "(fixed AI)"  # the one unit of an AI that has one score
USUAL_CODES = (-99, -999, -9999)


@dataclass(frozen=True)
class TableForm:
    """How to read a table."""

    labels: Sequence[tuple[Role, str]]  # its names for the arms
    arm: str = "arm"
    unit: str | None = None
    score: str = "score"
    episode: str | None = None
    split_by: str | None = None
    leave_out: Sequence[str] = ()  # an arm's label, or COLUMN=VALUE
    missing: Sequence[str] = ()  # the user's own codes for a missing score
    drop_missing: bool = False
    sheets: Sequence[str] = ()
    decimal: str | None = None

    @property
    def ai(self) -> str:
        return next(label for role, label in self.labels if role == "ai")

    def wanted(self) -> Wanted:
        named = [name for name in (self.episode, self.split_by, *(column for column, _ in self.exclusions())) if name]
        long = [self.arm, self.unit or "unit", self.score, *named]
        wide = [*(label for _, label in self.labels), *filter(None, [self.unit]), *named]
        return Wanted(
            [list(dict.fromkeys(map(column_name, layout))) for layout in (long, wide)],
            lambda name: (
                name in ("episode", "id", ROW_NAMES, column_name(SEED_COLUMN)) or PERSON_COLUMN.fullmatch(name)
            ),
            sheets=self.sheets,
            decimal=self.decimal,
            hint="Name yours with --arm-column, --unit-column and --score-column; or with --human, --ai and --team.",
        )

    def exclusions(self) -> list[tuple[str, str]]:
        """A column, which is empty for the arm's, and a value."""
        parts = (text.partition("=") for text in self.leave_out)
        return [(column_name(first), value) if equals else ("", first) for first, equals, value in parts]


def label_key(text: str) -> str:
    """Arms and levels are the same in any case, and 1.0 is 1."""
    return plain_name(text).casefold()


def label_keys(cells: pd.Series) -> pd.Series:
    return cells.map({cell: label_key(cell) for cell in cells.unique().tolist()})


def levels_of(rows: pd.DataFrame) -> pd.Series:
    return label_keys(rows.level) if "level" in rows else pd.Series("", rows.index)


class ScoreReader:
    """Reads one table. What it leaves out is counted in the table's notes."""

    def __init__(self, table: UserTable, form: TableForm) -> None:
        self.table, self.form, self.notes = table, form, table.notes
        self.matched: set[tuple[str, str]] = set()  # the exclusions that met a row
        self.is_long = all(name in table.cells for name in form.wanted().layouts[0])
        self.names = {"unit": self._unit_column(), "level": column_name(form.split_by or "")}
        self.names["episode"] = column_name(form.episode or "episode")
        if self.is_long:
            self.names[SEED_COLUMN] = column_name(SEED_COLUMN)

    def read(self) -> pd.DataFrame:
        cells = self.table.cells
        for column, value in self.form.exclusions():
            name = column or (column_name(self.form.arm) if self.is_long else "")
            if name and (met := label_keys(cells[name]) == label_key(value)).any():
                self.matched.add((column, value))
                cells = self._without(cells, met, f"where {name} is {quote(value)}")
            elif not name and column_name(value) in self.table.header:
                self.matched.add((column, value))
        if cells.empty:
            return pd.DataFrame({"arm": "", "unit": "", "score": 0.0}, cells.index)
        shared = pd.DataFrame({key: cells[name] for key, name in self.names.items() if name in cells}, cells.index)
        rows = self._long(cells, shared) if self.is_long else self._wide(cells, shared)
        rows.attrs = cells.attrs
        rows = self._complete(rows)
        rows = rows.assign(unit=read_ids(rows.unit).to_numpy(), score=self._scores(rows).to_numpy())
        return self._episodes(rows if self.is_long else self._fixed_ai(rows))

    def _without(self, rows: pd.DataFrame, unwanted: pd.Series, reason: str) -> pd.DataFrame:
        self.notes += left_out(reason, set(rows.index[unwanted.to_numpy()]))
        return rows[~unwanted.to_numpy()]

    def _unit_column(self) -> str:
        """A table with a column for each arm may have none."""
        if self.is_long or self.form.unit or "unit" in self.table.cells:
            return column_name(self.form.unit or "unit")
        others = [name for name in self.table.header if name not in (*self.form.wanted().layouts[1], ROW_NAMES)]
        people = ["id"] if others == ["id"] else [name for name in others if PERSON_COLUMN.fullmatch(name)]
        if len(people) == 1:
            self.notes.append(f"The units are those of the column {quote(people[0])}.")
            return people[0]
        if others:
            raise InputError(f"Give --unit-column, to say which of {quote(others)} names the person, pair or run.")
        names = self.table.cells.get(ROW_NAMES)
        return "" if names is None or (names.str.isdecimal().all() and names.is_unique) else ROW_NAMES

    def _long(self, cells: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
        arm, labels = column_name(self.form.arm), {label_key(label): label for _, label in self.form.labels}
        rows = rows.assign(arm=label_keys(cells[arm]).map(labels), score=cells[column_name(self.form.score)])
        no_arm = rows.arm.isna()
        summary = no_arm & (is_summary_label(cells[arm]) | (missing(cells[arm]) & is_summary_label(rows.unit)))
        summary |= summary_rows(rows.unit, cells[arm])
        other = no_arm & ~summary & ~missing(cells[arm])
        advice = (
            f"The arms are {', '.join(labels.values())}, and the table also has "
            f"{quote(cells[arm][other].unique().tolist())}. Name yours with --human, --ai and --team, "
            "and any other with --leave-out."
        )
        refuse(cells, other, arm, advice)
        return self._without(rows.fillna({"arm": ""}), summary, "of means or totals")

    def _wide(self, cells: pd.DataFrame, shared: pd.DataFrame) -> pd.DataFrame:
        scores = pd.DataFrame({label: cells[column_name(label)] for _, label in self.form.labels})
        filled = ~scores.apply(self._no_score)
        people = [label for role, label in self.form.labels if role != "ai"]
        expected = pd.DataFrame(True, scores.index, scores.columns)
        if "unit" not in shared:  # lists side by side, which may differ in length
            self._refuse_unnamed_summary(scores)
            self.notes.append("No column names the units, so each cell is taken as a different person or run.")
            expected = filled[::-1].cummax()[::-1] if "level" not in shared else expected
        elif (filled[people].sum(axis=1) < 2).mean() > 0.5:  # each person was in one arm
            expected = filled.copy()
            expected[people[0]] |= ~filled.any(axis=1)
        levels = levels_of(shared)
        ai = self.form.ai
        once = filled[ai].groupby(levels).transform("sum") == 1
        expected[ai] = expected[ai].mask(once, filled[ai])
        if blank := (~expected).drop(columns=ai).to_numpy().sum() + (~expected[ai] & ~once).sum():
            self.notes.append(f"{blank:,} cell(s) without a score are taken as arms that the row's unit was not in.")
        parts = []
        for label in scores.columns:
            part = shared.assign(arm=label, score=scores[label])[expected[label]]
            if "unit" not in shared:
                part["unit"] = f"{label}, line " + part.index.astype(str)
            if label == ai:
                part["unit"] = part.unit.mask(once[part.index], FIXED_AI)
            parts.append(part)
        rows = pd.concat(parts)
        unread = [name for name in self.table.header if name not in (*self.form.wanted().layouts[1], ROW_NAMES)]
        if unread := [name for name in unread if name not in self.names.values()]:
            self.notes.append(f"The columns {quote(unread)} were not used.")
        return self._without(rows, summary_rows(rows.unit, rows.arm), "of means or totals")

    def _refuse_unnamed_summary(self, scores: pd.DataFrame) -> None:
        if len(scores) < 4:  # too few to tell from chance
            return
        values = scores.apply(lambda cells: pd.to_numeric(cells.str.replace(",", "."), errors="coerce"))
        above, last = values.iloc[:-1], values.iloc[-1]
        for summary in (above.mean(), above.sum()):
            if above.std().any() and np.allclose(last, summary, rtol=1e-3, atol=0):
                raise InputError(
                    f"Line {scores.index[-1]} equals the mean or total of the rows above. "
                    "Remove it, or add a column unit that names each row."
                )

    def _no_score(self, cells: pd.Series) -> pd.Series:
        codes = [label_key(code) for code in self.form.missing]
        return missing(cells) | label_keys(cells).isin(codes) if codes else missing(cells)

    def _complete(self, rows: pd.DataFrame) -> pd.DataFrame:
        ai = self.form.ai
        levels = levels_of(rows)
        is_ai = (rows.arm == ai).to_numpy()
        only_ai = is_ai & levels.isin(levels[is_ai].drop_duplicates(keep=False)).to_numpy()
        rows = rows.assign(unit=rows.unit.mask(only_ai & missing(rows.unit).to_numpy(), FIXED_AI))  # needs no name
        gaps = {"arm": rows.arm == "", "unit": missing(rows.unit), "score": self._no_score(rows.score)}
        if "level" in rows:
            gaps["level"] = missing(rows.level) & (levels != "none")  # as in "explanation: none"
        for key, gap in gaps.items():
            if gap.any() and not self.form.drop_missing:
                count = f"In all, {gap.sum():,} {key}s are missing. " if gap.sum() > 1 else ""
                self._refuse(rows, gap, key, f"{count}Fill it in, or give --drop-missing to leave out such rows.")
        incomplete = np.logical_or.reduce([gap.to_numpy() for gap in gaps.values()])
        for label in rows.arm[incomplete].unique():
            own = (rows.arm == label).to_numpy()
            reason = f"with a missing cell, of {own.sum():,} in the arm {quote(label)}" if label else "with no arm"
            self.notes += left_out(reason, rows.index[incomplete & own].tolist())
        return rows[~incomplete]

    def _refuse(self, rows: pd.DataFrame, wrong: pd.Series, key: str, advice: str) -> None:
        """Under the user's name for the column."""
        if wrong.any():
            score = column_name(self.form.score) if self.is_long else rows.arm[wrong.to_numpy()].iloc[0]
            name = (self.names | {"arm": column_name(self.form.arm), "score": score})[key]
            refuse(rows[key].to_frame(name), wrong, name, advice)

    def _scores(self, rows: pd.DataFrame) -> pd.Series:
        name = column_name(self.form.score) if self.is_long else "a score"
        column = rows.score.to_frame(name)
        column.attrs = self.table.cells.attrs
        scores = numbers(column, name)
        self._refuse(rows, scores.abs() > LARGEST_SCORE, "score", "That is too large.")
        coded = scores.isin(USUAL_CODES)
        if not self.form.missing and (scores[~coded] >= 0).all():
            advice = (
                "That looks like a code for a missing score. If so, name it with --missing; if not, give --missing NA."
            )
            self._refuse(rows, coded, "score", advice)
        return scores

    def _fixed_ai(self, rows: pd.DataFrame) -> pd.DataFrame:
        """One score copied down the AI's column is still one score."""
        ai = self.form.ai
        levels = levels_of(rows).to_numpy()
        by_level = rows.groupby([rows.arm.to_numpy(), levels])
        fixed = ((rows.arm == ai) & (by_level.score.transform("nunique") == 1)).to_numpy()
        if fixed.any():
            self.notes.append(f"The column {quote(ai)} holds one score, which is taken as that of a fixed AI.")
        copies = fixed & (by_level.cumcount() > 0).to_numpy()
        return rows.assign(unit=rows.unit.mask(fixed, FIXED_AI))[~copies]

    def _episodes(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Only learning curves use them, so a column that was not asked for never stops the scoring."""
        if "episode" not in rows:
            return rows
        name = self.names["episode"]
        # An arm may have no episodes at all, as a fixed AI has none.
        counted = ~missing(rows.episode).groupby(rows.arm.to_numpy()).transform("all").to_numpy()
        column = rows.episode[counted].to_frame(name)
        column.attrs = self.table.cells.attrs
        episodes = np.full(len(rows), np.nan)
        try:
            episodes[counted] = numbers(column, name)
        except InputError:
            if self.form.episode:
                raise
            self.notes.append("The column 'episode' does not hold numbers throughout, so there is no learning curve.")
        return rows.assign(episode=episodes)

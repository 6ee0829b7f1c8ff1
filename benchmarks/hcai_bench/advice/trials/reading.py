"""Reading trials of answer, advice and answer again: from users' tables, public data sets and our own records."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from hcai_agents.advice.table import Trials
from hcai_bench.advice.trials import answers
from hcai_bench.advice.trials.confidence_headers import find_confidences
from hcai_bench.advice.trials.form import TrialForm
from hcai_bench.advice.trials.kinds import decide_kind
from hcai_bench.advice.trials.recorded import recorded_trials
from hcai_bench.advice.trials.rows import Rows
from hcai_bench.data.score_rows import label_keys
from hcai_bench.data.sets import named_table
from hcai_bench.ids import plain_name, read_ids
from hcai_bench.study.participants.reader import RecordReader, is_record
from hcai_envs.errors import InputError
from hcai_envs.validation import error_context

Source = str | Path
_SCORED_BY = {
    "categorical": "categories, each right or wrong",
    "numeric": "numbers, and scored by their absolute error",
    "probability": "chances that the truth is 1, and each counts as the side that it favours",
}


def read_trials(source: Source | Sequence[Source], form: TrialForm | None = None) -> Trials:
    """Read recorded trials. The result's `notes` say what was decided and what was left out.

    Args:
        source: A table's path, a fetched data set's name such as `"cards"`, or a record of the advice task or a
            folder of them. Several are read as one.
        form: For tables, their headers and how to read their cells.
    """
    sources = [source] if isinstance(source, str | Path) else list(source)
    names = [str(one) for one in sources]
    paths = [named_table(one, "advice") for one in sources]
    if any(map(is_record, paths)):
        if not all(map(is_record, paths)):
            raise InputError("Give tables and records apart.")
        if form not in (None, TrialForm()):
            raise InputError("Records state their own columns. Leave out the options that are for tables.")
        reader = RecordReader(Path())
        return recorded_trials(reader.episodes(names, "advice"), reader.remarks())
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError("A file is given twice, which would count its rows twice. Give it once.")
    form = form or TrialForm()
    rows = Rows.read(paths, form)
    with error_context(sources[0] if len(sources) == 1 else ""):
        return _trials(rows, form)


def _trials(rows: Rows, form: TrialForm) -> Trials:
    per_option = {} if form.answers in ("numeric", "probability") else answers.per_option_columns(rows, form)
    _complete(rows, form, per_option)
    if form.answers:
        kind, reason = form.answers, ""
    elif per_option or form.options:
        kind, reason = "categorical", "their options are listed"
    else:
        kind, reason = decide_kind(rows)
    because = f", because {reason}. --answers changes that" if reason else ""
    rows.notes.append(f"The answers are read as {_SCORED_BY[kind]}{because}.")
    if kind == "numeric":
        columns, options = answers.numeric_answers(rows), tuple[str, ...]()
    elif kind == "probability":
        columns, options = answers.probability_answers(rows)
    else:
        columns, options = answers.categorical_answers(rows, form, per_option)
    if options:
        of_options = [header for headers in per_option.values() for header in headers.values()]
        found, notes = find_confidences(rows.cells.columns.drop(of_options), rows.headers)
        rows.headers |= found
        rows.notes += notes
        columns |= answers.confidences(rows)
    return Trials(pd.DataFrame(_names(rows) | columns), options, tuple(rows.notes))


def _complete(rows: Rows, form: TrialForm, per_option: answers.PerOption) -> None:
    """Leaves out the trials without advice, and refuses or leaves out those with any other gap."""
    labels = _labels_like_gaps(rows, form)
    for key in ("first", "final"):
        if key not in rows and key not in per_option:
            raise InputError(f"No column is named {rows.header(key)}. Name yours with --{key}-column.")
    of_advice = ["advice", *per_option.get("advice", {}).values()]
    rows.drop(np.all([rows.gaps(key, labels) for key in of_advice], axis=0), "without advice")
    needed = {key: labels for key in answers.ANSWER_KEYS if key in rows and key not in per_option}
    needed |= {header: [] for headers in per_option.values() for header in headers.values()}
    needed |= {"participant": []} | {key: ["none"] for key in ("condition", "item") if key in form.named()}
    empty = {key: rows.gaps(key, own) for key, own in needed.items()}
    for key, gap in empty.items() if not form.drop_missing else ():
        count = f"In all, {gap.sum():,} are missing. " if gap.sum() > 1 else ""
        rows.refuse(gap, key, f"{count}Fill it in, or give --drop-missing to leave out such trials.")
    rows.drop(np.any(list(empty.values()), axis=0), "with a missing cell")


def _labels_like_gaps(rows: Rows, form: TrialForm) -> list[str]:
    """`None` is an answer, such as a diagnosis, where it is listed, or is a truth among words and is also advised."""
    labels = [answers.answer_key(option) for option in form.options]
    truths, advice = (set(label_keys(rows[key].drop_duplicates())) for key in ("truth", "advice"))
    among_words = any(truth.isalpha() for truth in truths - {"none"})
    if "none" in (truths & advice) - rows.codes and among_words and "none" not in labels:
        rows.notes.append("'None' is taken as an answer. Give --missing None if it means that there was none.")
        labels.append("none")
    return labels


def _names(rows: Rows) -> answers.Columns:
    """Of each trial's person, condition, item and fold."""
    names = {"participant": read_ids(rows["participant"], "participant").to_numpy()}
    names["condition"] = np.full(len(rows.cells), "", object)
    for key in (key for key in ("condition", "item", "fold") if key in rows):
        gaps = rows.gaps(key, ["none"])
        if gaps.any() and key != "condition":
            rows.notes.append(f"The column {rows.header(key)!r} has {gaps.sum():,} empty cell(s), and was not used.")
            continue
        cells = rows[key].mask(gaps, "")
        spelling = cells.groupby(label_keys(cells).to_numpy()).transform("first")
        names[key] = spelling.map({cell: plain_name(cell) for cell in spelling.unique().tolist()}).to_numpy()
    if shared := rows.people_in_several_tables():
        rows.notes.append(
            f"{shared:,} participant(s) have rows in several files or sheets, and each counts as one person. "
            "If the numbering starts again in each, rename them."
        )
    return names

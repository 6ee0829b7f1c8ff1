"""From the text of answers, confidences and probabilities to the columns of `Trials`."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from hcai_agents.advice.table import CONFIDENCE_COLUMNS, TIE, likeliest_options
from hcai_bench.advice.trials.coding import refuse_other_coding
from hcai_bench.advice.trials.form import ANY_OPTIONS, TrialForm, with_underscores
from hcai_bench.advice.trials.rows import Rows
from hcai_bench.data.score_rows import USUAL_CODES, label_key
from hcai_bench.data.tables.cells import TRUTH_VALUES
from hcai_bench.stats.samples import LARGEST_SCORE
from hcai_envs.errors import InputError, quote

ANSWER_KEYS = ("truth", "first", "advice", "final", "own_advice")
HIGHEST_RATING = 10  # whole confidences that go no higher are ratings, not percentages
MOST_SHARED_OPTIONS = 10  # with more right answers than this, each item is taken to have its own options
RARE, UNCOMMON = 0.02, 0.1  # as shares of all answers
ENOUGH_TRIALS = 30  # for every shared option to have been given by someone
FEWEST_TIES = 10  # this many, all broken for the earliest option, were broken by a program
SUM_TOLERANCE = 0.025  # allows for rounding each probability to a whole percent

Columns = dict[str, np.ndarray]
PerOption = dict[str, dict[str, str]]  # for `first`, `chance` and so on: each option's header


def answer_key(text: str) -> str:
    """An answer is the same in any case, and 01 and 1.0 are 1."""
    return re.sub(r"^0+(?=[0-9]+$)", "", label_key(text))


def per_option_columns(rows: Rows, form: TrialForm) -> PerOption:
    """Headers such as first_0, first_a or first_red, where they cover the truths."""
    truths = pd.Series([answer_key(cell) for cell in rows["truth"][~rows.gaps("truth")].unique()], dtype=object)
    labels = {*truths, *map(answer_key, form.options)}
    found = {}
    for key, prefix in form.prefixes().items():
        headers = [
            name
            for name in rows.cells.columns
            if with_underscores(name).startswith(prefix) and name not in rows.headers.values()
        ]
        suffixes = {answer_key(name[len(prefix) :]): name for name in headers}
        for series in ("[0-9]+", "[a-z]", None):
            own = {k: name for k, name in suffixes.items() if (re.fullmatch(series, k) if series else k in labels)}
            if len(own) > 1 and (key not in rows or truths.isin(own).mean() >= 0.5):
                found[key] = dict(sorted(own.items(), key=lambda pair: _natural(pair[0])))
                break
        if key not in found and (numbered := [name for k, name in suffixes.items() if k.isdecimal()]):
            rows.notes.append(f"The columns {quote(numbered)} are not named after the options, and were not used.")
    if len({tuple(own) for own in found.values()}) > 1:
        listed = "; ".join(quote(list(own.values())) for own in found.values())
        raise InputError(f"The columns of probabilities are for different options: {listed}. Give each the same.")
    return found


def numeric_answers(rows: Rows) -> Columns:
    columns = {key: rows.numbers(key) for key in ANSWER_KEYS if key in rows}
    everything = np.concatenate(list(columns.values()))
    never_negative = (everything[~np.isin(everything, USUAL_CODES)] >= 0).all()
    for key, values in columns.items():
        rows.refuse(np.abs(values) > LARGEST_SCORE / 2, key, "That is too large.")
        if never_negative and not rows.codes:
            advice = "That looks like a code for no answer. If so, name it with --missing; if not, give --missing NA."
            rows.refuse(np.isin(values, USUAL_CODES), key, advice)
    signs = {key: rows[key].iloc[0].endswith("%") for key in columns}
    if len(set(signs.values())) > 1:
        key = max(signs, key=signs.__getitem__)
        rows.refuse(np.ones(len(rows.cells), bool), key, "Other answers have no % sign. Write them all alike.")
    return columns


def probability_answers(rows: Rows) -> tuple[Columns, tuple[str, ...]]:
    """Each answer is a chance that the truth is 1. A column of only 0 and 1 states no probabilities."""
    truth = rows.numbers("truth", below_thousand=True)
    rows.refuse(~np.isin(truth, (0, 1)), "truth", "With --answers probability, the truth must be 0 or 1.")
    columns = {"truth": truth.astype(int)}
    for key in (key for key in ANSWER_KEYS[1:] if key in rows):
        chance = _shares(rows, key, rows.numbers(key, below_thousand=True))
        columns[key] = np.where(chance == 0.5, TIE, chance > 0.5)
        if not np.isin(chance, (0, 1)).all():
            columns |= {f"{key}_0": 1 - chance, f"{key}_1": chance}
    return columns, ("0", "1")


def categorical_answers(rows: Rows, form: TrialForm, per_option: PerOption) -> tuple[Columns, tuple[str, ...]]:
    """Each answer as its place among the options. An empty one beside probabilities is their likeliest option."""
    labels = {key: _labels(rows[key]) for key in ANSWER_KEYS if key in rows}
    given = {key: ~rows.gaps(key) if key in per_option else np.ones(len(rows.cells), bool) for key in labels}
    stated = [] if _any_answer_goes(form) else list(dict.fromkeys(map(answer_key, form.options)))
    options = list(next(iter(per_option.values()), stated))
    if not options:
        labels = _with_one_spelling_of_truth(labels)
    for key in () if _any_answer_goes(form) else labels:
        if key != "truth" and key not in per_option:
            refuse_other_coding(rows, key, labels[key], labels["truth"])
    if not options:
        if not _any_answer_goes(form):
            _refuse_strays(rows, labels)
        options = sorted({label for column in labels.values() for label in column.unique()}, key=_natural)
    columns: Columns = {}
    for key, column in labels.items():
        columns[key] = np.where(given[key], pd.Index(options).get_indexer(pd.Index(column)), TIE)
        advice = f"The options are {quote(options)}. Correct it, or name it with --missing if it means no answer."
        rows.refuse(given[key] & (columns[key] < 0), key, advice)
    for key, headers in per_option.items():
        stated_chances = _probabilities(rows, list(headers.values()))
        columns |= {f"{key}_{place}": column for place, column in enumerate(stated_chances.T)}
        if key != "chance":
            columns[key] = _chosen(rows, key, columns.get(key, np.full(len(rows.cells), TIE)), stated_chances)
    return columns, tuple(options)


def confidences(rows: Rows) -> Columns:
    """From 0 to 1, with NaN where none was given."""
    columns = {}
    for key in (key for key in CONFIDENCE_COLUMNS.values() if key in rows):
        if rows.gaps(key).all():
            continue
        filled = rows[key][~rows.gaps(key)]
        in_words = not filled.str.contains("[0-9]").any()
        values = np.array([]) if in_words else rows.numbers(key, below_thousand=True)
        stated = values[~np.isnan(values)]
        if in_words or ((stated % 1 == 0).all() and 1 < stated.max() <= HIGHEST_RATING and stated.min() >= 0):
            rows.notes.append(f"The column {quote(rows.header(key))} holds ratings, not chances, so it was not used.")
        else:
            columns[key] = _shares(rows, key, values)
    return columns


def _shares(rows: Rows, key: str, values: np.ndarray) -> np.ndarray:
    """A column of chances, in which most cells show whether they are percentages."""
    above_one, fractions = values > 1, (values > 0) & (values < 1)
    if above_one.sum() <= fractions.sum():
        rows.refuse((values < 0) | above_one, key, "It must be from 0 to 1, or 0% to 100%, like the others.")
        return values
    rows.refuse((values < 0) | (values > 100), key, "It must be from 0 to 100, like the others.")
    if (values[above_one] % 1 == 0).all():
        rows.refuse(fractions, key, "The others are whole percentages. Write them all alike.")
    if values[above_one].max() <= HIGHEST_RATING:
        rows.refuse(above_one, key, "That looks like a rating. Give chances from 0 to 1, or rename the column.")
    rows.notes.append(f"The column {quote(rows.header(key))} is read as percentages.")
    return values / 100


def _probabilities(rows: Rows, headers: Sequence[str]) -> np.ndarray:
    """(trials, options), each row adding up to 1."""
    values = np.column_stack([rows.numbers(header, below_thousand=True) for header in headers])
    totals = values.sum(axis=1)
    whole = 100 if np.median(totals) > HIGHEST_RATING else 1
    for header, column in zip(headers, values.T, strict=True):
        rows.refuse((column < 0) | (column > whole), header, f"It must be from 0 to {whole}.")
    if (wrong := np.abs(totals / whole - 1) > SUM_TOLERANCE).any():
        raise InputError(
            f"Line {rows.cells.index[wrong][0]}: {headers[0]} to {headers[-1]} add up to {totals[wrong][0]:g}. "
            f"They must add up to {whole}."
        )
    return values / totals[:, None]


def _chosen(rows: Rows, key: str, given: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    likeliest = likeliest_options(probabilities)
    earliest, tied = likeliest.argmax(axis=1), likeliest.sum(axis=1) > 1
    if tied.sum() >= FEWEST_TIES and (given == earliest).all():
        rows.notes.append(
            f"The column {quote(rows.header(key))} always holds the earliest of the likeliest options, so it was "
            f"worked out from the probabilities. Its {tied.sum():,} ties are split evenly."
        )
        return np.where(tied, TIE, given)
    return np.where((given == TIE) & ~tied, earliest, given)


def _labels(cells: pd.Series) -> pd.Series:
    return cells.map({cell: answer_key(cell) for cell in cells.unique().tolist()})


def _natural(label: str) -> tuple[bool, int, str]:
    """Sorts 2 before 10."""
    return not label.isdecimal(), len(label) if label.isdecimal() else 0, label


def _any_answer_goes(form: TrialForm) -> bool:
    return list(map(answer_key, form.options)) == [ANY_OPTIONS]


def _with_one_spelling_of_truth(labels: dict[str, pd.Series]) -> dict[str, pd.Series]:
    """One column may have TRUE where another has 1 or yes."""
    spellings = TRUTH_VALUES | {"0": "0", "1": "1", "y": "1", "n": "0"}
    if not labels["truth"].isin(spellings).all() or pd.concat(labels).isin(spellings).mean() < 1 - UNCOMMON:
        return labels
    return {key: column.map(spellings).fillna(column) for key, column in labels.items()}


def _refuse_strays(rows: Rows, labels: dict[str, pd.Series]) -> None:
    """Nothing lists the options, so an answer that is never the truth may be a wrong option or a slip."""
    truths = sorted(labels["truth"].unique(), key=_natural)
    answers = {key: column for key, column in labels.items() if key != "truth"}
    strays = {key: ~column.isin(truths).to_numpy() for key, column in answers.items()}
    share = np.mean(list(strays.values()))
    fix = f"If it is an option, list them all with --options, or give --options {ANY_OPTIONS}."
    if len(truths) > 1:
        for key in (key for key, stray in strays.items() if stray.all()):
            advice = f"Nothing in that column is among the truths, {quote(truths)}. Write them alike. {fix}"
            rows.refuse(strays[key], key, advice)
    are_codes = all(truth.isdecimal() for truth in truths)
    for key, column in answers.items():
        distinct = column[strays[key]].unique().tolist()
        doubtful = [label for label in distinct if are_codes and not label.isdecimal()]
        if 1 < len(truths) <= MOST_SHARED_OPTIONS and share <= UNCOMMON:
            doubtful += [label for label in distinct if share <= RARE or not _continues(label, truths)]
        advice = f"The truth is never that. Correct it, or name it with --missing if it means no answer. {fix}"
        rows.refuse(column.isin(doubtful).to_numpy(), key, advice)
    given = pd.concat(answers).unique()
    if len(given) <= MOST_SHARED_OPTIONS and len(rows.cells) >= ENOUGH_TRIALS:
        advice = f"No answer or advice is ever that. Spell it as they do. {fix}"
        rows.refuse(~labels["truth"].isin(given).to_numpy(), "truth", advice)


def _continues(label: str, truths: Sequence[str]) -> bool:
    """Whether it is a letter or a digit beside those of the truths."""
    return len(label) == 1 and any(len(truth) == 1 and abs(ord(truth) - ord(label)) == 1 for truth in truths)

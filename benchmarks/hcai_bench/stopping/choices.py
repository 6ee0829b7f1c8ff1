"""From a file to a frame of choices.

The frame has a row for each problem, with each person's in the order played: `participant` (text), `length`,
`distribution`, `stop` (the cat selected, from 0) and `weights` (an array).
"""

import re
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import io

from hcai_bench.recorded import RecordShelf, is_record
from hcai_bench.tables import numbers, read_table, refuse
from hcai_envs import InputError
from hcai_envs.records import Episode, replay_together
from hcai_envs.stopping import Stopping
from hcai_envs.stopping.codes import HEAVIEST
from hcai_envs.stopping.options import LONGEST
from hcai_envs.stopping.weights import BETA_SHAPES
from hcai_envs.validation import blame

CONDITION = ["length", "distribution"]
LARGEST_MAT = 2_000_000  # bytes; the authors' file has 32,438
_MAT_CONDITIONS = ((4, "neutral"), (4, "plentiful"), (8, "neutral"), (8, "plentiful"))


def read_choices(path: Path) -> pd.DataFrame:
    if is_record(path):
        return _from_records(RecordShelf(Path()).episodes([str(path)], "stopping"))
    with blame(path):
        if path.suffix.lower() == ".mat":
            return _from_mat(path)
        return _from_table(read_table(path, ["distribution", "choice", "value1"]))


def arrays(problems: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The (problems, length) weights and the stops, of problems that have one length."""
    return np.stack(problems.weights.tolist()), problems.stop.to_numpy()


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


def _from_table(table: pd.DataFrame) -> pd.DataFrame:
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
        inside, blank = length > cat, table[column].str.fullmatch(r"|na|nan|n/a|null|-", flags=re.IGNORECASE)
        advice = "The row is cut short. Complete it, or give its sequence's size in the column length."
        refuse(table, inside & blank, column, advice)
        refuse(table, ~inside & ~blank, column, "That is past the row's length. Correct one of them.")
        weights[column] = numbers(table.loc[inside, [column]], column)
        refuse(table, inside & ~weights[column].between(0, HEAVIEST), column, f"Weights run from 0 to {HEAVIEST}.")

    choice, distribution = numbers(table, "choice"), table.distribution.str.lower()
    outside = (choice < 1) | (choice > length) | (choice % 1 != 0)
    refuse(table, outside, "choice", "That is outside its sequence. Give the cat's position, counting from 1.")
    refuse(table, ~distribution.isin(BETA_SHAPES), "distribution", f"Write {' or '.join(BETA_SHAPES)}.")
    if "participant" in table:
        refuse(table, table.participant == "", "participant", "Name the person on every row.")
    else:
        table = table.assign(participant="1")
    choices = pd.DataFrame({"participant": table.participant, "length": length.astype(int)})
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
                with blame(f"Person {person + 1}, problem {problem + 1}, condition {condition + 1}"):
                    if choice not in range(1, length + 1):
                        raise InputError(f"The choice {choice:g} is outside its sequence. Count from 1.")
                    if not ((weights >= 0) & (weights <= HEAVIEST)).all():
                        raise InputError(f"A weight is missing, or is not from 0 to {HEAVIEST}.")
                rows.append((str(person + 1), length, distribution, int(choice) - 1, weights))
    return pd.DataFrame(rows, columns=["participant", *CONDITION, "stop", "weights"])

"""The public data sets `cards` and `quiz`, from their authors' files to the general table of trials."""

from pathlib import Path

import numpy as np
import pandas as pd

from hcai_agents.advice.table import likeliest_options
from hcai_bench.data.sets import DataSet

_PILE = 65  # cards
_GROUPS = {"A": "towards", "B": "against", "B_calibration": "against_pilot", "BP": "realigned", "C": "fair"}
_LETTERS = "ABCD"
_NO_ADVICE = -1


def cards_table(frame: pd.DataFrame) -> pd.DataFrame:
    """The general table of the card game's attentive people. Option 0 is black, and 1 is red.

    Args:
        frame: A row for each trial, with the columns that `read_cards` gives.
    """
    trials = frame[frame.attentive == 1].reset_index(drop=True)
    table = trials[["person", "fold"]].assign(
        condition=trials.condition.replace("against_pilot", "against"),
        trial=trials.trial,
        item=trials.groupby(["ai_percent", "pile_reds"]).ngroup() + 1,
        truth=trials.drawn_red,
        first=trials.first_red,
        advice=(trials.shown_percent > 50).astype(int),
        final=trials.final_red,
        advice_confidence=np.maximum(trials.shown_percent, 100 - trials.shown_percent) / 100,
        own_advice=(trials.ai_percent > 50).astype(int),
        own_confidence=np.maximum(trials.ai_percent, 100 - trials.ai_percent) / 100,
    )
    for name, reds, whole in (
        ("first", trials.first_percent, 100),
        ("final", trials.final_percent, 100),
        ("chance", trials.pile_reds, _PILE),
    ):
        table[f"{name}_0"], table[f"{name}_1"] = (whole - reds) / whole, reds / whole
    return table.join(trials[["pile_reds", "reds_shown"]])


def quiz_table(frame: pd.DataFrame) -> pd.DataFrame:
    """The general table of the quiz's trials in which the AI named an option.

    A person's answer is their likeliest option. It is blank where several tie, and the probabilities say which.

    Args:
        frame: A row for each trial, with the columns of the trials that `read_quiz` gives.
    """
    trials = frame[frame.advice != _NO_ADVICE].reset_index(drop=True)
    first, final = (trials[[f"{answer}_{place}" for place in range(len(_LETTERS))]] for answer in ("first", "final"))
    table = trials[["person", "fold"]].assign(
        condition=trials.label.where(trials.justified == 0, trials.label + "_justified"),
        trial=trials.trial,
        item=trials["item"],
        truth=trials.truth,
        first=_likeliest(first),
        advice=trials.advice,
        final=_likeliest(final),
    )
    return pd.concat([table, first, final, trials[["label", "justified", "topic"]]], axis=1)


def _likeliest(probabilities: pd.DataFrame) -> pd.Series:
    likeliest = likeliest_options(probabilities.to_numpy())
    return pd.Series(likeliest.argmax(axis=1), dtype="Int64").mask(likeliest.sum(axis=1) > 1)


def read_cards(folder: Path) -> pd.DataFrame:
    """Everyone's trials of the card game, without the attention tests. Each percent is a chance of red.

    Args:
        folder: Holds the authors' files.
    """
    groups = [pd.read_csv(folder / f"group_{group}.csv").assign(condition=name) for group, name in _GROUPS.items()]
    games = pd.concat(groups, ignore_index=True)
    games = games[games.game_id >= 0].sort_values(["condition", "participant_id", "trial_id"], ignore_index=True)
    excluded = pd.concat([pd.read_csv(folder / name) for name in ("filtered_ids.csv", "filtered_ids_cal.csv")])
    attentive = (~games.participant_id.isin(excluded.participant_id)).astype(int)
    return _people(games.participant_id, [games.condition, attentive]).assign(
        condition=games.condition,
        attentive=attentive,
        trial=games.groupby("participant_id").cumcount() + 1,
        pile_reds=(games.true_prob * _PILE / 100).round().astype(int),
        reds_shown=games.nr_reds_shown,
        ai_percent=games.AI_conf_pre.fillna(games.AI_conf).astype(int),  # only the realigned group has both
        shown_percent=games.AI_conf.astype(int),
        first_percent=games.human_conf,
        first_red=(games.initial_decision == "Red").astype(int),
        final_percent=games.human_AI_conf,
        final_red=(games.final_decision == "Red").astype(int),
        drawn_red=(games.outcome == "Red").astype(int),
    )


def read_quiz(folder: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Everyone's trials of the quiz, and its questions. The advice is -1 where the AI named no option.

    Args:
        folder: Holds the authors' file.
    """
    options = {f"option{letter}": f"option_{place}" for place, letter in enumerate(_LETTERS)}
    stated = {
        f"{theirs}_choice{letter}": f"{ours}_{place}"
        for theirs, ours in (("init", "first"), ("adjusted", "final"))
        for place, letter in enumerate(_LETTERS)
    }
    file = folder / "responses_0425_features.csv"
    rows = pd.read_csv(file, keep_default_na=False, dtype=dict.fromkeys(options, str))  # an option may be "None"
    rows = rows.rename(columns=options | stated).sort_values(["participant_id", "question_num"], ignore_index=True)
    places = {letter: place for place, letter in enumerate(_LETTERS)}
    rows = rows.assign(
        label=rows.advisor.map({"AI chatbot": "ai", "expert": "expert"}),
        justified=(rows.give_justification == "yes").astype(int),
        trial=rows.question_num,
        item=rows.groupby(["topic", "question", *options.values()]).ngroup() + 1,
        truth=rows.correct_answer.map(places),
        advice=rows.advice_answer.map(places).fillna(_NO_ADVICE).astype(int),
    )
    about_item = ["item", "topic", "truth", "advice"]
    people = _people(rows.participant_id, [rows.label, rows.justified])
    trials = people.join(rows[["label", "justified", "trial", *about_item]]).join(rows[list(stated.values())].round(4))
    items = rows[[*about_item, "question", *options.values(), "justification"]].drop_duplicates("item")
    return trials, items.sort_values("item", ignore_index=True)


def _people(ids: pd.Series, cell: list[pd.Series]) -> pd.DataFrame:
    """A number in place of each id, and a fold that halves the people in each cell of the design."""
    person = pd.Series(pd.factorize(ids)[0] + 1)
    return pd.DataFrame({"person": person, "fold": person.groupby(cell).rank(method="dense").astype(int) % 2})


def _convert_cards(folder: Path) -> dict[str, pd.DataFrame]:
    return {"trials": cards_table(read_cards(folder))}


def _convert_quiz(folder: Path) -> dict[str, pd.DataFrame]:
    trials, items = read_quiz(folder)
    return {"trials": quiz_table(trials), "items": items}


CARDS = DataSet(
    name="cards",
    task="advice",
    summary="People guess the colour of a card from a partly seen pile, before and after an AI's forecast.",
    citation=(
        "Nina L. Corvelo Benz and Manuel Gomez Rodriguez (2025). Human-alignment influences the utility of "
        "AI-assisted decision making. Scientific Reports 15, 29154."
    ),
    licence=(
        "ODC-BY (https://opendatacommons.org/licenses/by/1-0/). Keep this notice with any copy: Contains information "
        "from the Human-Alignment Study Data, by Nina Corvelo Benz and Manuel Gomez Rodriguez, which is made "
        "available under the ODC Attribution License."
    ),
    url=(
        "https://raw.githubusercontent.com/Networks-Learning/human-alignment-study/"
        "6565de92ca5a78daeb6f13008dec0e7311b3dd99"
    ),
    originals={
        "study_data/group_A.csv": "6016cfce8bb05e0041994647f4361e9b7a2dd30cf7d0ddf5c12e2a082c6fdae6",
        "study_data/group_B.csv": "b290d4a74bc88c0233367d0ede19f83a145ff1467eace143f492d47bcc7c3274",
        "study_data/group_B_calibration.csv": "13655a39b8ee5b91a15b6bc43ed5ea46e45f5925851e9c822a70d0d112410d2c",
        "study_data/group_BP.csv": "bda62e349fa8b2f31acac2192c83c4fd612d0136038d6ebd91778468c0b29271",
        "study_data/group_C.csv": "f67c0d961f774774d26a426f47a5b3f1108d29d267d1785bd9c4ca8c53eb0408",
        "analysis/data/filtered_ids.csv": "de8f889e37a77bac4b491ce09a27448a4d84e9bd32c67fb2d697681ee284e7bf",
        "analysis/data/filtered_ids_cal.csv": "ef0a2347d7f3578244ec9ec04ea0d99d2fc8bcd9b23c28e69c2fce1c38ced764",
    },
    convert=_convert_cards,
)
QUIZ = DataSet(
    name="quiz",
    task="advice",
    summary="Students answer four-option exam questions, before and after InstructGPT's answer.",
    citation=(
        "Peter Zhang (2023). Taking Advice from ChatGPT. arXiv 2305.11888. The questions are from Hendrycks et al., "
        "Measuring Massive Multitask Language Understanding, arXiv 2009.03300."
    ),
    licence=(
        "The data has none of its own. Its repository is under the MIT License, Copyright (c) 2023 Peter Zhang, and "
        "so are the questions, Copyright (c) 2020 Dan Hendrycks."
    ),
    url="https://raw.githubusercontent.com/petezh/ChatGPT-Advice/1505f4ea61f4d7bfbf68c95a1c14f4d87ab2e91d",
    originals={
        "data/cleaned_responses/responses_0425_features.csv": (
            "2b64b999b8fd9341e22bf2f8fd0ac87ec5bb806e3395eed1104beb1d09cd1d7f"
        ),
    },
    convert=_convert_quiz,
    tables=("trials", "items"),
)

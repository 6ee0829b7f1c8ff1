"""From recorded trials to a plan with nothing left to play. One recording holds all three arms."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from hcai_agents.advice.table import ARM_ANSWERS, Trials
from hcai_bench.advice.exhibits import trial_exhibits
from hcai_bench.advice.trials.form import TrialForm
from hcai_bench.advice.trials.reading import read_trials
from hcai_bench.data.sets import data_set_names, find_data_set
from hcai_bench.ids import tidy
from hcai_bench.names import NOT_STATED
from hcai_bench.stats.items import covering_items
from hcai_bench.stats.rho import HUMAN_SEATS, Complementarity
from hcai_bench.stats.samples import FEWEST_COPIES
from hcai_bench.study.file import MOST_SETTINGS, Role, Study
from hcai_bench.study.planning.plan import Plan, PlannedArm, Scale, Setting
from hcai_envs.errors import InputError, unknown
from hcai_envs.validation import error_context

_ARMS: dict[Role, str] = {"human": "first answer", "ai": "advice", "team": "final answer"}


def arm_scores(trials: Trials) -> pd.DataFrame:
    """A row for each arm of each trial, with the columns `arm`, `unit` and `score` that `complementarity` takes.

    If everyone met the same items and advice, the AI's score is exact, and its arm has that one score for each person.

    Args:
        trials: The recorded trials. If they are numeric the scores are errors, so lower is better.
    """
    scores = _by_trial(trials)
    arms = {arm: pd.DataFrame({"arm": arm, "unit": scores.unit, "score": scores[arm]}) for arm in ARM_ANSWERS}
    if _ai_is_fixed(trials):
        arms["ai"] = arms["ai"].drop_duplicates("unit").assign(score=scores.ai.mean())
    return pd.concat(arms.values(), ignore_index=True)


def _ai_is_fixed(trials: Trials) -> bool:
    """Whether it has the same scores beside every person, and too surely for that to be chance."""
    people = trials.people()
    counts = np.bincount(people)
    if np.ptp(counts) or ("item" not in trials.frame and len(counts) < FEWEST_COPIES):
        return False
    items = pd.factorize(trials.frame["item"])[0] if "item" in trials.frame else np.zeros(len(trials))
    scores = trials.scores("own_advice")
    met = np.column_stack([items, scores])[np.lexsort((scores, items, people))].reshape(len(counts), -1)
    return bool(counts[0] > 1 and np.allclose(met, met[0], rtol=1e-12, atol=0))


def _by_trial(trials: Trials) -> pd.DataFrame:
    scores = {arm: trials.scores(answer) for arm, answer in ARM_ANSWERS.items()}
    return pd.DataFrame({"unit": trials.frame.participant.to_numpy(), **scores})


def widen_to_items(trials: Trials, result: Complementarity) -> Complementarity:
    """The result of `arm_scores(trials)`, with intervals and a verdict that cover items as well as people.

    Args:
        trials: The recorded trials, which must name their items.
        result: What `complementarity` made of their scores.
    """
    return covering_items(result, arm_scores(trials), _by_trial(trials).assign(item=trials.frame["item"].to_numpy()))


def plan_trials(
    sources: Sequence[str], form: TrialForm, people: str = NOT_STATED, cover_items: bool = False, scale: str = ""
) -> Plan:
    """The plan that scores tables of trials. If the form names a column of conditions, each gets its own rho.

    Args:
        sources: Tables' paths, or the names of fetched data sets.
        form: How to read them.
        people: Whether the people were `live`, `recorded` or `simulated`.
        cover_items: Whether intervals cover the choice of items as well as that of people.
        scale: A name for the scores, in place of the usual one.
    """
    if people not in (*HUMAN_SEATS, NOT_STATED):
        raise unknown("kind of people", people, HUMAN_SEATS)
    trials = read_trials(sources, form)
    if cover_items and "item" not in trials.frame:
        raise InputError("--cover-items needs each trial's item. Name its column with --item-column.")
    public = [find_data_set(name) for name in sources if name in data_set_names() and not Path(name).exists()]
    people = "recorded" if public and people == NOT_STATED else people
    parts = {tidy(Path(sources[0]).stem): trials}
    if form.condition:
        levels = trials.frame.groupby("condition", sort=False).indices
        if len(levels) > MOST_SETTINGS:
            raise InputError(f"--split-by may have at most {MOST_SETTINGS:,} levels. Choose another column.")
        parts = {f"{tidy(form.condition)} {level!s}": trials.where(np.asarray(rows)) for level, rows in levels.items()}
    settings = []
    for name, part in parts.items():
        with error_context(name if form.condition else ""):
            settings.append(_setting(name, part, people, cover_items, scale))
    caveats = [*trials.notes, *_about_conditions(trials, len(parts)), *_basis(trials, people, cover_items)]
    caveats += [f"Data: {data_set.citation}" for data_set in public]
    names = tidy(", ".join(Path(source).name for source in sources))
    description = f"{len(trials):,} trials of {trials.frame.participant.nunique():,} people."
    description += f" They met {trials.frame['item'].nunique():,} items." if cover_items else ""
    study = Study(title=f"Trials from {names}", description=description)
    return Plan("score", "", study, tuple(settings), tuple(caveats))


def _setting(name: str, trials: Trials, people: str, cover_items: bool, scale: str) -> Setting:
    scores = arm_scores(trials)
    if scores.unit.nunique() < 2:
        raise InputError("These trials are one person's, and an interval needs two people. Check --unit-column.")
    arms = tuple(
        PlannedArm(
            label,
            role,
            "none" if role == "ai" else people,
            seats=2 if role == "team" else 1,
            recorded=scores.loc[scores.arm == role, ["unit", "score"]].reset_index(drop=True),
        )
        for role, label in _ARMS.items()
    )
    usual = "absolute error" if trials.is_numeric else "chance of being right" if trials.has_chances else "accuracy"
    return Setting(
        name,
        Scale(scale or usual, higher_is_better=not trials.is_numeric),
        arms,
        describe=partial(trial_exhibits, trials, cover_items),
        widen=partial(widen_to_items, trials) if cover_items else None,
    )


def _about_conditions(trials: Trials, settings: int) -> list[str]:
    if settings > 1:
        return [f"Each of the {settings:,} levels has its own interval, not corrected for their number."]
    count = trials.frame.condition.nunique()
    return [f"The {count:,} conditions are scored together. --split-by condition parts them."] if count > 1 else []


def _basis(trials: Trials, people: str, cover_items: bool) -> list[str]:
    """What the arms are, and what the intervals cover."""
    if people == NOT_STATED:
        origin = "First and final answers are both from the table; --people says whether they are real people's."
    else:
        origin = f"First and final answers are both {people}."
    advice = "the AI's unaltered advice" if "own_advice" in trials.frame else "the advice"
    if cover_items:
        covered = "Intervals and verdicts cover people and items."
    else:
        option = "--cover-items" if "item" in trials.frame else "--cover-items, with --item-column,"
        covered = f"Intervals and verdicts cover people only, so they hold for these items. {option} covers items too."
    return [
        origin,
        f"People alone is a first answer given while expecting advice, not a separate group. AI alone is {advice} on "
        "the same trials.",
        covered,
    ]

"""Our own records of the advice task, as trials. Only a team that answers first has all three answers."""

from collections.abc import Sequence
from typing import cast

import numpy as np
import pandas as pd

from hcai_agents.advice.table import CONFIDENCE_COLUMNS, TIE, Trials
from hcai_agents.advice.ways import WayOfWorking, with_advised_share
from hcai_bench.advice.exhibits import trial_exhibits
from hcai_bench.data.episodes import SIMULATED_PEOPLE
from hcai_bench.study.exhibits import Exhibit
from hcai_bench.study.planning.recorded_arms import role_of
from hcai_envs.advice import Advice, AdviceOptions
from hcai_envs.errors import InputError
from hcai_envs.records import Episode, replay_together
from hcai_envs.trials import NO_ANSWER


def advice_exhibits(episodes: Sequence[Episode], cover_items: bool = False) -> tuple[Exhibit, ...]:
    """Reliance, the ceiling and calibration in a team's episodes. There are none without first answers.

    Args:
        episodes: Finished episodes of the advice task.
        cover_items: Whether intervals cover the choice of items as well as that of people.
    """
    usable = [episode for episode in episodes if _has_three_answers(episode)]
    if not usable:
        return ()
    exhibits = trial_exhibits(_replayed(usable), cover_items)
    person_decides = all(_option(episode, "decider") == "person" for episode in usable)
    return tuple(exhibit for exhibit in exhibits if person_decides or exhibit.key != "reliance")


def item_scores(episodes: Sequence[Episode]) -> pd.DataFrame:
    """A row for each trial, with its `unit`, `item` and `score`, and the measures that are baselines.

    Args:
        episodes: Finished episodes of the advice task.
    """
    trials = _replayed(episodes)
    return pd.DataFrame(
        {
            "unit": trials.frame.participant,
            "item": trials.frame["item"],
            "score": trials.scores("final"),
            "first_alone": trials.scores("first"),
            "advice_alone": trials.scores("own_advice"),
        }
    )


def recorded_trials(episodes: Sequence[Episode], notes: Sequence[str] = ()) -> Trials:
    """The trials in which a person answered, saw advice and decided.

    Args:
        episodes: Episodes of the advice task, without practice.
        notes: What the user should know of them already.
    """
    usable = [e for e in episodes if _has_three_answers(e) and _option(e, "decider") == "person"]
    if not usable:
        raise InputError(
            "The records hold no finished episode in which a person answered, saw an AI's advice and decided. "
            'That needs a team, with order = "answer_first" and decider = "person".'
        )
    trials, notes = _replayed(usable), list(notes)
    advised = trials.answers("advice") != TIE
    if not advised.any():
        raise InputError("Nobody saw advice in these records. Give records in which people asked for it.")
    if others := len(episodes) - len(usable):
        notes.append(f"Left out {others:,} episode(s) that lack a first answer, advice or a person's final answer.")
    if unadvised := (~advised).sum():
        notes.append(f"Left out {unadvised:,} trial(s) in which the person saw no advice.")
    if any(holder.kind == "simulated" for episode in usable for holder in episode.start.holders):
        notes.append(SIMULATED_PEOPLE)
    frame = with_advised_share(trials.frame, advised)
    return Trials(frame[advised].reset_index(drop=True), trials.options, tuple(notes))


def _option(episode: Episode, name: str) -> object:
    """Without parsing the episode's items."""
    return episode.start.options.get(name, AdviceOptions.model_fields[name].default)


def _has_three_answers(episode: Episode) -> bool:
    advised_by_ai = role_of(episode) == "team" and episode.start.holders[-1].kind == "ai"
    return episode.score is not None and advised_by_ai and _option(episode, "order") == "answer_first"


def _replayed(episodes: Sequence[Episode]) -> Trials:
    """Advice that the person did not see is a tie."""
    parts, options = [], tuple[str, ...]()
    for numbers, turns in replay_together(episodes):
        *_, batch = turns
        parts.append(_played(cast(Advice, batch), numbers))
        options = max(options, cast(Advice, batch).option_names, key=len)
    frame = pd.concat(parts).sort_index(kind="stable")
    frame["participant"] = np.array([episode.unit for episode in episodes], object)[frame.index]
    frame["condition"] = _conditions(episodes)[frame.index]
    chances = [f"chance_{place}" for place in range(len(options))]
    frame[chances] = frame[chances].fillna(0)
    if frame[chances].isin([0, 1]).all(axis=None):
        frame = frame.drop(columns=chances)
    counts = frame.pop("option_count").to_numpy()
    if (counts < len(options)).any():  # a pass is then split among its own item's options
        for answer in ("first", "final", "own_advice") if (frame.own_advice == TIE).any() else ("first", "final"):
            confidence = frame[CONFIDENCE_COLUMNS[answer]].fillna(1).to_numpy()
            spread = _spread(frame[answer].to_numpy(), confidence, counts, len(options))
            frame[[f"{answer}_{place}" for place in range(len(options))]] = spread
    unstated = [name for name in ("advice_confidence", "own_confidence") if frame[name].isna().all()]
    unstated = [] if "own_advice_0" in frame else unstated  # or those would pass for stated probabilities
    return Trials(frame.drop(columns=unstated).reset_index(drop=True), options)


def _played(batch: Advice, numbers: list[int]) -> pd.DataFrame:
    """A row for each trial, indexed by its episode's number."""
    log, options = batch.log(), batch.options
    answers = {
        "first": log.first,
        "advice": np.where(log.advice_seen, log.advice, NO_ANSWER),
        "own_advice": log.own_advice,
        "final": log.final,
    }
    columns = {name: np.where(given == NO_ANSWER, TIE, given) for name, given in answers.items()}
    columns |= {"item": batch.item_ids(log.item).astype(str), "truth": log.truth, "option_count": log.option_count}
    columns |= {
        "first_confidence": log.first_confidence,
        "advice_confidence": np.where(log.advice_seen & options.confidence_shown, log.advice_confidence, np.nan),
        "own_confidence": np.where(options.ai_has_confidence, log.own_confidence, np.nan),
        "final_confidence": log.final_confidence,
    }
    columns |= {f"chance_{place}": chances for place, chances in enumerate(np.moveaxis(log.chances, 2, 0))}
    columns |= {name: np.full(log.ended.shape, met) for name, met in WayOfWorking.of(options)}
    episodes = np.repeat(numbers, log.ended.sum(axis=1))
    return pd.DataFrame({name: values[log.ended] for name, values in columns.items()}, episodes)


def _spread(given: np.ndarray, confidence: np.ndarray, counts: np.ndarray, most: int) -> np.ndarray:
    """(trials, most): probabilities that leave out the options which an item lacks."""
    rest = np.where(given == TIE, 1 / counts, (1 - confidence) / (counts - 1))
    places = np.arange(most)
    return np.where(places == given[:, None], confidence[:, None], np.where(places < counts[:, None], rest[:, None], 0))


def _conditions(episodes: Sequence[Episode]) -> np.ndarray:
    """Each episode's setting and arm in its study, as far as they differ, or else its condition of the card game."""
    labels = pd.DataFrame(
        (label.setting, label.arm) if (label := episode.start.label) else (str(_option(episode, "condition")), "")
        for episode in episodes
    )
    differing = labels.loc[:, labels.nunique() > 1]
    return np.array([", ".join(filter(None, row)) for row in differing.to_numpy()], object)

"""IBL agents that meet people's sequences in those people's order. One memory serves all of a person's conditions."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from hcai_agents.ibl import IBL
from hcai_agents.stopping.ibl import worth_a_thought
from hcai_envs.stopping.codes import SELECT


class Problem(NamedTuple):
    """What each agent meets next. Agent a follows person a modulo the number of people."""

    row: np.ndarray  # (agents,) its place in the frame of choices
    playing: np.ndarray  # (agents,) false once that person's problems have run out
    length: np.ndarray  # (agents,)
    weights: np.ndarray  # (agents, longest) -1 past the end

    def decisions(self) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
        """Each cat that some agent would think about: its position, the features, and which agents."""
        to_come = self.length[:, None] - 1 - np.arange(self.weights.shape[1])
        best = np.maximum.accumulate(self.weights, axis=1)
        thinking = worth_a_thought(self.weights, best, to_come) & self.playing[:, None]
        for cat in np.flatnonzero(thinking.any(axis=0)).tolist():
            yield cat, np.column_stack([self.weights[:, cat], to_come[:, cat]]), thinking[:, cat]


def problems(choices: pd.DataFrame, agents: int) -> Iterator[Problem]:
    person, names = pd.factorize(choices.participant)
    follows = np.arange(agents) % len(names)
    lengths, sequences = choices.length.to_numpy(), choices.weights.to_numpy()
    turns = choices.groupby("participant").cumcount().to_numpy()
    for rows in np.split(turns.argsort(), np.bincount(turns).cumsum()[:-1]):
        row, weights = np.full(len(names), -1), np.full((len(names), lengths[rows].max()), -1.0)
        row[person[rows]] = rows
        for one in rows:
            weights[person[one], : lengths[one]] = sequences[one]
        yield Problem(row[follows], row[follows] >= 0, lengths[row[follows]], weights[follows])


def meet(minds: IBL, problem: Problem, told: np.ndarray | None = None) -> np.ndarray:
    """Play one sequence and learn from it. Agents that are `told` a stop make that one. Returns the stops."""
    stop = problem.length - 1
    for cat, features, thinking in problem.decisions():
        rows = thinking & (cat <= (stop if told is None else told))
        chosen = minds.choose(features, rows=rows, taken=None if told is None else told == cat)
        stop[rows & (chosen == SELECT)] = cat
    stop = stop if told is None else np.where(problem.playing, told, 0)
    selected = problem.weights[np.arange(minds.agents), np.where(problem.playing, stop, 0)]
    minds.end_episode(selected == problem.weights.max(axis=1), problem.playing)
    return stop


def play_freely(minds: IBL, choices: pd.DataFrame) -> np.ndarray:
    """(agents for each person, rows of choices): where agents stop when they make their own choices."""
    people = choices.participant.nunique()
    stops, copy = np.zeros((minds.agents // people, len(choices)), int), np.arange(minds.agents) // people
    for problem in problems(choices, minds.agents):
        stops[copy[problem.playing], problem.row[problem.playing]] = meet(minds, problem)[problem.playing]
    return stops


def stop_chances(minds: IBL, problem: Problem, rows: np.ndarray, samples: int) -> np.ndarray:
    """(agents, longest): the chance of each stop for the agents in `rows`, from memory as it is now."""
    select = 1.0 * (np.arange(problem.weights.shape[1]) == problem.length[:, None] - 1)
    for cat, features, thinking in problem._replace(playing=rows).decisions():
        select[thinking, cat] = minds.probabilities(features, rows=thinking, samples=samples)[thinking, SELECT]
    select[:, 1:] *= np.cumprod(1 - select[:, :-1], axis=1)
    return select

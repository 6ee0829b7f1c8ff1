"""Replayed episodes as rows: each action with what its seat saw and earned, and each episode's end."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
import pandas as pd

from hcai_envs import Batch
from hcai_envs.records import Episode, replay_together

SAW = "saw_"  # before each name of a task's `situation`
Columns = dict[str, np.ndarray]  # (turns, games, seats) each


def turn_tables(episodes: Sequence[Episode], rows: int) -> Iterator[pd.DataFrame]:
    """Of episodes that form one batch, in parts of about `rows`. The column `game` is a place in `episodes`."""
    acts, rounds, rewards = _course_of(episodes)
    turns, games, seats = acts.shape
    shown = acts | _endings(episodes, acts.shape)
    recorded = {name: _padded(episodes, name, acts.shape) for name in ("actions", "ms", "late", "corrected")}
    kinds = np.array([[holder.kind for holder in episode.start.holders] for episode in episodes], object)
    names = np.array([[holder.name for holder in episode.start.holders] for episode in episodes], object)
    scores = np.array([episode.score for episode in episodes], float)
    action_names = _action_names(episodes[0].start.batch())
    ((_, replay),) = replay_together(episodes)
    window = max(rows // (games * seats), 1)
    for first in range(0, turns, window):
        span = shown[first : first + window]
        seen = _situations(islice(replay, len(span)), span)
        game, offset, seat = span.swapaxes(0, 1).nonzero()
        turn = first + offset
        at = turn, game, seat
        action = np.nan_to_num(recorded["actions"][at]).astype(int)
        held_by = np.where(recorded["corrected"][at] > 0, "correction", kinds[game, seat])
        of_actions = {"turn": turn, "seat": seat, "held_by": held_by, "name": names[game, seat]}
        of_actions |= {"action": action, "action_name": action_names[seat, action], "reward": rewards[at]}
        table = pd.DataFrame(of_actions | {"late": recorded["late"][at] > 0})
        table = table.astype({"turn": "Int64", "seat": "Int64", "action": "Int64", "late": "boolean"})
        table = table.assign(ms=pd.array(recorded["ms"][at].round(), "Int64")).where(pd.Series(acts[at]), axis=0)
        of_all = {"game": game, "kind": np.where(acts[at], "action", "episode"), "round": rounds[turn, game]}
        of_all |= {"score": np.where(acts[at], np.nan, scores[game].round(10))}
        of_all |= {SAW + name: values[offset, game, seat] for name, values in seen.items()}
        if len(table):
            yield pd.concat([table, pd.DataFrame(of_all)], axis=1)


def _course_of(episodes: Sequence[Episode]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Who acts, the round, and each action's reward, at every turn and after the last."""
    lengths = np.array([len(episode.actions) for episode in episodes])
    shape = lengths.max() + 1, len(episodes), len(episodes[0].start.holders)
    acts, rounds, paid = np.zeros(shape, bool), np.zeros(shape[:2], int), np.zeros(shape)
    ((_, replay),) = replay_together(episodes)
    for turn, batch in enumerate(replay):
        acts[turn], rounds[turn], paid[turn] = batch.ledger.to_act, batch.ledger.round, batch.ledger.reward
    acts &= (np.arange(len(acts))[:, None] < lengths)[..., None]
    return acts, rounds, _credited(paid, acts)


def _credited(paid: np.ndarray, acts: np.ndarray) -> np.ndarray:
    """Each payment goes to the seat's latest action, or to its first if it has yet to act. So none is lost."""
    turn, game, seat = np.ix_(*map(np.arange, acts.shape))
    latest = np.maximum.accumulate(np.where(acts, turn, 0))
    rewards = np.zeros(acts.shape)
    np.add.at(rewards, (np.maximum(latest[:-1], acts.argmax(axis=0)), game, seat), paid[1:])
    return rewards.round(10)


def _endings(episodes: Sequence[Episode], shape: tuple[int, ...]) -> np.ndarray:
    """An episode's end is shown from the first seat that a person held."""
    endings = np.zeros(shape, bool)
    for game, episode in enumerate(episodes):
        endings[len(episode.actions), game, np.argmax([one.kind != "ai" for one in episode.start.holders])] = True
    return endings


def _situations(replay: Iterator[Batch], wanted: np.ndarray) -> Columns:
    columns: Columns = {}
    for turn, batch in enumerate(replay):
        for seat in np.flatnonzero(wanted[turn].any(axis=0)).tolist():
            for name, values in batch.situation(seat).items():
                if name not in columns:
                    columns[name] = np.zeros(wanted.shape, object if values.dtype.kind == "U" else values.dtype)
                columns[name][turn, :, seat] = values
    return columns


def _padded(episodes: Sequence[Episode], field: str, shape: tuple[int, ...]) -> np.ndarray:
    values = np.full(shape, np.nan)
    for game, episode in enumerate(episodes):
        if (own := getattr(episode, field)) is not None:
            values[: len(own), game] = own
    return values


def _action_names(batch: Batch) -> np.ndarray:
    """(seats, most actions)"""
    return np.array(
        [[*names, *[""] * (batch.action_counts.max() - len(names))] for names in batch.action_names], object
    )

"""The features of inverse RL: a player's own objectives, and then its own events."""

import copy
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hcai_agents.policy.network import Policy
from hcai_agents.policy.partner import TrainedPartner
from hcai_agents.training.arena import Arena
from hcai_agents.training.trajectories import people_in
from hcai_envs import Batch, InputError, Team
from hcai_envs.records import Episode, replay_together

MOST_IN_A_ROW = 16


def feature_names(game: Batch) -> tuple[str, ...]:
    return *game.objective_names, *game.event_names


class FeatureCounter:
    """Counts a batch's features from the start of its episodes."""

    def __init__(self, batch: Batch) -> None:
        batch.count_objectives()
        self.batch, self._events = batch, batch.count_events()
        self._objectives = np.zeros((batch.games, batch.seats, len(batch.objective_names)))

    def added(self, restarted: np.ndarray | None = None) -> np.ndarray:
        """(games, seats, features) since the last call. `restarted` marks the games that have ended and begun again."""
        now = reached = self.batch.objectives()
        if restarted is not None and self.batch.last_objectives is not None:
            reached = np.where(restarted[:, None, None], self.batch.last_objectives, now)
            now[restarted] = 0
        added, self._objectives = reached - self._objectives, now
        return np.concatenate([added, self._events], axis=2)


class PeoplesCounts(NamedTuple):
    """Each array is (features,)."""

    mean: np.ndarray  # in one episode of the learner's length, over the seats equally
    size: np.ndarray  # the same with every gain and loss taken as positive
    unit: np.ndarray  # the usual amount at one time, such as a soup's points
    in_a_row: int  # how many of the learner's episodes last as long as a record


def count_people(episodes: Sequence[Episode], game: Batch) -> PeoplesCounts:
    """Records of another length count in proportion to their rounds. Where no option sets that, only whole ones do."""
    sums = np.zeros((3, game.seats, len(feature_names(game))))
    lengths, records = np.zeros(game.seats), 0  # lengths are in episodes of the game
    for numbers, turns in replay_together(episodes):
        group, batch = [episodes[number] for number in numbers], next(turns)
        counter, totals = FeatureCounter(batch), np.zeros((3, len(group), *sums.shape[1:]))
        for _ in turns:
            added = counter.added()
            totals += added, abs(added), added**2
        shares = batch.finished * 1.0
        if game.options.rounds and batch.options.rounds:
            shares = np.where(batch.finished, batch.options.rounds, batch.ledger.round) / game.options.rounds
        counted = np.array([[seat in people_in(one) for seat in range(game.seats)] for one in group])
        counted &= shares[:, None] > 0
        sums += (totals * counted[..., None]).sum(axis=1)
        lengths += shares @ counted
        records += counted.sum()
    if not lengths.any():
        raise InputError("No person finished an episode in these records. Give records of whole episodes.")
    mean, size, squares = (sums[:, lengths > 0] / lengths[lengths > 0, None]).mean(axis=1)
    unit = np.divide(squares, size, out=np.ones_like(size), where=size > 0)
    return PeoplesCounts(mean, size, unit, min(max(round(lengths.sum() / records), 1), MOST_IN_A_ROW))


def count_learner(arena: Arena, policy: Policy, episodes: int, seed: int, in_a_row: int = 1) -> np.ndarray:
    """(episodes, features), over the arena's seats equally. A partner who gains by practice plays some `in_a_row`."""
    games, counts = math.ceil(episodes / len(arena.seats) / in_a_row), []
    for seat in arena.seats:
        batch = arena.job.batch(games, seed)
        batch.seeds.row += seat * games
        others = [copy.deepcopy(arena.partner) for _ in range(batch.seats - 1)]
        team = Team(batch, [*others[:seat], TrainedPartner(policy), *others[seat:]])
        for _ in range(in_a_row):
            counter, totals = FeatureCounter(batch), np.zeros((games, len(feature_names(batch))))
            team.reset()
            while batch.ledger.to_act.any():
                team.play_turn()
                totals += counter.added()[:, seat]
            counts.append(totals)
    return np.concatenate(counts)

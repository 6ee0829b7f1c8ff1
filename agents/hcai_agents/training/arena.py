"""Whole episodes of a learner beside its partners, with their objectives."""

import copy
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from hcai_agents.policy.network import Policy
from hcai_agents.policy.partner import MASKED, TrainedPartner
from hcai_agents.policy.steps import RULED_OUT, Steps, kl_at_each_step, log_probs, masked_log_softmax
from hcai_agents.training.job import Job
from hcai_envs import Options, Partner, Team, Turn
from hcai_envs.objectives import beside
from hcai_envs.seeding import scramble

SAMPLE_ROUNDS = 25_000


class Experience(NamedTuple):
    """What a learner met in some episodes."""

    totals: np.ndarray  # (episodes, objectives)
    steps: Steps
    log_probs: np.ndarray  # (steps, outputs) its own

    def kl_from(self, reference: Policy) -> np.ndarray:
        """(steps,): KL(learner || reference)."""
        return kl_at_each_step(self.log_probs, log_probs(reference, self.steps))

    def mean_kl_from(self, reference: Policy) -> float:
        """The same in an average episode, summed over its steps."""
        return float(self.steps.sum_by_episode(self.kl_from(reference)).mean())


@dataclass(frozen=True)
class Arena:
    """Where a learner is tried.

    Args:
        job: What is being trained, for its game.
        partner: Who fills the other seats. With None, the learner does.
        seats: The seats that the learner takes, each for an equal share of the episodes.
    """

    job: Job
    partner: Partner | None
    seats: Sequence[int]

    @property
    def sample_size(self) -> int:
        """Episodes enough to steer a training by. Short ones are cheap, so there are more of them."""
        return int(np.clip(SAMPLE_ROUNDS // (self.job.options.rounds or 1), 64, 2048))

    @property
    def test_size(self) -> int:
        """Episodes enough for what is reported of a finished partner."""
        return 16 * self.sample_size

    def with_options(self, options: Options) -> "Arena":
        """The same team in another game.

        Args:
            options: That game's.
        """
        return replace(self, job=replace(self.job, options=options))

    def totals(self, policy: Policy, episodes: int, seed: int) -> np.ndarray:
        """(episodes, objectives), as the people beside the learner meet them.

        Args:
            policy: The learner's network.
            episodes: How many, rounded up to share them out among the seats.
            seed: Which games.
        """
        games, policy = math.ceil(episodes / len(self.seats)), self._for_this_game(policy)
        return np.concatenate([self._play(TrainedPartner(policy), seat, games, seed, 1) for seat in self.seats])

    def experience(self, policy: Policy, episodes: int, seed: int, group_size: int = 1) -> Experience:
        """The same, with each of the learner's steps.

        Args:
            policy: The learner's network.
            episodes: How many, rounded up to share whole groups out among the seats.
            seed: Which games.
            group_size: This many episodes in a row have the same start, partner and luck, but for the learner's own.
        """
        games, turns, logits = math.ceil(episodes / len(self.seats) / group_size) * group_size, [], []
        totals, policy = [], self._for_this_game(policy)
        for number, seat in enumerate(self.seats):
            recorder = _Recorder(policy, number * games)
            totals.append(self._play(recorder, seat, games, seed, group_size))
            turns += recorder.turns
            logits += recorder.logits
        steps = Steps.gathered(turns, games * len(self.seats))
        order = np.argsort(np.concatenate([episode for *_, episode in turns]), kind="stable")
        return Experience(
            np.concatenate(totals), steps, masked_log_softmax(np.concatenate(logits)[order], steps.allowed)
        )

    def _for_this_game(self, policy: Policy) -> Policy:
        """A partner refuses options that it was not trained for, and training may change some."""
        options = self.job.options.model_dump(exclude_none=True)
        if policy.about.options == options:
            return policy
        return replace(policy, about=policy.about.model_copy(update={"options": options}))

    def _play(self, learner: TrainedPartner, seat: int, games: int, seed: int, group_size: int) -> np.ndarray:
        batch = self.job.batch(games, seed)
        batch.seeds.row[:] = seat * games + np.arange(games) // group_size
        batch.count_objectives()
        others = [copy.deepcopy(self.partner) or TrainedPartner(learner.policy) for _ in range(batch.seats - 1)]
        Team(batch, [*others[:seat], learner, *others[seat:]]).play_episode()
        return beside(batch.objectives())[:, seat]


class _Recorder(TrainedPartner):
    def __init__(self, policy: Policy, first_episode: int) -> None:
        super().__init__(policy)
        self.first_episode = first_episode
        self.turns: list[list[np.ndarray]] = []
        self.logits: list[np.ndarray] = []

    def begin_episode(self, rows: np.ndarray) -> None:
        """The games of a group have the same streams, so its own are moved apart."""
        self.seat.streams[:] = scramble(self.seat.streams + np.arange(self.seat.games, dtype=np.uint64))
        super().begin_episode(rows)

    def _pick(self, logits: np.ndarray, turn: Turn) -> np.ndarray:
        games = np.flatnonzero(turn.rows)
        own = logits[games]
        self.logits.append(np.maximum(own, RULED_OUT / 2))
        picked = super()._pick(logits, turn)
        chosen = picked[games, None] == np.arange(own.shape[1])
        self.turns.append([turn.obs[games], (own > MASKED / 2) | chosen, chosen, self.first_episode + games])
        return picked

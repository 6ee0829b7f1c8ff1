"""Self-play that lifts clones to the recorded score.

A clone drifts into states that people never met, and so scores less than they did. PPO teaches it the ways out, while
two more losses hold it near the first clone and near people's own actions. The weight of the advantages fades as a
game's score reaches the people's: that score is a training target, and no evidence of likeness.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.buffers import RolloutBuffer
from torch import Tensor, nn

from hcai_agents.training.imitation import Imitator
from hcai_agents.training.losses import masked, reference_kl
from hcai_agents.training.ppo import PPO
from hcai_agents.training.ppo_method import PPOMethod
from hcai_agents.training.rollouts import JoinedEnvs, TrainingEnv
from hcai_envs.adapters.outputs import allowed_outputs

DEMONSTRATIONS_IN_MINIBATCH = 256
LARGEST_WEIGHT, PROPORTIONAL_GAIN, INTEGRAL_GAIN = 4.0, 5.0, 0.15
SCORE_MEMORY = 0.7  # how much of the earlier rollouts' score is kept


class ScoreController:
    """A proportional-integral controller of the weight of advantages, which aims at a score per unit of play."""

    def __init__(self, target: float) -> None:
        self.target = target
        self.points = self.length = self._integral = 0.0

    def next_weight(self) -> float:
        """It is larger, the farther and the longer the score has been below the target."""
        rate = self.points / self.length if self.length else self.target
        self.points, self.length = SCORE_MEMORY * self.points, SCORE_MEMORY * self.length
        behind = (self.target - rate) / (max(abs(self.target), abs(rate)) or 1.0)
        self._integral = np.clip(self._integral + INTEGRAL_GAIN * behind, 0, LARGEST_WEIGHT)
        return float(np.clip(self._integral + PROPORTIONAL_GAIN * behind, 0, LARGEST_WEIGHT))


class CloneEnv(TrainingEnv):
    """Clones in every seat of one game, under the options of its longest record.

    An observation is the imitator's inputs, and then a flag for each output that is allowed.
    """

    def __init__(self, imitator: Imitator, game: int, settings: PPOMethod) -> None:
        examples, episodes = imitator.examples, imitator.examples.human_teams[game]
        longest = max(episodes, key=lambda episode: len(episode.actions))
        *_, ended = longest.replay()
        super().__init__(ended, settings, range(ended.action_counts.max()))
        self.observation_space = spaces.Box(-np.inf, np.inf, (imitator.width + imitator.outputs,))
        self.imitator, self.game, self.batch = imitator, game, self.games.batch
        self.person = (np.arange(self.batch.games)[:, None] ^ np.arange(ended.seats)).ravel() % len(examples.people)
        # The target is a score per round where the clock ends a game, and per episode where the players do.
        self.timed = bool(ended.ledger.truncated[0])
        length = sum(episode.rounds or 1 for episode in episodes) if self.timed else len(episodes)
        self.controller = ScoreController(sum(episode.score or 0.0 for episode in episodes) / length)
        # First episodes are cut short at different turns, so that every rollout holds all stages of a game.
        turns = imitator.rng.integers(1, len(longest.actions) + 2, self.batch.games).repeat(ended.seats)
        self._turns_to_cut = turns if self.timed else np.zeros_like(turns)

    def reset(self) -> np.ndarray:
        return self._observations(super().reset())

    def step_wait(self) -> Any:
        ledger, seats = self.batch.ledger, self.batch.seats
        score, rounds = ledger.score.sum(), ledger.round.copy()
        seen, rewards, dones, infos = super().step_wait()
        ended = dones[::seats]  # these games have begun again
        final_scores = sum(infos[slot]["score"] for slot in np.flatnonzero(ended) * seats)
        self.controller.points += ledger.score.sum() + final_scores - score
        self.controller.length += np.where(ended, 1, ledger.round - rounds).sum() if self.timed else ended.sum()

        self._turns_to_cut -= 1
        if len(cut := np.flatnonzero((self._turns_to_cut == 0) & ~dones)):
            for slot, (first, _) in zip(cut, self.games.env_method("reset", indices=cut), strict=True):
                infos[slot] |= {"terminal_observation": seen[slot].copy(), "TimeLimit.truncated": True}
                seen[slot], dones[slot] = first, True
        observations = self._observations(seen)
        if len(slots := np.flatnonzero(dones)):
            last = observations[slots]
            last_seen = np.stack([infos[slot]["terminal_observation"] for slot in slots])
            last[:, : self.imitator.width] = self.imitator.inputs(last_seen, self.game, self.person[slots])
            for slot, observation in zip(slots, last, strict=True):
                infos[slot]["terminal_observation"] = observation
        return observations, rewards, dones, infos

    def _observations(self, seen: np.ndarray) -> np.ndarray:
        allowed = allowed_outputs(self.batch, self.imitator.outputs)
        # A seat that is not to act is left one output, so that the turn teaches its actor nothing.
        allowed[~self.batch.ledger.to_act] = np.arange(self.imitator.outputs) == 0
        inputs = self.imitator.inputs(seen, self.game, self.person)
        return np.concatenate([inputs, allowed.reshape(len(seen), -1)], axis=1)


class MaskedActor(nn.Module):
    """The imitator's network, for the observations of a `CloneEnv`."""

    def __init__(self, imitator: Imitator) -> None:
        super().__init__()
        self.network, self.width = imitator.network, imitator.width

    def forward(self, observations: Tensor) -> Tensor:
        return masked(self.network(observations[:, : self.width]), observations[:, self.width :] > 0)


def tune(
    imitator: Imitator, games: Sequence[int], settings: PPOMethod, kl_coef: float, imitation_coef: float
) -> Iterator[int]:
    """Train the imitator's network in place. After each rollout, it yields the steps played so far in each game."""
    parts = [CloneEnv(imitator, game, settings) for game in games]
    env, actor, rng = JoinedEnvs(parts), MaskedActor(imitator), imitator.rng

    def weighted_advantages(rollout: RolloutBuffer) -> np.ndarray:
        by_game = zip(parts, env.split(rollout.advantages), strict=True)
        return np.hstack([part.controller.next_weight() * _standardised(own) for part, own in by_game])

    def imitation_loss(observations: Tensor, log_probs: Tensor) -> Tensor:
        picks = rng.integers(len(imitator.examples.choices.seen), size=DEMONSTRATIONS_IN_MINIBATCH)
        return imitation_coef * imitator.loss(picks)

    loss_terms = reference_kl(actor, kl_coef), imitation_loss
    model = PPO(env, settings, int(rng.integers(2**32)), actor, loss_terms, weighted_advantages)
    steps_in_game = model.rollout_steps // len(parts)
    rollouts = math.ceil(settings.steps / steps_in_game)
    for done in range(rollouts):
        model.learn_rollout(done / rollouts, new_games=done == 0)
        yield (done + 1) * steps_in_game


def _standardised(values: np.ndarray) -> np.ndarray:
    return (values - values.mean()) / (values.std() + 1e-8)

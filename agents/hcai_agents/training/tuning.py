"""Self-play that lifts clones to the recorded score.

A clone drifts into states that people never met, and so scores less than they did. PPO (Schulman et al. 2017) teaches
it the ways out, while two more losses hold it near the first clone and near people's own actions. The pull of the
reward fades as a game's score reaches the people's: that score is a training target, and no evidence of likeness.
"""

from collections.abc import Iterator
from copy import deepcopy
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from hcai_agents.training.imitation import Imitator, Layers, log_chances
from hcai_agents.training.job import Recipe
from hcai_envs.adapters.outputs import allowed_outputs, seat_actions
from hcai_envs.registry import make_batch

STEPS = 800_000  # for each game, counting every seat
GAMES, ROLLOUT, MINIBATCH, PEOPLES_MINIBATCH = 64, 32, 1024, 256
LEARNING_RATE, CRITIC_LEARNING_RATE, CLIP = 2e-3, 2e-3, 0.2
DISCOUNT, TRACE_DECAY = 0.995, 0.9  # far-sighted, since clones do slow harm, such as filling every counter
NEAR_CLONE, NEAR_PEOPLE = 0.3, 0.3  # weights of the KL divergence and of the cross-entropy
STRONGEST_PULL, PULL_GAIN, PULL_DRIFT = 4.0, 5.0, 0.15  # of a proportional-integral controller
PACE_MEMORY = 0.7


class Experience(NamedTuple):
    inputs: Tensor
    allowed: Tensor
    picked: Tensor
    log_chance: Tensor
    acted: Tensor
    advantage: Tensor
    returns: Tensor


class Practice:
    """Clones in every seat of one game, under the options of its longest record."""

    def __init__(self, imitator: Imitator, game: int, recipe: Recipe, view: str) -> None:
        self.imitator, self.game, self.recipe, self.view = imitator, game, recipe, view
        episodes = imitator.examples.human_teams[game]
        longest = max(episodes, key=lambda episode: len(episode.actions))
        *_, ended = longest.replay()
        # Pace is the score per round where the clock ends a game, and per episode where the players do.
        self.timed = bool(ended.ledger.truncated[0])
        lengths = [episode.rounds or 1 if self.timed else 1 for episode in episodes]
        self.target = sum(episode.score or 0.0 for episode in episodes) / sum(lengths)
        self._points = self._length = self._steady_pull = 0.0

        self.batch = make_batch(ended.name, GAMES, seed=int(imitator.rng.integers(2**63)), **longest.start.options)
        self.batch.prepare(view)
        self.batch.restart()
        self.person = (np.arange(GAMES)[:, None] ^ np.arange(self.batch.seats)).ravel() % len(imitator.examples.people)
        # First episodes are cut short at different turns, so that every rollout holds all stages of a game.
        self._cut_in = imitator.rng.integers(1, len(longest.actions) + 2, GAMES) * self.timed

    @torch.no_grad()
    def play(self, critic: Layers) -> Experience:
        """One rollout. Each part is flat: turns x games x seats."""
        self._points *= PACE_MEMORY
        self._length *= PACE_MEMORY
        turns = [self._play_turn() for _ in range(ROLLOUT)]
        inputs, allowed, picked, log_chance, acted, rewards, terminated, over = map(
            torch.stack, zip(*turns, strict=True)
        )
        values = critic(inputs.flatten(0, 1)).view(ROLLOUT, -1)
        following = torch.cat([values[1:], critic(self._inputs()).T])
        following = torch.where(over, values, following) * ~terminated
        advantages = rewards + DISCOUNT * following - values
        for turn in reversed(range(ROLLOUT - 1)):
            advantages[turn] += DISCOUNT * TRACE_DECAY * ~over[turn] * advantages[turn + 1]
        weighted = self._pull() * (advantages - advantages.mean()) / (advantages.std() + 1e-8)
        parts = inputs, allowed, picked, log_chance, acted, weighted, advantages + values
        return Experience(*(part.flatten(0, 1) for part in parts))

    def _inputs(self) -> Tensor:
        seen = np.stack([self.batch.view(self.view, seat) for seat in range(self.batch.seats)], axis=1)
        return self.imitator.inputs(seen.reshape(len(self.person), -1), self.game, self.person)

    def _play_turn(self) -> tuple[Tensor, ...]:
        batch, ledger, recipe = self.batch, self.batch.ledger, self.recipe
        inputs, allowed = self._inputs(), torch.from_numpy(allowed_outputs(batch)).flatten(0, 1)
        chances = log_chances(self.imitator.network(inputs), allowed).numpy()
        picked = (chances + self.imitator.rng.gumbel(size=chances.shape)).argmax(axis=1)
        acted, score, rounds = ledger.to_act.flatten(), ledger.score.sum(), ledger.round.sum()
        batch.advance(seat_actions(batch)[np.arange(batch.seats), picked.reshape(GAMES, -1)])
        self._points += ledger.score.sum() - score
        self._length += ledger.round.sum() - rounds if self.timed else batch.finished.sum()
        hinted = ledger.reward + ledger.shaped * (recipe.shaping_until > 0)
        rewards = (recipe.reward_scale * np.maximum(hinted, recipe.worst_reward)).astype(np.float32).ravel()
        self._cut_in -= 1
        over = batch.finished | (self._cut_in == 0)
        ends = ledger.terminated.repeat(batch.seats), over.repeat(batch.seats)
        if over.any():
            batch.restart(over)
        log_chance = chances[np.arange(len(picked)), picked]
        return inputs, allowed, *map(torch.from_numpy, (picked, log_chance, acted, rewards, *ends))

    def _pull(self) -> float:
        """How much the reward counts: more, the farther and the longer the clones have been behind the people."""
        pace = self._points / self._length if self._length else self.target
        behind = (self.target - pace) / (max(abs(self.target), abs(pace)) or 1.0)
        self._steady_pull = np.clip(self._steady_pull + PULL_DRIFT * behind, 0, STRONGEST_PULL)
        return float(np.clip(self._steady_pull + PULL_GAIN * behind, 0, STRONGEST_PULL))


def tune(imitator: Imitator, practices: list[Practice], steps: int) -> Iterator[int]:
    """Yields the steps played so far in each game, after every update."""
    network, rng = imitator.network, imitator.rng
    clone, critic = deepcopy(network).requires_grad_(False), Layers((imitator.width, 64, 64, 1), rng)
    optimizer = torch.optim.Adam(network.parameters(), fused=True)
    optimizer.add_param_group({"params": critic.parameters(), "lr": CRITIC_LEARNING_RATE})
    done = 0
    while done < steps:
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - done / steps)
        rollouts = [practice.play(critic) for practice in practices]
        played = [torch.cat(parts) for parts in zip(*rollouts, strict=True)]
        for picks in torch.from_numpy(rng.permutation(len(played[0]))).split(MINIBATCH):
            sample = Experience(*(part.index_select(0, picks) for part in played))
            people = rng.integers(len(imitator.examples.choices.seen), size=PEOPLES_MINIBATCH)
            optimizer.zero_grad()
            (_selfplay_loss(sample, network, clone, critic) + NEAR_PEOPLE * imitator.loss(people)).backward()
            optimizer.step()
        done += len(played[0]) // len(practices)
        yield done


def _selfplay_loss(sample: Experience, network: Layers, clone: Layers, critic: Layers) -> Tensor:
    now, first = (log_chances(layers(sample.inputs), sample.allowed) for layers in (network, clone))
    ratio = (now.gather(1, sample.picked[:, None])[:, 0] - sample.log_chance).exp()
    gain = torch.minimum(ratio * sample.advantage, ratio.clamp(1 - CLIP, 1 + CLIP) * sample.advantage)
    divergence = (first.exp() * (first - now)).sum(1)
    value_error = (critic(sample.inputs)[:, 0] - sample.returns).square()
    return (sample.acted * (NEAR_CLONE * divergence - gain) + value_error).mean()

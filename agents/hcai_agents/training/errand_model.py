"""A model of people's actions in which an errand, which nobody recorded, explains each."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from hcai_agents.policy.network import About
from hcai_agents.training.errand_set import ErrandSet
from hcai_agents.training.imitation import Imitator
from hcai_agents.training.losses import kl_divergence, masked
from hcai_agents.training.networks import Layers
from hcai_agents.training.trajectories import Examples, people_in
from hcai_envs.adapters.outputs import seat_actions
from hcai_envs.records import Episode, replay_together

MANNERS = 3  # a player follows the errand, pauses, or slips and takes any action
CHUNK = 4096  # choices that are scored at once
TINY = 1e-30  # keeps logarithms finite


class Plans(NamedTuple):
    """An entry for each of the choices that `read_examples` finds in the same episodes."""

    weights: np.ndarray  # (choices, errands, outputs), as `ErrandSet.follow` gives them
    idle: np.ndarray  # (choices, outputs) bool: the outputs that do nothing
    episode: np.ndarray  # (choices,)

    @classmethod
    def read(cls, episodes: Sequence[Episode], about: About, errands: ErrandSet) -> Self:
        parts = []
        for numbers, turns in replay_together(episodes):
            batch, lengths = next(turns), np.array([len(episodes[number].actions) for number in numbers])
            batch.prepare(about.observation)
            seats, outputs = range(batch.seats), seat_actions(batch, len(about.actions))
            is_person = np.array([[seat in people_in(episodes[number]) for seat in seats] for number in numbers])
            followers = [errands.follow(batch, seat) for seat in seats]
            for turn in range(lengths.max()):
                acting = batch.ledger.to_act & (turn < lengths)[:, None] & is_person
                seen = np.stack([batch.view(about.observation, seat) for seat in seats], axis=1)
                meanings = batch.observations[about.observation].turned(seen[:, :, None], outputs)
                meanings = np.broadcast_to(meanings, (batch.games, *outputs.shape))[acting]
                weights = np.stack([next(one) for one in followers], axis=1, dtype=np.float32)[acting]
                episode = np.array(numbers)[acting.nonzero()[0]]
                parts.append(
                    (np.take_along_axis(weights, meanings[:, None], 2), meanings == batch.idle_action, episode)
                )
                next(turns)
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


class Explained(NamedTuple):
    log_errands: Tensor  # (choices, errands): log pi(c | s)
    log_prior: Tensor  # (choices, errands)
    decoder: Tensor  # (choices, errands, outputs): pi(a | s, c)
    fits: Tensor  # (choices, errands): the decoder's chance of the recorded action

    def marginal(self) -> Tensor:
        """(choices, outputs): pi(a | s)."""
        return torch.einsum("sc,sca->sa", self.log_errands.exp(), self.decoder)

    def likelihood(self) -> Tensor:
        """(choices,): the marginal's chance of the recorded action."""
        return (self.log_errands.exp() * self.fits).sum(1)

    def draw(self, samples: int, rng: np.random.Generator) -> Tensor:
        """(choices, samples) errands, by the Gumbel-max trick."""
        noise = torch.from_numpy(rng.gumbel(size=(samples, *self.fits.shape)))
        return (self.log_errands.detach() + noise).argmax(2).T

    def bound(self, drawn: Tensor) -> Tensor:
        """(choices,): log mean pi(a | s, c) over the drawn errands. Its expectation is at most the log-likelihood."""
        return (self.fits.gather(1, drawn).mean(1) + TINY).log()

    def objective(self, drawn: Tensor, kl_coef: float) -> Tensor:
        """Its gradient is an unbiased estimate of that of E[bound] - beta KL(errands || prior)."""
        bound = self.bound(drawn)
        with torch.no_grad():  # each draw's baseline is the bound with an average errand in its place
            fits = self.fits.gather(1, drawn)
            others = (fits.sum(1, keepdim=True) - fits).clamp(min=0)
            advantages = bound[:, None] - ((others + self.likelihood()[:, None]) / drawn.shape[1] + TINY).log()
        gain = bound + (advantages * self.log_errands.gather(1, drawn)).sum(1)
        return gain.mean() - kl_coef * kl_divergence(self.log_errands, self.log_prior)


class ErrandModel(Imitator):
    """One network gives the chance of each errand, and of each manner. With `slips`, the manners' are fixed."""

    def __init__(
        self,
        examples: Examples,
        plans: Plans,
        net_arch: tuple[int, ...],
        dropout: float,
        rng: np.random.Generator,
        samples: int,
        kl_coef: float,
        slips: float | None,
    ) -> None:
        super().__init__(examples, net_arch, dropout, rng)
        self.plans, self.samples, self.kl_coef, self.slips = plans, samples, kl_coef, slips
        self.network = Layers.drawn((self.width, *net_arch, plans.weights.shape[1] + MANNERS), rng)

    def explain(self, picks: np.ndarray, dropping: bool = False) -> Explained:
        choices, outputs = self.examples.choices, self.logits(picks, dropping)
        weights, idle, allowed, chosen = (
            torch.from_numpy(part[picks]).float() for part in (*self.plans[:2], choices.allowed, choices.chosen)
        )
        log_prior = masked((weights.sum(2) + TINY).log(), weights.sum(2) > 0).log_softmax(1)
        manners = outputs[:, -MANNERS:].softmax(1)
        if self.slips is not None:
            manners = torch.tensor([[1 - self.slips, 0, self.slips]])
        follows, pauses, slips = manners.T[:, :, None, None]
        decoder = follows * _shares(weights) + pauses * _shares(idle)[:, None] + slips * _shares(allowed)[:, None]
        log_errands = (log_prior + outputs[:, :-MANNERS]).log_softmax(1)
        return Explained(log_errands, log_prior, decoder, (decoder * chosen[:, None]).sum(2))

    def loss(self, picks: np.ndarray) -> Tensor:
        explained = self.explain(picks, dropping=True)
        return -explained.objective(explained.draw(self.samples, self.rng), self.kl_coef)

    @torch.no_grad()
    def means(self, picks: np.ndarray) -> dict[str, Any]:
        """Over these choices: the sampled `bound`, the exact `log_likelihood`, and the errands' `shares`."""
        parts = []
        for chunk in np.array_split(picks, math.ceil(len(picks) / CHUNK)):
            one = self.explain(chunk)
            bound = one.bound(one.draw(self.samples, self.rng))
            parts.append((bound, (one.likelihood() + TINY).log(), one.log_errands.exp()))
        means = (torch.cat(column).mean(0).tolist() for column in zip(*parts, strict=True))
        return dict(zip(("bound", "log_likelihood", "shares"), means, strict=True))


class Student(Imitator):
    """It learns an errand model's chance of each action, so that it plays with no errands."""

    def __init__(self, teacher: ErrandModel, net_arch: tuple[int, ...]) -> None:
        super().__init__(teacher.examples, net_arch, teacher.dropout, teacher.rng)
        self.teacher = teacher

    def loss(self, picks: np.ndarray) -> Tensor:
        with torch.no_grad():
            wanted = (self.teacher.explain(picks).marginal() + TINY).log()
        allowed = torch.from_numpy(self.examples.choices.allowed[picks])
        return kl_divergence(masked(wanted, allowed).log_softmax(1), masked(self.logits(picks), allowed).log_softmax(1))


def _shares(weights: Tensor) -> Tensor:
    return weights / (weights.sum(-1, keepdim=True) + TINY)

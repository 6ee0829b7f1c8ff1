"""The additions to SB3's PPO, against a bandit whose optimum is known."""

import numpy as np
import pytest
import torch
from gymnasium import spaces
from scipy.optimize import brentq
from scipy.special import rel_entr
from stable_baselines3.common.vec_env import VecEnv

from hcai_agents.training.losses import cross_entropy, kl_divergence, reference_kl
from hcai_agents.training.methods.selfplay import SelfPlay
from hcai_agents.training.ppo import PPO, own_generators

REFERENCE, REWARDS = np.array([0.5, 0.3, 0.2]), np.array([0.0, 1.0, 2.0])


class Bandit(VecEnv):
    close = env_is_wrapped = env_method = set_attr = anneal = lambda *_: None

    def __init__(self):
        super().__init__(256, spaces.Box(0, 1, (1,)), spaces.Discrete(3))

    def get_attr(self, name, indices=None):
        return [None] * self.num_envs

    def reset(self):
        return np.ones((self.num_envs, 1), np.float32)

    def step_async(self, actions):
        self.actions = actions

    def step_wait(self):
        return self.reset(), REWARDS[self.actions], np.ones(self.num_envs, bool), [{}] * self.num_envs


def actor_like_reference():
    actor = torch.nn.Linear(1, 3, bias=False)
    actor.weight.data[:, 0] = torch.tensor(REFERENCE).log()
    return actor


def learned(loss_terms, weight):
    """The policy that maximises weight * reward, less the terms."""
    settings = SelfPlay(n_steps=4, n_epochs=1, net_arch=(), learning_rate=0.1, ent_coef=0, max_grad_norm=100)
    with own_generators():
        actor = actor_like_reference()
        model = PPO(Bandit(), settings, 0, actor, loss_terms, lambda rollout: weight * (rollout.rewards - 1))
        for done in range(120):
            model.learn_rollout(done / 120, new_games=done == 0)
    return actor.weight.detach()[:, 0].softmax(0).numpy()


@pytest.mark.parametrize(("weight", "coef"), [(1, 1), (0.5, 2)])
def test_a_kl_term_and_weighted_advantages_reach_their_optimum(weight, coef):
    def optimum(multiplier):
        return coef * REFERENCE / (multiplier - weight * REWARDS)

    expected = optimum(brentq(lambda multiplier: optimum(multiplier).sum() - 1, 2 * weight + 1e-9, 100))
    with own_generators():
        term = reference_kl(actor_like_reference(), coef)
    assert learned([term], weight) == pytest.approx(expected, abs=0.02)


def test_terms_add_up_and_demonstrations_give_their_frequencies():
    def imitate(actions):
        chosen = torch.eye(3, dtype=torch.bool)[actions]
        return lambda seen, log_probs: cross_entropy(log_probs[: len(actions)], chosen)

    assert learned([imitate([0, 1, 1, 1]), imitate([1, 2])], 0) == pytest.approx([1 / 8, 5 / 8, 2 / 8], abs=0.01)


def test_the_divergence_is_scipys():
    p, q = np.random.default_rng(0).dirichlet(np.ones(4), (2, 5))
    assert kl_divergence(torch.tensor(p).log(), torch.tensor(q).log()) == pytest.approx(rel_entr(p, q).sum(1).mean())

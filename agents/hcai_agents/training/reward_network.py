"""A reward for what the named objectives miss: a network over what the AI saw and did."""

import numpy as np
import torch
from scipy.stats import sem
from torch.nn.functional import binary_cross_entropy_with_logits

from hcai_agents.policy.network import About, Policy
from hcai_agents.policy.steps import Steps
from hcai_agents.preferences.bradley_terry import LinearReward, folds_of, held_out_log_odds, log_loss
from hcai_agents.preferences.clips import clip_steps
from hcai_agents.preferences.comparisons import Comparisons
from hcai_agents.training.networks import Layers, sum_by_episode
from hcai_agents.training.ppo import own_generators

HIDDEN, UPDATES, PAIRS_IN_MINIBATCH = 32, 200, 64
LEARNING_RATE, WEIGHT_DECAY = 1e-2, 0.3


def fit_if_better(ratings: Comparisons, about: About, seed: int) -> tuple[Policy | None, str]:
    """A network with a reward for each output, to be added to the linear one, and a remark on the choice.

    It is kept only if it predicts held-out ratings better, by more than the standard error of the difference.
    """
    steps, folds = clip_steps(ratings.clips, about), folds_of(ratings)
    linear, with_network = held_out_log_odds(ratings), np.zeros(len(ratings))
    for fold in np.unique(folds):
        with_network[folds == fold] = _fit(ratings, steps, folds != fold, seed)[1][folds == fold]
    losses = log_loss(np.stack([linear, with_network]), ratings.preference)
    better = (losses[0] - losses[1]).mean() > sem(losses[0] - losses[1])
    remark = (
        f"On held-out ratings the log loss is {losses[1].mean():.3f} with a reward network and {losses[0].mean():.3f} "
        f"without, so the network is {'used' if better else 'dropped'}."
    )
    return (_fit(ratings, steps, np.ones(len(ratings), bool), seed)[0].policy(about) if better else None), remark


def _fit(ratings: Comparisons, steps: Steps, training: np.ndarray, seed: int) -> tuple[Layers, np.ndarray]:
    """The network, and the log-odds that it and the linear reward give every pair."""
    rng, places = np.random.default_rng(seed), np.flatnonzero(training)
    linear = torch.tensor(ratings.differences @ LinearReward.fit(ratings.subset(training)).weights)
    network = Layers.drawn((steps.seen.shape[1], HIDDEN, steps.chosen.shape[1]), rng)
    optimizer, preference = torch.optim.AdamW(network.parameters(), weight_decay=WEIGHT_DECAY), ratings.preference

    def log_odds(pairs: np.ndarray) -> torch.Tensor:
        own = steps.at(np.isin(steps.episode // 2, pairs))
        shares = torch.from_numpy(own.chosen / own.chosen.sum(axis=1, keepdims=True, dtype=np.float32))
        returns = sum_by_episode((network(torch.from_numpy(own.seen)) * shares).sum(1), own)
        return linear[pairs] + (returns[::2] - returns[1::2])[pairs]

    with own_generators():
        for update in range(UPDATES):
            pairs = rng.permutation(places)[:PAIRS_IN_MINIBATCH]
            optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - update / UPDATES)
            optimizer.zero_grad()
            binary_cross_entropy_with_logits(log_odds(pairs), torch.from_numpy(preference[pairs])).backward()
            optimizer.step()
        return network, log_odds(np.arange(len(ratings))).detach().numpy()

"""The loss of direct preference optimisation."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import logsigmoid

from hcai_agents.policy import steps as arrays
from hcai_agents.policy.network import Policy
from hcai_agents.preferences.clips import clip_steps
from hcai_agents.preferences.comparisons import Comparisons
from hcai_agents.training.networks import Layers, log_chance_of_chosen, sum_by_episode


class PreferenceLoss:
    """-log sigmoid(beta (h+ - bias h-)), where h sums log(learner / reference) over the AI's actions in a clip."""

    def __init__(self, ratings: Comparisons, reference: Policy, beta: float, bias: float) -> None:
        self.steps, self.beta, self.bias = clip_steps(ratings.clips, reference.about), beta, bias
        self.preference = torch.tensor(ratings.preference, dtype=torch.float32)
        self.reference = arrays.log_chance_of_chosen(arrays.log_probs(reference, self.steps), self.steps)
        self._first_steps = np.searchsorted(self.steps.episode, 2 * np.arange(len(ratings) + 1))

    def __call__(self, learner: Layers, pairs: np.ndarray) -> tuple[Tensor, int]:
        """The mean loss on some pairs, and how many steps they have."""
        places = np.concatenate([np.arange(*self._first_steps[pair : pair + 2]) for pair in pairs])
        steps, preference = self.steps.at(places), self.preference[pairs]
        log_ratios = log_chance_of_chosen(learner.log_probs(steps), steps) - torch.from_numpy(self.reference[places])
        first, second = self.beta * sum_by_episode(log_ratios.float(), steps).reshape(-1, 2)[pairs].T
        fits = preference * logsigmoid(first - self.bias * second)
        return -(fits + (1 - preference) * logsigmoid(second - self.bias * first)).mean(), len(places)

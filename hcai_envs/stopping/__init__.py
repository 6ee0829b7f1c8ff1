"""Optimal stopping: pick the heaviest of some cats, seen one at a time (Guan et al. 2020)."""

from hcai_envs.stopping.observe import Sight
from hcai_envs.stopping.options import StoppingOptions
from hcai_envs.stopping.task import Stopping
from hcai_envs.stopping.weights import optimal_thresholds

__all__ = ["Sight", "Stopping", "StoppingOptions", "optimal_thresholds"]

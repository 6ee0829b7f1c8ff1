"""How players of gambles are trained."""

from dataclasses import replace

from hcai_agents.advice.training import trial_recipe
from hcai_agents.training.ppo_method import PPOMethod
from hcai_agents.training.rated import Rated
from hcai_agents.training.rated_rewards import SeveralRewards
from hcai_agents.training.recipe import Recipe
from hcai_envs.gambles import GamblesOptions
from hcai_envs.gambles.rules import LOOK_NAMES

# Simulated raters for trying the methods out. Their weights are assumed.
CAUTIOUS, DARING = ({"weights": {"score": 10.0, "risks_taken": liking}, "mistakes": 0.1} for liking in (-1.0, 1.0))


def recipe(options: GamblesOptions) -> Recipe:
    shared = trial_recipe(options, 2, len(LOOK_NAMES) if options.paradigm == "sampling" else 0)
    # A payoff is mostly luck, which the last reward takes back, so only undiscounted returns are free of it.
    learning = {**shared.defaults[PPOMethod], "gamma": 1.0, "gae_lambda": 1.0, "reward_scale": 2.0}
    raters: dict[type, dict] = {Rated: {"raters": [CAUTIOUS]}, SeveralRewards: {"raters": [CAUTIOUS, DARING]}}
    return replace(shared, defaults={**shared.defaults, PPOMethod: learning, **raters})

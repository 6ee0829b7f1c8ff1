"""How players of the advice task are trained."""

from hcai_agents.advice.trial_recipe import trial_recipe
from hcai_agents.training.recipe import Recipe
from hcai_envs.advice import AdviceOptions


def recipe(options: AdviceOptions) -> Recipe:
    return trial_recipe(options, options.most_options)

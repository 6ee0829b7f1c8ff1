"""How players of gambles are trained."""

from dataclasses import replace

import numpy as np

from hcai_agents.advice.trial_recipe import trial_recipe
from hcai_agents.training.ppo_method import PPOMethod
from hcai_agents.training.rated import Rated
from hcai_agents.training.rated_rewards import SeveralRewards
from hcai_agents.training.recipe import Recipe
from hcai_envs.gambles import DRAW_A, GamblesOptions, draw_of_each

DRAWS = 20  # of each option: a learner finds the worth of one big sample far sooner than that of single draws
# Simulated raters for trying the methods out. Their weights are assumed.
CAUTIOUS, DARING = ({"weights": {"score": 10.0, "risks_taken": liking}, "mistakes": 0.1} for liking in (-1.0, 1.0))


def recipe(options: GamblesOptions) -> Recipe:
    if options.paradigm == "repeated":  # rewards are payoffs, of about 10 each, over the number of trials
        returns = {"gamma": 0.7, "reward_scale": options.rounds / 10}
    else:  # the score comes at the end
        returns = {"gamma": 1.0, "gae_lambda": 1.0, "reward_scale": 1.0}
    found = trial_recipe(options, 2).with_defaults(
        {PPOMethod: returns, Rated: {"raters": [CAUTIOUS]}, SeveralRewards: {"raters": [CAUTIOUS, DARING]}}
    )
    return _with_sample(found, min(DRAWS, options.most_draws // 2)) if options.paradigm == "sampling" else found


def _with_sample(answering: Recipe, draws: int) -> Recipe:
    sample, answers, nearest_answer = int(draw_of_each(draws)), answering.actions, answering.stand_ins
    assert answers and nearest_answer
    return replace(
        answering,
        actions=(*answers, sample),
        stand_ins=lambda actions: np.where(actions >= DRAW_A, sample, nearest_answer(actions)),
    )

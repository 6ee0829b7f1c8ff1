"""How players of the advice task are trained."""

import numpy as np

from hcai_agents.training.methods.human_aware import HumanAware
from hcai_agents.training.ppo_method import PPOMethod
from hcai_agents.training.recipe import Recipe
from hcai_envs.advice import AdviceOptions
from hcai_envs.trials import ASK, PASS, encode_answer

CONFIDENCES = (0.55, 0.75, 0.95)  # a learner explores these far sooner than all 101


def recipe(options: AdviceOptions) -> Recipe:
    answers = encode_answer(np.arange(options.most_options)[:, None], CONFIDENCES).ravel().tolist()
    return Recipe(
        {
            PPOMethod: {
                "greedy": True,
                "n_envs": 256,
                "n_steps": 32,
                "gamma": 0.7 if options.feedback else 1.0,  # an answer changes nothing in later trials
                "reward_scale": float(options.rounds),
            },
            HumanAware: {"scripted_partners": ("heuristic", "random")},
        },
        actions=(PASS, ASK, *answers) if options.on_request else (PASS, *answers),
    )

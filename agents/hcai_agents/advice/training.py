"""How players of the advice task are trained."""

import numpy as np

from hcai_agents.training.methods.dagger import DAgger
from hcai_agents.training.methods.human_aware import HumanAware
from hcai_agents.training.ppo_method import PPOMethod
from hcai_agents.training.rated import Rated
from hcai_agents.training.rated_rewards import SeveralRewards
from hcai_agents.training.recipe import Recipe
from hcai_agents.training.teaching import Teaching
from hcai_envs.advice import AdviceOptions
from hcai_envs.trials import ASK, PASS, encode_answer

CONFIDENCES = (0.55, 0.75, 0.95)  # a learner explores these far sooner than all 101
# Simulated raters for trying the methods out. Their weights are assumed.
FEARS_BEING_MISLED, FEARS_MISSING_OUT = (
    {"weights": {"score": 10.0, regret: -1.0}, "mistakes": 0.1}
    for regret in ("wrong_advice_followed", "right_advice_overridden")
)


def recipe(options: AdviceOptions) -> Recipe:
    answers = encode_answer(np.arange(options.most_options)[:, None], CONFIDENCES).ravel().tolist()
    confidences, choices = np.arange(101) / 100, np.arange(options.most_options)[:, None]
    rounded = np.take(CONFIDENCES, np.abs(confidences[:, None] - CONFIDENCES).argmin(axis=1))
    nearest = np.arange(encode_answer(choices, 1.0).max() + 1)
    nearest[encode_answer(choices, confidences)] = encode_answer(choices, rounded)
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
            Teaching: {"seat": options.seats - 1, "partners": ["proxy"], "eval_episodes": 256},
            DAgger: {"greedy": True},
            Rated: {"raters": [FEARS_BEING_MISLED]},
            SeveralRewards: {"raters": [FEARS_BEING_MISLED, FEARS_MISSING_OUT]},
        },
        actions=(PASS, ASK, *answers) if options.on_request else (PASS, *answers),
        stand_ins=lambda actions: nearest.take(actions, mode="clip"),
    )

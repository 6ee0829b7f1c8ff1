"""The training recipe from which every task of trials starts."""

import numpy as np

from hcai_agents.training.methods.dagger import DAgger
from hcai_agents.training.methods.human_aware import HumanAware
from hcai_agents.training.ppo_method import PPOMethod
from hcai_agents.training.rated import Rated
from hcai_agents.training.rated_rewards import SeveralRewards
from hcai_agents.training.recipe import Recipe
from hcai_agents.training.teaching import Teaching
from hcai_envs.trials import ASK, PASS, TrialOptions, encode_answer, first_look

CONFIDENCES = (0.55, 0.75, 0.95)  # a learner explores these far sooner than all 101
# Simulated raters for trying the methods out. Their weights are assumed.
FEARS_BEING_MISLED, FEARS_MISSING_OUT = (
    {"weights": {"score": 10.0, regret: -1.0}, "mistakes": 0.1}
    for regret in ("wrong_advice_followed", "right_advice_overridden")
)


def trial_recipe(options: TrialOptions, most_options: int, looks: int = 0) -> Recipe:
    """For a task with this many options and looks."""
    answers = encode_answer(np.arange(most_options)[:, None], CONFIDENCES).ravel().tolist()
    answers += range(first_look(most_options), first_look(most_options) + looks)
    confidences, choices = np.arange(101) / 100, np.arange(most_options)[:, None]
    rounded = np.take(CONFIDENCES, np.abs(confidences[:, None] - CONFIDENCES).argmin(axis=1))
    nearest = np.arange(first_look(most_options) + looks)
    nearest[encode_answer(choices, confidences)] = encode_answer(choices, rounded)
    return Recipe(
        {
            PPOMethod: {
                "greedy": True,
                "n_envs": 256,
                "n_steps": 32,
                # An answer changes nothing in later trials, but looks are paid for at the end.
                "gamma": 0.7 if options.feedback and not looks else 1.0,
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

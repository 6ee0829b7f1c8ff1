"""How stopping players are trained. `proxy` is fitted to all 56 people, so no model of them is a training partner."""

from pathlib import Path

from hcai_agents.training.methods.human_aware import HumanAware
from hcai_agents.training.ppo_method import PPOMethod
from hcai_agents.training.recipe import Recipe
from hcai_envs.stopping import StoppingOptions

TRAINED_PARTNERS = Path(__file__).with_name("data")


def recipe(options: StoppingOptions) -> Recipe:
    return Recipe(
        {
            PPOMethod: {
                "steps": 2_000_000,
                "greedy": True,
                "n_envs": 512,
                "n_steps": 32,
                "gamma": 1.0,
                "gae_lambda": 0.9,
                "ent_coef": 0.03,
                "eval_episodes": 8192,
            },
            HumanAware: {"selfplay_steps": 600_000, "scripted_partners": ("optimal", "heuristic", "random")},
        }
    )

"""How stopping players are trained. `proxy` is fitted to all 56 people, so no shipped partner trains beside it."""

from pathlib import Path

from hcai_agents.training.methods.dagger import DAgger
from hcai_agents.training.methods.human_aware import HumanAware
from hcai_agents.training.ppo_method import PPOMethod
from hcai_agents.training.rated import Rated
from hcai_agents.training.rated_rewards import SeveralRewards
from hcai_agents.training.recipe import Recipe
from hcai_agents.training.teaching import Teaching
from hcai_envs.stopping import StoppingOptions

TRAINED_PARTNERS = Path(__file__).with_name("data")
# Simulated raters for trying the methods out. Their weights are assumed.
IN_A_HURRY, LIKES_TO_LOOK = ({"weights": {"score": 3.0, "cats_seen": cat}, "mistakes": 0.1} for cat in (-0.3, 0.3))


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
            Teaching: {
                "start": "human_aware" if options.seats == 2 else "selfplay",
                "seat": options.seats - 1,
                "partners": ["advice_taker"],
            },
            DAgger: {"expert": "optimal", "greedy": True},
            Rated: {"raters": [IN_A_HURRY]},
            SeveralRewards: {"raters": [IN_A_HURRY, LIKES_TO_LOOK]},
        }
    )

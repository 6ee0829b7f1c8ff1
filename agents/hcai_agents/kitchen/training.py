"""How cooks are trained."""

from pathlib import Path

import numpy as np

from hcai_agents.kitchen.people import pair_of, recorded_games
from hcai_agents.training.methods.human_aware import HumanAware
from hcai_agents.training.methods.selfplay import SelfPlay
from hcai_agents.training.ppo_method import PPOMethod
from hcai_agents.training.recipe import Recipe
from hcai_envs.kitchen import KitchenOptions
from hcai_envs.kitchen.codes import FLOOR
from hcai_envs.kitchen.generator import draw_kitchen
from hcai_envs.kitchen.state import Floorplan
from hcai_envs.records import Episode

TRAINED_PARTNERS = Path(__file__).with_name("data")


def odd_pairs() -> list[Episode]:
    """The people whom `proxy` imitates. No partner trains beside a model of them."""
    return [game for game in recorded_games() if pair_of(game) % 2]


def even_pairs() -> list[Episode]:
    return [game for game in recorded_games() if not pair_of(game) % 2]


def recipe(options: KitchenOptions) -> Recipe:
    def generate_game(rng: np.random.Generator) -> KitchenOptions:
        return KitchenOptions.parse(draw_kitchen(rng, len(options.cooks)) | {"horizon": int(rng.integers(200, 601))})

    floor = int((Floorplan.of(options).tile == FLOOR).sum())
    selfplay_steps = min(max(floor - 4, 2) * 900_000, 20_000_000)
    return Recipe(
        {
            PPOMethod: {
                "steps": 8_000_000,
                "observation": "history",
                "final_ent_coef": 0.005,
                "shaping": 1.0,
                "shaping_until": 0.6,
                "reward_scale": 0.1,
                "training_options": {"random_starts": 0.25, "horizon": 400},
                "eval_episodes": 64,
            },
            SelfPlay: {
                "steps": selfplay_steps,
                "observation": "features",
                "final_ent_coef": 0.002,
                "training_options": {"random_starts": 0.5, "horizon": 400},
            },
            HumanAware: {"selfplay_steps": min(selfplay_steps // 2, 2_500_000)},
        },
        people_to_train_with=even_pairs,
        people_to_imitate=odd_pairs,
        generate_game=generate_game,
        general_defaults={
            PPOMethod: {
                "observation": "egocentric",
                "n_envs": 1024,
                "n_steps": 32,
                "n_epochs": 2,
                "batch_size": 4096,
                "net_arch": (128, 64, 64),
                "shared_layers": True,
                "learning_rate": 1.5e-3,
                "gamma": 0.985,
                "gae_lambda": 0.9,
                "shaping_until": 0.8,
                "event_rewards": {"start": 2.0, "spoil": -8.0},
                "training_options": {"random_starts": 0.5},
            },
            SelfPlay: {"steps": 90_000_000},
        },
    )

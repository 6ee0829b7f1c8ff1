"""How cooks are trained."""

from pathlib import Path
from typing import Any

import numpy as np

from hcai_agents.kitchen.biased import EVALUATION_PARTNERS
from hcai_agents.kitchen.errand_keys import KITCHEN_ERRANDS
from hcai_agents.kitchen.people import pair_of, recorded_games
from hcai_agents.training.kl_ppo import KLPPO
from hcai_agents.training.methods.best_response import BestResponse
from hcai_agents.training.methods.clone import Clone
from hcai_agents.training.methods.e3t import E3T
from hcai_agents.training.methods.grpo import GRPO
from hcai_agents.training.methods.human_aware import HumanAware
from hcai_agents.training.methods.hypo import HyPO
from hcai_agents.training.methods.irl import IRL
from hcai_agents.training.methods.jepo import JEPO
from hcai_agents.training.methods.mep import MEP
from hcai_agents.training.methods.selfplay import SelfPlay
from hcai_agents.training.ppo_method import PPOMethod
from hcai_agents.training.rated import Rated
from hcai_agents.training.rated_rewards import SeveralRewards
from hcai_agents.training.recipe import Recipe
from hcai_agents.training.teaching import Teaching
from hcai_agents.training.trajectories import game_of
from hcai_envs.kitchen import KitchenOptions
from hcai_envs.kitchen.codes import FLOOR
from hcai_envs.kitchen.generator import draw_kitchen
from hcai_envs.kitchen.state import Floorplan
from hcai_envs.records import Episode

TRAINED_PARTNERS = Path(__file__).with_name("data")
SMALL_KITCHEN = 8  # floor cells, up to which self-play learns as well from `features`, which are quicker
# Simulated raters for trying the methods out. Their weights are assumed: a soup is worth 2 in log-odds.
DISLIKES_BEING_BLOCKED = {"weights": {"score": 0.1, "blocked": -1.0}, "mistakes": 0.1}
WANTS_WORK, WANTS_REST = ({"weights": {"score": 0.1, "useful_work": sign}, "mistakes": 0.1} for sign in (1.0, -1.0))


def odd_pairs() -> list[Episode]:
    """The people whom `proxy` and `clone` imitate. No partner trains beside a model of them."""
    return [game for game in recorded_games() if pair_of(game) % 2]


def even_pairs() -> list[Episode]:
    return [game for game in recorded_games() if not pair_of(game) % 2]


def recipe(options: KitchenOptions) -> Recipe:
    def generate_game(rng: np.random.Generator) -> KitchenOptions:
        """Their lengths differ, so that a rollout holds all stages of a game."""
        return KitchenOptions.parse(draw_kitchen(rng, len(options.cooks)) | {"horizon": int(rng.integers(200, 601))})

    def people_to_train_with() -> list[Episode]:
        """A clone can cook only in a kitchen that its people played."""
        games = even_pairs()
        played = {game_of(KitchenOptions.parse(game.start.options)) for game in games}
        return games if game_of(options) in played else []

    is_pair = len(options.cooks) == 2  # the general cooks that ship play in pairs
    is_small = (Floorplan.of(options).tile == FLOOR).sum() <= SMALL_KITCHEN

    # A partner's luck hides what the learner's own choices earn, so methods with partners start from a skilled cook.
    def going_on_from(start: str) -> dict[str, Any]:
        settings = {"start": f"{start}:general=true", "learning_rate": 1e-3, "gae_lambda": 0.9, "ent_coef": 0.03}
        return settings | {"steps": 5_000_000} if is_pair else {}

    # A large entropy bonus keeps self-play from settling on the first routine that works.
    from_nothing = {"observation": "features" if is_small else "egocentric", "ent_coef": 0.15 if is_small else 0.1}
    # Dials make soups rarer or risky, so a cook who starts from nothing may never learn to serve.
    skilled = going_on_from("selfplay") if options.dials() else {}

    return Recipe(
        {
            PPOMethod: {
                "steps": 6_000_000,
                "observation": "egocentric",
                "n_envs": 512,
                "n_steps": 32,
                "n_epochs": 2,
                "shared_layers": True,
                "ent_coef": 0.05,
                "shaping": 1.0,
                "shaping_until": 0.3,
                "team_shaping": True,
                "reward_scale": 0.1,
                "bootstrap_at_horizon": False,
                "training_options": {"random_starts": 0.25, "horizon": 400},
                "eval_episodes": 64,
            },
            SelfPlay: {
                "steps": 8_000_000,
                **(skilled or from_nothing),
                "training_options": {"random_starts": 0.5, "horizon": 400},
            },
            HumanAware: {
                **going_on_from("human_aware"),
                "selfplay_seeds": 2,
                "selfplay_steps": 1_500_000,
                "simulated_people": ["training_proxy"],
                "scripted_partners": ["heuristic"],
                "people_share": 0.85,
            },
            MEP: going_on_from("selfplay") | {"selfplay_steps": 1_500_000},
            E3T: going_on_from("selfplay"),
            BestResponse: going_on_from("selfplay"),
            Teaching: {
                "start": "human_aware" if is_pair else None,
                "observation": "egocentric",
                "partners": ["training_proxy"],
                "eval_episodes": 64,
            },
            Rated: {"raters": [DISLIKES_BEING_BLOCKED], "kl_coef": 0.005},
            SeveralRewards: {"raters": [WANTS_WORK, WANTS_REST]},
            KLPPO: {"steps": 3_000_000, "gae_lambda": 0.9},
            GRPO: {"steps": 3_000_000, "training_options": {"random_starts": 1, "horizon": 60}},
            HyPO: {"eta": 0.001},
            Clone: {
                "observation": "history",
                "shared_layers": False,
                "team_shaping": False,
                "bootstrap_at_horizon": True,
            },
            # The weights move when episodes end, so few games are played at once.
            IRL: {"partners": ["training_proxy"], "steps": 4_000_000, "n_envs": 64, "n_steps": 200},
            JEPO: {"observation": "history", "eval_episodes": 64},
        },
        errands=KITCHEN_ERRANDS,
        people_to_train_with=people_to_train_with,
        people_to_imitate=odd_pairs,
        generate_game=generate_game,
        evaluation_partners=EVALUATION_PARTNERS,
        general_defaults={
            PPOMethod: {
                "steps": 64_000_000,
                "observation": "egocentric",
                "n_envs": 1024,
                "batch_size": 4096,
                "net_arch": (128, 64, 64),
                "learning_rate": 1.5e-3,
                "gamma": 0.985,
                "gae_lambda": 0.9,
                "ent_coef": 0.04,
                "final_ent_coef": 0.0,
                "shaping_until": 0.7,
                "event_rewards": {"start": 2.0, "spoil": -10.0},
                "bootstrap_at_horizon": True,
                "training_options": {"random_starts": 0.5},
            },
            HumanAware: {
                **going_on_from("selfplay"),
                "steps": 30_000_000,
                "games_at_once": 16,
                "ent_coef": 0.02,
                "training_options": {"random_starts": 0.25},
                "selfplay_seeds": 0,
                "scripted_partners": ["heuristic", "random", *(["selfplay:general=true"] if is_pair else [])],
                "people_share": 0.7,
            },
        },
    )

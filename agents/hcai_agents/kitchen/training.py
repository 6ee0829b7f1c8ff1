"""How cooks are trained."""

from dataclasses import replace

from hcai_agents.kitchen.people import pair_of, recorded_games
from hcai_agents.training.job import Recipe
from hcai_envs.kitchen import KitchenOptions
from hcai_envs.kitchen.codes import FLOOR
from hcai_envs.kitchen.state import Floorplan
from hcai_envs.records import Episode


def odd_pairs() -> list[Episode]:
    """The people whom `proxy` imitates. No partner trains beside a model of them."""
    return [game for game in recorded_games() if pair_of(game) % 2]


def even_pairs() -> list[Episode]:
    return [game for game in recorded_games() if not pair_of(game) % 2]


def recipe(method: str, options: KitchenOptions) -> Recipe:
    floor = int((Floorplan.of(options).tile == FLOOR).sum())
    steps = min(max(floor - 4, 2) * 900_000, 20_000_000)
    selfplay = Recipe(
        steps=steps,
        observation="features",
        options={"random_starts": 0.5, "horizon": 400},
        reward_scale=0.1,
        shaping_until=0.6,
        trial_games=64,
        last_entropy=0.002,
    )
    if method == "selfplay":
        return selfplay
    return replace(
        selfplay,
        steps=8_000_000,
        observation="history",
        options={"random_starts": 0.25, "horizon": 400},
        last_entropy=0.005,
        selfplay_steps=min(steps // 2, 2_500_000),
        people_to_train_with=even_pairs,
        people_to_imitate=odd_pairs,
    )

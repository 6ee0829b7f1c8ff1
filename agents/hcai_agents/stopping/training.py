"""How stopping players are trained. `proxy` is fitted to all 56 people, so no model of them is a training partner."""

from hcai_agents.training.job import Recipe
from hcai_envs.stopping import StoppingOptions


def recipe(method: str, options: StoppingOptions) -> Recipe:
    return Recipe(
        steps=2_000_000,
        slots=512,
        rollout=32,
        discount=1.0,
        gae_lambda=0.9,
        entropy=0.03,
        greedy=True,
        trial_games=8192,
        selfplay_steps=600_000,
        scripted_partners=("optimal", "heuristic", "random"),
    )

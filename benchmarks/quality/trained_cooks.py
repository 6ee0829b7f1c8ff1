"""The figures of the trained cooks: python benchmarks/quality/trained_cooks.py [classic people generated br_prox]"""

import sys
from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy.stats import spearmanr

from hcai_bench import br_prox, match
from hcai_envs.kitchen import CLASSIC_LAYOUTS, generate_layouts

SEED = 2019  # used in no training
EPISODES = 320  # 20 for each simulated person
METHODS = ("selfplay", "selfplay:general=true", "e3t", "mep", "human_aware", "human_aware:general=true", "heuristic")
# Carroll et al. (2019): people's score with the self-play agent, as a share of that agent's score with itself.
REAL_SHARES = np.array([94, 133, 84, 47, 51]) / [199, 167, 191, 152, 122]


def score(team: tuple[str, str], episodes: int = EPISODES, **options: Any) -> float:
    """Over both seat orders."""
    orders = dict.fromkeys([team, team[::-1]])
    return float(np.mean([match("kitchen", order, episodes, SEED, **options).score for order in orders]))


def by_kitchen(*team: str, **options: Any) -> np.ndarray:
    return np.array([score(team, layout=layout, **options) for layout in CLASSIC_LAYOUTS])


def show(label: str, values: Iterable[float], style: str = ".0f") -> None:
    print(f"| {label} |", *(f"{value:{style}} |" for value in values), flush=True)


def classic() -> None:
    for name in ("selfplay:seed=1", "selfplay:seed=2", *METHODS):
        show(f"two {name}", by_kitchen(name, name))
    show(
        "selfplay with another seed",
        np.mean([by_kitchen(f"selfplay:seed={k}", f"selfplay:seed={(k + 1) % 3}") for k in range(3)], axis=0),
    )
    for other, names in (("proxy", METHODS), ("clone", ("selfplay", "human_aware", "heuristic"))):
        for name in names:
            show(f"{name} with {other}", by_kitchen(name, other))


def people() -> None:
    """The real people played about 400 steps."""
    for person in ("proxy", "clone"):
        for seed in range(3):
            ai = f"selfplay:seed={seed}"
            shares = by_kitchen(person, ai) / by_kitchen(ai, ai)
            miss, rank = np.abs(shares - REAL_SHARES).mean(), spearmanr(shares, REAL_SHARES).statistic
            show(f"{person} with {ai}: shares, mean miss, Spearman", [*shares, miss, rank], ".2f")


def generated() -> None:
    kitchens = generate_layouts(100, SEED)
    teams = [(name, name) for name in ("heuristic", "selfplay", "human_aware")]
    teams += [(name, "proxy") for name in ("heuristic", "selfplay", "human_aware")] + [("heuristic", "random")]
    scores = {team: np.array([score(team, 16, **options) for options in kitchens]) for team in teams}
    for team, own in scores.items():
        yardstick = scores["heuristic", "heuristic" if team[0] == team[1] else "proxy"]
        counts = np.sum(own > yardstick), np.sum(own < yardstick / 2)
        show(
            f"{' with '.join(team)}: mean, % of heuristic's, kitchens above it, and below half",
            [own.mean(), 100 * own.mean() / yardstick.mean(), *counts],
        )


def proximity() -> None:
    for name in METHODS:
        values = [br_prox("kitchen", name, seed=SEED + 1, layout=layout).value for layout in CLASSIC_LAYOUTS]
        show(f"BR-Prox of {name}, and its mean", [*values, np.mean(values)], ".2f")


if __name__ == "__main__":
    parts = {"classic": classic, "people": people, "generated": generated, "br_prox": proximity}
    for part in sys.argv[1:] or parts:
        parts[part]()

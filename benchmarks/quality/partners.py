"""The scores of the shipped trained partners outside the kitchen: python benchmarks/quality/partners.py"""

import numpy as np

from hcai_bench import match

SEED = 2019  # used in no training


def score(task: str, team: tuple[str, ...], episodes: int, **options: object) -> float:
    """Over both seat orders."""
    orders = dict.fromkeys([team, team[::-1]])
    return float(np.mean([match(task, order, episodes, SEED, **options).score for order in orders]))


def show(label: str, values: list[float], style: str) -> None:
    print(f"| {label} |", *(f"{value:{style}} |" for value in values), flush=True)


def main() -> None:
    for attacker in ("beeline", "meander"):
        show(
            attacker,
            [score("cage2", ("selfplay",), 20_000, attacker=attacker, horizon=n) for n in (30, 50, 100)],
            ".2f",
        )
    for task, episodes in (("cyber", 2000), ("stopping", 20_000)):
        show(f"{task}: selfplay alone", [score(task, ("selfplay",), episodes, seats=1)], ".3g")
        for name in ("selfplay", "human_aware"):
            teams = (name, name), ("proxy", name), (name, "proxy")
            show(f"{task}: {name}", [match(task, team, episodes, SEED).score.mean() for team in teams], ".3g")


if __name__ == "__main__":
    main()

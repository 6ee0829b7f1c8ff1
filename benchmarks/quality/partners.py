"""The scores of the shipped trained partners outside the kitchen: python benchmarks/quality/partners.py"""

from itertools import product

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
    games = list(product(("beeline", "meander"), (30, 50, 100)))
    for defender in ("specialists", "selfplay", "heuristic"):
        means = [score("cage2", (defender,), 20_000, attacker=attacker, horizon=n) for attacker, n in games]
        asleep = [score("cage2", (defender,), 100, attacker="sleep", horizon=n) for n in (30, 50, 100)]
        green = [score("cage2", (defender,), 20_000, attacker=one, green=True) for one in ("beeline", "meander")]
        show(f"cage2: {defender}", [*means, sum(asleep), sum(means + asleep)], ".2f")
        show(f"cage2: {defender}, with green users", green, ".2f")
    for defender in ("selfplay", "ibl", "ibl:memory=shown", "heuristic"):
        hidden = score("cyber", (defender,), 2000, seats=1, show_privileged=False)
        show(f"cyber: {defender} alone, with Privileged hidden", [hidden], ".3g")
    for task, episodes in (("cyber", 2000), ("stopping", 20_000)):
        show(f"{task}: selfplay alone", [score(task, ("selfplay",), episodes, seats=1)], ".3g")
        for name in ("selfplay", "human_aware"):
            teams = (name, name), ("proxy", name), (name, "proxy")
            show(f"{task}: {name}", [match(task, team, episodes, SEED).score.mean() for team in teams], ".3g")


if __name__ == "__main__":
    main()

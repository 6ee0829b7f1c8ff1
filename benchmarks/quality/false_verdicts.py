"""How often a team that is no better than the AI is said to beat it, on bounded scores.

Complementarity also needs the team to beat people alone, so it is claimed at most this often.
The last line is the power: how often a team that really is better gets that verdict.
"""

from collections.abc import Callable
from itertools import product

import numpy as np
import pandas as pd

from hcai_bench import complementarity
from hcai_bench.stats.contrasts import Pair
from hcai_bench.stats.samples import samples_of

STUDIES = 2000
UNITS, RATES, EPISODES = (2, 3, 5, 10, 30), (0.5, 0.7, 0.85, 0.95), (1, 5)
rng = np.random.default_rng(0)

Draw = Callable[[float, tuple[int, int]], np.ndarray]  # (units, episodes) scores with this true rate
SCALES: dict[str, tuple[Draw, float, float]] = {  # with the scale's ends
    "0/1": (lambda p, shape: rng.binomial(1, p, shape), 0, 1),
    "0/1, people differ": (lambda p, shape: rng.binomial(1, rng.beta(2 * p, 2 - 2 * p, (shape[0], 1)), shape), 0, 1),
    "a rating from 1 to 7": (lambda p, shape: 1 + rng.binomial(6, p, shape), 1, 7),
    "a widely spread share": (lambda p, shape: rng.beta(2 * p, 2 - 2 * p, shape), 0, 1),
    "unrounded points out of 12": (lambda p, shape: 12 * rng.beta(5 * p, 5 - 5 * p, shape), 0, 12),
    "a percentage": (lambda p, shape: 100 * rng.beta(12 * p, 12 - 12 * p, shape), 0, 100),
}


def beats_ai(human: np.ndarray, ai: np.ndarray, team: np.ndarray, paired: bool) -> bool:
    if team.mean() <= ai.mean():
        return False
    arms = [
        (1000 * number + np.arange(len(scores)).repeat(scores.shape[1]), scores.ravel().astype(float))
        for number, scores in zip((0, 1, 1 if paired else 2), (human, ai, team), strict=True)
    ]
    _, alone, together = samples_of(arms, [False, True, False])
    return Pair.of(together, alone, 0.95).interval()[0] > 0


def false_claims(scale: str, kind: str, units: int, rate: float, episodes: int, studies: int = STUDIES) -> float:
    (draw, low, high), shape = SCALES[scale], (units, episodes)
    fixed = np.array([[low + rate * (high - low)]])
    claims = (
        beats_ai(
            draw(rate - 0.3, shape),
            fixed if kind == "fixed" else draw(rate, shape),
            draw(rate, shape),
            kind == "paired",
        )
        for _ in range(studies)
    )
    return sum(claims) / studies


def power(units: int = 30, episodes: int = 5, alone: float = 0.6, team: float = 0.85) -> float:
    """The share of studies that find complementarity, with 0/1 scores and separate units in each arm."""
    design = pd.DataFrame(
        {
            "arm": np.repeat(["human", "ai", "team"], units * episodes),
            "unit": np.arange(3 * units).repeat(episodes),
        }
    )
    rates = np.where(design.arm == "team", team, alone)
    studies = np.random.default_rng(0).binomial(1, rates, (STUDIES, len(design)))
    verdicts = [complementarity(design.assign(score=scores)).verdict for scores in studies]
    return verdicts.count("complementarity") / STUDIES


if __name__ == "__main__":
    for scale, kind in product(SCALES, ("sampled", "paired", "fixed")):
        worst, cell = max((false_claims(scale, kind, *cell), cell) for cell in product(UNITS, RATES, EPISODES))
        print(f"{scale}, a {kind} AI: at worst {worst:.1%}, in {cell}", flush=True)
    print(f"Power with 30 units of 5 episodes of 0/1, at .85 against .60: {power():.2%}")

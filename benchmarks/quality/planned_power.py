"""Whether a study of the size that `hcai bench --power` gives reaches its verdict as often as was asked."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from hcai_bench import complementarity, run_study
from hcai_bench.cli.power import plan_pilot
from hcai_bench.study.planning.from_file import plan_study
from hcai_bench.study.sizing.design import Design
from hcai_bench.study.sizing.goal import Goal
from hcai_bench.study.sizing.sizes import TeamSize, size_from

STUDIES, PILOTS = 2000, 400
CENSUS = 20_000  # units in a pilot that shows the truth
NO_GAIN = ("neither", "augmentation only", "no complementarity")
STUDY = """
ai_runs = {runs}
tasks = [{{ task = "stopping" }}]
arms = [
    {{ role = "human", name = "human", team = ["person"], options = {{ seats = 1 }} }},
    {{ role = "ai", name = "ai", team = ["optimal"], options = {{ seats = 1 }} }},
    {{ role = "team", name = "team", team = ["person", "optimal"] }},
]
session = {{ consent = "None", arms = "{arms}" }}
"""
Scores = Callable[[float, np.ndarray], np.ndarray]  # from a true mean and standard normal draws


def normal(mean: float, draws: np.ndarray) -> np.ndarray:
    return mean + 100 * draws


def skewed(mean: float, draws: np.ndarray) -> np.ndarray:
    return mean + 50 * (stats.gamma.ppf(stats.norm.cdf(draws), 4) - 4)


def share_of_20(mean: float, draws: np.ndarray) -> np.ndarray:
    return stats.binom.ppf(stats.norm.cdf(draws), 20, mean) / 20


def won(mean: float, draws: np.ndarray) -> np.ndarray:
    return (stats.norm.cdf(draws) < mean).astype(float)


class World(NamedTuple):
    means: tuple[float, float, float]  # of people alone, the AI alone and the team
    correlation: float | None = None  # of a person's draws, if each plays both arms
    runs: int = 400  # of the AI
    scores: Scores = normal
    power: float = 0.8


WORLDS = {
    "Between, people are the better baseline": World((3500, 3000, 3550)),
    "Between, the AI is the better baseline": World((3000, 3500, 3550)),
    "Between, the baselines are tied": World((3500, 3500, 3550)),
    "... for a power of 0.95": World((3500, 3500, 3550), power=0.95),
    "... and the AI is run only 60 times": World((3500, 3500, 3550), runs=60),
    "... with a large effect": World((3500, 3500, 3650)),
    "... with skewed scores": World((3500, 3500, 3550), scores=skewed),
    "Within, the baselines are tied": World((3500, 3500, 3550), 0.6),
    "Within, the team is worse than the AI": World((3400, 3550, 3500), 0.6),
    "Between, the team is worse than both": World((3540, 3530, 3500)),
    "Within, shares of 20 trials": World((0.70, 0.72, 0.77), 0.5, scores=share_of_20),
    "Between, shares near the ceiling": World((0.90, 0.90, 0.95), scores=share_of_20),
    "Between, one score of 0 or 1": World((0.6, 0.6, 0.8), scores=won),
}


def table_of(world: World, units: int, runs: int, chance: np.random.Generator, exact: bool = False) -> pd.DataFrame:
    """With `exact`, each arm's draws have a mean of exactly 0."""
    team, own, ai = (chance.normal(size=size) for size in (units, units, runs))
    r = world.correlation or 0
    draws = {"human": r * team + np.sqrt(1 - r**2) * own, "ai": ai, "team": team}
    first_unit = {"human": 0 if world.correlation else units, "ai": 2 * units, "team": 0}
    return pd.concat(
        pd.DataFrame(
            {
                "arm": arm,
                "unit": first_unit[arm] + np.arange(len(z)),
                "score": world.scores(mean, z - z.mean() if exact else z),
            }
        )
        for mean, (arm, z) in zip(world.means, draws.items(), strict=True)
    )


def planned(world: World, pilot: pd.DataFrame, folder: Path, rho: float | None = None) -> TeamSize:
    study, table = folder / "study.toml", folder / "pilot.csv"
    study.write_text(STUDY.format(runs=world.runs, arms="within" if world.correlation else "between"))
    pilot.to_csv(table, index=False)
    design = Design.of(plan_study(study, live=True))
    result = run_study(plan_pilot([str(table)], str(study), design, allow_code=False))
    return size_from(design, Goal(world.power, rho), result, "pilot").teams[0]


def power_reached(world: World, size: TeamSize, chance: np.random.Generator) -> float:
    assert size.units_per_arm
    verdicts = [
        complementarity(table_of(world, size.units_per_arm, world.runs, chance)).verdict for _ in range(STUDIES)
    ]
    return float(np.isin(verdicts, ["complementarity"] if size.aim == "gain" else NO_GAIN).mean())


def print_small_pilots(world: World, units: int, state_rho: bool, folder: Path, chance: np.random.Generator) -> None:
    rho = world.means[2] / max(world.means[:2]) if state_rho else None
    truth = planned(world, table_of(world, CENSUS, CENSUS, chance, exact=True), folder, rho).units_per_arm
    assert truth
    sizes = [planned(world, table_of(world, units, world.runs, chance), folder, rho) for _ in range(PILOTS)]
    ranges = [(one.units_per_arm or 0, *one.units_range) for one in sizes if one.aim == "gain" and one.units_range]
    low, high = np.percentile([number for number, _, _ in ranges], [10, 90])
    covered = np.mean([fewest <= truth <= (most or np.inf) for _, fewest, most in ranges])
    print(
        f"| {units} | {'Stated' if state_rho else 'Estimated'} | {truth} | {len(ranges) / PILOTS:.0%} "
        f"| {low:.0f} to {high:.0f} | {covered:.0%} |",
        flush=True,
    )


def main(folder: Path) -> None:
    chance = np.random.default_rng(0)
    print("| Study | True means | To show | Units | Power asked | Power reached |")
    for name, world in WORLDS.items():
        size = planned(world, table_of(world, CENSUS, CENSUS, chance, exact=True), folder)
        means, reached = ", ".join(map(str, world.means)), power_reached(world, size, chance)
        print(
            f"| {name} | {means} | {size.aim} | {size.units_per_arm} | {world.power:.0%} | {reached:.1%} |", flush=True
        )
    print("\n| Pilot's units | Effect | True number | Pilots that give one | Their middle 80% | Range holds it |")
    for units, state_rho in ((8, False), (30, False), (8, True)):
        print_small_pilots(WORLDS["Between, people are the better baseline"], units, state_rho, folder, chance)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))

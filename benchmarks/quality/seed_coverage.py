"""How often rho's interval holds the truth when both people and training seeds are sampled."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from hcai_bench import complementarity

STUDIES = 1000
HUMAN, AI, TEAM = 700, 1000, 1100  # the true means, far from any limit that a scale might have
NOISE, CHEMISTRY = 50, 30  # the sds between episodes, and of how well one person suits one seed
RUNS = 16  # of each seed alone


class Design(NamedTuple):
    seeds: int = 3
    people: int = 18
    crossed: bool = True  # each person meets every seed, as simulated people do; live people meet one
    seed_sd: float = 100
    person_sd: float = 100
    carried: float = 0.0  # the correlation between a seed's strength alone and in a team
    failures: float = 0.0  # the share of trainings that fail, and score 500 less


DESIGNS = {
    "Everyone meets every seed": Design(),
    "... with 100 people": Design(people=100),
    "... with 10 seeds": Design(seeds=10),
    "... a seed is as good in a team as alone": Design(carried=1),
    "... seeds do not differ": Design(seed_sd=0),
    "Each person meets one seed": Design(crossed=False),
    "... with 100 people, unevenly shared": Design(crossed=False, people=100),
    "... with 10 seeds, unevenly shared": Design(crossed=False, seeds=10),
    "... and seeds do not differ": Design(crossed=False, seed_sd=0),
    "One training in five fails in teams": Design(seed_sd=30, failures=0.2),
    "... of 10 seeds": Design(seeds=10, seed_sd=30, failures=0.2),
}


def simulated_study(design: Design, rng: np.random.Generator) -> pd.DataFrame:
    """The same people play alone and in the team."""
    people, seeds = np.arange(design.people), np.arange(design.seeds)
    skill = rng.normal(0, design.person_sd, design.people)
    alone, apart = rng.normal(0, design.seed_sd, (2, design.seeds))
    together = design.carried * alone + np.sqrt(1 - design.carried**2) * apart
    together -= 500 * ((rng.random(design.seeds) < design.failures) - design.failures)
    person = people.repeat(design.seeds) if design.crossed else people
    seed, run = np.arange(len(person)) % design.seeds, seeds.repeat(RUNS)
    teams = TEAM + skill[person] + together[seed] + rng.normal(0, CHEMISTRY, len(person))
    arms = [
        {"arm": "human", "unit": people, "score": HUMAN + skill},
        {"arm": "ai", "unit": -1 - run, "seed": run, "score": AI + alone[run]},
        {"arm": "team", "unit": person, "seed": seed, "score": teams},
    ]
    table = pd.concat(map(pd.DataFrame, arms), ignore_index=True)
    return table.assign(score=table.score + rng.normal(0, NOISE, len(table)))


def coverage(design: Design, seed_column: str | None = "seed", studies: int = STUDIES) -> float:
    """With no `seed_column`, the intervals are over people and runs, as if one AI had played throughout."""
    rng, covered = np.random.default_rng(0), 0
    for _ in range(studies):
        table = simulated_study(design, rng)
        if seed_column is None:
            table["unit"] = table.unit.where(table.arm != "ai", -1 - table.index.to_numpy())
        low, high = complementarity(table, seed_column=seed_column).ci or (0, np.inf)
        covered += low <= TEAM / AI <= high
    return covered / studies


if __name__ == "__main__":
    for name, design in DESIGNS.items():
        print(f"{name}: {coverage(design):.1%}; ignoring seeds, {coverage(design, None, 200):.0%}", flush=True)

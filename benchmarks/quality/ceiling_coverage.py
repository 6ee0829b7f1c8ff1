"""How often the intervals of a team's shares of its ceiling hold the truth."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from hcai_bench.stats.ceiling import CeilingShares, ceiling_shares
from hcai_bench.stats.samples import samples_in
from hcai_bench.stats.seeds import SEED_COLUMN

STUDIES = 1000
SD = 100  # of a unit's mean, in every arm


class Design(NamedTuple):
    human: float = 2500  # the true means, far from any limit that a scale might have
    ai: float = 3000
    team: float = 3200
    ceiling: float = 3500
    people: int = 16
    runs: int = 64  # of the AI and of the ceiling, or of each of their seeds
    correlation: float = 0.6  # of a person's two scores, and of a run's
    seeds: int = 0  # of the AI, alone, in the team and as the ceiling; they differ by an sd of 50 in each
    skewed: bool = False

    def truth(self) -> dict[str, float]:
        better = max(self.human, self.ai)
        captured = (self.team - better) / (self.ceiling - better)
        return {"rho": self.ceiling / better, "share": self.team / self.ceiling, "captured": captured}


DESIGNS = {
    "The AI is the better baseline": Design(),
    "People are the better baseline": Design(human=3000, ai=2500),
    "The baselines are tied": Design(human=3000),
    "Nothing is correlated": Design(correlation=0),
    "5 people and 5 runs": Design(people=5, runs=5),
    "Skewed scores": Design(skewed=True),
    "The team is worse than the AI": Design(team=2700),
    "The team beats the ceiling": Design(human=3000, team=3700),
    "3 training seeds": Design(seeds=3),
    "The ceiling is barely above the AI": Design(team=3010, ceiling=3025),
}


def simulated_shares(design: Design, rng: np.random.Generator) -> CeilingShares:
    """The same people play alone and in the team, and the AI and the ceiling play the same games."""

    def noise(size: int) -> np.ndarray:
        return SD * (1 - rng.exponential(size=size) if design.skewed else rng.normal(size=size))

    seeds = np.arange(max(design.seeds, 1))
    skill, luck = noise(design.people), noise(design.runs * len(seeds))
    tables = {}
    for role, shared, units, seed in (
        ("human", skill, np.arange(design.people), None),
        ("team", skill.repeat(len(seeds)), np.arange(design.people).repeat(len(seeds)), np.tile(seeds, design.people)),
        *((role, luck, -1 - np.arange(len(luck)), seeds.repeat(design.runs)) for role in ("ai", "ceiling")),
    ):
        own = design.correlation**0.5 * shared + (1 - design.correlation) ** 0.5 * noise(len(shared))
        table = pd.DataFrame({"unit": units, "score": getattr(design, role) + own})
        if design.seeds and seed is not None:
            table["score"] += rng.normal(0, SD / 2, design.seeds)[seed]
            table[SEED_COLUMN], table["unit"] = seed, units if role == "team" else -1 - seed
        tables[role] = table
    samples = samples_in([*tables.values()], [role in ("ai", "ceiling") for role in tables])
    return ceiling_shares(dict(zip(tables, samples, strict=True)))


def coverage(design: Design, studies: int = STUDIES) -> dict[str, float]:
    """Of each ratio, among the studies in which it is defined. `defined` is their share, for the gain captured."""
    rng = np.random.default_rng(0)
    found = [simulated_shares(design, rng) for _ in range(studies)]
    result = {"defined": float(np.mean([one.captured is not None for one in found]))}
    for name, truth in design.truth().items():
        intervals = filter(None, (getattr(one, f"{name}_ci") for one in found))
        result[name] = float(np.mean([low <= truth <= high for low, high in intervals]))
    return result


if __name__ == "__main__":
    for title, design in DESIGNS.items():
        print(f"{title}:", ", ".join(f"{name} {share:.1%}" for name, share in coverage(design).items()), flush=True)

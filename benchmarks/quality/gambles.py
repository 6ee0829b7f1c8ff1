"""The models of gambles beside real people: python benchmarks/quality/gambles.py FOLDER

FOLDER holds technion/problems.csv.gz and choices13k/problems.csv.gz.
"""

import sys
from pathlib import Path

import pandas as pd

from hcai_bench import match
from hcai_bench.gambles.problems import read_problems
from hcai_bench.gambles.shares import by_rarity, shares_of_a

EPISODES = 2000
PARTNERS = {
    "description": ("proxy", "cpt", "expected_value"),
    "sampling": ("proxy", "natural_mean", "ibl"),
    "repeated": ("proxy", "natural_mean", "ibl"),
}


def main(folder: Path) -> None:
    file = folder / "technion/problems.csv.gz"
    real, problems = pd.read_csv(file), read_problems(file).items
    print("| Paradigm | Who | MSD | r | Rare high | Rare low | Alternation |\n|---|---|---|---|---|---|---|")
    for paradigm, partners in PARTNERS.items():
        for partner in partners:
            played = pd.DataFrame(
                match("gambles", [partner], EPISODES, seed, seats=1, paradigm=paradigm, a=one.a, b=one.b).mean()
                for seed, one in enumerate(problems)
            )
            shares, deviation = played.chose_a, ((played.chose_a - real[paradigm]) ** 2).mean()
            others = shares.corr(real[paradigm]), *by_rarity(problems, shares).values(), played.alternation.mean()
            print(f"| {paradigm} | `{partner}` | {deviation:.4f} |", *(f"{one:.2f} |" for one in others), flush=True)

    file = folder / "choices13k/problems.csv.gz"
    unseen = (1 - pd.read_csv(file).b_rate).loc[lambda shares: shares.index % 4 > 0]  # the rest were fitted
    shares = shares_of_a(read_problems(file).items, "proxy", "description", 440).chose_a[unseen.index]
    print(f"\n{len(unseen):,} problems of choices13k: MSD {((shares - unseen) ** 2).mean():.3f},", end=" ")
    print(f"r {shares.corr(unseen):.2f}, and {unseen.var():.3f} for a constant.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

"""The figures of docs/results/teaching.md: python benchmarks/quality/teaching.py WORK [methods|groups].

It trains in the folder WORK, and goes on from whatever is there. Every rater and every person is simulated.
"""

import json
import sys
import time
from dataclasses import replace
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from hcai_agents.policy.network import Policy
from hcai_agents.preferences.bradley_terry import LinearReward
from hcai_agents.training.arena import Arena
from hcai_agents.training.findings import read_findings
from hcai_agents.training.job import Job
from hcai_agents.training.train import checked_method, train
from hcai_bench import match
from hcai_envs.kitchen import KitchenOptions
from hcai_envs.objectives import as_vector
from hcai_envs.population import Population

LAYOUT, SEEDS, LABELS = "coordination_ring", (0, 1, 2), (50, 300, 1000)
METHODS = ("rlhf", "grpo", "dpo", "hypo")
CLIP_AIS = {"inside": (), "outside": ("selfplay", "mep", "heuristic")}
EPISODES, TEST_SEED = 2048, 10_000
RING = Job("kitchen", "rlhf", KitchenOptions.parse({"layout": LAYOUT}), Path())
NAMES, RLHF = RING.batch().objective_names, checked_method(RING)
TEST = Arena(RING, Population("kitchen", ["proxy"]), [0, 1])  # these simulated people are never trained beside


@cache
def better_alone() -> float:
    return max(match("kitchen", [one] * 2, EPISODES, layout=LAYOUT).score.mean() for one in ("proxy", "selfplay"))


def tried(policy: Policy) -> dict[str, float]:
    totals = TEST.totals(policy, EPISODES, TEST_SEED).mean(axis=0)
    kl = TEST.experience(policy, EPISODES // 8, TEST_SEED).mean_kl_from(RLHF.reference(RING))
    return dict(zip(NAMES, totals, strict=True)) | {"kl": kl, "rho": totals[0] / better_alone()}


def trained(job: Job) -> dict[str, float]:
    """How its partner plays, and the seconds of processor time that its training took."""
    if not (stored := job.out / "tried.json").exists():
        began = time.process_time()
        train(job, resume=True)
        seconds = time.process_time() - began
        stored.write_text(json.dumps(tried(Policy.load(job.out)) | {"seconds": seconds}))
    return json.loads(stored.read_text())


def compare_methods(work: Path) -> None:
    true_weights, before, rows = as_vector(RLHF.raters[0].weights, NAMES), tried(RLHF.reference(RING)), []
    for labels, clips, seed in product(LABELS, CLIP_AIS, SEEDS):
        asking = replace(RING, seed=seed, settings={"labels": labels, "clip_ais": CLIP_AIS[clips]})
        ratings = checked_method(asking).ratings(asking)
        for method in METHODS:
            out = work / f"{method}-{clips}-{labels}-{seed}"
            after = trained(replace(RING, method=method, out=out, seed=seed, ratings=ratings))
            change = np.array([after[name] - before[name] for name in NAMES])
            gains = {"true": change @ true_weights, "learned": change @ LinearReward.fit(ratings).weights}
            rows.append({"clips": clips, "method": method, "labels": labels, "seed": seed} | gains | after)
    table = pd.DataFrame(rows).set_index(["clips", "method", "labels", "seed"]).sort_index()
    runs = table.groupby(["clips", "method", "labels"])
    print(f"Reference: {before}. The better alone scores {better_alone():.1f}.")
    print(runs.mean().assign(least=runs.true.min(), most=runs.true.max()).round(2).to_string())
    print(table.loc["inside", "rlhf", 300].round(2).to_string())


def compare_mixes(work: Path) -> None:
    rows = []
    for seed in SEEDS:
        job = replace(RING, method="projection", out=work / f"projection-{seed}", seed=seed)
        partners = {"projection": trained(job)}
        figures = read_findings(job.out).figures
        first = max((1, 2), key=lambda k: figures[f"reward {k}"]["weights"]["useful_work"])
        specialists = [str(job.out / f"specialist-{k}") for k in (first, 3 - first)]
        for method, share in product(("mod", "soup"), (0, 0.25, 0.5, 0.75, 1)):
            settings = {"specialists": specialists, "weights": (share, 1 - share)}
            out = work / f"{method}-{share}-{seed}"
            partners[f"{method} {share}"] = trained(replace(job, method=method, out=out, settings=settings))
        distances = {name.removesuffix(" 0.5"): name for name in ("projection", "mod 0.5", "soup 0.5")}
        for method, name in distances.items():
            partners[name] |= {"distance": figures["projection"][method]["distance"]}
        rows += [{"partner": name, "seed": seed} | own for name, own in partners.items()]
    table = pd.DataFrame(rows)
    print(table.drop(columns="seed").groupby("partner").mean().round(3).to_string())
    print(table.dropna().pivot(index="partner", columns="seed", values="distance").round(3).to_string())


if __name__ == "__main__":
    parts = {"methods": compare_methods, "groups": compare_mixes}
    for part in sys.argv[2:] or parts:
        parts[part](Path(sys.argv[1]))

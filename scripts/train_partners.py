"""Rebuild the shipped trained partners: all of them, or those whose `task/name` matches a pattern.

    python scripts/train_partners.py WORK_FOLDER ["kitchen/selfplay-*" ...]

Checkpoints stay in WORK_FOLDER, so an interrupted run goes on where it was. Each run uses one core.
The kitchen's clones do not come out byte for byte as shipped.
"""

import argparse
import json
import time
from collections.abc import Iterator
from dataclasses import replace
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from hcai_agents.cyber.training import ANY_HORIZON
from hcai_agents.kitchen.biased import BIASES, EVALUATION_PARTNERS, label_of
from hcai_agents.kitchen.training import even_pairs, odd_pairs
from hcai_agents.policy.network import Policy
from hcai_agents.training.best_scores import BEST_SCORES, game_key, train_best_scores
from hcai_agents.training.job import Job, kept_at
from hcai_agents.training.methods.best_response import HALF_TRAINED
from hcai_agents.training.methods.clone import Clone
from hcai_agents.training.train import train
from hcai_bench import match
from hcai_envs.kitchen import CLASSIC_LAYOUTS, KitchenOptions
from hcai_envs.registry import find_task, shipped_folder

# Biased cooks start from nothing, so that they share no habits with the cooks whom they are to test.
BIASED = {
    "general": True,
    "start": None,
    "steps": 4_000_000,
    "games_at_once": 16,
    "net_arch": (64, 64),
    "batch_size": 2048,
}
# Both cooks can work alone here, so little exploring is needed. These settings gain a soup over the recipe's.
SELFPLAY = {
    "asymmetric_advantages": {
        "steps": 9_000_000,
        "observation": "features",
        "n_envs": 256,
        "n_steps": 64,
        "n_epochs": 3,
        "shared_layers": False,
        "ent_coef": 0.02,
        "final_ent_coef": 0.002,
        "shaping_until": 0.6,
        "team_shaping": False,
        "bootstrap_at_horizon": True,
    }
}
SPECIALIST = {"method": "selfplay", "start": "selfplay", "steps": 8_000_000, "learning_rate": 1e-3, **ANY_HORIZON}
# The games of the study who-knows-what. One cook of each method is trained in full, and the others go on from it.
TWO_SOUPS = {"layout": "two_soups", "orders": "changing", "signals": 2}
READING = {"seat": 1, "selfplay_seeds": 0, "simulated_people": ["training_proxy", "training_proxy:signal_lapses=1"]}
FURTHER = {"steps": 1_000_000, "learning_rate": 3e-4, "ent_coef": 0.01, "shaping": 0}
# A guess earns noise, which makes a cook slower unless it learns gently.
GUESSING = {"learning_rate": 5e-5, "ent_coef": 0, "training_options": {}}
RIVALS = ("selfplay", "selfplay:general=true", "e3t", "mep", "human_aware", "human_aware:general=true", "heuristic")
# Defenders for each of the AI's `misses` in the study `who-knows-what`. Each pair goes on from the one before it.
MISSES = (0, 0.25, 0.5, 0.75, 1)
BESIDE_PROXY = {"seat": 1, "simulated_people": ["proxy"], "scripted_partners": [], "selfplay_seeds": 0}
BEST_RESPONSES = {"steps": 800_000, "ent_coef": 0.01, "shaping": 0, "training_options": {}}


def jobs_in(work: Path) -> Iterator[Job]:
    """A partner comes after those that it starts from."""

    def job(task: str, name: str, options: dict[str, Any], seed: int = 0, **settings: Any) -> Job:
        method = settings.pop("method", name.partition("-")[0])
        return Job(task, method, find_task(task).options_type.parse(options), work / task / name, seed, settings)

    yield job("kitchen", "selfplay-general", {}, general=True)
    yield job("kitchen", "human_aware-general", {}, general=True)
    for layout in CLASSIC_LAYOUTS:
        for method in ("clone", "human_aware", "mep", "e3t"):
            yield job("kitchen", f"{method}-{layout}", {"layout": layout})
        for seed, suffix in enumerate(("", "-1", "-2")):
            yield job("kitchen", f"selfplay-{layout}{suffix}", {"layout": layout}, seed, **SELFPLAY.get(layout, {}))
    for method, told, settings, further in (
        ("selfplay", False, {}, FURTHER | GUESSING),
        ("human_aware", [True, False], READING, FURTHER),
    ):
        first = None
        for percent in (0, 25, 50, 75, 100) if method == "selfplay" else (100, 75, 50, 25, 0):
            options = TWO_SOUPS | {"told": told, "private_orders": percent / 100}
            going_on = {"start": str(first.out), **further} if first else {}
            yield (one := job("kitchen", f"{method}-two_soups-{percent}", options, **settings | going_on))
            first = first or one
    for bias, rewards in BIASES.items():
        event_rewards = {"spoil": -10.0} | rewards
        yield job("kitchen", f"biased-{bias}", {}, method="best_response", event_rewards=event_rewards, **BIASED)
    yield job("cage2", "selfplay-cage2", {}, general=True)
    for attacker in ("beeline", "meander"):
        yield job("cage2", f"specialist-{attacker}", {"attacker": attacker, "horizon": 50}, **SPECIALIST)
    yield job("cyber", "selfplay-alone-hidden", {"seats": 1, "show_privileged": False})
    for task, team in (("cyber", {"approval": False}), ("stopping", {})):
        yield job(task, "selfplay-team", team)
        yield job(task, "selfplay-alone", {"seats": 1})
        yield job(task, "human_aware-team", team)
    start = shipped_folder("cyber") / "selfplay-team"
    for misses in MISSES:
        label, pair = f"misses{100 * misses:03.0f}", {"misses": misses, "flags": True, "approval": False}
        yield job("cyber", f"selfplay-{label}", pair, start=str(start))
        start = start.with_name(f"selfplay-{label}")
        team = {"misses": [0, misses], "flags": True, "approval": True}
        yield job("cyber", f"human_aware-{label}", team, start=str(start), steps=2_000_000, **BESIDE_PROXY)


def clone(job: Job, jobs: list[Job], people: str) -> Path:
    """One training imitates half of the pairs in all five kitchens. Returns the folder for this job's."""
    folder = job.out.parents[1] / people
    kitchens = [one for one in jobs if one.method == "clone"]
    if not all((folder / one.out.name).exists() for one in kitchens):
        policies, _ = Clone.for_job(kitchens[0]).fit({"odd": odd_pairs, "even": even_pairs}[people](), kitchens)
        for one, policy in zip(kitchens, policies, strict=True):
            policy.save(folder / one.out.name)
    return folder / f"clone-{job.options.layout.name}"


def rebuild(job: Job, jobs: list[Job]) -> list[float]:
    """Train one partner, ship it, and return its scores along the way."""
    shipped = shipped_folder(job.task)
    if job.method == "clone":
        Policy.load(clone(job, jobs, "odd")).save(shipped / job.out.name)
        return []
    if (job.task, job.method) == ("kitchen", "human_aware") and not job.settings:  # of a classic layout
        job = replace(job, settings={"clone": clone(job, jobs, "even")})
    curve = train(job, resume=True)
    Policy.load(job.out).save(shipped / job.out.name)
    if job.method == "best_response":
        Policy.load(kept_at(job, HALF_TRAINED)).save(shipped / label_of(job.out.name.removeprefix("biased-"), True))
    return [score for _, score in curve]


def rebuild_best_scores(layout: str, work: Path) -> list[float]:
    """A best response is only as good as its short training, so a shipped cook's score stands where it is higher."""
    options, path = KitchenOptions(layout=layout), shipped_folder("kitchen") / BEST_SCORES
    scores = train_best_scores(
        "kitchen", options, EVALUATION_PARTNERS, work / "best-responses" / layout, BEST_RESPONSES
    )
    for rival in RIVALS:
        for partner, by_seat in scores.items():
            for seat, team in enumerate(([rival, partner], [partner, rival])):
                by_seat[seat] = max(by_seat[seat], match("kitchen", team, 100, 2020, layout=layout).score.mean())
    stored = json.loads(path.read_text()) if path.exists() else {}
    rounded = {partner: [round(score, 1) for score in by_seat] for partner, by_seat in scores.items()}
    path.write_text(json.dumps(stored | {game_key(options): rounded}, sort_keys=True) + "\n")
    return [score for by_seat in scores.values() for score in by_seat]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work", type=Path)
    parser.add_argument("patterns", nargs="*", default=["*"])
    arguments = parser.parse_args()
    jobs = list(jobs_in(arguments.work))
    steps = {f"{job.task}/{job.out.name}": (rebuild, job, jobs) for job in jobs}
    steps |= {f"kitchen/best-scores-{one}": (rebuild_best_scores, one, arguments.work) for one in CLASSIC_LAYOUTS}
    for name, (step, *inputs) in steps.items():
        if any(fnmatch(name, pattern) for pattern in arguments.patterns):
            began, scores = time.process_time(), step(*inputs)
            print(f"{name}: {time.process_time() - began:.0f} s;", *(f"{score:.4g}" for score in scores), flush=True)


if __name__ == "__main__":
    main()

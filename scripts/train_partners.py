"""Rebuild the shipped trained partners: all of them, or those whose `task/name` matches a pattern.

    python scripts/train_partners.py WORK_FOLDER ["kitchen/selfplay-*" ...]

Checkpoints stay in WORK_FOLDER, so an interrupted run goes on where it was. Each run uses one core.
The kitchen's clones, and so its `human_aware` cooks, do not come out byte for byte as shipped.
"""

import argparse
import time
from dataclasses import replace
from fnmatch import fnmatch
from pathlib import Path

from hcai_agents.kitchen.training import even_pairs, odd_pairs
from hcai_agents.policy.network import Policy
from hcai_agents.training.job import Job
from hcai_agents.training.methods.clone import Clone
from hcai_agents.training.train import train
from hcai_envs.kitchen import CLASSIC_LAYOUTS
from hcai_envs.registry import find_task, shipped_folder

PARTNERS = [  # task, method, label, options
    *(
        ("kitchen", method, layout, {"layout": layout})
        for method in ("clone", "selfplay", "human_aware")
        for layout in CLASSIC_LAYOUTS
    ),
    ("cage2", "selfplay", "cage2", {"attacker": "either"}),
    ("cyber", "selfplay", "team", {"approval": False}),
    ("cyber", "selfplay", "alone", {"seats": 1}),
    ("cyber", "human_aware", "team", {"approval": False}),
    ("stopping", "selfplay", "team", {}),
    ("stopping", "selfplay", "alone", {"seats": 1}),
    ("stopping", "human_aware", "team", {}),
]


def clone(job: Job, jobs: list[Job], people: str) -> Path:
    """One training imitates half of the pairs in all five kitchens. Returns the folder for this job's."""
    folder = job.out.parents[1] / people
    kitchens = [one for one in jobs if one.method == "clone"]
    if not all((folder / one.out.name).exists() for one in kitchens):
        policies, _ = Clone.for_job(kitchens[0]).fit({"odd": odd_pairs, "even": even_pairs}[people](), kitchens)
        for one, policy in zip(kitchens, policies, strict=True):
            policy.save(folder / one.out.name)
    return folder / f"clone-{job.options.layout.name}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work", type=Path)
    parser.add_argument("patterns", nargs="*", default=["*"])
    arguments = parser.parse_args()
    jobs = [
        Job(task, method, find_task(task).options_type.parse(options), arguments.work / task / f"{method}-{label}")
        for task, method, label, options in PARTNERS
    ]
    for job in jobs:
        name, began = f"{job.task}/{job.out.name}", time.process_time()
        if not any(fnmatch(name, pattern) for pattern in arguments.patterns):
            continue
        if job.method == "clone":
            folder, curve = clone(job, jobs, "odd"), []
        else:
            beside_clones = (job.task, job.method) == ("kitchen", "human_aware")
            settings = {"clone": clone(job, jobs, "even")} if beside_clones else {}
            folder, curve = job.out, train(replace(job, settings=settings), resume=True)
        Policy.load(folder).save(shipped_folder(job.task) / job.out.name)
        print(f"{name}: {time.process_time() - began:.0f} s;", *(f"{score:.4g}" for _, score in curve), flush=True)


if __name__ == "__main__":
    main()

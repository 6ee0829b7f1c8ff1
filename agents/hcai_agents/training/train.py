"""The three ways to train a partner."""

import hashlib
import json
from dataclasses import replace
from typing import Any

from hcai_agents.policy.network import ABOUT, Policy
from hcai_agents.policy.partner import TrainedPartner
from hcai_agents.training.job import Curve, Job
from hcai_agents.training.methods.clone import clone_people
from hcai_agents.training.population import Population
from hcai_agents.training.ppo import train_ppo
from hcai_envs import InputError
from hcai_envs.files import write_atomically
from hcai_envs.progress import Progress, silently

MARKER = "training.json"
SKILL_LEVELS = (0.15, 0.4, 1.0)  # shares of self-play training, as in Fictitious Co-Play (Strouse et al. 2021)
PEOPLES_SHARE = 0.7  # of episodes played beside clones and scripted partners


def train(job: Job, progress: Progress = silently, resume: bool = False) -> Curve:
    """Write the partner into `job.out`, which must be new unless `resume` continues this very job."""
    if job.method == "clone" and not (job.records or job.recipe.people_to_imitate):
        raise InputError(f"No recorded people ship for {job.task}. Give your own with --records.")
    if job.method == "selfplay" and job.records:
        raise InputError("selfplay learns from no records. Leave --records out, or use --method clone.")
    if job.method == "human_aware" and job.batch().seats == 1:
        raise InputError("This game has one seat, so there is no partner to adapt to. Use --method selfplay.")
    _claim(job, resume)
    return {"selfplay": train_ppo, "clone": _clone, "human_aware": _human_aware}[job.method](job, progress)


def _claim(job: Job, resume: bool) -> None:
    records = hashlib.sha256(b"".join(episode.actions.tobytes() for episode in job.records)).hexdigest()
    about = job.about().model_dump(mode="json", exclude={"command"})
    marker = json.dumps({"about": about, "steps": job.steps, "records": records}).encode()
    if job.out.is_file() or (job.out.is_dir() and any(job.out.iterdir())):
        if not ((job.out / MARKER).is_file() and (job.out / MARKER).read_bytes() == marker):
            raise InputError(f"{job.out} exists and is not from this training. Choose another --out.")
        if not resume:
            raise InputError(f"{job.out} holds this training already. Add --resume to go on, or choose another --out.")
    job.out.mkdir(parents=True, exist_ok=True)
    write_atomically(job.out / MARKER, marker)


def _clone(job: Job, progress: Progress) -> Curve:
    """It is saved once it imitates, and again as it is tuned. Resuming starts it over, to the same end."""
    shipped = job.recipe.people_to_imitate
    episodes = list(job.records) or (shipped() if shipped else [])
    return clone_people(episodes, [job], progress, lambda policies: policies[0].save(job.out))[1]


def _human_aware(job: Job, progress: Progress) -> Curve:
    """A best response to a population, which is kept in `job.out` so that a resumed run finds it."""
    recipe, home = job.recipe, job.out / "population"
    people: dict[str, Any] = {name: name for name in recipe.scripted_partners}
    records = job.records or tuple(recipe.people_to_train_with() if recipe.people_to_train_with else ())
    scale = (job.steps or recipe.steps) / recipe.steps
    if records:
        if not job.clone and not (home / "clone" / ABOUT).exists():
            steps = job.steps if scale < 0.1 else None
            cloning = replace(job, method="clone", out=home / "clone", steps=steps, records=records)
            clone_people(records, [cloning], progress)[0][0].save(cloning.out)
        clone = Policy.load(job.clone or home / "clone")
        people[f"clones of {', '.join(clone.about.people)}"] = TrainedPartner(clone)
    agents = {}
    for number in range(recipe.selfplay_seeds):
        seed, steps = job.seed + 1000 + number, max(1, round(recipe.selfplay_steps * min(scale, 1)))
        member = Job(job.task, "selfplay", job.options, home / f"selfplay-{seed}", seed % 2**63, steps)
        train_ppo(member, progress, keep=SKILL_LEVELS)
        for folder in sorted(member.out.glob("at-*")):
            agents[f"{member.out.name} {folder.name}%"] = TrainedPartner(Policy.load(folder))
    shares = [PEOPLES_SHARE / len(people) for _ in people] + [(1 - PEOPLES_SHARE) / len(agents) for _ in agents]
    members = people | agents
    return train_ppo(job, progress, Population(list(members.values()), shares), trained_with=list(members))

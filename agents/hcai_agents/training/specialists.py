"""Specialists: partners that were taught different rewards from one reference."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hcai_agents.policy.network import About, Policy
from hcai_agents.policy.partner import network_in
from hcai_agents.training.job import Job
from hcai_agents.training.method import Method
from hcai_envs import InputError
from hcai_envs.validation import error_context


def load_specialists(job: Job, folders: Sequence[str]) -> list[Policy]:
    """It refuses any that cannot be mixed."""
    if len(folders) < 2:
        raise InputError("Name two or more partners from --method rlhf, as in --setting specialists=fast,polite.")
    specialists = []
    for folder in folders:
        with error_context(f"specialists: {folder}"):
            about = Policy.load(Path(folder)).about
            if about.taught is None:
                raise InputError("It was not taught from a reference, or not to the end. Train it with --method rlhf.")
            specialists.append(network_in(job.task, job.options, folder, about.seat or 0))
    for folder, other in zip(folders[1:], specialists[1:], strict=True):
        for difference, value in _must_be_shared(specialists[0].about).items():
            if _must_be_shared(other.about)[difference] != value:
                raise InputError(
                    f"The specialists {folders[0]} and {folder} have different {difference}, so they cannot be mixed. "
                    "Train them with the same settings but for the reward."
                )
    return specialists


def _must_be_shared(about: About) -> dict[str, Any]:
    assert about.taught
    shared = {"references": about.taught.reference, "values of kl_coef": about.taught.kl_coef, "seats": about.seat}
    return shared | {"forbidden actions": about.forbidden}


def about_mixed(method: Method, job: Job, specialists: Sequence[Policy]) -> About:
    """A mix has met everyone whom its specialists met, and has their caveats."""
    abouts = [one.about for one in specialists]
    facts = {name: getattr(abouts[0], name) for name in ("observation", "features", "actions", "seat", "forbidden")}
    for field in ("trained_with", "trained_on"):
        facts[field] = tuple(dict.fromkeys(name for about in abouts for name in getattr(about, field)))
    caveats = [about.caveat for about in abouts]
    if limited := sorted({name for about in abouts if about.taught for name in about.taught.limited}):
        caveats.append(f"The {job.method} partner does not keep its specialists' limits on {', '.join(limited)}.")
    caveat = " ".join(dict.fromkeys(filter(None, caveats)))
    return Method.about(method, job, **facts, caveat=caveat, steps=sum(about.steps for about in abouts))

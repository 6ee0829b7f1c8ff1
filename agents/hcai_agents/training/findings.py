"""What a training found, besides its partner: the file `findings.json`, whose remarks `hcai train` prints."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field

from hcai_agents.policy.network import Policy, read_about
from hcai_agents.training.job import Job
from hcai_envs.files import read_text, write_atomically
from hcai_envs.validation import Settings, error_context

FINDINGS = "findings.json"
LARGEST_FINDINGS = 16_000_000  # bytes


class Findings(Settings):
    """Each dictionary has an entry for each topic, such as `limits`.

    Attributes:
        remarks: Sentences for the user.
        figures: The numbers behind them.
    """

    remarks: dict[str, tuple[str, ...]] = Field(default={})
    figures: dict[str, Any] = Field(default={})


def read_findings(folder: Path) -> Findings:
    """What a training found. Most methods find nothing.

    Args:
        folder: The partner's.
    """
    if not (folder / FINDINGS).exists():
        return Findings()
    with error_context(folder / FINDINGS):
        return Findings.model_validate_json(read_text(folder / FINDINGS, LARGEST_FINDINGS))


def add_findings(job: Job, topic: str, remarks: list[str], figures: Any = None) -> None:
    """Store what was found on a topic, in place of what a run that was resumed had stored.

    Args:
        job: What is being trained.
        topic: A key for both.
        remarks: Sentences for the user.
        figures: Anything that JSON can hold.
    """
    found = read_findings(job.out)
    content = {"remarks": found.remarks | {topic: remarks}, "figures": found.figures | {topic: figures}}
    write_atomically(job.out / FINDINGS, json.dumps(content, indent=1).encode())


def amend_partner(job: Job, **facts: Any) -> None:
    """Change what the saved partner's file says of it.

    Args:
        job: What has been trained.
        **facts: Fields of `About`.
    """
    policy = Policy.load(job.out)
    replace(policy, about=policy.about.model_copy(update=facts)).save(job.out)


def add_caveat(job: Job, sentence: str) -> None:
    """Add to what is printed beside the saved partner's results, unless it is there already.

    Args:
        job: What has been trained.
        sentence: The caveat.
    """
    if sentence not in (caveat := read_about(job.out).caveat):
        amend_partner(job, caveat=f"{caveat} {sentence}".strip())


def unseen_seed(job: Job) -> int:
    """The seed of games that no part of the training plays."""
    return int(np.random.SeedSequence(job.seed, spawn_key=(1,)).generate_state(1, np.uint64)[0])

"""Running a job, in a folder that holds no other."""

import hashlib
import json
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from hcai_agents.policy.names import partners_named
from hcai_agents.policy.network import WEIGHTS, parse_about
from hcai_agents.training.findings import FINDINGS
from hcai_agents.training.job import Curve, Job
from hcai_agents.training.method import Method, as_text, find_method
from hcai_envs import InputError
from hcai_envs.files import read_text, write_atomically
from hcai_envs.progress import Progress, silently
from hcai_envs.registry import is_path
from hcai_envs.validation import Settings, error_context

MARKER = "training.json"
LARGEST_MARKER = 256_000_000  # bytes


class TrainingMarker(Settings):
    """What `training.json` says of the training that a folder holds."""

    version: Literal[1, 2] = 1
    about: dict[str, Any]
    records: str  # a hash of the records, and of the partners that settings name
    settings: dict[str, Any] = {}  # noqa: RUF012 (pydantic copies it)
    steps: int | None = None  # version 1 has this in place of the settings, since no other could be changed


def checked_method(job: Job) -> Method:
    """The job's method with its settings, if it can do the job. Otherwise it raises `InputError`.

    Args:
        job: What is to be trained.
    """
    method = find_method(job.method).for_job(job)
    method.check(job)
    return method


def parent_folders(job: Job, method: Method) -> list[Path]:
    """The folders of the saved partners and fits that it is made from, and of any training that holds one of them.

    Args:
        job: What is to be trained.
        method: Its settings.
    """
    folders = []
    for partner in partners_named(method):
        wrapped = [setting.partition("=")[2] for setting in partner.split(":")[1:]]  # as in advice_taker:person=fits
        for path in (Path(name).resolve() for name in (partner, *wrapped) if is_path(job.task, name)):
            folders += [path.parent if path.is_file() else path]
            folders += [folder for folder in path.parents if (folder / MARKER).exists()]
    return folders


def train(job: Job, progress: Progress = silently, resume: bool = False) -> Curve:
    """Train a partner, as `hcai train` does, and return its learning curve.

    Args:
        job: What to train. Its folder must be new or empty, unless `resume` continues this very job.
        progress: To be told how far the training has come.
        resume: Whether to go on from a checkpoint in the folder.
    """
    method = checked_method(job)
    marker, existed = _marker(job, method), job.out.exists()
    if job.out.is_file() or (job.out.is_dir() and any(job.out.iterdir())):
        _require_same_training(job, method, marker)
        if not resume:
            raise InputError(f"{job.out} holds this training already. Add --resume to go on, or choose another --out.")
    else:
        job.out.mkdir(parents=True, exist_ok=True)
        write_atomically(job.out / MARKER, marker.model_dump_json(exclude={"steps"}).encode())
    try:
        return method.train(job, progress)
    except InputError:
        if {path.name for path in job.out.iterdir()} <= {MARKER, FINDINGS}:  # nothing was learned, so free the folder
            for name in (MARKER, FINDINGS):
                (job.out / name).unlink(missing_ok=True)
            if not existed:
                job.out.rmdir()
        raise


def _marker(job: Job, method: Method) -> TrainingMarker:
    sources = hashlib.sha256(b"".join(episode.actions.tobytes() for episode in job.records))
    if job.ratings is not None:
        sources.update(job.ratings.counts.tobytes() + job.ratings.preference.tobytes())
    for _, value in method:
        if isinstance(value, Path) and (value / WEIGHTS).is_file():
            sources.update((value / WEIGHTS).read_bytes())
    for policy in method.sources(job):
        sources.update(b"".join(weight.tobytes() for weight in policy.weights))
    about = method.about(job).model_dump(mode="json", exclude={"command"})
    return TrainingMarker(version=2, about=about, records=sources.hexdigest(), settings=method.model_dump(mode="json"))


def _require_same_training(job: Job, method: Method, marker: TrainingMarker) -> None:
    foreign = InputError(f"{job.out} exists and is not from this training. Choose another --out.")
    try:
        with error_context(MARKER):
            stored = TrainingMarker.model_validate(json.loads(read_text(job.out / MARKER, LARGEST_MARKER)))
    except (InputError, ValueError, RecursionError):
        raise foreign from None
    if any(stored.about.get(key) != marker.about[key] for key in ("task", "method")):
        raise foreign
    # A setting that the folder does not list is one that was added since, so it had its default.
    unlisted = method.for_job(replace(job, settings={} if stored.steps is None else {"steps": stored.steps}))
    before = unlisted.model_dump(mode="json") | stored.settings
    for name, value in marker.settings.items():
        if before[name] != value:
            raise InputError(
                f"{job.out} was trained with {name}={as_text(before[name])}, not {as_text(value)}. "
                "Resume it with the same settings, or choose another --out."
            )
    with error_context(job.out / MARKER):
        earlier, asked = (parse_about(one.about | {"command": ""}) for one in (stored, marker))
    if (earlier, stored.records) != (asked, marker.records):
        raise foreign

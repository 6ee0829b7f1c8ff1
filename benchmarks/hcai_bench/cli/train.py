from pathlib import Path
from typing import Annotated

import typer

from hcai_bench.cli.common import Assignments, Seed, Task, interruptible, parse_assignments, progress_bar
from hcai_envs.errors import unknown
from hcai_envs.files import write_atomically
from hcai_envs.registry import find_task
from hcai_envs.seeding import LARGEST_SEED
from hcai_envs.validation import whole_number

METHODS = ("selfplay", "clone", "human_aware")


def train(
    task: Task,
    out: Annotated[Path, typer.Option(help="A new folder for the partner. Its path then names the partner.")],
    method: Annotated[str, typer.Option(help=", ".join(METHODS))] = "selfplay",
    assignments: Assignments = None,
    seed: Seed = 0,
    steps: Annotated[int | None, typer.Option(help="Steps to learn from. By default, what suits the game.")] = None,
    records: Annotated[
        list[str] | None, typer.Option(help="People to clone: a record or a folder. May be repeated.")
    ] = None,
    study: Annotated[str | None, typer.Option(help="A study file, whose exclusions replace the records'.")] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on from the checkpoint in --out.")] = False,
) -> None:
    """Train a partner."""
    from hcai_agents.policy.loading import require_training_extra

    if method not in METHODS:
        raise unknown("method", method, METHODS)
    options = find_task(task).options_type.parse(parse_assignments(assignments))
    whole_number("--seed", seed, 0, LARGEST_SEED)
    whole_number("--steps", 1 if steps is None else steps, 1)
    require_training_extra()

    from hcai_agents.training import train as methods
    from hcai_agents.training.job import Job
    from hcai_bench.report.plots import training_curve
    from hcai_bench.study.participants.outputs import register_output
    from hcai_bench.study.participants.reader import RecordReader, protocol_of

    reader = RecordReader(Path(), protocol_of(study))
    episodes = reader.episodes(records or [], task)
    for remark in reader.remarks():
        print(remark)
    if not any(out.glob("*")):  # any other folder is refused below, or was listed when its training began
        register_output(out, "partner", reader.sources())
    with (
        interruptible(f"What was learned by the last checkpoint is in {out}: add --resume to go on."),
        progress_bar() as progress,
    ):
        curve = methods.train(Job(task, method, options, out, seed, steps, tuple(episodes)), progress, resume)
    write_atomically(out / "curve.svg", training_curve(curve, f"{method} on {task}"))
    print(f"Trained {out}." + "".join(f" It scores {score:.4g}, after {done:,} steps." for done, score in curve[-1:]))
    print(f"Learning curve: {out / 'curve.svg'}")

from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

import typer

from hcai_bench.cli.common import (
    Assignments,
    Decimal,
    Seed,
    Sheets,
    Task,
    interruptible,
    parse_assignments,
    progress_bar,
)
from hcai_envs.errors import InputError, quote
from hcai_envs.files import write_atomically
from hcai_envs.registry import find_task
from hcai_envs.seeding import LARGEST_SEED
from hcai_envs.validation import whole_number


def train(
    task: Task,
    out: Annotated[Path, typer.Option(help="A new folder for the partner. Its path then names the partner.")],
    method: Annotated[str, typer.Option(help="A training method's name; see `hcai list`.")] = "selfplay",
    assignments: Assignments = None,
    settings: Annotated[
        list[str] | None,
        typer.Option("--setting", metavar="KEY=VALUE", help="A setting of the method, such as gamma. May be repeated."),
    ] = None,
    seed: Seed = 0,
    steps: Annotated[int | None, typer.Option(help="Steps to learn from: short for --setting steps=N.")] = None,
    start: Annotated[
        str | None,
        typer.Option(help="A trained partner to go on from, such as selfplay."),
    ] = None,
    records: Annotated[
        list[str] | None, typer.Option(help="People to clone: a record or a folder. May be repeated.")
    ] = None,
    study: Annotated[str | None, typer.Option(help="A study file, whose exclusions replace the records'.")] = None,
    ratings: Annotated[
        list[Path] | None,
        typer.Option(help="Ratings to learn from: a folder or record of `hcai rate`, or a table. May be repeated."),
    ] = None,
    sheets: Sheets = None,
    decimal: Decimal = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on from the checkpoint in --out.")] = False,
) -> None:
    """Train a partner."""
    from hcai_agents.policy.loading import require_training_extra
    from hcai_agents.training import train as training
    from hcai_agents.training.findings import read_findings
    from hcai_agents.training.job import Job
    from hcai_agents.training.method import find_method
    from hcai_bench.study.roles import RoleOptions

    options_type, method_type = find_task(task).options_type, find_method(method)
    options, given = parse_assignments(assignments), _parse_settings(settings or [], steps=steps, start=start)
    if misplaced := options.keys() & (method_type.model_fields.keys() - options_type.model_fields.keys()):
        raise InputError(f"{min(misplaced)} is a setting of {method}, not an option of {task}. Give it with --setting.")
    if misplaced := given.keys() & (options_type.model_fields.keys() - method_type.model_fields.keys()):
        raise InputError(f"{min(misplaced)} is an option of {task}, not a setting of {method}. Give it with --set.")
    by_role = RoleOptions(options_type, options)
    game = by_role.ai
    if by_role.person != game and method_type.beside_partners:
        seats = find_task(task).create(game, 1).seats
        if "seat" in method_type.model_fields:
            given.setdefault("seat", seats - 1)
        learner = whole_number("seat", given.get("seat", seats - 1), 0, seats - 1)
        game = by_role.seated(set(range(seats)) - {learner}, seats)
    job = Job(task, method, game, out, whole_number("--seed", seed, 0, LARGEST_SEED), given)
    require_training_extra()

    from hcai_bench.data.ratings.reading import gather_ratings
    from hcai_bench.report.plots import training_curve
    from hcai_bench.study.participants.outputs import register_output
    from hcai_bench.study.participants.reader import RecordReader, protocol_of

    reader = RecordReader(Path(), protocol_of(study))
    job = replace(job, records=tuple(reader.episodes(records or [], task, method_type.takes_corrections)))
    rated = gather_ratings(ratings, task, sheets or (), decimal) if ratings else None
    job = replace(job, ratings=rated.comparisons if rated else None)
    parents = training.parent_folders(job, training.checked_method(job))
    for remark in (*reader.remarks(), *(rated.remarks if rated else ())):
        print(remark)
    if not any(out.glob("*")):  # any other folder is refused below, or was listed when its training began
        register_output(out, "partner", (*reader.sources(), *(rated.sources if rated else ())), parents=parents)
    with (
        interruptible(f"What was learned by the last checkpoint is in {out}: add --resume to go on."),
        progress_bar() as progress,
    ):
        curve = training.train(job, progress, resume)
    print(f"Trained {out}." + "".join(f" It scores {score:.4g}, after {done:,} steps." for done, score in curve[-1:]))
    for remark in chain.from_iterable(read_findings(out).remarks.values()):
        print(remark)
    if curve:
        write_atomically(out / "curve.svg", training_curve(curve, f"{method} on {task}"))
        print(f"Learning curve: {out / 'curve.svg'}")


def _parse_settings(assignments: list[str], **flags: Any) -> dict[str, Any]:
    for assignment in assignments:
        if "=" not in assignment:
            raise InputError(f"--setting takes KEY=VALUE, such as gamma=0.99; got {quote(assignment)}.")
    settings = parse_assignments(assignments)
    for name, value in flags.items():
        if value is not None and settings.setdefault(name, value) != value:
            raise InputError(f"--{name} and --setting {name} differ. Give only one of them.")
    return settings

import inspect
import json
from typing import Annotated, Any

import typer
from rich.table import Table
from rich.text import Text

from hcai_bench.cli.common import console, table
from hcai_bench.data.sets import data_set_names
from hcai_bench.study.file import shipped_studies
from hcai_envs.errors import unknown
from hcai_envs.registry import find_task, method_entries, partner_entries, shipped_records, task_names


def list_names(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="A task or a method, to show in full.")] = None,
) -> None:
    """Name the tasks, training methods, studies and data sets, or show all about one task or method."""
    if name is None:
        _show_all()
    elif name in task_names():
        _show_task(name)
    elif name in method_entries():
        _show_method(name)
    else:
        from hcai_agents.training.method import methods_described_by

        raise methods_described_by(name) or unknown("task or method", name, [*task_names(), *method_entries()])


def _show_all() -> None:
    screen = console()
    tasks = table("Task", "The game, and its partners")
    for name in task_names():
        tasks.add_row(name, Text.assemble(_summary(find_task(name)), "\n", (", ".join(partner_entries(name)), "dim")))
    screen.print(tasks, "")
    screen.print(f"Training methods: {', '.join(method_entries())}")
    screen.print(f"Studies: {', '.join(shipped_studies())}")
    screen.print(f"Records: {', '.join(shipped_records())}")
    screen.print(f"Data sets: {', '.join(data_set_names())} (see `hcai data`)")
    screen.print("\n`hcai list NAME` explains a task's options and partners, or a method's settings.")


def _show_task(name: str) -> None:
    from hcai_agents.models.listing import COLUMNS, model_rows

    screen, task = console(), find_task(name)
    screen.print(f"{name}: {_summary(task)}\n", style="bold")
    options = table("Option", "Default", "Meaning")
    for key, field in task.options_type.model_fields.items():
        options.add_row(key, json.dumps(field.default, default=str).strip('"'), field.description)
    screen.print(options, "")
    for key, values in task.options_type.named_values().items():
        screen.print(f"Shipped for {key}: {', '.join(values)}\n")
    partners = {key: _summary(entry.load()) for key, entry in partner_entries(name).items()}
    models = table(*COLUMNS)
    for row in model_rows(name):
        models.add_row(*row)
    objectives = _filled(("Objective", "What it counts"), task.objective_meanings)
    for one in (_filled(("Partner", "What it is"), partners), objectives, models):
        if one.rows:
            screen.print(one, "")


def _show_method(name: str) -> None:
    from hcai_agents.training.method import as_text, find_method
    from hcai_agents.training.recipe import recipe_for

    screen, method = console(), find_method(name)
    screen.print(f"{name}: {_summary(method)}\n", style="bold")
    settings, defaults = table("Setting", "Default", "Meaning"), table("Task", "The defaults that it changes")
    for key, field in method.model_fields.items():
        settings.add_row(key, as_text(field.get_default(call_default_factory=True)), field.description)
    for task in task_names():
        if changed := method.task_defaults(recipe_for(task, find_task(task).options_type())):
            defaults.add_row(task, " ".join(f"{setting}={as_text(value)}" for setting, value in changed.items()))
    for one in (settings, defaults):
        if one.rows:
            screen.print(one, "")


def _filled(columns: tuple[str, str], rows: Any) -> Table:
    filled = table(*columns)
    for row in rows.items():
        filled.add_row(*row)
    return filled


def _summary(thing: object) -> str:
    return (inspect.getdoc(thing) or "").partition("\n")[0]

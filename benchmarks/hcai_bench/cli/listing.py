import inspect
import json
from typing import Annotated

import typer

from hcai_bench.cli.common import console, table
from hcai_bench.data.sets import data_set_names
from hcai_bench.study.file import shipped_studies
from hcai_envs.registry import find_task, method_entries, partner_entries, shipped_records, task_names


def list_names(
    only: Annotated[str | None, typer.Argument(metavar="[TASK]", help="Show only this task.")] = None,
) -> None:
    """Show the tasks with their options and partners, the training methods with their settings, and the studies."""
    from hcai_agents.models.listing import COLUMNS, model_rows
    from hcai_agents.training.method import as_text, find_method
    from hcai_agents.training.recipe import recipe_for

    screen, methods = console(), {name: find_method(name) for name in method_entries()}
    for name in [only] if only else task_names():
        task = find_task(name)
        screen.print(f"{name}: {_summary(task)}\n", style="bold")
        options = table("Option", "Default", "Meaning")
        for key, field in task.options_type.model_fields.items():
            options.add_row(key, json.dumps(field.default, default=str).strip('"'), field.description)
        partners = table("Partner", "What it is")
        for key, entry in partner_entries(name).items():
            partners.add_row(key, _summary(entry.load()))
        screen.print(options, "")
        for key, values in task.options_type.named_values().items():
            screen.print(f"Shipped for {key}: {', '.join(values)}\n")
        screen.print(partners, "")
        models = table(*COLUMNS)
        for row in model_rows(name):
            models.add_row(*row)
        if models.rows:
            screen.print(models, "")
        if only:
            return
        recipe, defaults = recipe_for(name, task.options_type()), table("Method", f"Its defaults for {name}")
        for key, method in methods.items():
            if changed := method.task_defaults(recipe):
                defaults.add_row(key, " ".join(f"{setting}={as_text(value)}" for setting, value in changed.items()))
        if defaults.rows:
            screen.print(defaults, "")
    for name, method in methods.items():
        screen.print(f"Method {name}: {_summary(method)}\n", style="bold")
        settings = table("Setting", "Default", "Meaning")
        for key, field in method.model_fields.items():
            settings.add_row(key, as_text(field.get_default(call_default_factory=True)), field.description)
        screen.print(settings, "")
    screen.print(f"Studies: {', '.join(shipped_studies())}")
    screen.print(f"Records: {', '.join(shipped_records())}")
    screen.print(f"Data sets: {', '.join(data_set_names())} (see `hcai data`)")


def _summary(thing: object) -> str:
    return (inspect.getdoc(thing) or "").partition("\n")[0]

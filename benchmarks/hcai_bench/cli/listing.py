import inspect
import json

from hcai_bench.cli.common import console, table
from hcai_bench.study.file import shipped_studies
from hcai_envs.registry import find_task, partner_entries, shipped_records, task_names


def list_names() -> None:
    """Show the tasks with their options, layouts and partners, and the shipped studies."""
    screen = console()
    for name in task_names():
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
    screen.print(f"Studies: {', '.join(shipped_studies())}")
    screen.print(f"Records: {', '.join(shipped_records())}")


def _summary(thing: object) -> str:
    return (inspect.getdoc(thing) or "").partition("\n")[0]

"""What `hcai list` shows of a task's models."""

import inspect

from hcai_agents.models.model import find_models, tasks_with_models

COLUMNS = "Model of people", "Parameters", "Fitted for", "What it is"


def model_rows(task: str) -> list[tuple[str, str, str, str]]:
    """A row under `COLUMNS` for each model and baseline. There are none for a task that has no models."""
    if task not in tasks_with_models():
        return []
    found = find_models(task)
    return [
        (
            f"{model.name} (baseline)" if model in found.baselines else model.name,
            ", ".join(f"{name} ({low:g} to {high:g})" for name, low, high in model.parameters) or "none",
            ", ".join(model.fitted_for) or "everyone",
            (inspect.getdoc(model) or "").partition("\n")[0],
        )
        for model in (*found.models, *found.optional, *found.baselines)
    ]

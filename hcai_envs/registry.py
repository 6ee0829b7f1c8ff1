"""Finding things by name, in the entry point groups `hcai.*`."""

import copy
import inspect
import os
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import Any, Literal

from pydantic import PydanticSchemaGenerationError, TypeAdapter

from hcai_envs.batch import Batch
from hcai_envs.crashes import located_crashes
from hcai_envs.errors import InputError, quote, unknown
from hcai_envs.loaders import find_loader
from hcai_envs.partner import FunctionPartner, Partner
from hcai_envs.seeding import Seed
from hcai_envs.user_code import code_file, load_code
from hcai_envs.validation import error_context


@cache
def _entries(group: str) -> dict[str, EntryPoint]:
    return {entry.name: entry for entry in entry_points(group=group)}


def task_entries() -> dict[str, EntryPoint]:
    return _entries("hcai.tasks")


def task_names() -> list[str]:
    return sorted(task_entries())


def find_task(name: str) -> type[Batch]:
    if name not in task_names():
        raise unknown("task", name, task_names())
    with located_crashes(f"Importing the task {name!r}"):
        return task_entries()[name].load()


def make_batch(task: str, games: int, /, *, seed: Seed = None, first_row: int = 0, **options: Any) -> Batch:
    """Make many games of one task, which are stepped together.

    Args:
        task: The task's name, such as `"kitchen"`.
        games: How many games, up to 10 million.
        seed: A whole number, a list with one for each game, or None for fresh games.
        first_row: A seed defines an endless series of games. The batch plays those from this number onwards.
        **options: The task's options.
    """
    task_type = find_task(task)
    return task_type.create(task_type.options_type.parse(options), games, seed, first_row)


def shipped_records() -> dict[str, EntryPoint]:
    """Each loads as a record's path."""
    return _entries("hcai.records")


def find_extension(group: Literal["fitters", "controls"], task: str) -> Any:
    """What fits models to a file of people's choices in a task, or lets a person play it."""
    entries = _entries(f"hcai.{group}")
    if task not in entries:
        raise unknown("task for this command", task, entries)
    return entries[task].load()


def partner_entries(task: str) -> dict[str, EntryPoint]:
    """The partners that serve a task. Its own take precedence over those for every task."""
    entries = _entries("hcai.partners")
    general = {name: entry for name, entry in entries.items() if "." not in name}
    own = {name.partition(".")[2]: entry for name, entry in entries.items() if name.startswith(f"{task}.")}
    return dict(sorted((general | own).items()))


def method_entries() -> dict[str, EntryPoint]:
    """Each loads as a training method's class."""
    return _entries("hcai.methods")


def figure_entries() -> dict[str, EntryPoint]:
    """Each loads as a function from a study's result to a figure for its report."""
    return _entries("hcai.figures")


def find_recipe(task: str) -> Any:
    """The function from a task's options to its training recipe, or None if it has none."""
    entry = _entries("hcai.recipes").get(task)
    with located_crashes(f"Importing the training recipe of {task!r}"):
        return entry.load() if entry else None


def shipped_folder(task: str) -> Path | None:
    """The folder of a task's trained partners, each in a subfolder `METHOD-LABEL`, or None if it ships none."""
    entry = _entries("hcai.trained_partners").get(task)
    with located_crashes(f"Importing the trained partners of {task!r}"):
        return Path(entry.load()) if entry else None


def is_path(task: str, partner: str, folder: Path = Path()) -> bool:
    """Whether a text means a saved partner. A partner's name comes first."""
    name = partner.partition(":")[0]
    if name in partner_entries(task) or not partner:
        return False
    return Path(name).stem != name or os.path.exists(folder / partner)  # noqa: PTH110 (it never raises)


def make_partner(task: str, partner: Any) -> Partner:
    """Make a partner from any of the ways to name one.

    Args:
        task: The name of the task that it will play.
        partner: A name such as `"ibl:decay=0.3"`, a saved partner's path, `"FILE.py:NAME"`, an SB3 model, a `Partner`
            or its class, or a function from a batch of observations to a batch of actions.
    """
    if isinstance(partner, str) and code_file(partner):
        with located_crashes(f"Partner {partner!r}"):
            return make_partner(task, load_code(partner))
    if isinstance(partner, str) and partner.endswith(".py"):
        raise InputError(f"Say which function or class of the file plays, as in {partner}:NAME.")
    if (
        isinstance(partner, Path)
        or hasattr(partner, "predict")
        or (isinstance(partner, str) and is_path(task, partner))
    ):
        return find_loader("trained")(partner)
    if isinstance(partner, str):
        return _named_partner(task, partner)
    if isinstance(partner, type) and issubclass(partner, Partner):
        return partner()
    if isinstance(partner, Partner):
        # One object in two seats would mix their memories.
        return copy.deepcopy(partner) if hasattr(partner, "seat") else partner
    if callable(partner):
        return FunctionPartner(partner)
    raise InputError(
        f"A partner is a name, a path, an SB3 model, a hcai_envs.Partner or a function; got {quote(partner)}."
    )


def _named_partner(task: str, text: str) -> Partner:
    name, *assignments = text.split(":")
    entries = partner_entries(task)
    if name not in entries:
        raise unknown(f"{task} partner", name, entries)
    with located_crashes(f"Importing the partner {name!r}"):
        factory = entries[name].load()
    parameters = inspect.signature(factory, eval_str=True).parameters
    settings = {}
    for key, _, value in (assignment.partition("=") for assignment in assignments):
        if key not in parameters:
            raise unknown(f"setting of {name}", key, parameters)
        with error_context(f"{name}:{key}"):
            settings[key] = _setting(parameters[key], value)
    with located_crashes(f"Partner {name!r}"):
        return factory(**settings)


def _setting(parameter: inspect.Parameter, text: str) -> Any:
    """Read as the parameter's annotated type or, failing that, as its default's."""
    kind = parameter.annotation
    if kind is parameter.empty:
        kind = type(parameter.default) if isinstance(parameter.default, int | float) else str
    try:
        return TypeAdapter(kind).validate_python(text)
    except PydanticSchemaGenerationError:
        raise InputError("It cannot be given as text. Build the partner in Python.") from None

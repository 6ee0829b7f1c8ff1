"""`fits.json`: a table of estimates under each model's name, and the tables that check them."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import pandas as pd
from pydantic import ConfigDict, Field, create_model

from hcai_agents.models.fits import Fits, with_estimates
from hcai_agents.models.miss import miss_in_words
from hcai_agents.models.model import Model, TaskModels, find_models
from hcai_envs import InputError, Partner
from hcai_envs.files import read_text
from hcai_envs.validation import Settings, error_context

LARGEST_FILE = 200_000_000  # bytes
Share = Annotated[float, Field(ge=0, le=1)]


class _Open(Settings):
    model_config = ConfigDict(extra="allow")


class _Header(_Open):
    format: Literal["hcai-fits"]
    version: Literal[1]
    task: str
    plays: str | None = None  # release 0.1.0 wrote neither this, nor `held_out`, nor the table `people`
    held_out: str | None = None
    rho: float | None = None  # of the people who were fitted, if they were in a team
    predicted_rho: float | None = None
    error_margin: float | None = None  # of their difference, at 95%


def stored_form(fits: Fits, findings: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """The content of `fits.json`, with whatever else the task found."""
    task = fits.task
    tables = {model.name: fits.estimates(model.name) for model in fits.models}
    tables |= {"people": fits.people(), "summary": fits.summary(), "comparison": fits.comparison()}
    content: dict[str, Any] = {"format": "hcai-fits", "version": 1, "task": task.task}
    content |= {"plays": fits.models[0].name, "held_out": task.held_out.description}
    content |= {name: json.loads(table.to_json(orient="records")) for name, table in tables.items()}
    content["edges"] = [count._asdict() for count in fits.edges()]
    content |= json.loads(json.dumps(dict(findings or {})), parse_constant=lambda _: None)  # JSON has no NaN
    return content | {"check": _check(task, fits.models[0], content["summary"], _Header.model_validate(content))}


@dataclass(frozen=True)
class StoredFits:
    """What it takes to play a file of fits."""

    model: Model
    people: pd.DataFrame  # as `Model.partner` takes it
    check: str
    file: Path
    tables: dict[str, Any]  # unchecked

    def partner(self) -> Partner:
        with error_context(self.file):
            return self.model.stored_partner(self.people, self.tables)

    @classmethod
    def read(cls, file: Path) -> Self:
        with error_context(file):
            text = read_text(file, LARGEST_FILE)
        with error_context(f"{file} is not as `hcai fit` wrote it, so fit the choices again"):
            header = _Header.model_validate_json(text)
            task, tables = find_models(header.task), header.model_extra or {}
            fitted = (model.name for model in task.models if model.name in tables)
            [model] = task.named([header.plays or next(fitted, task.models[0].name)])
            summary = _read_summary(task, model, tables)
            return cls(model, _read_people(task, model, tables), _check(task, model, summary, header), file, tables)


def _read_people(task: TaskModels, model: Model, tables: dict[str, Any]) -> pd.DataFrame:
    def labels(*names: str) -> dict[str, Any]:
        return dict.fromkeys(names, (str | int, ...))

    ranges = {name: (float, Field(ge=low, le=high)) for name, low, high in model.parameters}
    estimates = pd.DataFrame(_rows(tables, model.name, labels(*model.fitted_for) | ranges), dtype=object)
    listed = "people" if "people" in tables else model.name
    people = pd.DataFrame(_rows(tables, listed, labels("participant", *task.conditions)), dtype=object)
    joined = with_estimates(people, model, estimates)
    if people.duplicated().any() or len(joined) != len(people) or joined.isna().any(axis=None):
        raise InputError(f"The table {model.name} does not have exactly one row for each person who was fitted.")
    return joined.infer_objects().assign(person=pd.factorize(joined.participant)[0]).drop(columns="participant")


def _read_summary(task: TaskModels, model: Model, tables: dict[str, Any]) -> list[dict[str, Any]]:
    shares: dict[str, Any] = {f"{one.name}_held_out": (Share | None, None) for one in (model, *task.baselines)}
    return _rows(tables, "summary", {"people": (int, ...), task.trials: (int, ...)} | shares)


def _rows(tables: dict[str, Any], name: str, columns: dict[str, Any]) -> list[dict[str, Any]]:
    """These columns of one table, checked. Each column has a type, and a default or limits."""
    row: Any = create_model("Row", __base__=_Open, **columns)
    field: Any = {name: (list[row], Field(min_length=1))}
    checked = create_model("Table", __base__=_Open, **field).parse(tables)
    return checked.model_dump(include={name: {"__all__": set(columns)}})[name]


def _check(task: TaskModels, model: Model, summary: list[dict[str, Any]], header: _Header) -> str:
    """What the model was fitted on, and how well it predicted choices that it had not seen."""
    everyone = summary[-1]
    people = "1 person" if everyone["people"] == 1 else f"{everyone['people']:,} people"
    check = f"The model {model.name} was fitted to {people}, who played {everyone[task.trials]:,} {task.trials}."
    shares = {one.name: everyone.get(f"{one.name}_held_out") for one in (model, *task.baselines)}
    if (own := shares.pop(model.name)) is None:
        return f"{check} Too few were played to hold any out, so nobody has checked it."
    baselines = ", ".join(f"{name} {share:.1%}" for name, share in shares.items() if share is not None)
    beside = f" ({baselines})" if baselines else ""
    held_out = header.held_out or task.held_out.description
    check += f" It predicted {own:.1%} of held-out choices{beside}. Held out: {held_out}."
    if header.rho is None or header.predicted_rho is None:
        return f"{check} That does not check what it predicts for a team."
    margin = header.error_margin
    miss = "" if margin is None else miss_in_words(header.rho, header.predicted_rho, margin)
    return (
        f"{check} From their recorded first answers it predicted a rho of {header.predicted_rho:.3f}, "
        f"and the real rho was {header.rho:.3f}. {miss}"
    ).rstrip()

"""The games that an environment's keywords describe: one, or one for each entry of an option given as a list."""

from dataclasses import replace
from typing import Any

import numpy as np
from gymnasium import spaces

from hcai_envs.batch import Batch, Observation
from hcai_envs.errors import InputError, quote, unknown
from hcai_envs.options import Options
from hcai_envs.registry import find_task
from hcai_envs.seeding import LARGEST_ROW, Seed
from hcai_envs.validation import error_context, whole_number

MOST_VARIANTS = 100_000


class UnknownKeywordError(InputError, TypeError):
    """Also Python's own kind of error, in Python's words: TorchRL offers a keyword, and withdraws it on seeing them."""


class Variants:
    """The checked options of each game. `listed` names the option that was given as a list, if one was."""

    def __init__(self, task: str, /, *, seed: Seed = None, first_row: int = 0, **given: Any) -> None:
        self.task, self.seed = find_task(task), seed
        self.first_row = whole_number("first_row", first_row, 0, LARGEST_ROW)
        options_type = self.task.options_type
        for key in given:
            if key not in options_type.model_fields:
                advice = unknown("option", key, options_type.model_fields)
                raise UnknownKeywordError(f"The {task} task got an unexpected keyword argument {quote(key)}. {advice}")
        lists = [name for name in options_type.listable if isinstance(given.get(name), list | tuple)]
        if len(lists) > 1:
            raise InputError(f"Give only one of {' and '.join(lists)} as a list.")
        self.listed = lists[0] if lists else ""
        self.options = self._parse_each(given) if lists else [options_type.parse(given)]
        self._widest = self._widest_observation() if lists else None

    def __len__(self) -> int:
        return len(self.options)

    def label(self, place: int) -> str:
        """What a message calls one entry of the list."""
        return f"{self.listed}[{place}]" if self.listed else ""

    def batch(self, place: int, games: int = 1, seed: Seed = None, first_row: int = 0) -> Batch:
        return self.task.create(self.options[place], games, seed, self.first_row + first_row)

    def observation_space(self, batch: Batch) -> spaces.Box:
        """The space that holds every variant's observations, given a batch of any."""
        seen = self._widest or batch.observations[batch.observation]
        return spaces.Box(seen.low, seen.high, dtype=seen.low.dtype.type)

    def _parse_each(self, given: dict[str, Any]) -> list[Options]:
        name, values = self.listed, given[self.listed]
        if not 1 <= len(values) <= MOST_VARIANTS:
            raise InputError(f"The list for {name} needs 1 to {MOST_VARIANTS:,} entries; got {len(values):,}.")
        parsed = []
        for place, value in enumerate(values):
            with error_context(self.label(place)):
                if isinstance(value, dict) and name in value:
                    raise InputError(f"This is a whole set of options. Give only its {name!r} entry.")
                parsed.append(self.task.options_type.parse(given | {name: value}))
        return parsed

    def _widest_observation(self) -> Observation:
        """It refuses variants that one policy could not play."""
        first = self.batch(0)
        widest, checked = first.observations[first.observation], {first.options.space_key()}
        for place, options in enumerate(self.options):
            if (key := options.space_key()) not in checked:
                checked.add(key)
                other = self.batch(place)
                self._require_alike(first, other, place)
                seen = other.observations[other.observation]
                widest = replace(widest, low=np.minimum(widest.low, seen.low), high=np.maximum(widest.high, seen.high))
        return widest

    def _require_alike(self, first: Batch, other: Batch, place: int) -> None:
        one, another, apart = self.label(0), self.label(place), "make an environment for each kind"
        if other.seats != first.seats:
            fewer = f", or pass seats={min(first.seats, other.seats)}" if first.options.with_one_seat({}) else ""
            raise InputError(
                f"{another} has {other.seats} seat(s), but {one} has {first.seats}. To play both, {apart}{fewer}."
            )
        if other.action_names != first.action_names:
            raise InputError(f"{another} has other actions than {one}. To play both, {apart}.")
        name = first.observation
        if _form(other, name) != _form(first, name):
            shared = [view for view in first.observations if _form(other, view) == _form(first, view)]
            instead = f'pass observation="{shared[0]}", or ' if shared else ""
            raise InputError(
                f"The {name} observation is {_form(other, name)} in {another}, but {_form(first, name)} in {one}. "
                f"To play both, {instead}{apart}."
            )


def _form(batch: Batch, observation: str) -> str:
    low = batch.observations[observation].low
    return f"{low.shape} {low.dtype}"

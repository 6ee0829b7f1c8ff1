"""Readers that live above the core, such as that of a user's table of items. They are found in `hcai.loaders`."""

from collections.abc import Callable
from functools import cache
from importlib.metadata import entry_points
from typing import Any


@cache
def find_loader(name: str) -> Callable[..., Any]:
    return entry_points(group="hcai.loaders")[name].load()

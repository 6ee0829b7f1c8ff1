"""The entries that dials add to the observations. A dial that is off adds none."""

import numpy as np

from hcai_envs.batch import Observation
from hcai_envs.kitchen import codes
from hcai_envs.kitchen.observe import PLANE_NAMES
from hcai_envs.kitchen.options import KitchenOptions
from hcai_envs.kitchen.sight import Notices
from hcai_envs.kitchen.state import Floorplan, State

_LONG_WAIT = 100  # steps at which `order.age` reaches 1
_ALWAYS_KNOWN = np.isin(PLANE_NAMES, [*codes.STATION_NAMES, "counter", "closing"])
_ITEMS = np.arange(codes.SOUP + codes.RECIPES)
_ONIONS, _TOMATOES = np.divmod(np.arange(codes.RECIPES), codes.recipe_of(1, 0))  # in each content of a pot

Columns = dict[str, np.ndarray]  # (games,) each, from 0 to 1


def facts(options: KitchenOptions, seat: int, notices: Notices) -> Columns:
    """What every observation gains. Each is true or false."""
    others = np.arange(notices.signal.shape[1]) != seat
    columns = {f"order{k}.told": notices.told == order for k, order in enumerate(options.changing_orders, 1)}
    if options.changing_orders:
        columns["order.private"] = notices.private
    for number in range(1, options.signals + 1):
        sent = notices.signal == number
        columns |= {f"self.signal{number}": sent[:, seat], f"partner.signal{number}": sent[:, others].any(axis=1)}
    if any(options.view_radius):
        columns["partner.in_view"] = notices.in_view[:, others].any(axis=1)
    if min(options.pace) < 1:
        columns["self.resting"] = notices.resting
    for station in codes.STATION_NAMES if any(options.barred) else ():
        barred = np.array([station in options.of_seat("barred", cook) for cook in range(len(others))])
        for who, value in (("self", barred[seat]), ("partner", barred[others].any())):
            columns[f"{who}.barred_{station}"] = np.full(len(notices.told), value)
    return columns


def progress(options: KitchenOptions, plan: Floorplan, seat: int, seen: State, notices: Notices) -> Columns:
    """What the vectors gain besides: how far each order has come, which shows what a partner is after."""
    if not options.changing_orders:
        return {}
    columns = {"order.age": np.minimum(notices.waited / _LONG_WAIT, 1)}
    loads = {"self": seen.held[:, [seat]], "partner": np.delete(seen.held, seat, axis=1)}
    lying = seen.counter[:, plan.counter_cells]
    for number, order in enumerate(options.changing_orders, 1):
        onions, tomatoes, soup = codes.onions_in(order), codes.tomatoes_in(order), codes.SOUP + order
        is_ingredient = ((_ITEMS == codes.ONION) & (onions > 0)) | ((_ITEMS == codes.TOMATO) & (tomatoes > 0))
        is_begun = (_ONIONS + _TOMATOES > 0) & (onions >= _ONIONS) & (tomatoes >= _TOMATOES)
        for who, held in loads.items():
            columns[f"order{number}.{who}_holds_ingredient"] = is_ingredient[held].any(axis=1)
            columns[f"order{number}.{who}_holds_soup"] = (held == soup).any(axis=1)
        columns[f"order{number}.in_pots"] = is_begun[seen.pot].mean(axis=1)
        columns[f"order{number}.on_counter"] = (lying == soup).any(axis=1)
    return columns


def place_in(observation: Observation) -> int:
    """Where new entries go: at the end, but before those that mark the frame."""
    return len(observation.names) - (0 if observation.frames is None else len(observation.frames))


def widened(observation: Observation, names: list[str]) -> Observation:
    at = place_in(observation)
    low, high = (
        np.insert(bound, [at] * len(names), value, axis=-1)
        for bound, value in ((observation.low, 0), (observation.high, 1))
    )
    return Observation(low, high, (*observation.names[:at], *names, *observation.names[at:]), observation.frames)


def fogged(planes: np.ndarray, in_view: np.ndarray) -> np.ndarray:
    """(games, width, height, planes) with only the walls and stations outside the view, and a plane for the view."""
    mask = in_view.reshape(*planes.shape[:3], 1)
    return np.concatenate([planes * (mask | _ALWAYS_KNOWN), mask], axis=-1)

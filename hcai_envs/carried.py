"""What a partner carries from one episode to the next, as its class states it in `carries`.

A subclass may add a memory in any hook, so it does not inherit the statement.
"""

from collections.abc import Iterator, Mapping
from functools import reduce
from typing import Any

import numpy as np

from hcai_envs.errors import InputError
from hcai_envs.partner import Partner
from hcai_envs.team import Team

_NUMBERS = np.ndarray, np.number, np.bool_, int, float


def carries_nothing(team: Team) -> bool:
    """Whether the task says so, and each partner, and each partner that one wraps."""
    return _task_carries_nothing(team) and all(map(_carries_nothing, team.partners.values()))


def carried_by(team: Team) -> dict[str, np.ndarray] | None:
    """A copy of its partners' memories between two episodes. None unless all are known to be arrays and numbers."""
    if not _task_carries_nothing(team):
        return None
    arrays = {}
    for name, value in _leaves(tuple(team.partners.values()), ""):
        if not isinstance(value, _NUMBERS) or np.asarray(value).dtype.hasobject:
            return None
        arrays[name] = np.array(value)
    return arrays


def skip_to(team: Team, episodes: np.ndarray, carried: Mapping[str, np.ndarray]) -> None:
    """Make a new team's next reset begin these (games,) episodes, with what another team carried into them."""
    if not episodes.any():
        return
    team.reset()  # begins the participants
    team.batch.seeds.episode[:] = episodes - 1
    partners = tuple(team.partners.values())
    if {name for name, _ in _leaves(partners, "")} != set(carried):
        raise InputError("What a partner names in carries has gained or lost parts in play. Make them all in join.")
    for partner in partners:
        partner.skip_episodes(episodes.copy())
    _restored(partners, "", carried)


def _task_carries_nothing(team: Team) -> bool:
    return bool(vars(type(team.batch)).get("separate_episodes"))


def _carries_nothing(partner: Partner) -> bool:
    paths = _stated(partner)
    if paths is None:
        return False
    parts = (getattr(partner, path, None) for path in paths)
    return all(isinstance(part, Partner) and _carries_nothing(part) for part in parts)


def _stated(holder: Any) -> tuple[str, ...] | None:
    paths = vars(type(holder)).get("carries")
    if not (paths is None or (isinstance(paths, tuple) and all(isinstance(path, str) for path in paths))):
        raise InputError(f'{type(holder).__name__}.carries must be a tuple of attributes\' names, such as ("counts",).')
    return paths


def _place(holder: Any, path: str) -> tuple[Any, str]:
    """The object that has the path's last attribute, and that attribute's name."""
    *way, name = path.split(".")
    try:
        owner = reduce(getattr, way, holder)
        getattr(owner, name)
    except AttributeError:
        raise InputError(f"{type(holder).__name__}.carries names {path}, which it lacks. Correct the name.") from None
    return owner, name


def _leaves(value: Any, name: str) -> Iterator[tuple[str, Any]]:
    if (paths := _stated(value)) is not None:
        for path in paths:
            yield from _leaves(getattr(*_place(value, path)), f"{name}.{path}")
    elif isinstance(value, tuple):
        for index, part in enumerate(value):
            yield from _leaves(part, f"{name}.{index}")
    else:
        yield name, value


def _restored(value: Any, name: str, arrays: Mapping[str, np.ndarray]) -> Any:
    """The same object wherever it can be changed in place, since others may share it."""
    if (paths := _stated(value)) is not None:
        for path in paths:
            place = _place(value, path)
            if (part := _restored(getattr(*place), f"{name}.{path}", arrays)) is not getattr(*place):
                setattr(*place, part)
        return value
    if isinstance(value, tuple):
        parts = [_restored(part, f"{name}.{index}", arrays) for index, part in enumerate(value)]
        return getattr(value, "_make", tuple)(parts)
    saved = arrays[name]
    if isinstance(value, np.ndarray) and (value.shape, value.dtype) == (saved.shape, saved.dtype):
        value[...] = saved
        return value
    return saved.item() if type(value) in (bool, int, float) and not saved.ndim else saved.copy()[()]

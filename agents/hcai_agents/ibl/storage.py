"""Saved agents: a safetensors file, with the settings as JSON in its metadata.

The file lists instances and their times. The index is rebuilt from them, so none of a file's numbers is followed
as a link. A function is never stored: the file only says that there was one.
"""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Final, Literal, NamedTuple, Self

import numpy as np
import safetensors.numpy
from pydantic import Field
from safetensors import SafetensorError, safe_open

from hcai_agents.ibl.bank import ALL_TIMES, Events
from hcai_agents.ibl.checks import LARGEST, latest_times, numbers
from hcai_agents.ibl.columns import Vocabulary
from hcai_agents.ibl.credit import RULES, Credit
from hcai_agents.ibl.features import MOST_COLUMNS, Feature
from hcai_agents.ibl.functions import DefaultFunction
from hcai_agents.ibl.memory import MOST_DECISIONS, Memory, most_times
from hcai_agents.ibl.retrieval import Retrieval
from hcai_envs.errors import InputError, quote
from hcai_envs.files import write_atomically
from hcai_envs.validation import Settings

FORMAT = "hcai-ibl"
FUNCTION: Final = "function"  # in place of one
LARGEST_FILE = 2**30
MOST_CELLS = 2**28  # of any array that loading builds
_SHARED = -1  # in place of an agent
_TRAITS = ("decay", "noise", "temperature", "mismatch_penalty")
_TYPES = {"agent": "I32", "key": "F64", "utility": "F64", "count": "I32", "time": "I32", "clock": "I32"}
_TYPES |= dict.fromkeys(_TRAITS, "F64")
_TYPES_OF_VERSION = {1: _TYPES, 2: _TYPES | {"undated": "I32"}}


class StoredFeature(Settings):
    name: str
    similarity: str
    scale: float
    weight: float
    size: int = Field(ge=1, le=MOST_COLUMNS)
    text: bool = False

    @classmethod
    def of(cls, feature: Feature) -> Self:
        return cls.parse(vars(feature) | ({"similarity": FUNCTION} if callable(feature.similarity) else {}))


class Header(Settings):
    version: Literal[1, 2]
    actions: int
    features: tuple[StoredFeature, ...]
    default_utility: float | Literal["function"] | None
    store_default: bool
    match_action: bool
    credit: str
    credit_settings: dict[str, int | float | None]
    optimized_learning: bool | int = False
    texts: tuple[str, ...] = ()  # a column of text holds places in this list

    def features_with(self, similarities: Mapping[str, Callable[[Any, Any], float]]) -> list[Feature]:
        needed = [one.name for one in self.features if one.similarity == FUNCTION]
        given = isinstance(similarities, Mapping) and all(map(callable, similarities.values()))
        if not given or set(similarities) != set(needed):
            remedy = f"Give similarities= a function for each of {quote(needed)}, and for no other name."
            raise InputError(
                f"A file holds no code. {remedy}" if needed else "It needs no similarities. Leave them out."
            )
        return [
            Feature(one.name, similarities.get(one.name, one.similarity), one.scale, one.weight, one.size, one.text)
            for one in self.features
        ]

    def default_with(self, function: DefaultFunction | None) -> float | DefaultFunction | None:
        if self.default_utility == FUNCTION:
            if not callable(function):
                raise InputError("A file holds no code. Give default_utility= the function that it was saved with.")
            return function
        if function is not None:
            raise InputError("Its default utility is no function, and is in the file. Leave default_utility out.")
        return self.default_utility

    def learning_with(self, optimized_learning: bool | int | None) -> bool | int:
        if optimized_learning is None:
            return self.optimized_learning
        kept, wanted = latest_times(self.optimized_learning), latest_times(optimized_learning)
        if kept is not None and (wanted is None or wanted > kept):
            raise InputError(f"It kept only the {kept} latest times of an instance. Leave optimized_learning out.")
        return optimized_learning


class Saved(NamedTuple):
    """What a file holds, checked."""

    header: Header
    credit: Credit
    traits: dict[str, np.ndarray]  # decay, noise, temperature and mismatch_penalty: one number, or one for each agent
    events: Events
    clock: np.ndarray  # (agents,)

    def fill(self, memory: Memory, vocabulary: Vocabulary) -> None:
        """Make these instances the starting memory. Those of a file with one agent are shared by all."""
        vocabulary.number(self.header.texts)
        shared = (self.events.agent == _SHARED) | (len(self.clock) == 1)
        memory.share(self.events.take(shared)._replace(agent=np.zeros(shared.sum(), np.int64)))
        memory.first_events.append(self.events.take(~shared))
        memory.first_clock[:] = self.clock


def save(path: Path, header: Header, retrieval: Retrieval, agents: np.ndarray) -> None:
    memory = retrieval.memory
    shared, own = memory.shared.events(), memory.own.events()
    own = own.take(np.isin(own.agent, agents))
    events = Events.join(
        shared._replace(agent=shared.agent + _SHARED), own._replace(agent=agents.searchsorted(own.agent))
    )
    described = np.column_stack([events.agent, events.key, events.utility])
    firsts = np.flatnonzero(np.diff(described, axis=0, prepend=np.nan).any(axis=1))
    tensors = {
        "agent": events.agent[firsts].astype(np.int32),
        "key": events.key[firsts],
        "utility": events.utility[firsts],
        "count": np.diff(firsts, append=len(described)).astype(np.int32),
        "time": events.time.astype(np.int32),
        "undated": events.undated[firsts].astype(np.int32),
        "clock": memory.clock[agents].astype(np.int32),
        "decay": retrieval.decay[agents],
        "noise": retrieval.noise[agents],
        "temperature": retrieval.temperature[agents],
        "mismatch_penalty": retrieval.penalty[agents],
    }
    write_atomically(path, safetensors.numpy.save(tensors, {FORMAT: header.model_dump_json()}))


def load(path: Path) -> Saved:
    header, tensors = _read(path)
    events = _events(tensors, header)
    try:
        credit = RULES[header.credit](**header.credit_settings)  # type: ignore[arg-type]
    except (KeyError, TypeError):
        raise _damaged("credit rule") from None
    traits = {name: tensors[name].squeeze() for name in _TRAITS}
    return Saved(header, credit, traits, events, tensors["clock"].astype(np.int64))


def _read(path: Path) -> tuple[Header, dict[str, np.ndarray]]:
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise InputError(f"The file is larger than the limit of {LARGEST_FILE:,} bytes.")
        with safe_open(path, "numpy") as file:
            if FORMAT not in (file.metadata() or {}):
                raise InputError("This is not a saved IBL memory. Give a file that IBL.save wrote.")
            header = Header.model_validate_json(file.metadata()[FORMAT])
            types = _TYPES_OF_VERSION[header.version]
            if {name: file.get_slice(name).get_dtype() for name in file.keys()} != types:  # noqa: SIM118
                raise _damaged("arrays")
            return header, {name: file.get_tensor(name) for name in types}
    except OSError as error:
        raise InputError(f"Cannot read it: {error.strerror or error}. Check the path.") from None
    except SafetensorError:
        raise InputError("This is not a whole safetensors file. Give a file that IBL.save wrote.") from None


def _events(tensors: dict[str, np.ndarray], header: Header) -> Events:
    agent, count, time, clock = (tensors[name].astype(np.int64) for name in ("agent", "count", "time", "clock"))
    undated, most = tensors.get("undated", np.zeros_like(count)), most_times(latest_times(header.optimized_learning))
    width = 1 + sum(feature.size for feature in header.features)
    shapes: dict[str, tuple[int, ...]] = {"key": (agent.size, width), "time": (int(count.sum()),)}
    shapes |= dict.fromkeys(("agent", "utility", "count"), (agent.size,))
    shapes |= dict.fromkeys(("clock", *_TRAITS), (clock.size,))
    if any(tensors[name].shape != shape for name, shape in shapes.items()) or undated.shape != count.shape:
        raise _damaged("shapes")
    if not clock.size or (clock < 0).any() or (count < 1).any() or ((agent < _SHARED) | (agent >= clock.size)).any():
        raise _damaged("counts")
    if (
        clock.max() > MOST_DECISIONS
        or ((undated < 0) | (undated > MOST_DECISIONS) | ((undated > 0) & (count != most))).any()
    ):
        raise _damaged("counts")
    owner = agent.repeat(count)
    if ((time < 0) | (time > np.append(clock, clock.min())[owner])).any():
        raise _damaged("times")
    longest = np.bincount(owner[owner != _SHARED], minlength=1).max()
    fading = len(set(tensors["decay"])) * clock.max() if most == ALL_TIMES else 0
    cells = time.size * width, clock.size * (longest * width + header.actions), fading
    if max(cells) > MOST_CELLS:
        raise InputError(f"It needs an array of more than {MOST_CELLS:,} numbers. Save fewer agents in one file.")
    key = numbers("key", tensors["key"], (agent.size, width))
    utility = numbers("utility", tensors["utility"], agent.shape, None, -(LARGEST**2), LARGEST**2)
    of_text = np.repeat([False, *(one.text for one in header.features)], [1, *(one.size for one in header.features)])
    if len(set(header.texts)) < len(header.texts) or not np.isin(key[:, of_text], np.arange(len(header.texts))).all():
        raise _damaged("texts")
    with_first_time = np.zeros_like(time)
    with_first_time[count.cumsum() - count] = undated
    return Events(owner, key.repeat(count, axis=0), utility.repeat(count), time, with_first_time)


def _damaged(part: str) -> InputError:
    return InputError(f"The file is damaged: check of its {part} failed. Save the memory again.")

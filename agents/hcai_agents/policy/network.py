"""A trained network, and its files: `partner.safetensors` and `partner.json` in one folder."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
import safetensors.numpy
from pydantic import Field

from hcai_agents.policy.inference import Layers
from hcai_envs.errors import InputError
from hcai_envs.files import read_text, write_atomically
from hcai_envs.validation import Settings, error_context

WEIGHTS, ABOUT = "partner.safetensors", "partner.json"
FORMAT, FORMAT_VERSION = "hcai-partner", 2
LARGEST_FILE = 256_000_000  # bytes
MOST_MEMBERS = 100_000  # of a mixture


def _if_given(default: Any) -> Any:
    """A field that the file leaves out while it has its default."""
    return Field(default, exclude_if=lambda value: value == default)


class Taught(Settings):
    """What a partner was taught to gain, and how closely it was held to its reference."""

    reference: str  # that network's `digest`
    kl_coef: float
    reward: dict[str, float] = Field({})  # each objective's weight, if the reward was no more than that
    limited: tuple[str, ...] = ()  # the objectives on which it had a budget or a floor


class About(Settings):
    """What `partner.json` says of a trained partner."""

    format: Literal["hcai-partner"] = "hcai-partner"
    version: Literal[2] = 2
    method: str
    task: str
    rules_version: int
    options: dict[str, Any]
    general_seats: int | None = None  # if it was trained over generated games: it plays any with this many seats
    seat: int | None = _if_given(None)  # if it was trained in only one
    observation: str
    features: tuple[str, ...] = Field(min_length=1)  # the network's inputs: the first of the observation's names
    actions: tuple[int, ...] = Field(min_length=1)  # the action that each output stands for
    greedy: bool = False  # take the likeliest action, rather than draw one
    forbidden: tuple[str, ...] = _if_given(())  # the names of actions that it never takes
    # The last layer has outputs for each of some specialists. An episode adds them up by one row of these weights.
    mixture: Annotated[tuple[tuple[float, ...], ...], Field(max_length=MOST_MEMBERS)] = _if_given(())
    taught: Taught | None = _if_given(None)
    caveat: str = _if_given("")  # printed beside its results
    people: tuple[str, ...] = ()  # of a model of people: whom it imitates
    trained_with: tuple[str, ...] = ()
    trained_on: tuple[str, ...] = ()  # the real people whose models were among those partners
    seed: int
    steps: int = 0
    command: str


@dataclass(frozen=True, eq=False)
class Policy:
    """Linear layers with ReLU between them. All arrays are float32, and it keeps read-only copies of them.

    Args:
        about: What it was trained for, and how.
        weights: An (inputs, outputs) array for each layer.
        biases: An (outputs,) array for each layer.
        traits: For a model of people, (people, first layer's outputs): what each person adds to the first bias.
    """

    about: About
    weights: tuple[np.ndarray, ...]
    biases: tuple[np.ndarray, ...]
    traits: np.ndarray | None = None

    def __post_init__(self) -> None:
        sizes = [len(self.about.features), *(bias.size for bias in self.biases)]
        shapes = [*pairwise(sizes), *((size,) for size in sizes[1:])]
        arrays = [*self.weights, *self.biases]
        if self.biases and (self.about.people or self.traits is not None):
            shapes.append((len(self.about.people), sizes[1]))
            arrays += [] if self.traits is None else [self.traits]
        outputs = {len(self.about.actions) * len(weights) for weights in self.about.mixture or [(1,)]}
        if not self.weights or [array.shape for array in arrays] != shapes or outputs != {sizes[-1]}:
            raise InputError(f"The weights do not fit {ABOUT}. Are the two files from the same training?")
        if not all(array.size and array.dtype == np.float32 and np.isfinite(array).all() for array in arrays):
            raise InputError("The weights are not all finite float32 numbers. Train the partner again.")
        # They are laid out once for playing, so a later change would go unnoticed.
        object.__setattr__(self, "weights", tuple(map(_read_only, self.weights)))
        object.__setattr__(self, "biases", tuple(map(_read_only, self.biases)))
        object.__setattr__(self, "traits", None if self.traits is None else _read_only(self.traits))

    def logits(
        self,
        observations: np.ndarray,
        rows: np.ndarray | None = None,
        person: np.ndarray | None = None,
        member: np.ndarray | None = None,
    ) -> np.ndarray:
        """(games, outputs). Each game is computed alone, so its result does not depend on the batch.

        Args:
            observations: (games, features).
            rows: A (games,) boolean mask of the games to compute. By default, all.
            person: For a model of people, (games,): whom each game copies. By default, their average.
            member: For a mixture, (games,): which row of its weights each game has. By default, their average.
        """
        values = np.require(observations, np.float32, ("C", "W"))
        games, inputs = len(values), len(self.weights[0])
        rows = np.ones(games, bool) if rows is None else np.require(rows, bool, ("C", "W"))
        if values.ndim != 2 or values.shape[1] < inputs or rows.shape != (games,):
            raise InputError(f"Give observations of shape (games, {inputs}); got {values.shape}.")
        if person is not None and self.traits is not None:
            person = np.broadcast_to(np.arange(len(self.traits))[person], games)
        outputs = self._layers.run(values, rows, person)
        if not self.about.mixture:
            return outputs
        weights = self._mixture.mean(axis=0) if member is None else self._mixture[member]
        return (outputs.reshape(games, weights.shape[-1], -1) * weights[..., None]).sum(axis=1)

    @cached_property
    def digest(self) -> str:
        """The same for networks with the same parameters."""
        return hashlib.sha256(b"".join(array.tobytes() for array in (*self.weights, *self.biases))).hexdigest()[:32]

    @cached_property
    def _mixture(self) -> np.ndarray:
        return np.array(self.about.mixture, np.float32)

    @cached_property
    def _layers(self) -> Layers:
        return Layers.of(self.weights, self.biases, self.traits)

    def adapted(self, about: About) -> "Policy":
        """The same network for other inputs and outputs. It ignores a new input, and a new output is an average one.

        Args:
            about: What to say of the new network, including its `features` and `actions`.
        """
        weights, biases = list(self.weights), list(self.biases)
        rows = dict(zip(self.about.features, weights[0], strict=True))
        weights[0] = np.array([rows.get(name, np.zeros_like(biases[0])) for name in about.features])
        for layers in (weights, biases):
            columns = dict(zip(self.about.actions, layers[-1].T, strict=True))
            layers[-1] = np.array([columns.get(action, layers[-1].mean(axis=-1)) for action in about.actions]).T
        return Policy(about, tuple(weights), tuple(biases))

    def save(self, folder: Path) -> None:
        """Write its two files.

        Args:
            folder: Where to put them. It is made if need be.
        """
        tensors = {f"weight{k}": weight for k, weight in enumerate(self.weights)}
        tensors |= {f"bias{k}": bias for k, bias in enumerate(self.biases)}
        tensors |= {} if self.traits is None else {"traits": self.traits}
        folder.mkdir(parents=True, exist_ok=True)
        write_atomically(
            folder / WEIGHTS, safetensors.numpy.save({k: np.ascontiguousarray(v) for k, v in tensors.items()})
        )
        write_atomically(folder / ABOUT, self.about.model_dump_json(indent=1).encode())

    @classmethod
    def uniform(cls, about: About) -> "Policy":
        """A network for which all actions are equally likely.

        Args:
            about: What to say of it.
        """
        shape = len(about.features), len(about.actions)
        return cls(about, (np.zeros(shape, np.float32),), (np.zeros(shape[1], np.float32),))

    @classmethod
    def load(cls, folder: Path) -> "Policy":
        """Read a saved partner. No code is run.

        Args:
            folder: A folder that `hcai train` or `save` wrote.
        """
        about = read_about(folder)
        with error_context(folder / WEIGHTS):
            try:
                if (folder / WEIGHTS).stat().st_size > LARGEST_FILE:
                    raise InputError(f"The file is larger than the limit of {LARGEST_FILE:,} bytes.")
                tensors = safetensors.numpy.load((folder / WEIGHTS).read_bytes())
                layers = range(sum(name.startswith("weight") for name in tensors))
                weights, biases = (tuple(tensors[f"{kind}{k}"] for k in layers) for kind in ("weight", "bias"))
            except (OSError, KeyError, safetensors.SafetensorError):
                raise InputError("It is missing, cut short, or not a partner's weights. Copy it again.") from None
            return cls(about, weights, biases, tensors.get("traits"))


def _read_only(array: np.ndarray) -> np.ndarray:
    copy = array.copy()
    copy.setflags(write=False)
    return copy


def read_about(folder: Path) -> About:
    with error_context(folder / ABOUT):
        text = read_text(folder / ABOUT, LARGEST_FILE)
        try:
            content = json.loads(text)
        except (ValueError, RecursionError):
            raise InputError("It is cut short, or is not JSON. Copy it again.") from None
        if not isinstance(content, dict) or content.get("format") != FORMAT:
            raise InputError("This is not a partner saved by `hcai train`.")
        if content.get("version") not in (1, FORMAT_VERSION):
            raise InputError(f"It has format version {content.get('version')}. Upgrade hcai-envs to open it.")
        return parse_about(content)


def parse_about(content: dict[str, Any]) -> About:
    """Version 1 names the people whom a partner trained with only in the words "clones of A, B"."""
    about = About.model_validate(content | {"version": FORMAT_VERSION})
    if content.get("version") != 1:
        return about
    lists = [name.removeprefix("clones of ") for name in about.trained_with if name.startswith("clones of ")]
    return about.model_copy(update={"trained_on": tuple(name for names in lists for name in names.split(", "))})

"""Actions that a trained partner must never take."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from hcai_agents.policy.network import About
from hcai_envs import Batch, InputError, Observation
from hcai_envs.adapters.outputs import fit_actions
from hcai_envs.errors import unknown


class Forbidden(NamedTuple):
    """A network's outputs that stand for a forbidden action."""

    by_frame: np.ndarray  # (frames, outputs) bool. An observation without frames has one

    @classmethod
    def of(cls, about: About, observation: Observation, action_names: Sequence[str], most_actions: int) -> Self:
        actions = fit_actions(np.array(about.actions), most_actions, len(action_names))
        meanings = actions[None] if observation.frames is None else observation.frames[:, actions]
        by_frame = np.isin(np.array(action_names)[meanings], about.forbidden)
        if by_frame.all(axis=1).any():
            raise InputError("Every action that the partner could take is forbidden. Forbid fewer.")
        return cls(by_frame)

    @classmethod
    def in_seat(cls, about: About, game: Batch, seat: int) -> Self:
        return cls.of(about, game.observations[about.observation], game.action_names[seat], game.action_counts.max())

    def at(self, seen: Any) -> np.ndarray:
        """(games, outputs) bool, from (games, features) observations."""
        return self.by_frame[np.asarray(seen)[:, -len(self.by_frame) :].argmax(axis=1)]


def actions_named(words: Sequence[str], action_names: Sequence[str]) -> tuple[str, ...]:
    """The actions that have one of these as their name or their first word, in any letter case."""
    families: dict[str, list[str]] = {}
    for name in action_names:
        for key in {name.lower(), name.lower().partition(" ")[0]}:
            families.setdefault(key, []).append(name)
    for word in words:
        if word.lower() not in families:
            first_words = dict.fromkeys(name.partition(" ")[0] for name in action_names)
            raise unknown("action", word, action_names if len(action_names) <= 10 else first_words)
    named = {name for word in words for name in families[word.lower()]}
    return tuple(name for name in action_names if name in named)

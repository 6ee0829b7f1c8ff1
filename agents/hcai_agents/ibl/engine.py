"""The public class: it checks what it is given, and keeps track of each agent's latest decision."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from hcai_agents.ibl import storage
from hcai_agents.ibl.checks import flags, floats, indices, numbers
from hcai_agents.ibl.credit import Credit, Immediate, Pending, TemporalDifference, rule_of
from hcai_agents.ibl.explanation import explain
from hcai_agents.ibl.features import Feature, Matching
from hcai_agents.ibl.memory import Events, Memory
from hcai_agents.ibl.retrieval import Question, Retrieval, pick_best, share_wins
from hcai_envs.errors import InputError
from hcai_envs.seeding import Seed, Seeds, scramble
from hcai_envs.validation import error_context, whole_number

if TYPE_CHECKING:
    import pandas as pd

MOST_AGENTS, MOST_ACTIONS = 10**7, 10**5
Given = ArrayLike | None


class IBL:
    """Independent agents, each with its own memory, clock and random stream.

    `features` are (agents, columns), or (agents, actions, columns) to describe each option. With
    `match_action=False`, an option is known by its features alone. `rows` is an (agents,) boolean mask: the
    other agents are left untouched. `mask` is (agents, actions), true where an action may be chosen.
    """

    def __init__(
        self,
        agents: int,
        actions: int,
        features: Sequence[Feature | str] = (),
        *,
        decay: ArrayLike = 0.5,
        noise: ArrayLike = 0.25,
        temperature: Given = None,
        mismatch_penalty: Given = None,
        default_utility: float | None = None,
        store_default: bool = True,
        match_action: bool = True,
        credit: Credit | str = "immediate",
        seed: Seed = None,
    ) -> None:
        self.agents = whole_number("agents", agents, 1, MOST_AGENTS)
        self.actions = whole_number("actions", actions, 1, MOST_ACTIONS)
        if isinstance(features, str | Feature):
            features = [features]
        self.features = tuple(one if isinstance(one, Feature) else Feature(one) for one in features)
        self.default_utility = None if default_utility is None else float(numbers("default_utility", default_utility))
        self.store_default, self.credit = bool(store_default), rule_of(credit)
        matching = Matching.of(self.features, match_action)
        if len(matching.partial) and mismatch_penalty is None:
            raise InputError("A feature that is not exact needs a mismatch_penalty. Give one, such as 1.")
        self.memory = Memory(self.agents, matching)
        self.retrieval = Retrieval(self.agents, decay, noise, temperature, mismatch_penalty)
        self.streams = np.zeros(self.agents, np.uint64)
        Seeds(self.agents, seed).open_streams(self.streams, self._rows(None), 0)

        self._pending = Pending(self.agents, matching.width)
        self._evaluated = np.zeros(self.agents, bool)  # and not yet committed
        self._unanswered = np.zeros(self.agents, bool)  # under immediate credit
        self._lives = np.zeros(self.agents, np.int64)  # how often each has forgotten
        # Each agent's latest evaluation and choice.
        features_seen = np.zeros((self.agents, 1, matching.width - 1))
        never = np.zeros(self.agents, np.int64)
        self._asked = Question(features_seen, flags("mask", None, (self.agents, self.actions)), self._rows(None), never)
        self._streams_before = self.streams.copy()
        self._values = np.zeros((self.agents, self.actions))
        self._chosen = np.zeros(self.agents, np.int64)

    def choose(
        self,
        features: Given = None,
        mask: Given = None,
        rows: Given = None,
        taken: Given = None,
        baseline: Given = None,
    ) -> np.ndarray:
        """(agents,) each agent's choice; 0 outside `rows`. Given `taken`, they learn as if they had done that."""
        rows = self._rows(rows)
        taken = None if taken is None else indices("taken", taken, self.actions, rows)
        baseline = self._check_commit(rows, baseline)
        chosen = self.pick(self.evaluate(features, mask, rows), rows)
        self._commit(chosen if taken is None else taken, rows, baseline)
        return chosen

    def evaluate(self, features: Given = None, mask: Given = None, rows: Given = None) -> np.ndarray:
        """(agents, actions) blended values; -inf where masked or outside `rows`. No time passes until `commit`."""
        question, streams = self._question(features, mask, rows), self._streams()
        rows, before = question.rows, streams.copy()
        values = self.retrieval.blend(self.memory, question, streams)
        unmatched = self._fill_defaults(values)
        if unmatched is not None and self.store_default:
            agent, action = unmatched
            keys = self._keys(question.features, agent, action)
            self.memory.store_defaults(Events(agent, keys, values[unmatched], np.zeros_like(agent)))
        self._evaluated |= rows
        if rows.all():
            self._asked, self._streams_before, self._values = question, before, values.copy()
            return values
        if question.features.shape[1] > self._asked.features.shape[1]:
            self._asked = self._asked._replace(features=self._asked.features.repeat(self.actions, axis=1))
        kept = *self._asked, self._streams_before, self._values
        for old, new in zip(kept, (*question, before, values), strict=True):
            old[rows] = new[rows]
        return values

    def pick(self, values: ArrayLike, rows: Given = None) -> np.ndarray:
        """(agents,) the best action by `values`, with ties broken at random."""
        values = numbers("values", values, (self.agents, self.actions), None, -np.inf, np.inf)
        chosen = np.zeros(self.agents, np.int64)
        pick_best(values, self._rows(rows), self._streams(), chosen)
        return chosen

    def commit(self, actions: ArrayLike, rows: Given = None, baseline: Given = None) -> None:
        """Say what was done in the situation last evaluated. `baseline` will be taken off the utility."""
        rows = self._rows(rows)
        if (rows & ~self._evaluated).any():
            raise InputError(f"Agent {(rows & ~self._evaluated).argmax()} has nothing to commit. Call evaluate first.")
        self._commit(indices("actions", actions, self.actions, rows), rows, self._check_commit(rows, baseline))

    def probabilities(
        self, features: Given = None, mask: Given = None, rows: Given = None, samples: int = 100
    ) -> np.ndarray:
        """(agents, actions) how often each action is best, over draws of the noise. It changes nothing."""
        question, streams = self._question(features, mask, rows), scramble(~self._streams())
        wins = np.zeros((self.agents, self.actions))
        for _ in range(whole_number("samples", samples, 1)):
            values = self.retrieval.blend(self.memory, question, streams)
            self._fill_defaults(values)
            share_wins(values, question.rows, wins)
        return wins / samples

    def respond(self, outcomes: ArrayLike, rows: Given = None) -> None:
        """One step's outcomes. Under immediate credit, `rows` defaults to the agents that await one."""
        if isinstance(self.credit, Immediate):
            rows = self._awaiting(rows)
            agent = np.flatnonzero(rows)
            utility = (numbers("outcomes", outcomes, (self.agents,), rows) - self._pending.baseline[:, 0])[agent]
            keys = self._keys(self._asked.features, agent, self._chosen[agent])
            self.memory.store(Events(agent, keys, utility, self.memory.clock[agent]))
            self._unanswered &= ~rows
        else:
            rows = self._rows(rows)
            self.credit.respond(self._pending, self.memory, numbers("outcomes", outcomes, (self.agents,), rows), rows)

    def respond_later(self, expected: Given = None, rows: Given = None) -> "Delayed":
        """Store a stand-in for the outcome, by default the blended value. The result's `update` replaces it."""
        if not isinstance(self.credit, Immediate):
            raise InputError(f"The {self.credit.name} rule delays feedback by itself. Use respond.")
        rows = self._awaiting(rows)
        decisions, baseline = self._decisions(rows), self._pending.baseline[rows, 0]
        if expected is None:
            self.memory.store(decisions)
            self._unanswered &= ~rows
        else:
            self.respond(expected, rows)
            decisions.utility[:] = numbers("expected", expected, (self.agents,), rows)[rows] - baseline
        return Delayed(self, decisions, baseline)

    def end_episode(self, outcomes: Given = None, rows: Given = None) -> None:
        """Settle every open decision. `outcomes` are the episode's under equal credit, or else its last step's."""
        rows = self._rows(rows)
        if not isinstance(self.credit, Immediate):
            final = None if outcomes is None else numbers("outcomes", outcomes, (self.agents,), rows)
            self.credit.end_episode(self._pending, self.memory, final, rows)
        elif outcomes is not None or (rows & self._unanswered).any():
            self.respond(floats("outcomes", outcomes), rows)

    def abandon(self, rows: Given = None) -> None:
        """Give up on the decisions that await an outcome, as when an episode is broken off."""
        rows = self._rows(rows)
        self._pending.open[rows] = self._evaluated[rows] = self._unanswered[rows] = False

    def forget(self, rows: Given = None) -> None:
        """Return to the starting memory: what was populated or loaded."""
        rows = self._rows(rows)
        self.abandon(rows)
        self.memory.forget(rows)
        self._asked.now[rows] = 0
        self._lives += rows

    def populate(self, features: Given, action: ArrayLike, utility: ArrayLike, rows: Given = None) -> None:
        """Add an instance to the starting memory. Each argument is one for all agents, or one for each."""
        rows, columns = self._rows(rows), self.memory.matching.width - 1
        given = floats("features", () if features is None else features)
        if given.shape == (columns,) or (given.shape == () and columns == 1):
            given = np.broadcast_to(given, (self.agents, columns))
        agent = np.flatnonzero(rows)
        described = numbers("features", given, (self.agents, columns), rows)[:, None]
        keys = self._keys(described, agent, indices("action", action, self.actions, rows)[agent])
        self.memory.populate(agent, keys, numbers("utility", utility, (self.agents,), rows)[agent])

    def explain(self, agent: int = 0) -> "pd.DataFrame":
        """The instances behind an agent's latest decision, with activations, probabilities and blended values."""
        agent = whole_number("agent", agent, 0, self.agents - 1)
        evidence = self._asked, self._streams_before, self._values[agent]
        return explain(self.memory, self.retrieval, self.features, agent, *evidence)

    def save(self, path: str | PathLike[str], agent: int | None = None) -> None:
        """Write the settings and memory of all agents, or of one. Decisions that await an outcome are left out."""
        agents = (
            np.arange(self.agents) if agent is None else np.array([whole_number("agent", agent, 0, self.agents - 1)])
        )
        storage.save(self, Path(path), agents)

    @classmethod
    def load(cls, path: str | PathLike[str], agents: int | None = None, seed: Seed = None) -> "IBL":
        """Agents whose starting memory is the saved one. Any number of `agents` can share one saved agent's."""
        with error_context(path):
            return storage.load(cls, Path(path), agents, seed)

    def _rows(self, rows: Given) -> np.ndarray:
        return flags("rows", rows, (self.agents,))

    def _streams(self) -> np.ndarray:
        streams = self.streams
        if not (isinstance(streams, np.ndarray) and streams.dtype == np.uint64 and streams.shape == (self.agents,)):
            raise InputError(f"streams must be a uint64 array of shape ({self.agents},).")
        return streams

    def _question(self, features: Given, mask: Given, rows: Given) -> Question:
        rows, columns = self._rows(rows), self.memory.matching.width - 1
        allowed = flags("mask", mask, (self.agents, self.actions))
        if mask is not None and (stuck := rows & ~allowed.any(axis=1)).any():
            raise InputError(f"The mask leaves agent {stuck.argmax()} no action. Allow one, or leave it out of rows.")
        given = np.zeros((self.agents, 0)) if features is None else floats("features", features)
        shapes = (self.agents, columns), (self.agents, self.actions, columns)
        if given.shape not in shapes:
            got = "none" if features is None else given.shape
            raise InputError(
                f"features must have shape {shapes[0]}, or {shapes[1]} to describe each option; got {got}."
            )
        given = numbers("features", given, given.shape, rows)
        return Question(given if given.ndim == 3 else given[:, None], allowed, rows, self.memory.clock + 1)

    def _fill_defaults(self, values: np.ndarray) -> tuple[np.ndarray, ...] | None:
        """Returns where nothing matched, if anywhere."""
        if not np.isnan(values.min()):
            return None
        unmatched = np.nonzero(np.isnan(values))
        if self.default_utility is None:
            raise InputError(
                f"Agent {unmatched[0][0]} remembers nothing that matches action {unmatched[1][0]}. "
                "Set default_utility, or populate its memory."
            )
        values[unmatched] = self.default_utility
        return unmatched

    def _keys(self, features: np.ndarray, agent: np.ndarray, action: np.ndarray) -> np.ndarray:
        keys = np.empty((len(agent), self.memory.matching.width))
        keys[:, 0] = action if self.memory.matching.match_action else 0
        if self.features:
            keys[:, 1:] = features[agent, action if features.shape[1] > 1 else 0]
        return keys

    def _check_commit(self, rows: np.ndarray, baseline: Given) -> np.ndarray:
        if (waiting := rows & self._unanswered).any():
            raise InputError(f"Agent {waiting.argmax()} awaits the outcome of its last choice. Call respond first.")
        return np.zeros(self.agents) if baseline is None else numbers("baseline", baseline, (self.agents,), rows)

    def _commit(self, actions: np.ndarray, rows: np.ndarray, baseline: np.ndarray) -> None:
        self.memory.clock += rows
        self._evaluated &= ~rows
        np.copyto(self._chosen, actions, where=rows)
        if isinstance(self.credit, Immediate):
            self._unanswered |= rows
            np.copyto(self._pending.baseline[:, 0], baseline, where=rows)
            return
        if isinstance(self.credit, TemporalDifference):
            self.credit.look_ahead(self._pending, self.memory, self._values.max(axis=1), rows)
        self._pending.add(self._decisions(rows), baseline[rows])

    def _decisions(self, rows: np.ndarray) -> Events:
        """The latest, with the utility that was expected. An action that was masked is expected to give the default."""
        agent, action = np.flatnonzero(rows), self._chosen[rows]
        expected = np.nan_to_num(self._values[agent, action], neginf=self.default_utility or 0.0)
        return Events(agent, self._keys(self._asked.features, agent, action), expected, self.memory.clock[agent])

    def _awaiting(self, rows: Given) -> np.ndarray:
        chosen = self._unanswered.copy() if rows is None and self._unanswered.any() else self._rows(rows)
        if (idle := chosen & ~self._unanswered).any():
            raise InputError(f"Agent {idle.argmax()} has no choice that awaits an outcome. Call choose first.")
        return chosen


class Delayed:
    """Decisions that are stored with a stand-in for their outcome."""

    def __init__(self, minds: IBL, decisions: Events, baseline: np.ndarray) -> None:
        self._minds, self._decisions, self._baseline = minds, decisions, baseline
        self._lives = minds._lives[decisions.agent]

    def update(self, outcomes: ArrayLike, rows: Given = None) -> None:
        """Replace the utility, at the decision's own time. Agents that have since forgotten it are passed over."""
        minds, agent = self._minds, self._decisions.agent
        chosen = minds._rows(rows)[agent] & (minds._lives[agent] == self._lives)
        before = self._decisions.take(chosen)
        utility = numbers("outcomes", outcomes, (minds.agents,), before.agent)[before.agent] - self._baseline[chosen]
        minds.memory.store(before._replace(utility=utility), before.utility)
        self._decisions.utility[chosen] = utility

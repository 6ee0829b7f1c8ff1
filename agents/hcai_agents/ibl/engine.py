"""The public class: it checks what it is given, and keeps track of each agent's latest decision."""

from collections.abc import Sequence
from dataclasses import asdict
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
from hcai_agents.ibl.retrieval import Query, Retrieval, pick_best, share_wins
from hcai_envs.errors import InputError
from hcai_envs.seeding import Seed, Seeds, scramble
from hcai_envs.validation import error_context, whole_number

if TYPE_CHECKING:
    import pandas as pd

MOST_AGENTS, MOST_ACTIONS = 10**7, 10**5
Given = ArrayLike | None


class IBL:
    """Independent agents, each with its own memory, clock and random stream.

    An agent remembers instances: features, an action and its utility. It values an action by blending the utilities of
    the instances that match, with more weight on the recent, the frequent and the similar. Each of `decay`, `noise`,
    `temperature` and `mismatch_penalty` is one number for all agents, or one for each.

    Args:
        agents: How many agents there are.
        actions: How many actions each chooses among. They are numbered from 0.
        features: What describes a decision, in the order of its columns. A bare name is one column, matched exactly.
        decay: How fast memory fades: an occurrence of age t counts `t ** -decay`.
        noise: The scale of the logistic noise on each instance's activation.
        temperature: Of the softmax that weighs the instances. By default `noise * sqrt(2)`; required if `noise` is 0.
        mismatch_penalty: The activation that an instance loses for each unit of weighted dissimilarity. It is required
            if a feature is not exact.
        default_utility: The value of an action that matches no instance. Without it, such an action is an error.
        store_default: Whether that default is then remembered, as an instance at time 0.
        match_action: Whether an instance matches only its own action. If not, an option is known by its features alone.
        credit: How outcomes become utilities: `Immediate`, `EqualCredit`, `Discounted` or `TemporalDifference`, or one
            of the names `"immediate"`, `"equal"`, `"discounted"` and `"temporal_difference"`.
        seed: The same seed gives the same noise and breaks ties alike. By default it is random.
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
        self._last_query = Query(
            features_seen, flags("mask", None, (self.agents, self.actions)), self._rows(None), never
        )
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
        """Choose an action for each agent: `evaluate`, `pick` and `commit` in one call.

        Args:
            features: (agents, columns), or (agents, actions, columns) to describe each option. None if there are none.
            mask: (agents, actions), true where an action may be chosen. By default, all may.
            rows: An (agents,) boolean mask of the agents that take part. By default, all.
            taken: (agents,) actions that the agents learn from in place of their own choices, such as a person's.
            baseline: An amount to take off the decision's utility: one number, or one for each agent.

        Returns:
            (agents,) each agent's own choice, and 0 outside `rows`.
        """
        rows = self._rows(rows)
        taken = None if taken is None else indices("taken", taken, self.actions, rows)
        baseline = self._check_commit(rows, baseline)
        chosen = self.pick(self.evaluate(features, mask, rows), rows)
        self._commit(chosen if taken is None else taken, rows, baseline)
        return chosen

    def evaluate(self, features: Given = None, mask: Given = None, rows: Given = None) -> np.ndarray:
        """Value each action. No time passes until `commit`.

        Args:
            features: (agents, columns), or (agents, actions, columns) to describe each option. None if there are none.
            mask: (agents, actions), true where an action may be chosen. By default, all may.
            rows: An (agents,) boolean mask of the agents that take part. By default, all.

        Returns:
            (agents, actions) blended values, with -inf where masked or outside `rows`.
        """
        query, streams = self._query(features, mask, rows), self._streams()
        rows, before = query.rows, streams.copy()
        values = self.retrieval.blend(self.memory, query, streams)
        unmatched = self._fill_defaults(values)
        if unmatched is not None and self.store_default:
            agent, action = unmatched
            keys = self._keys(query.features, agent, action)
            self.memory.store_defaults(Events(agent, keys, values[unmatched], np.zeros_like(agent)))
        self._evaluated |= rows
        if rows.all():
            self._last_query, self._streams_before, self._values = query, before, values.copy()
            return values
        if query.features.shape[1] > self._last_query.features.shape[1]:
            self._last_query = self._last_query._replace(
                features=self._last_query.features.repeat(self.actions, axis=1)
            )
        kept = *self._last_query, self._streams_before, self._values
        for old, new in zip(kept, (*query, before, values), strict=True):
            old[rows] = new[rows]
        return values

    def pick(self, values: ArrayLike, rows: Given = None) -> np.ndarray:
        """Find each agent's best action, with ties broken at random.

        Args:
            values: (agents, actions), as from `evaluate`.
            rows: An (agents,) boolean mask of the agents that take part. By default, all.

        Returns:
            (agents,) actions, and 0 outside `rows`.
        """
        values = numbers("values", values, (self.agents, self.actions), None, -np.inf, np.inf)
        chosen = np.zeros(self.agents, np.int64)
        pick_best(values, self._rows(rows), self._streams(), chosen)
        return chosen

    def commit(self, actions: ArrayLike, rows: Given = None, baseline: Given = None) -> None:
        """Say what was done in the situation last evaluated.

        Args:
            actions: The action that was taken: one for all agents, or one for each.
            rows: An (agents,) boolean mask of the agents that take part. By default, all.
            baseline: An amount to take off the decision's utility: one number, or one for each agent.
        """
        rows = self._rows(rows)
        if (rows & ~self._evaluated).any():
            raise InputError(f"Agent {(rows & ~self._evaluated).argmax()} has nothing to commit. Call evaluate first.")
        self._commit(indices("actions", actions, self.actions, rows), rows, self._check_commit(rows, baseline))

    def probabilities(
        self, features: Given = None, mask: Given = None, rows: Given = None, samples: int = 100
    ) -> np.ndarray:
        """Estimate the chance of each choice. It changes nothing.

        Args:
            features: (agents, columns), or (agents, actions, columns) to describe each option. None if there are none.
            mask: (agents, actions), true where an action may be chosen. By default, all may.
            rows: An (agents,) boolean mask of the agents that take part. By default, all.
            samples: How many times the noise is drawn.

        Returns:
            (agents, actions) the share of the draws in which each action is best.
        """
        query, streams = self._query(features, mask, rows), scramble(~self._streams())
        wins = np.zeros((self.agents, self.actions))
        for _ in range(whole_number("samples", samples, 1)):
            values = self.retrieval.blend(self.memory, query, streams)
            self._fill_defaults(values)
            share_wins(values, query.rows, wins)
        return wins / samples

    def respond(self, outcomes: ArrayLike, rows: Given = None) -> None:
        """Give the outcomes of one step.

        Args:
            outcomes: One number for all agents, or one for each.
            rows: An (agents,) boolean mask of the agents that take part. By default, all; under immediate credit,
                those that await an outcome.
        """
        if isinstance(self.credit, Immediate):
            rows = self._awaiting(rows)
            agent = np.flatnonzero(rows)
            utility = (numbers("outcomes", outcomes, (self.agents,), rows) - self._pending.baseline[:, 0])[agent]
            keys = self._keys(self._last_query.features, agent, self._chosen[agent])
            self.memory.store(Events(agent, keys, utility, self.memory.clock[agent]))
            self._unanswered &= ~rows
        else:
            rows = self._rows(rows)
            self.credit.respond(self._pending, self.memory, numbers("outcomes", outcomes, (self.agents,), rows), rows)

    def respond_later(self, expected: Given = None, rows: Given = None) -> "Delayed":
        """Store a stand-in for an outcome that is not known yet. It needs immediate credit.

        Args:
            expected: The stand-in: one number, or one for each agent. By default, the choice's blended value.
            rows: An (agents,) boolean mask of the agents that take part. By default, those that await an outcome.

        Returns:
            The decisions, whose `update` replaces the stand-in.
        """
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
        """Settle every open decision.

        Args:
            outcomes: Under equal credit, the episode's. Otherwise its last step's, unless `respond` had them.
            rows: An (agents,) boolean mask of the agents that take part. By default, all.
        """
        rows = self._rows(rows)
        if not isinstance(self.credit, Immediate):
            final = None if outcomes is None else numbers("outcomes", outcomes, (self.agents,), rows)
            self.credit.end_episode(self._pending, self.memory, final, rows)
        elif outcomes is not None or (rows & self._unanswered).any():
            self.respond(floats("outcomes", outcomes), rows)

    def abandon(self, rows: Given = None) -> None:
        """Give up on the decisions that await an outcome, as when an episode is broken off.

        Args:
            rows: An (agents,) boolean mask of the agents that take part. By default, all.
        """
        rows = self._rows(rows)
        self._pending.open[rows] = self._evaluated[rows] = self._unanswered[rows] = False

    def forget(self, rows: Given = None) -> None:
        """Return to the starting memory: what was populated or loaded.

        Args:
            rows: An (agents,) boolean mask of the agents that take part. By default, all.
        """
        rows = self._rows(rows)
        self.abandon(rows)
        self.memory.forget(rows)
        self._last_query.now[rows] = 0
        self._lives += rows

    def populate(self, features: Given, action: ArrayLike, utility: ArrayLike, rows: Given = None) -> None:
        """Add an instance to the starting memory.

        Args:
            features: (columns,) for all agents, or (agents, columns). None if there are none.
            action: The instance's action: one for all agents, or one for each.
            utility: Its utility: one for all agents, or one for each.
            rows: An (agents,) boolean mask of the agents that take part. By default, all.
        """
        rows, columns = self._rows(rows), self.memory.matching.width - 1
        given = floats("features", () if features is None else features)
        if given.shape == (columns,) or (given.shape == () and columns == 1):
            given = np.broadcast_to(given, (self.agents, columns))
        agent = np.flatnonzero(rows)
        described = numbers("features", given, (self.agents, columns), rows)[:, None]
        keys = self._keys(described, agent, indices("action", action, self.actions, rows)[agent])
        self.memory.populate(agent, keys, numbers("utility", utility, (self.agents,), rows)[agent])

    def explain(self, agent: int = 0) -> "pd.DataFrame":
        """List the instances behind an agent's latest decision. Call it before any delayed feedback.

        Args:
            agent: The agent's number.

        Returns:
            A row for each instance, with its utility, activation, probability and its action's blended value.
        """
        agent = whole_number("agent", agent, 0, self.agents - 1)
        evidence = self._last_query, self._streams_before, self._values[agent]
        return explain(self.memory, self.retrieval, self.features, agent, *evidence)

    def save(self, path: str | PathLike[str], agent: int | None = None) -> None:
        """Write the settings and the memory. Decisions that await an outcome are left out.

        Args:
            path: The safetensors file to write.
            agent: The one agent to save. By default, all.
        """
        agents = (
            np.arange(self.agents) if agent is None else np.array([whole_number("agent", agent, 0, self.agents - 1)])
        )
        header = storage.Header(
            version=1,
            actions=self.actions,
            features=self.features,
            default_utility=self.default_utility,
            store_default=self.store_default,
            match_action=self.memory.matching.match_action,
            credit=self.credit.name,
            credit_settings=asdict(self.credit),
        )
        storage.save(Path(path), header, self.memory, self.retrieval, agents)

    @classmethod
    def load(cls, path: str | PathLike[str], agents: int | None = None, seed: Seed = None) -> "IBL":
        """Make agents whose starting memory is a saved one.

        Args:
            path: A file that `save` wrote.
            agents: How many to make; by default, as many as were saved. Any number can share one saved agent's memory.
            seed: The same seed gives the same noise. By default it is random.
        """
        with error_context(path):
            saved = storage.load(Path(path))
            header, count = saved.header, len(saved.clock)
            if count > 1 and agents not in (None, count):
                raise InputError(f"It holds {count} agents, not {agents}. To share one's memory, save it with agent=.")
            minds = cls(
                count if agents is None else agents,
                header.actions,
                header.features,
                **saved.traits,
                default_utility=header.default_utility,
                store_default=header.store_default,
                match_action=header.match_action,
                credit=saved.credit,
                seed=seed,
            )
            saved.fill(minds.memory)
        minds.forget()
        return minds

    def _rows(self, rows: Given) -> np.ndarray:
        return flags("rows", rows, (self.agents,))

    def _streams(self) -> np.ndarray:
        streams = self.streams
        if not (isinstance(streams, np.ndarray) and streams.dtype == np.uint64 and streams.shape == (self.agents,)):
            raise InputError(f"streams must be a uint64 array of shape ({self.agents},).")
        return streams

    def _query(self, features: Given, mask: Given, rows: Given) -> Query:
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
        return Query(given if given.ndim == 3 else given[:, None], allowed, rows, self.memory.clock + 1)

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
        return Events(agent, self._keys(self._last_query.features, agent, action), expected, self.memory.clock[agent])

    def _awaiting(self, rows: Given) -> np.ndarray:
        chosen = self._unanswered.copy() if rows is None and self._unanswered.any() else self._rows(rows)
        if (idle := chosen & ~self._unanswered).any():
            raise InputError(f"Agent {idle.argmax()} has no choice that awaits an outcome. Call choose first.")
        return chosen


class Delayed:
    """Decisions that are stored with a stand-in for their outcome. `IBL.respond_later` makes them."""

    def __init__(self, minds: IBL, decisions: Events, baseline: np.ndarray) -> None:
        self._minds, self._decisions, self._baseline = minds, decisions, baseline
        self._lives = minds._lives[decisions.agent]

    def update(self, outcomes: ArrayLike, rows: Given = None) -> None:
        """Replace the utility, at the decision's own time. Agents that have since forgotten it are passed over.

        Args:
            outcomes: One number for all agents, or one for each.
            rows: An (agents,) boolean mask of the agents that take part. By default, all.
        """
        minds, agent = self._minds, self._decisions.agent
        chosen = minds._rows(rows)[agent] & (minds._lives[agent] == self._lives)
        before = self._decisions.take(chosen)
        utility = numbers("outcomes", outcomes, (minds.agents,), before.agent)[before.agent] - self._baseline[chosen]
        minds.memory.store(before._replace(utility=utility), before.utility)
        self._decisions.utility[chosen] = utility

"""The public class: it checks what it is given, and hands each step to the part that does it."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from hcai_agents.ibl import storage
from hcai_agents.ibl.bank import Events
from hcai_agents.ibl.checks import flags, floats, indices, latest_times, numbers
from hcai_agents.ibl.columns import Columns
from hcai_agents.ibl.credit import Credit, Immediate, Pending, TemporalDifference, rule_of
from hcai_agents.ibl.defaults import Defaults
from hcai_agents.ibl.delayed import Delayed
from hcai_agents.ibl.explanation import explain
from hcai_agents.ibl.features import Feature, Matching
from hcai_agents.ibl.functions import DefaultFunction
from hcai_agents.ibl.latest import Latest
from hcai_agents.ibl.memory import Memory
from hcai_agents.ibl.picking import pick_best, share_wins
from hcai_agents.ibl.retrieval import Retrieval
from hcai_agents.ibl.sheet import Query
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
        default_utility: The value of an action that matches no instance: a number, or a function of the action and a
            dictionary of its features. Without it, such an action is an error.
        store_default: Whether that default is then remembered, as an instance at time 0.
        match_action: Whether an instance matches only its own action. If not, an option is known by its features alone.
        credit: How outcomes become utilities: `Immediate`, `EqualCredit`, `Discounted` or `TemporalDifference`, or one
            of the names `"immediate"`, `"equal"`, `"discounted"` and `"temporal_difference"`.
        optimized_learning: True approximates an instance's strength from its count and its first time, as ACT-R does.
            A whole number, up to 1,000, also counts that many of its latest times exactly. `decay` must be below 1.
        seed: The same seed gives the same noise and breaks ties alike. By default it is random.
    """

    carries = ("memory.own", "memory.clock", "_texts")  # so that a partner may name a whole IBL in its own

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
        default_utility: float | DefaultFunction | None = None,
        store_default: bool = True,
        match_action: bool = True,
        credit: Credit | str = "immediate",
        optimized_learning: bool | int = False,
        seed: Seed = None,
    ) -> None:
        self.agents = whole_number("agents", agents, 1, MOST_AGENTS)
        self.actions = whole_number("actions", actions, 1, MOST_ACTIONS)
        if isinstance(features, str | Feature):
            features = [features]
        self.features = tuple(one if isinstance(one, Feature) else Feature(one) for one in features)
        self.store_default, self.credit = bool(store_default), rule_of(credit)
        self.memory = Memory(self.agents, Matching.of(self.features, match_action), latest_times(optimized_learning))
        self._columns = Columns(self.features)
        self._defaults = Defaults(default_utility, self._columns)
        self.retrieval = Retrieval(self.memory, self._columns, decay, noise, temperature, mismatch_penalty)
        self._pending = Pending(self.agents, self.memory.matching.width)
        self._latest = Latest(self.memory, self.actions)
        self.streams = np.zeros(self.agents, np.uint64)
        Seeds(self.agents, seed).open_streams(self.streams, self._rows(None), 0)

    @property
    def default_utility(self) -> float | DefaultFunction | None:
        """The value of an action that matches no instance."""
        return self._defaults.utility

    @default_utility.setter
    def default_utility(self, utility: float | DefaultFunction | None) -> None:
        self._defaults = Defaults(utility, self._columns)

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
        chosen = self._pick(self._evaluate(self._query(features, mask, rows)), rows)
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
        return self._evaluate(self._query(features, mask, self._rows(rows))).copy()

    def pick(self, values: ArrayLike, rows: Given = None) -> np.ndarray:
        """Find each agent's best action, with ties broken at random.

        Args:
            values: (agents, actions), as from `evaluate`.
            rows: An (agents,) boolean mask of the agents that take part. By default, all.

        Returns:
            (agents,) actions, and 0 outside `rows`.
        """
        values = numbers("values", values, (self.agents, self.actions), None, -np.inf, np.inf)
        return self._pick(values, self._rows(rows))

    def commit(self, actions: ArrayLike, rows: Given = None, baseline: Given = None) -> None:
        """Say what was done in the situation last evaluated.

        Args:
            actions: The action that was taken: one for all agents, or one for each.
            rows: An (agents,) boolean mask of the agents that take part. By default, all.
            baseline: An amount to take off the decision's utility: one number, or one for each agent.
        """
        rows = self._rows(rows)
        self._latest.require_evaluated(rows)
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
        query, streams = self._query(features, mask, self._rows(rows)), scramble(~self._streams())
        wins = np.zeros((self.agents, self.actions))
        for _ in range(whole_number("samples", samples, 1)):
            values, all_matched = self.retrieval.blend(query, streams)
            if not all_matched:
                self._defaults.fill(values, query.features)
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
            rows = self._latest.awaiting(rows)
            self._answer(rows, self._latest.less_baseline(numbers("outcomes", outcomes, (self.agents,), rows)))
        else:
            rows = self._rows(rows)
            self.credit.respond(self._pending, self.memory, numbers("outcomes", outcomes, (self.agents,), rows), rows)

    def respond_later(self, expected: Given = None, rows: Given = None) -> Delayed:
        """Store a stand-in for an outcome that is not known yet. It needs immediate credit and exact learning.

        Args:
            expected: The stand-in: one number, or one for each agent. By default, the choice's blended value.
            rows: An (agents,) boolean mask of the agents that take part. By default, those that await an outcome.

        Returns:
            The decisions, whose `update` replaces the stand-in.
        """
        if not isinstance(self.credit, Immediate):
            raise InputError(f"The {self.credit.name} rule delays feedback by itself. Use respond.")
        self.memory.require_all_times("respond_later", "Use respond, or a credit rule")
        rows, baseline = self._latest.awaiting(rows), self._latest.baseline
        if expected is None:
            decisions = self._answer(rows, self._expected(rows))
        else:
            decisions = self._answer(rows, numbers("expected", expected, (self.agents,), rows) - baseline)
        return Delayed(self.memory, decisions, baseline[rows])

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
        elif outcomes is not None or (rows & self._latest.unanswered).any():
            self.respond(floats("outcomes", outcomes), rows)

    def abandon(self, rows: Given = None) -> None:
        """Give up on the decisions that await an outcome, as when an episode is broken off.

        Args:
            rows: An (agents,) boolean mask of the agents that take part. By default, all.
        """
        rows = self._rows(rows)
        self._pending.open[rows] = False
        self._latest.abandon(rows)

    def forget(self, rows: Given = None) -> None:
        """Return to the starting memory: what was populated or loaded.

        Args:
            rows: An (agents,) boolean mask of the agents that take part. By default, all.
        """
        rows = self._rows(rows)
        self.abandon(rows)
        self.memory.forget(rows)
        self._latest.forget(rows)

    def populate(self, features: Given, action: ArrayLike, utility: ArrayLike, rows: Given = None) -> None:
        """Add an instance to the starting memory.

        Args:
            features: (columns,) for all agents, or (agents, columns). None if there are none.
            action: The instance's action: one for all agents, or one for each.
            utility: Its utility: one for all agents, or one for each.
            rows: An (agents,) boolean mask of the agents that take part. By default, all.
        """
        rows, agent = self._rows(rows), np.flatnonzero(self._rows(rows))
        described = self._columns.of_instance(features, rows)
        keys = self.memory.matching.keys(described, agent, indices("action", action, self.actions, rows)[agent])
        self.memory.populate(agent, keys, numbers("utility", utility, (self.agents,), rows)[agent])

    def explain(self, agent: int = 0) -> "pd.DataFrame":
        """List the instances behind an agent's latest decision. Call it before any delayed feedback.

        Args:
            agent: The agent's number.

        Returns:
            A row for each instance, with its utility, activation, probability and its action's blended value.
        """
        return explain(self.retrieval, self._columns, self._latest, whole_number("agent", agent, 0, self.agents - 1))

    def save(self, path: str | PathLike[str], agent: int | None = None) -> None:
        """Write the settings and the memory. Functions, and decisions that await an outcome, are left out.

        Args:
            path: The safetensors file to write.
            agent: The one agent to save. By default, all.
        """
        agents = (
            np.arange(self.agents) if agent is None else np.array([whole_number("agent", agent, 0, self.agents - 1)])
        )
        header = storage.Header(
            version=2,
            actions=self.actions,
            features=tuple(map(storage.StoredFeature.of, self.features)),
            default_utility=storage.FUNCTION if callable(self.default_utility) else self.default_utility,
            store_default=self.store_default,
            match_action=self.memory.matching.match_action,
            credit=self.credit.name,
            credit_settings=asdict(self.credit),
            optimized_learning=False if self.memory.latest is None else self.memory.latest or True,
            texts=tuple(self._columns.vocabulary),
        )
        storage.save(Path(path), header, self.retrieval, agents)

    @classmethod
    def load(
        cls,
        path: str | PathLike[str],
        agents: int | None = None,
        seed: Seed = None,
        *,
        similarities: Mapping[str, Callable[[Any, Any], float]] | None = None,
        default_utility: DefaultFunction | None = None,
        optimized_learning: bool | int | None = None,
    ) -> "IBL":
        """Make agents whose starting memory is a saved one.

        Args:
            path: A file that `save` wrote.
            agents: How many to make; by default, as many as were saved. Any number can share one saved agent's memory.
            seed: The same seed gives the same noise. By default it is random.
            similarities: The function of each feature that had one, by the feature's name. A file holds no code.
            default_utility: The function, if the default utility was one.
            optimized_learning: A setting in place of the saved one. It cannot count more times than the file kept.
        """
        with error_context(path):
            saved = storage.load(Path(path))
            header, count = saved.header, len(saved.clock)
            if count > 1 and agents not in (None, count):
                raise InputError(f"It holds {count} agents, not {agents}. To share one's memory, save it with agent=.")
            minds = cls(
                count if agents is None else agents,
                header.actions,
                header.features_with({} if similarities is None else similarities),
                **saved.traits,
                default_utility=header.default_with(default_utility),
                store_default=header.store_default,
                match_action=header.match_action,
                credit=saved.credit,
                optimized_learning=header.learning_with(optimized_learning),
                seed=seed,
            )
            saved.fill(minds.memory, minds._columns.vocabulary)
        minds.forget()
        return minds

    def _rows(self, rows: Given) -> np.ndarray:
        return self._latest.rows_of(rows)

    @property
    def _texts(self) -> np.ndarray:
        """The texts that it has met, in the order of their numbers, as the bytes of a JSON list."""
        return np.frombuffer(bytearray(json.dumps(self._columns.vocabulary.texts).encode()), np.uint8)

    @_texts.setter
    def _texts(self, stored: np.ndarray) -> None:
        self._columns.vocabulary.number(json.loads(stored.tobytes()))

    def _streams(self) -> np.ndarray:
        streams = self.streams
        usable = isinstance(streams, np.ndarray) and streams.flags.carray
        if not (usable and streams.dtype == np.uint64 and streams.shape == (self.agents,)):
            raise InputError(f"streams must be a contiguous, writeable uint64 array of shape ({self.agents},).")
        return streams

    def _query(self, features: Given, mask: Given, rows: np.ndarray) -> Query:
        allowed = self._latest.every_action if mask is None else flags("mask", mask, (self.agents, self.actions))
        if mask is not None and (stuck := rows & ~allowed.any(axis=1)).any():
            raise InputError(f"The mask leaves agent {stuck.argmax()} no action. Allow one, or leave it out of rows.")
        return Query(self._columns.of_options(features, self.actions, rows), allowed, rows, self.memory.clock + 1)

    def _evaluate(self, query: Query) -> np.ndarray:
        streams = self._streams()
        before = streams.copy()
        values, all_matched = self.retrieval.blend(query, streams)
        if not all_matched:
            agent, action = self._defaults.fill(values, query.features)
            if self.store_default:
                keys = self.memory.matching.keys(query.features, agent, action)
                self.memory.store_defaults(Events(agent, keys, values[agent, action], np.zeros_like(agent)))
        self._latest.note_evaluation(query, before, values)
        return values

    def _pick(self, values: np.ndarray, rows: np.ndarray) -> np.ndarray:
        chosen = np.zeros(self.agents, np.int64)
        pick_best(values, rows, self._streams(), chosen)
        return chosen

    def _check_commit(self, rows: np.ndarray, baseline: Given) -> np.ndarray:
        self._latest.require_answered(rows)
        return self._latest.no_baseline if baseline is None else numbers("baseline", baseline, (self.agents,), rows)

    def _commit(self, actions: np.ndarray, rows: np.ndarray, baseline: np.ndarray) -> None:
        self._latest.note_choice(actions, baseline, rows, immediate := isinstance(self.credit, Immediate))
        if immediate:
            return
        if isinstance(self.credit, TemporalDifference):
            self.credit.look_ahead(self._pending, self.memory, self._latest.values.max(axis=1), rows)
        self._pending.add(self._latest.decisions(rows, self._expected(rows)), baseline[rows])

    def _expected(self, rows: np.ndarray) -> np.ndarray:
        """(agents,) the value of each one's latest choice. A masked action is expected to give the default."""
        latest = self._latest
        expected = latest.chosen_values()
        if len(masked := (rows & (expected == -np.inf)).nonzero()[0]):
            expected[masked] = self._defaults.of(latest.query.features, masked, latest.chosen[masked])
        return expected

    def _answer(self, rows: np.ndarray, utility: np.ndarray) -> Events:
        self.memory.store(decisions := self._latest.decisions(rows, utility))
        self._latest.note_answer(rows)
        return decisions

"""The base of every task of trials."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np

from hcai_envs.batch import Batch, Observation
from hcai_envs.errors import InputError
from hcai_envs.seeding import Seeds
from hcai_envs.trials import codes, observe, rules
from hcai_envs.trials.log import TrialLog, log_of
from hcai_envs.trials.measures import OBJECTIVE_MEANINGS, count_objectives, measure
from hcai_envs.trials.options import TrialOptions
from hcai_envs.trials.situation import situation_of

TaskOptions = TypeVar("TaskOptions", bound=TrialOptions)


class TrialBatch(Batch[TaskOptions]):
    """Games of trials: answer, advise, decide. A task deals the trials in `_deal`, and shows them in `text`.

    Args:
        options: The task's options, already checked.
        seeds: Which game each row plays.
        table: The items that may be dealt.
        option_names: What each option is called in actions and exports.
        look_names: The actions by which a seat learns more before it answers, if there are any. Such a task also
            writes `_open_looks` and `_look`.
        own_features: What it adds to the observation `features`. It writes them in `_observe`, after the shared ones.
    """

    scale = "chance of being right"
    frames_per_second = 1
    objective_meanings = OBJECTIVE_MEANINGS

    def __init__(
        self,
        options: TaskOptions,
        seeds: Seeds,
        table: rules.ItemTable,
        option_names: Sequence[str],
        look_names: Sequence[str] = (),
        own_features: Observation | None = None,
    ) -> None:
        observations = {"features": observe.features_observation(len(option_names), own_features)}
        actions = (*codes.action_names(option_names), *look_names)
        super().__init__(options, seeds, [actions] * options.seats, observations, "features")
        self.first_look, self.has_looks = codes.first_look(len(option_names)), bool(look_names)
        self.table, self.option_names = table, tuple(option_names)
        self.protocol = rules.Protocol.of(options)
        self.state = rules.State.empty(self.games, options.rounds)
        offered, _ = codes.decode_answer(np.arange(self.action_counts[0]))
        self._masks = offered < np.arange(len(option_names) + 1)[:, None]  # for each number of options
        self._masks[:, codes.ASK] = False

    @abstractmethod
    def _deal(self, rows: np.ndarray) -> None:
        """Fill `item`, `outcome`, `opinion` and `strength` in the chosen rows of `state`.

        Args:
            rows: (games,) booleans: the games to which this applies.
        """

    @abstractmethod
    def item_ids(self, items: np.ndarray) -> np.ndarray:
        """The items' names, in an array of the same shape.

        Args:
            items: Items' numbers, as in the log.
        """

    def _open_looks(self, seat: int) -> np.ndarray:
        """(games, looks) bool: those that a seat may take now.

        Args:
            seat: Whose looks.
        """
        raise NotImplementedError

    def _look(self) -> None:
        """Grant the looks among `ledger.actions`, before the rest of the turn is played.

        Set `state.looking` for each seat of each active game, and add any cost to `state.spent`. A look that is not
        granted counts as `pass`.
        """
        raise NotImplementedError

    def view(self, name: str, seat: int) -> Any:
        return self._sight(self.state, self.checked_seat(seat)) if name == "sight" else super().view(name, seat)

    def action_mask(self, seat: int) -> np.ndarray:
        """Masked are options that the item lacks, and `ask` unless advice awaits a request. They count as `pass`."""
        state = self.state
        now = np.arange(self.games), state.trial
        mask = self._masks.take(self.table.option_count[state.item[now]], axis=0)
        if seat == codes.PERSON and self.protocol.on_request:
            mask[:, codes.ASK] = (state.phase == codes.DECIDING) & ~state.seen[now]
        if self.has_looks:
            mask[:, self.first_look :] = self._open_looks(seat)
        return mask

    def log(self) -> TrialLog:
        """Every trial of the current episodes, for analysis. It holds the truth, so no seat may be given it."""
        return log_of(self.state, self.table, self.ledger.round)

    def measures(self) -> dict[str, np.ndarray]:
        return measure(self.log(), self.options)

    def situation(self, seat: int) -> dict[str, np.ndarray]:
        return situation_of(self.view("sight", seat), self.state, self.ledger, self.option_names, self.item_ids)

    def _sight(self, state: rules.State, seat: int) -> observe.Sight:
        return observe.sight_of(state, self.table, self.protocol, seat, self.options.role_of(seat))

    def _moment(self, row: int, seat: int, ended: bool = False) -> tuple[rules.State, observe.Sight]:
        """For a scene: a copy of one game as a batch of one, and what a seat sees of it, with no axis of games.

        With `ended`, the copy is turned back to the end of its latest trial.
        """
        state = rules.State(*(array[row : row + 1].copy() for array in self.state))
        if ended:
            if not self.ledger.round[row]:
                raise InputError("No trial has ended yet. Ask for the current one.")
            state.trial[0], state.phase[0] = self.ledger.round[row] - 1, codes.OVER
        return state, observe.Sight(*(array[0] for array in self._sight(state, seat)))

    def _prompt(self, row: int, seat: int, deciding: bool) -> str:
        """For a scene: what a seat is to do now."""
        if not self.ledger.to_act[row, seat]:
            return "Wait for the other player"
        if deciding:
            return "Give your final answer"
        if seat == codes.AI:
            return "Give your advice"
        return "Give your first answer" if self.seats == 2 and self.options.decider == "person" else "Give your answer"

    def _start(self, rows: np.ndarray) -> None:
        self._deal(rows)
        rules.restart(self.state, self.ledger, self.protocol, rows)

    def _play(self) -> None:
        if self.has_looks:
            self._look()
        rules.play(self.state, self.table, self.ledger, self.protocol)

    def _objectives(self) -> dict[str, np.ndarray]:
        return count_objectives(self.log(), self.options)

    def _observe(self, name: str, first_seat: int, out: np.ndarray) -> None:
        for observer in range(out.shape[1]):
            observe.write_features(self._sight(self.state, first_seat + observer), self.options.rounds, observer, out)

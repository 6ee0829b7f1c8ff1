"""The two kinds of partner in a live game: a person, and an AI that thinks on a thread of its own."""

import copy
import weakref
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, wait
from pathlib import Path
from queue import SimpleQueue
from threading import Thread
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hcai_bench.names import without_folders
from hcai_envs.partner import Feedback, Partner, Seat, Turn
from hcai_envs.records import Holder
from hcai_envs.registry import is_path, make_partner, partner_entries


class Person(Partner):
    """A seat that a person fills. It plays the action of their latest reply.

    Args:
        id: The person's id in the record.
    """

    view = None

    def __init__(self, id: str) -> None:
        self.id = id
        self.action = 0

    @property
    def holder(self) -> Holder:
        return Holder(kind="live", name=self.id)

    def act(self, turn: Turn) -> ArrayLike:
        return [self.action]


class Background(Partner):
    """Runs a partner's hooks in order on a worker thread, with its own copy of all that it is shown."""

    def __init__(self, task: str, given: Any) -> None:
        self.partner = make_partner(task, given)
        self.simulates_person = self.partner.simulates_person
        self.__name__ = _public_name(task, given)
        self.late = False  # in the latest turn
        self._answer: Future | None = None
        self._unchecked: deque[Future] = deque()
        self._jobs: SimpleQueue[tuple[Future, Callable[[Any], Any], Any] | None] = SimpleQueue()
        self._worker: Thread | None = None

    @property
    def holder(self) -> Holder:
        return Holder(kind="simulated" if self.simulates_person else "ai", name=self.__name__)

    def join(self, seat: Seat) -> None:
        self.partner.join(seat)
        self.seat, self.view = seat, self.partner.view
        self._may_idle = seat.action_names[seat.idle_action] not in self.partner.forbidden_actions

    def think(self, turn: Turn) -> None:
        """Ask for an action, unless the last answer is still to be played."""
        if self._answer is None:
            self._answer = self._submit(self.partner.act, turn)

    def act(self, turn: Turn) -> ArrayLike:
        """The answer if it is ready. If not, the seat stays put, and the answer waits for a later turn.

        A partner for whom staying put is forbidden is waited for.
        """
        self._raise_failures()
        if self._answer is None or (self._may_idle and not self._answer.done()):
            self.late = True
            return [self.seat.idle_action]
        answer, self._answer, self.late = self._answer, None, False
        return answer.result()

    def discard_answer(self) -> None:
        self._answer = None

    def idle(self, timeout: float) -> bool:
        """Whether all that it was given is done, after waiting at most this many seconds."""
        if self._unchecked:
            wait([self._unchecked[-1]], timeout)
        self._raise_failures()
        return not self._unchecked

    def begin_participant(self, rows: np.ndarray) -> None:
        self._submit(self.partner.begin_participant, rows)
        self._unchecked[-1].result()  # the team is about to rewind the stream that this may draw from

    def begin_episode(self, rows: np.ndarray) -> None:
        self.discard_answer()
        self._submit(self.partner.begin_episode, rows)

    def overruled(self, rows: np.ndarray, actions: np.ndarray) -> None:
        self._submit(lambda given: self.partner.overruled(*given), (rows, actions))

    def learn(self, feedback: Feedback) -> None:
        self._submit(self.partner.learn, feedback)

    def end_episode(self, rows: np.ndarray) -> None:
        self._submit(self.partner.end_episode, rows)

    def _submit(self, hook: Callable[[Any], Any], argument: Any) -> Future:
        future: Future = Future()
        self._unchecked.append(future)
        self._jobs.put((future, hook, _copied(argument)))
        if self._worker is None:
            # A daemon, unlike an executor's thread, lets the person quit while a partner is stuck.
            self._worker = Thread(target=_work, args=(self._jobs,), daemon=True)
            self._worker.start()
            weakref.finalize(self, self._jobs.put, None)
        return future

    def _raise_failures(self) -> None:
        while self._unchecked and self._unchecked[0].done():
            self._unchecked.popleft().result()


def _work(jobs: SimpleQueue) -> None:
    for future, hook, argument in iter(jobs.get, None):
        try:
            future.set_result(hook(argument))
        except BaseException as error:
            future.set_exception(error)


def _copied(value: Any) -> Any:
    """Arrays stay read-only if they were, or kernels would be compiled a second time."""
    if isinstance(value, np.ndarray):
        array = value.copy()
        array.flags.writeable = value.flags.writeable
        return array
    if isinstance(value, tuple):
        return getattr(value, "_make", tuple)(map(_copied, value))
    return copy.deepcopy(value)


def _public_name(task: str, given: Any) -> str:
    """A record holds no path. A saved partner that is named like a shipped one must not pass for it."""
    if isinstance(given, Path) or (isinstance(given, str) and is_path(task, given)):
        name = Path(given).name
        return f"./{name}" if name in partner_entries(task) else name
    if isinstance(given, str):
        return without_folders(given)
    return getattr(given, "__name__", type(given).__name__)

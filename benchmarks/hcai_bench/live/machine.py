"""The state machine that every front end drives.

What happens, and in what order, is written as a script: a generator that yields each `State`, and is sent the
replies that end it.
"""

import time
from collections import deque
from collections.abc import Callable, Generator, Mapping, Sequence
from typing import NamedTuple, Self, TypeVar

from hcai_bench.live.controls import PARTNER
from hcai_bench.live.screens import NoticeScreen, RealTimeScreen, Reply, Screen, WaitingScreen
from hcai_envs.errors import InputError, quote

Result = TypeVar("Result")
Shown = TypeVar("Shown", bound=Screen)


class State(NamedTuple):
    screens: Mapping[str, Screen]  # by person
    ready: Callable[[float], bool] | None = None  # if it waits for work: whether that ends within so many seconds
    instructions: Mapping[str, tuple[NoticeScreen, ...]] | None = None  # only from `offer_instructions`


Script = Generator[State, Mapping[str, Reply], Result]


class Refused(InputError):
    """A reply was wrong, stale or out of turn. Nothing has changed."""


class StateMachine:
    """Gives each person's current screen, and takes their replies. Close it, or use it in a `with` block.

    Args:
        people: The ids of the people, in the order in which one keyboard should ask them.
        script: What they go through.
    """

    def __init__(self, people: Sequence[str], script: Script[None]) -> None:
        self.people, self._script = tuple(people), script
        self._numbers = dict.fromkeys(people, 0)
        self._screens: dict[str, Screen] = {}
        self._state: State | None = None
        self._instructions: dict[str, tuple[NoticeScreen, ...]] = {}
        self._advance(None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def finished(self) -> bool:
        """Whether there are no more screens."""
        return self._state is None

    def screen(self, person: str) -> Screen:
        """What a person should see now. Asking changes nothing.

        Args:
            person: One of `people`.
        """
        if self.finished:
            raise Refused("There are no more screens.")
        if person not in self._screens:
            raise Refused(f"Nobody here has the id {quote(person)}.")
        return self._screens[person]

    def instructions(self, person: str) -> tuple[NoticeScreen, ...]:
        """What a person may read again now: the study's, the arm's and the game's. It is one object until it changes.

        Args:
            person: One of `people`.
        """
        return self._instructions.get(person, ())

    def answer(self, person: str, reply: Reply) -> None:
        """Take a person's reply to their screen, or raise `Refused`.

        Args:
            person: One of `people`.
            reply: What they did.
        """
        if isinstance(self.screen(person), RealTimeScreen):
            raise Refused("A real-time game takes its replies a step at a time. Call step().")
        self._check(person, reply)
        self._advance({person: reply})

    def step(self, replies: Mapping[str, Reply]) -> None:
        """Play one step of a real-time game at once, or raise `Refused`. An AI that is not ready stays put, if it may.

        Args:
            replies: The actions that have come in, by person. Whoever has none stays put.
        """
        if not isinstance(self.screen(self.people[0]), RealTimeScreen):
            raise Refused("No real-time game is being played.")
        for person, reply in replies.items():
            self._check(person, reply)
        self._advance(replies)

    def update(self, timeout: float = 0.0) -> None:
        """Go on with whatever needs no person. Call it again and again while everybody has a waiting screen.

        The call that prepares a game takes as long as compiling its rules does.

        Args:
            timeout: How many seconds it may wait for an AI.
        """
        deadline = time.monotonic() + timeout
        while self._state and self._state.ready and self._ready(self._state.ready, deadline):
            self._advance({})
            if time.monotonic() >= deadline:
                break

    def close(self) -> None:
        """Stop here, and close the record. All that was played is kept."""
        self._state = None
        self._script.close()

    def _check(self, person: str, reply: Reply) -> None:
        screen = self.screen(person)
        if not screen.takes_reply:
            raise Refused("It is not this person's turn.")
        if reply.screen != screen.number:
            raise Refused(f"The reply is to screen {reply.screen}, but screen {screen.number} is shown.")
        if not screen.accepts(reply.value):
            raise Refused(f"{quote(reply.value)} is not a possible answer to this {screen.kind} screen.")

    def _ready(self, ready: Callable[[float], bool], deadline: float) -> bool:
        try:
            return ready(max(deadline - time.monotonic(), 0))
        except BaseException:  # an AI has failed
            self.close()
            raise

    def _advance(self, replies: Mapping[str, Reply] | None) -> None:
        try:
            state = next(self._script) if replies is None else self._script.send(replies)
            while state.instructions is not None:
                offered = state.instructions.items()
                self._instructions |= {one: pages for one, pages in offered if pages != self.instructions(one)}
                state = self._script.send({})
            self._enter(state)
        except StopIteration:
            self.close()
        except BaseException:
            self.close()
            raise

    def _enter(self, state: State) -> None:
        """A screen that is carried over keeps its number, so one person's reply never makes another's stale."""
        before = self._state.screens if self._state else {}
        for person, screen in state.screens.items():
            if screen is not before.get(person):
                if screen.takes_reply:
                    self._numbers[person] += 1
                self._screens[person] = screen.model_copy(update={"number": self._numbers[person]})
        self._state = state


def ask(
    screens: Mapping[str, Sequence[Shown]],
    on_reply: Callable[[str, Shown, Reply], None] = lambda *_: None,
    waiting: Mapping[str, Screen] | None = None,
) -> Script[dict[str, Reply]]:
    """Take each person through their screens at their own pace, and return the last reply of each.

    `screens` names everybody. Whoever has none left is shown their screen in `waiting`.
    """
    queues, last = {person: deque(queue) for person, queue in screens.items()}, {}
    waiting = waiting or dict.fromkeys(screens, waiting_for())
    while any(queues.values()):
        replies = yield State({person: queue[0] if queue else waiting[person] for person, queue in queues.items()})
        for person, reply in replies.items():
            on_reply(person, queues[person].popleft(), reply)
            last[person] = reply
    return last


def tell(people: Sequence[str], *screens: Screen, waiting: Screen | None = None) -> Script[None]:
    """Show everybody the same screens."""
    yield from ask(dict.fromkeys(people, screens), waiting=dict.fromkeys(people, waiting) if waiting else None)


def waiting_for(partner_name: str = "", tally: str = "") -> WaitingScreen:
    """The screen of someone who is ready before the others."""
    return WaitingScreen(text=f"Waiting for {partner_name or PARTNER}...", tally=tally)


def offer_instructions(pages: Mapping[str, tuple[NoticeScreen, ...]]) -> Script[None]:
    """Set what each person may read again from now on. Nothing is shown."""
    yield State({}, instructions=pages)


def announce_work(people: Sequence[str], text: str) -> Script[None]:
    """Give the front end the chance to show a line, before the script does something slow."""
    yield State(dict.fromkeys(people, WaitingScreen(text=text)), ready=lambda _: True)

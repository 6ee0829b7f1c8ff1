"""The window as a front end: it shows the screens of everybody at one keyboard, in turn."""

from contextlib import suppress
from functools import partial

from hcai_bench.live.machine import StateMachine
from hcai_bench.live.screens import (
    ClipsScreen,
    ConsentScreen,
    NoticeScreen,
    OutcomeScreen,
    QuestionScreen,
    RealTimeScreen,
    Reply,
    Screen,
    TurnScreen,
    Value,
    WaitingScreen,
)
from hcai_bench.window import dialogs
from hcai_bench.window.clips import compare_clips
from hcai_bench.window.display import FRAME, GUARD, Display, Quit
from hcai_bench.window.page import ENTER, MIDDLE, Page
from hcai_bench.window.real_time import play_in_real_time
from hcai_bench.window.turns import TurnLayout
from hcai_bench.window.views import ViewLayout
from hcai_envs import drawing as kit

TURN_GUARD = 0.12  # seconds: a bounce of the key that ended the last turn is no answer
FINAL_GUARD = 1.0  # seconds: when a clock runs out, keys are still being pressed


def run_in_window(machine: StateMachine, title: str) -> None:
    """Show a session or a game in a window, until it ends or the person closes the window.

    Args:
        machine: A `Session`, or any other state machine.
        title: The window's title.
    """
    with Display(title) as display, suppress(Quit):
        Window(display, machine).run()


class Window:
    def __init__(self, display: Display, machine: StateMachine) -> None:
        self.display, self.machine = display, machine
        self._watching: str | None = None  # whose turn was shown last in this episode
        self._view_bottom = 588.0  # in the last turn, so that the view holds still while a partner thinks

    def run(self) -> None:
        """Until there are no more screens. Raises `Quit` if the person leaves before that."""
        machine = self.machine
        while not machine.finished:
            screens = {person: machine.screen(person) for person in machine.people}
            asked = (person for person, screen in screens.items() if screen.takes_reply)
            person = next(asked, self._watching or machine.people[0])
            screen = screens[person]
            self.display.reminder = screen.instructions
            pages = machine.instructions(person)
            self.display.reread = partial(dialogs.read_again, self.display, pages) if pages else None
            if isinstance(screen, RealTimeScreen):
                play_in_real_time(self.display, machine)
            elif isinstance(screen, WaitingScreen):
                self._wait(person, screen)
            else:
                audience = [one for one in screens if one == person or _seen_together(screen, screens[one])]
                value = self._ask(screen, person if len(audience) < len(screens) else None)
                ms = self.display.shown_for_ms()
                for one in audience:
                    machine.answer(one, Reply(screen=screens[one].number, value=value, ms=ms))

    def _ask(self, screen: Screen, person: str | None) -> Value:
        """`person` is None if the screen is for everybody at the keyboard."""
        if person and screen.private and person != self._watching:
            text = "What comes next is for your eyes only. Ask the other player to look away."
            dialogs.notice(self.display, NoticeScreen(title=f"Over to {person}", text=text), name="handover")
        self._watching = person if isinstance(screen, TurnScreen) else None
        who = f"{person}: " if person else ""
        match screen:
            case NoticeScreen():
                dialogs.notice(self.display, screen, who)
            case ConsentScreen():
                return dialogs.consent(self.display, f"Consent: {person}" if person else "Consent", screen.blocks)
            case QuestionScreen():
                return dialogs.ask(self.display, screen, (f"For {who}" if person else "") + screen.heading)
            case TurnScreen():
                return self._take_turn(screen, who)
            case ClipsScreen():
                return compare_clips(self.display, screen)
            case OutcomeScreen():
                self._show_outcome(screen, who)
        return None

    def _take_turn(self, screen: TurnScreen, who: str) -> int:
        layout = TurnLayout(screen, who)
        self._view_bottom = layout.view_bottom

        def draw(page: Page) -> None:
            layout.draw(page)
            page.heading(screen.heading, screen.tally)

        actions = map(layout.respond, self.display.inputs(screen.kind, draw, TURN_GUARD))
        return next(action for action in actions if action is not None)

    def _show_outcome(self, screen: OutcomeScreen, who: str) -> None:
        layout = ViewLayout(screen.view)

        def draw(page: Page) -> None:
            layout.draw(page, 616)
            page.panel((24, 624, 1232, 80))
            page.paragraph(who + screen.text, (50, 628, 920, 74), 38, kit.YELLOW, middle=True)
            page.button("Go on", (1000, 636, 244, 56), "done", ENTER, lit=True)
            page.heading(screen.heading, screen.tally)

        guard = FINAL_GUARD if self.display.showing == "real_time" else GUARD
        for press in self.display.inputs(screen.kind, draw, guard):
            if press == "done":
                return
            layout.scroll(press)

    def _wait(self, person: str, screen: WaitingScreen) -> None:
        machine = self.machine

        def over_within(timeout: float) -> bool:
            machine.update(timeout)
            return machine.finished or machine.screen(person) is not screen

        unclaimed = screen.private and len(machine.people) > 1 and person != self._watching
        if screen.view is None or unclaimed:
            dialogs.busy(self.display, screen.text)
            machine.update(4 * FRAME)
            return
        layout = ViewLayout(screen.view)

        def draw(page: Page) -> None:
            layout.draw(page, self._view_bottom)
            page.write(screen.text, (MIDDLE, (self._view_bottom + 720) / 2), 32, kit.MUTED)
            page.heading(screen.heading, screen.tally)

        if not over_within(4 * FRAME):  # a quick answer needs no screen of its own
            for _ in self.display.inputs(screen.kind, draw, guard=0):
                if over_within(0) or any(machine.screen(one).takes_reply for one in machine.people):
                    return


def _seen_together(shown: Screen, other: Screen) -> bool:
    """Whether one look serves both people. Each consents, answers and plays for themself."""
    if isinstance(shown, OutcomeScreen) and isinstance(other, OutcomeScreen) and not (shown.private or other.private):
        return True
    return (
        isinstance(shown, NoticeScreen | OutcomeScreen) and other.model_copy(update={"number": shown.number}) == shown
    )

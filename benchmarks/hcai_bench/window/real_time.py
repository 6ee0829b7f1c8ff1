"""The clock of a real-time game. It paints frames between the steps, and turns keys into actions."""

from functools import partial
from math import ceil

from hcai_bench.live.keyboard import Keyboard
from hcai_bench.live.machine import StateMachine
from hcai_bench.live.screens import RealTimeScreen, Reply
from hcai_bench.window.display import Display
from hcai_bench.window.page import MIDDLE, Page, key_of
from hcai_bench.window.views import ViewLayout
from hcai_envs import drawing as kit

COUNTDOWN = 3  # seconds


def play_in_real_time(display: Display, machine: StateMachine) -> None:
    """Until the episode ends. Everybody at the keyboard watches the first person's view."""
    screens = _screens(machine)
    keyboards = {person: Keyboard(dict(one.bindings), one.repeating) for person, one in screens.items()}
    _count_down(display, screens[machine.people[0]])
    due = display.now()
    while screens:
        shown, began = screens[machine.people[0]], display.now()
        step = shown.step_ms / 1000
        due = max(due + step, began + step / 2)  # after a hitch, steps do not rush to catch up
        while True:
            display.paint(partial(_draw, screen=shown, fraction=min((display.now() - began) / step, 1)))
            for key in map(key_of, display.frame(due)):
                for keyboard in keyboards.values():
                    keyboard.press(key, display.now())
                if key == "escape":
                    display.pause()
                    _count_down(display, shown)
                    began = display.now()
                    due = began + step
            if display.now() >= due:
                break
        replies = {}
        for person, keyboard in keyboards.items():
            if screens[person].takes_keys and (pressed := keyboard.take(display.held, began, due)):
                replies[person] = Reply(screen=screens[person].number, value=pressed[0], ms=pressed[1])
        machine.step(replies)
        screens = _screens(machine)


def _screens(machine: StateMachine) -> dict[str, RealTimeScreen]:
    screens = {} if machine.finished else {person: machine.screen(person) for person in machine.people}
    return {person: screen for person, screen in screens.items() if isinstance(screen, RealTimeScreen)}


def _draw(page: Page, screen: RealTimeScreen, fraction: float) -> None:
    ViewLayout(screen.view).draw(page, 686, fraction)
    page.write(screen.instructions, (MIDDLE, 699), 24, kit.MUTED)
    page.heading(screen.heading, screen.tally)


def _count_down(display: Display, screen: RealTimeScreen) -> None:
    end = display.now() + COUNTDOWN * display.pace

    def draw(page: Page) -> None:
        _draw(page, screen, 1.0)
        page.panel((MIDDLE - 200, 3, 400, 43), kit.YELLOW, 20)
        page.write(f"Get ready: {max(ceil(end - display.now()), 1)}", (MIDDLE, 26), 46, kit.INK)

    for _ in display.inputs("countdown", draw, guard=0):
        if display.now() >= end:
            break
    display.begin(screen.kind, guard=0)

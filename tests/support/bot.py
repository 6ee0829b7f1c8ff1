"""A participant who gets through any screen of any task by posting key and mouse events.

    with Bot(consent=True, answer=lambda question: 3) as bot:
        ...  # anything that opens a Display

In a subprocess, with tests/ on PYTHONPATH: `python -m support.bot play kitchen --step-ms 1`.
"""

import random
from contextlib import ExitStack
from math import inf
from unittest.mock import patch

from hcai_bench.window.display import Display
from hcai_envs.drawing import pygame


def post(kind, **attributes):
    pygame.event.post(pygame.Event(kind, **attributes))


def tap(*names):
    for name in names:
        post(pygame.KEYDOWN, key=pygame.key.key_code(name))
        post(pygame.KEYUP, key=pygame.key.key_code(name))


def click(position):
    post(pygame.MOUSEBUTTONDOWN, pos=position, button=pygame.BUTTON_LEFT)


def close_window():
    post(pygame.QUIT)


def usual_answer(question):
    if question.expect is not None:
        return question.expect
    return question.choices[0] if question.choices else {"likert": 2, "text": "Fine"}[question.kind]


class Bot:
    """`consent` is a bool, or a function of the screen's title. `watch(display)` is called before each frame, and
    takes the bot's place for that frame by returning True. `seen` lists each (screen, subject) in order."""

    def __init__(self, consent=True, answer=usual_answer, watch=None, seed=0, size=(320, 180)):
        self.consent, self.answer, self.watch, self.size = consent, answer, watch, size
        self.chance = random.Random(seed)
        self.seen = []

    def __enter__(self):
        real_frame = Display.frame

        def frame(display, deadline=inf):
            if self.seen[-1:] != [(display.showing, display.subject)]:
                self.seen.append((display.showing, display.subject))
            if not (self.watch and self.watch(display)):
                self.act(display)
            return real_frame(display, deadline)

        self._patches = ExitStack()
        self._patches.enter_context(patch.multiple(Display, frame=frame, pace=0, size=self.size))
        return self

    def __exit__(self, *_):
        self._patches.close()

    def act(self, display):
        buttons = display.page.buttons
        match display.showing:
            case "confirm":
                agrees = self.consent(display.subject) if callable(self.consent) else self.consent
                tap("return", "y" if agrees else "n")
            case "question":
                self.reply(display.subject)
            case "play":
                tap(self.chance.choice(["up", "down", "left", "right", "w", "a", "s", "d", "space", "return"]))
            case "turn":
                keyed = [button for button in buttons if button.keys]
                if any("return" in button.keys for button in buttons):
                    tap("return")
                else:
                    click(self.chance.choice(buttons).place.center)
                    if len(keyed) < len(buttons) and keyed:
                        tap(self.chance.choice(keyed).keys[0])
            case "notice" | "explain" | "handover" | "feedback" | "pause":
                tap("return")

    def reply(self, question):
        answer = self.answer(question)
        if question.kind == "text":
            post(pygame.TEXTINPUT, text=answer)
        else:
            tap(str(question.choices.index(answer) + 1 if question.choices else answer))
        tap("return")


if __name__ == "__main__":
    from hcai_bench.cli import main

    with Bot():
        main()

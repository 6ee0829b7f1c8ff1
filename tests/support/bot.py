"""A front end with a participant inside, who gets through any screen of any task. It uses no window.

    Bot().drive(session)

    with Bot(consent=True, answer=lambda question: 3) as bot:
        ...  # any command that would open a window

In a subprocess, with tests/ on PYTHONPATH: `python -m support.bot play kitchen`.
"""

import random
import time
from unittest.mock import patch

from hcai_bench.live.screens import Reply


def usual_answer(question):
    """The last choice, which passes the attention checks of the tests' studies."""
    return question.choices[-1] if question.choices else {"likert": 2, "text": "Fine"}[question.style]


class Bot:
    """`consent` is a bool, or a function of the person's id. `watch(screen)` is called before each reply, and makes
    the bot leave by returning True. `seen` lists each (person, screen) that it was to reply to, in order."""

    def __init__(self, consent=True, answer=usual_answer, watch=None, seed=0):
        self.consent, self.answer, self.watch = consent, answer, watch
        self.chance = random.Random(seed)
        self.seen = []

    def __enter__(self):
        self._in_place_of_the_window = patch("hcai_bench.window.front_end.run_in_window", self.drive)
        self._in_place_of_the_window.start()
        return self

    def __exit__(self, *_):
        self._in_place_of_the_window.stop()

    def drive(self, machine, title=""):
        while not machine.finished:
            asked = [(person, screen) for person in machine.people if (screen := machine.screen(person)).takes_reply]
            if not asked:
                machine.update(1)
                continue
            person, screen = asked[0]
            self.seen.append(asked[0])
            if self.watch and self.watch(screen):
                return
            if screen.kind == "real_time":
                time.sleep(0.001)  # the AI's thread needs its turn
                machine.step({person: self.reply(person, screen) for person, screen in asked})
            else:
                machine.answer(person, self.reply(person, screen))

    def reply(self, person, screen):
        value = None
        match screen.kind:
            case "consent":
                value = self.consent(person) if callable(self.consent) else self.consent
            case "question":
                value = self.answer(screen)
            case "turn" | "clips":
                value = self.chance.choice(sorted(screen.prompt.actions))
            case "real_time":
                _, value = self.chance.choice(screen.bindings)
        return Reply(screen=screen.number, value=value, ms=self.chance.randrange(20, 140))


if __name__ == "__main__":
    from hcai_bench.cli import main

    with Bot():
        main()

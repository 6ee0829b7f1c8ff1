"""A task whose seats may know and do different things, with scores that can be worked out by hand.

In each round every seat looks for a prize, and misses it with its own chance. If anybody saw it, each seat that works
earns a point. So two AIs earn 2 (1 - misses ** 2) a round, and a person who sees all earns 2 - lapses with an AI.
"""

from importlib.metadata import EntryPoint
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, model_validator

from hcai_envs import Batch, Observation, Options, Partner, registry
from hcai_envs.dials import NamesPerSeat, PerSeat, dial
from hcai_envs.ledger import end_round
from hcai_envs.seeding import uniform

STUDY = """
participants = 16
episodes = 2
ai_runs = 32

[[tasks]]
task = "lookout"
name = "Lookout"
options = { misses = { person = 0, ai = 0.8 } }

[[arms]]
role = "human"
name = "people"
team = ["person", "person"]

[[arms]]
role = "ai"
name = "AIs"
team = ["heuristic", "heuristic"]

[[arms]]
role = "ceiling"
name = "told"
team = ["heuristic", "heuristic"]

[[arms]]
role = "team"
name = "both"
team = ["person", "heuristic"]
both_seats = true
"""


class LookoutOptions(Options):
    seats: int = 2
    horizon: int = 10
    misses: PerSeat[Annotated[float, Field(ge=0, le=1)]] = dial(0.0, "the chance of missing the prize")
    barred: NamesPerSeat[Literal["look", "work"]] = dial((), "what a seat cannot do")
    toll: float = dial(0.0, "the cost of a round")

    per_seat = ("misses", "barred")

    @model_validator(mode="after")
    def _check(self):
        self.require_seats(self.seats)
        return self


class Lookout(Batch):
    name = "lookout"
    rules_version = 1
    separate_episodes = True
    scale = "points"
    options_type = LookoutOptions

    def __init__(self, options, seeds):
        observation = Observation(np.zeros(1, np.float32), np.ones(1, np.float32), ("nothing",))
        super().__init__(options, seeds, [("rest", "work")] * options.seats, {"blank": observation}, "blank")

    def _start(self, rows):
        pass

    def _play(self):
        ledger, options = self.ledger, self.options
        seen, workers = np.zeros(self.games, bool), np.zeros(self.games)
        for seat in range(self.seats):
            barred = options.of_seat("barred", seat)
            seen |= (uniform(self.streams, ledger.active) >= options.of_seat("misses", seat)) & ("look" not in barred)
            workers += ledger.actions[:, seat] * ("work" not in barred)
        for game in np.flatnonzero(ledger.active):
            end_round(ledger, game, self.seats, seen[game] * workers[game] - options.toll, options.horizon)

    def _observe(self, name, first_seat, out):
        out[:] = 0

    def text(self, row=0, seat=0):
        return f"You miss it with chance {self.options.of_seat('misses', seat):g}."


class Worker(Partner):
    carries = ()
    view = None

    def __init__(self, lapses: float = 0.0):
        self.lapses = lapses

    def act(self, turn):
        return (uniform(self.seat.streams, turn.rows) >= self.lapses).astype(int)


class Person(Worker):
    carries = ()
    simulates_person = True

    def __init__(self, lapses: float = 0.4):
        super().__init__(lapses)


def install(monkeypatch, folder):
    """Returns a function that writes the study, with each (old, new) edit and further text, and gives its path."""
    for group, name, target in [
        ("hcai.tasks", "lookout", "Lookout"),
        ("hcai.partners", "lookout.heuristic", "Worker"),
        ("hcai.partners", "lookout.proxy", "Person"),
    ]:
        monkeypatch.setitem(registry._entries(group), name, EntryPoint(name, f"{__name__}:{target}", group))

    def write(*edits, more=""):
        text = STUDY + more
        for old, new in edits:
            assert old in text
            text = text.replace(old, new)
        (folder / "study.toml").write_text(text)
        return folder / "study.toml"

    return write

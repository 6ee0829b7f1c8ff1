"""A live game: people and AIs in one team, played in a window and written to a record."""

import copy
import time
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from math import ceil, nan
from typing import Any

import numpy as np

from hcai_bench.live.controls import RealTimeControls, TurnControls
from hcai_bench.live.keyboard import Keyboard
from hcai_bench.live.seats import Background, Person
from hcai_bench.window.display import FRAME, GUARD, Display, Draw
from hcai_bench.window.page import ENTER, MIDDLE, Page, key_of
from hcai_bench.window.screens import busy, notice
from hcai_envs import InputError, Options, Partner, Team
from hcai_envs import drawing as kit
from hcai_envs.records import Episode, Label, RecordWriter, Start
from hcai_envs.registry import find_extension, find_task
from hcai_envs.validation import whole_number

__all__ = ["LiveGame", "Person"]

COUNTDOWN = 3  # seconds
TURN_GUARD = 0.12  # seconds: a bounce of the key that ended the last turn is no answer
FINAL_GUARD = 1.0  # seconds: when a clock runs out, keys are still being pressed
REHEARSAL_ROUNDS, REHEARSAL_SECONDS = 60, 1.0  # at most, in each episode of the warm-up
_PREPARING = "Getting the game ready. This can take a minute."
_ROW = np.ones(1, bool)


class LiveGame:
    """`team` has for each seat a `Person`, or what `make_partner` takes. One game is one participant."""

    def __init__(
        self,
        display: Display,
        task: str,
        options: Options | Mapping[str, Any],
        team: Sequence[Any],
        seed: int,
        row: int = 0,
        step_ms: int | None = None,
    ) -> None:
        task_type = find_task(task)
        parsed = options if isinstance(options, Options) else task_type.options_type.parse(dict(options))
        self.display, self.batch, self._given = display, task_type.create(parsed, 1, seed, row), team
        if len(team) != self.batch.seats:
            raise InputError(f"This game has {self.batch.seats} seat(s), but the team has {len(team)}.")
        seated = [Person(one.id) if isinstance(one, Person) else Background(task, one) for one in team]
        self.people = {seat: one for seat, one in enumerate(seated) if isinstance(one, Person)}
        self.ais = {seat: one for seat, one in enumerate(seated) if isinstance(one, Background)}
        if not self.people:
            raise InputError("A live game needs a person in one of its seats.")
        self.holders = [one.holder for one in seated]
        self.team = Team(self.batch, seated)
        ids = {seat: person.id for seat, person in self.people.items()}
        self.controls: TurnControls | RealTimeControls = find_extension("controls", task)(self.batch, ids)
        self.step_ms = None if step_ms is None else whole_number("step_ms", step_ms, 1, 10_000)
        self._heading = ""

    def warm_up(self) -> None:
        """Play and draw a throwaway game with other partner objects, so that all is compiled before play."""
        busy(self.display, _PREPARING)
        options = self.batch.options
        if (options.rounds or 0) > REHEARSAL_ROUNDS:
            options = options.model_copy(update=options.with_rounds({}, REHEARSAL_ROUNDS))
        other_seed = int(self.batch.seeds.seed[0]) ^ 1
        stand_ins = [copy.deepcopy(one) if isinstance(one, Partner) else one for one in self._given]
        rehearsal = LiveGame(self.display, self.batch.name, options, stand_ins, other_seed)
        for _ in range(2):  # a learner's second episode takes paths that its first does not
            rehearsal._rehearse()

    def explain(self) -> None:
        self.display.reminder = self.controls.keys()
        text = f"{self.controls.goal()}\n\n{self.controls.keys()} Esc pauses."
        notice(self.display, self.controls.title, text, name="explain", way_on="Start")

    def catch_up(self, episodes: Iterable[Episode]) -> None:
        """Take the partners through the finished episodes again, with nothing shown.

        They do not hear of those that were broken off, and the next episode is a game that nobody has seen.
        """
        for episode in episodes:
            if episode.score is None:
                if self.batch.seeds.episode[0] < 0:
                    self._reset()  # this is when the partners meet their participant
                self.batch.seeds.episode[0] = episode.start.episode
            else:
                self._replay(episode)

    def play_episode(self, writer: RecordWriter, label: Label | None = None, heading: str = "") -> float:
        """Play the next episode, record it as it goes, show how it ended, and return its score."""
        self._heading, self.display.reminder = heading, self.controls.keys()
        self._reset()
        writer.start(Start.of(self.batch, self.holders, label=label))
        if isinstance(self.controls, RealTimeControls):
            self._play_in_real_time(self.controls, writer)
        else:
            self._play_in_turns(self.controls, writer)
        score = float(self.batch.ledger.score[0])
        writer.finish(score, self.batch.ledger.round[0])
        guard = FINAL_GUARD if isinstance(self.controls, RealTimeControls) else GUARD
        for press in self.display.inputs("feedback", self._headed(self._draw_feedback), score, guard):
            if press == "done":
                break
        return score

    def _replay(self, episode: Episode) -> None:
        self.batch.seeds.episode[0] = episode.start.episode - 1
        self._reset()
        for turn, actions in enumerate(episode.actions):
            self._think()
            for seat in self._acting(self.ais):
                if episode.late is None or not episode.late[turn, seat]:
                    self.ais[seat].discard_answer()
            self.batch.advance(actions[None])
            self.team.tell()
        self._wait_for_ais()
        if not self.batch.finished[0] or self.batch.ledger.score[0] != episode.score:
            raise InputError("A recorded episode does not replay in this game. Were its options changed?")

    def _play_in_real_time(self, controls: RealTimeControls, writer: RecordWriter) -> None:
        display, step = self.display, (self.step_ms or controls.step_ms) / 1000
        idle = self.batch.idle_action
        keyboards = {seat: Keyboard(controls.bindings(seat), controls.repeating, idle) for seat in self.people}
        controls.begin_episode()
        self._think()
        self._count_down(controls)
        due = display.now()
        while not self.batch.finished[0]:
            began = display.now()
            due = max(due + step, began + step / 2)  # after a hitch, steps do not rush to catch up
            while True:
                fraction = min((display.now() - began) / step, 1)
                display.paint(self._headed(partial(controls.draw, fraction=fraction)))
                for key in map(key_of, display.frame(due)):
                    for keyboard in keyboards.values():
                        keyboard.press(key, display.now())
                    if key == "escape":
                        display.pause()
                        self._count_down(controls)
                        began = display.now()
                        due = began + step
                if display.now() >= due:
                    break
            self._play_turn({seat: keys.take(display.held, began, due) for seat, keys in keyboards.items()}, writer)
            controls.stepped()
            self._think()

    def _count_down(self, controls: RealTimeControls) -> None:
        end = self.display.now() + COUNTDOWN * self.display.pace

        def draw(page: Page) -> None:
            controls.draw(page, 1.0)
            page.panel((MIDDLE - 200, 3, 400, 43), kit.YELLOW, 20)
            page.write(f"Get ready: {max(ceil(end - self.display.now()), 1)}", (MIDDLE, 26), 46, kit.INK)

        for _ in self.display.inputs("countdown", self._headed(draw), guard=0):
            if self.display.now() >= end:
                break
        self.display.begin("play", guard=0)

    def _play_in_turns(self, controls: TurnControls, writer: RecordWriter) -> None:
        watching = None  # the seat whose view is on the screen
        while not self.batch.finished[0]:
            self._think()
            answers = {}
            for seat in self._acting(self.people):
                if controls.private and len(self.people) > 1 and seat != watching:
                    text = "What comes next is for your eyes only. Ask the other player to look away."
                    notice(self.display, f"Over to {self.people[seat].id}", text, name="handover")
                answers[seat], watching = self._ask(controls, seat), seat
            onlooker = min(self.people) if watching is None else watching
            self._wait_for_ais(partial(controls.draw, seat=onlooker, asking=False))
            self._play_turn(answers, writer)

    def _ask(self, controls: TurnControls, seat: int) -> tuple[int, float]:
        """A person's action, and how many ms it took."""
        began, draw = self.display.now(), self._headed(partial(controls.draw, seat=seat, asking=True))
        presses = self.display.inputs("turn", draw, seat, TURN_GUARD)
        actions = (controls.respond(seat, press) for press in presses if press is not None)
        return next(action for action in actions if action is not None), 1000 * (self.display.now() - began)

    def _play_turn(self, answers: Mapping[int, tuple[int, float]], writer: RecordWriter) -> None:
        ms, late = np.full(self.batch.seats, nan), np.zeros(self.batch.seats, bool)
        for seat, answer in answers.items():
            self.people[seat].action, ms[seat] = answer
        asked = self._acting(self.ais)
        self.team.play_turn()
        late[asked] = [self.ais[seat].late for seat in asked]
        writer.turn(self.batch.ledger.actions[0], ms, late)

    def _rehearse(self) -> None:
        """One episode of random actions. Once a slow partner has used up its time, it hears only of the end."""
        controls, batch, chance, spent = self.controls, self.batch, np.random.default_rng(0), 0.0
        canvas = self.display.surface.copy()
        self._reset()
        if isinstance(controls, RealTimeControls):
            controls.begin_episode()
            controls.draw(Page(canvas), 1.0)
        else:
            controls.draw(Page(canvas), min(self.people), True)
        while not batch.finished[0]:
            if spent > REHEARSAL_SECONDS:
                batch.advance(np.full((1, batch.seats), batch.idle_action))
                if batch.finished[0]:
                    self.team.tell()
                continue
            began = time.perf_counter()
            self._think()
            self._wait_for_ais()
            for seat, person in self.people.items():
                person.action = int(chance.integers(batch.action_counts[seat]))
            self.team.play_turn()
            spent += min(time.perf_counter() - began, REHEARSAL_SECONDS / 4)  # compiling is not slowness
        self._wait_for_ais()
        controls.draw_ending(Page(canvas))

    def _reset(self) -> None:
        self._wait_for_ais()  # a reset rewinds the streams that they draw from
        self.team.reset()

    def _think(self) -> None:
        for seat in self._acting(self.ais):
            self.ais[seat].think(self.team.turn(seat, _ROW))

    def _acting(self, seats: Iterable[int]) -> list[int]:
        return [seat for seat in seats if self.batch.ledger.to_act[0, seat]]

    def _wait_for_ais(self, draw: Draw | None = None) -> None:
        """Meanwhile the window shows `draw`, or that it is busy, and can be closed."""

        def idle(timeout: float) -> bool:
            return all(ai.idle(timeout) for ai in self.ais.values())

        if draw is None:
            while not idle(4 * FRAME):
                busy(self.display, _PREPARING)
        elif not idle(4 * FRAME):  # a quick answer needs no screen of its own
            next(None for _ in self.display.inputs("waiting", self._headed(draw), guard=0) if idle(0))

    def _headed(self, draw: Draw) -> Draw:
        def draw_all(page: Page) -> None:
            draw(page)
            page.write(self._heading, (24, 22), 26, kit.MUTED, "midleft", 400)
            page.write("Esc pauses", (1256, 22), 22, kit.MUTED, "midright")

        return draw_all

    def _draw_feedback(self, page: Page) -> None:
        self.controls.draw_ending(page)
        page.panel((24, 624, 1232, 80))
        page.write(self.controls.outcome(), (50, 665), 38, kit.YELLOW, "midleft", 920)
        page.button("Go on", (1000, 636, 244, 56), "done", ENTER, lit=True)

"""A live game: people and AIs in one team, written to a record. Its methods are scripts for a `StateMachine`."""

import copy
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import count
from math import nan
from typing import Any

import numpy as np

from hcai_bench.live.controls import Outcome, RealTimeControls, TurnControls, find_controls
from hcai_bench.live.machine import Script, State, announce_work, ask, offer_instructions, waiting_for
from hcai_bench.live.passage_screens import Passages
from hcai_bench.live.passages import FeedbackModel
from hcai_bench.live.screens import (
    NoticeScreen,
    OutcomeScreen,
    RealTimeScreen,
    Reply,
    Screen,
    TurnScreen,
    WaitingScreen,
)
from hcai_bench.live.seats import Background, Person
from hcai_bench.live.views import View, sentence_case
from hcai_envs import InputError, Options, Partner, Team
from hcai_envs.partner import Turn
from hcai_envs.records import Episode, Label, RecordWriter, Start
from hcai_envs.registry import find_task
from hcai_envs.validation import whole_number

__all__ = ["LiveGame", "Person"]

WARM_UP_ROUNDS, WARM_UP_SECONDS = 60, 1.0  # at most, in each of its episodes
QUICK = 0.02  # seconds. An AI that answers within them needs no waiting screen
_PREPARING = "Getting the game ready. This can take a minute."
_WRITING = "The explanation is being written..."
_ROW = np.ones(1, bool)
THOUGHT = Turn(None, _ROW, None)  # for an AI that has been shown its turn already


class LiveGame:
    """One participant's episodes of one game, with the same partners throughout.

    Args:
        task: The task's name.
        options: The task's options.
        team: For each seat a `Person`, or anything that names or is a partner.
        seed: With `row`, it fixes the games.
        row: Which row of the seed's endless batch is played.
        step_ms: The length of a step of a real-time task, if not the task's own.
        shared_keyboard: Whether the people sit at one keyboard. If they do not, no screen names another person.
        partner_name: What the screens call the partner, such as "an AI", if not "your partner".
        model: What writes feedback, in a game whose options ask for a language model.

    Attributes:
        tally: The running total that the screens show. It is empty until it is set.
    """

    def __init__(
        self,
        task: str,
        options: Options | Mapping[str, Any],
        team: Sequence[Any],
        seed: int,
        row: int = 0,
        step_ms: int | None = None,
        shared_keyboard: bool = False,
        partner_name: str = "",
        model: FeedbackModel | None = None,
    ) -> None:
        task_type = find_task(task)
        parsed = options if isinstance(options, Options) else task_type.options_type.parse(dict(options))
        self.batch, self._given = task_type.create(parsed, 1, seed, row), team
        if len(team) != self.batch.seats:
            raise InputError(f"This game has {self.batch.seats} seat(s), but the team has {len(team)}.")
        seated = [Person(one.id) if isinstance(one, Person) else Background(task, one) for one in team]
        self._people = {seat: one for seat, one in enumerate(seated) if isinstance(one, Person)}
        self._ais = {seat: one for seat, one in enumerate(seated) if isinstance(one, Background)}
        ids = {seat: person.id for seat, person in self._people.items()}
        self.people = tuple(ids.values())
        if not ids or len(set(self.people)) < len(ids):
            raise InputError("A live game needs at least one person, and a different id for each.")
        self._holders = [one.holder for one in seated]
        self._team = Team(self.batch, self._players(seated))
        self._has_learner = any(type(ai.partner).learn is not Partner.learn for ai in self._ais.values())
        self._first_steps: dict[str, RealTimeScreen] = {}  # of this episode. Later ones are copies, to spare the checks
        self.controls = {
            name: find_controls(task)(self.batch, seat, ids if shared_keyboard else {seat: name})
            for seat, name in ids.items()
        }
        for controls in self.controls.values():
            controls.ai_seats = self._ais.keys() - self._people.keys()
            if partner_name:
                controls.partner_name, controls.partner_named = partner_name, True
        self._passages = Passages(self.controls, model)
        self._step_ms = None if step_ms is None else whole_number("step_ms", step_ms, 1, 10_000)
        self._heading = self.tally = ""
        self._partner_name, self._has_played = partner_name, False

    @property
    def distinct_games(self) -> int | None:
        """If the options list the games to be played: after how many episodes the list begins again."""
        return self.controls[self.people[0]].distinct_games

    @property
    def episode_noun(self) -> str:
        """What a heading should call an episode."""
        return self.controls[self.people[0]].episode_noun

    def warm_up(self) -> Script[None]:
        """Play a throwaway game with other partner objects, so that everything is compiled before play."""
        yield from announce_work(self.people, _PREPARING)
        options = self.batch.options
        if (options.rounds or 0) > WARM_UP_ROUNDS:
            options = options.model_copy(update=options.with_rounds({}, WARM_UP_ROUNDS))
        other_seed = int(self.batch.seeds.seed[0]) ^ 1
        copies = [copy.deepcopy(one) if isinstance(one, Partner) else one for one in self._given]
        throwaway = type(self)(self.batch.name, options, copies, other_seed)
        for _ in range(2):  # a learner's second episode takes paths that its first does not
            yield from throwaway._play_at_random()

    def explain(self, instructions: Sequence[NoticeScreen] = ()) -> Script[None]:
        """Show each person the start screen, with the goal and the keys. From then on they may read it again.

        Args:
            instructions: What else they may read again.
        """
        screens = {}
        for name, controls in self.controls.items():
            text = self._rules(controls)
            if controls.partner_named and self.batch.seats > 1:
                text = f"You play with **{controls.partner_name}**.\n\n{text}"
            screens[name] = [NoticeScreen(kind="explain", title=controls.title, text=text, button="Start")]
        yield from offer_instructions({name: (*instructions, *own) for name, own in screens.items()})
        yield from ask(screens, waiting=self._waiting_for_others())

    def catch_up(self, episodes: Iterable[Episode]) -> Script[None]:
        """Take the partners through recorded episodes again, with nothing shown.

        They do not hear of those that were broken off, and the next episode is a game that nobody has seen.

        Args:
            episodes: This game's earlier episodes, in order.
        """
        for episode in episodes:
            if episode.score is None:
                if self.batch.seeds.episode[0] < 0:
                    yield from self._reset()  # this is when the partners meet their participant
                self.batch.seeds.episode[0] = episode.start.episode
            else:
                yield from self._replay(episode)
                self._has_played = True

    def play_episode(
        self,
        writer: RecordWriter,
        label: Label | None = None,
        heading: str = "",
        on_stored: Callable[[float], None] = lambda _: None,
    ) -> Script[float]:
        """Play the next episode, record it as it goes, show how it ended, and return its score.

        Args:
            writer: The record.
            label: Where the episode stands in a study.
            heading: The heading of its screens.
            on_stored: Called with the score once it is stored, before the last screen is made.
        """
        self._heading = heading
        for controls in self.controls.values():
            controls.guided = not self._has_played and (label is None or label.practice)
        self._has_played = True
        yield from self._reset()
        writer.start(Start.of(self.batch, self._holders, label=label))
        turns = count()
        while not self.batch.finished[0]:
            self._think()
            self._passages.ask_ahead()
            self._play_turn((yield from self._collect_replies()), writer)
            if not self.batch.finished[0]:
                yield from self._show_round(writer, next(turns))
        score = float(self.batch.ledger.score[0])
        writer.finish(score, self.batch.ledger.round[0])
        on_stored(score)
        yield from self._show({name: self._outcome(name) for name in self.people})
        return score

    def _players(self, seated: list[Person | Background]) -> list[Partner]:
        """Whom the team asks, and tells how the game goes."""
        return list(seated)

    def _rules(self, controls: TurnControls | RealTimeControls) -> str:
        return f"{controls.goal()}\n\n{controls.keys()} Esc pauses."

    def _settle(self, answered: np.ndarray) -> np.ndarray | None:
        """Where a seat is shared, set the person's `action` to what is played, and return whether it is their own."""
        return None

    def _collect_replies(self) -> Script[Mapping[str, Reply]]:
        if isinstance(self.controls[self.people[0]], RealTimeControls):
            return (yield State({name: self._playing_screen(name) for name in self.people}))
        asked = {person.id for seat, person in self._people.items() if self.batch.ledger.to_act[0, seat]}
        if not asked and self._ais_are_idle(QUICK):
            return {}
        views = {name: controls.view() for name, controls in self.controls.items()}
        waiting = {name: self._waiting_screen(name, view) for name, view in views.items()}
        turns = {name: [self._playing_screen(name, view)] if name in asked else [] for name, view in views.items()}
        replies = yield from ask(turns, waiting=waiting)
        yield from self._wait_for_ais(waiting)
        return replies

    def _play_turn(self, replies: Mapping[str, Reply], writer: RecordWriter) -> None:
        ms, late = np.full(self.batch.seats, nan), np.zeros(self.batch.seats, bool)
        for seat, person in self._people.items():
            person.action = self.batch.idle_action
            if (reply := replies.get(person.id)) and isinstance(reply.value, int):
                person.action, ms[seat] = reply.value, reply.ms
        asked, corrected = self._acting_ais(), self._settle(~np.isnan(ms))
        self._advance()
        for seat in asked:
            late[seat] = self._ais[seat].late
        writer.turn(self.batch.ledger.actions[0], ms, late, corrected)
        for controls in self.controls.values():
            controls.stepped()

    def _advance(self) -> None:
        """As `Team.play_turn`, but with no view that nobody reads: each AI was given its own when it began to think."""
        actions = np.zeros((1, self.batch.seats), np.int64)
        for seat, acts in enumerate(self.batch.ledger.to_act[0].tolist()):
            if acts:
                actions[:, seat] = self._people[seat].action if seat in self._people else self._team.ask(seat, THOUGHT)
        self.batch.advance(actions)
        if self._has_learner or self.batch.finished[0]:
            self._team.tell()

    def _playing_screen(self, name: str, view: View | None = None) -> Screen:
        """Of a person who is to act."""
        controls = self.controls[name]
        if isinstance(controls, RealTimeControls):
            is_last = self.batch.ledger.round[0] + 1 == self.batch.options.rounds
            shown = self._shown_by(controls)
            shown.update(takes_keys=bool(controls.can_act()), is_last=bool(is_last))
            if first := self._first_steps.get(name):
                return first.model_copy(update=shown)
            self._first_steps[name] = RealTimeScreen(
                step_ms=self._step_ms or controls.step_ms,
                bindings=tuple(controls.bindings().items()),
                repeating=tuple(sorted(controls.repeating)),
                **shown,
            )
            return self._first_steps[name]
        return TurnScreen(prompt=controls.prompt(), **self._shown_by(controls, view))

    def _waiting_screen(self, name: str, view: View) -> Screen:
        text = f"{sentence_case(self.controls[name].partner_name)} is thinking..."
        return WaitingScreen(text=text, **self._shown_by(self.controls[name], view))

    def _waiting_for_others(self) -> dict[str, Screen]:
        return dict.fromkeys(self.people, waiting_for(self._partner_name, self.tally))

    def _outcome(self, name: str) -> Outcome | None:
        text = self.controls[name].outcome()
        return Outcome(self.controls[name].view(), text) if text else None

    def _show_round(self, writer: RecordWriter, turn: int) -> Script[None]:
        def outcomes() -> dict[str, Outcome | None]:
            return {name: controls.round_outcome() for name, controls in self.controls.items()}

        def waiting() -> dict[str, Screen]:
            return self._waiting_for_others() | {
                name: WaitingScreen(text=_WRITING, **self._shown_by(self.controls[name], outcome.view))
                for name, outcome in outcomes().items()
                if outcome
            }

        shown = outcomes()
        if readers := [name for name, outcome in shown.items() if outcome]:
            is_written = yield from self._passages.write(readers, writer, turn, waiting)
            yield from self._show(outcomes() if is_written else shown)

    def _show(self, outcomes: Mapping[str, Outcome | None]) -> Script[None]:
        screens: dict[str, list[Screen]] = {name: [] for name in outcomes}
        for name, outcome in outcomes.items():
            if outcome:
                shown = self._shown_by(self.controls[name], outcome.view)
                screens[name].append(OutcomeScreen(text=outcome.text, **shown))
        if any(screens.values()):
            yield from ask(screens, waiting=self._waiting_for_others())

    def _shown_by(self, controls: TurnControls | RealTimeControls, view: View | None = None) -> dict[str, Any]:
        return {
            "heading": self._heading,
            "tally": self.tally,
            "instructions": controls.keys(),
            "private": controls.private,
            "view": view or controls.view(),
        }

    def _replay(self, episode: Episode) -> Script[None]:
        self.batch.seeds.episode[0] = episode.start.episode - 1
        yield from self._reset()
        for turn, actions in enumerate(episode.actions):
            self._think()
            for seat in self._acting_ais():
                if episode.late is None or not episode.late[turn, seat]:
                    self._ais[seat].discard_answer()
            self.batch.advance(actions[None])
            self._team.tell()
        yield from self._wait_for_ais()
        if not self.batch.finished[0] or self.batch.ledger.score[0] != episode.score:
            raise InputError("A recorded episode does not replay in this game. Were its options changed?")

    def _play_at_random(self) -> Script[None]:
        """One unseen episode. Once a slow partner has used up its time, it hears only of the end."""
        batch, chance, spent = self.batch, np.random.default_rng(0), 0.0
        yield from self._reset()
        undescribed = set(self._people)
        while not batch.finished[0]:
            if spent > WARM_UP_SECONDS:
                batch.advance(np.full((1, batch.seats), batch.idle_action))
                if batch.finished[0]:
                    self._team.tell()
                continue
            for seat, person in self._people.items():
                if seat in undescribed and batch.ledger.to_act[0, seat]:
                    self._playing_screen(person.id)
                    undescribed.remove(seat)
                person.action = int(chance.integers(batch.action_counts[seat]))
            began = time.perf_counter()
            self._think()
            yield from self._wait_for_ais()
            self._advance()
            spent += min(time.perf_counter() - began, WARM_UP_SECONDS / 4)  # compiling is not slowness
            for controls in self.controls.values():
                controls.stepped()
        yield from self._wait_for_ais()
        for name in self.people:
            self._outcome(name)

    def _reset(self) -> Script[None]:
        yield from self._wait_for_ais()  # a reset rewinds the streams that they draw from
        self._team.reset()
        self._first_steps.clear()
        for controls in self.controls.values():
            controls.begin_episode()

    def _think(self) -> None:
        for seat in self._acting_ais():
            self._ais[seat].think(self._team.turn(seat, _ROW))

    def _acting_ais(self) -> list[int]:
        return [seat for seat in self._ais if self.batch.ledger.to_act[0, seat]]

    def _wait_for_ais(self, screens: Mapping[str, Screen] | None = None) -> Script[None]:
        if not self._ais_are_idle(0):
            screens = screens or dict.fromkeys(self.people, WaitingScreen(text=_PREPARING))
            yield State(screens, ready=self._ais_are_idle)

    def _ais_are_idle(self, timeout: float) -> bool:
        return all(ai.idle(timeout) for ai in self._ais.values())

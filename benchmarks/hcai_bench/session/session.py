"""One session, from consent to debrief. A resumed session skips whatever its record already holds."""

import os
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from hcai_bench.live.game import LiveGame, Person
from hcai_bench.session.assignment import Block, assign, conditions
from hcai_bench.session.folder import Desk, check_ids
from hcai_bench.study.participants.notes import END, Answer, Cell, Opening, answers_in
from hcai_bench.study.planning.plan import LIVE, Plan, seed_for
from hcai_bench.study.planning.portable import portable_study
from hcai_bench.study.protocol import Protocol
from hcai_bench.window import screens
from hcai_bench.window.display import Display, Quit
from hcai_envs import InputError
from hcai_envs.records import Episode, Label, Record, RecordWriter
from hcai_envs.registry import find_extension

ROWS_APART = 1_048_583  # a prime, so that participants take turns at any number of lists of games


def conduct(plan: Plan, ids: Sequence[str], folder: Path) -> Path | None:
    """Returns the record's path, or None if somebody declined. Raises `Quit` if they leave early."""
    protocol = plan.study.session
    if protocol is None:
        raise InputError("This study has no [session] table. Add one, with at least a consent text.")
    check_ids(ids)
    conditions(plan, protocol, len(ids))
    for entry in plan.study.tasks:
        find_extension("controls", entry.task)
    _check_writable(folder)
    desk, fingerprint = Desk(folder), plan.fingerprint()
    resuming = desk.find(ids, fingerprint) is not None

    def blocks_of(place: int) -> list[Cell]:
        return [(block.setting.name, block.arm.name) for block in assign(plan, protocol, len(ids), place)]

    with Display(plan.study.title) as display:
        for name in () if resuming else ids:
            if not screens.confirm(display, "Consent" + f": {name}" * (len(ids) > 1), protocol.consent):
                screens.notice(display, "Thank you", "Nothing has been stored. Please tell the researcher.")
                return None
        with desk.seat(ids, fingerprint, portable_study(plan), resuming, blocks_of) as (record, writer):
            _Sitting(plan, protocol, display, record, writer).run(resuming)
            return writer.path


def _check_writable(folder: Path) -> None:
    nearest = next(path for path in (folder.absolute(), *folder.absolute().parents) if path.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise InputError(f"Cannot write in {folder}. Choose another --out.")


class _Sitting:
    def __init__(self, plan: Plan, protocol: Protocol, display: Display, record: Record, writer: RecordWriter) -> None:
        self.plan, self.protocol, self.display, self.writer = plan, protocol, display, writer
        self.opening = Opening.parse(record.notes[0])
        self.earlier = record.episodes
        self.answered = {(answer.participant, answer.question, answer.block) for answer in answers_in(record)}

    def run(self, resuming: bool) -> None:
        blocks = assign(self.plan, self.protocol, len(self.opening.participants), self.opening.place)
        if resuming:
            screens.notice(self.display, "Welcome back", "The session goes on from where it stopped.")
        if self.protocol.instructions:
            screens.notice(self.display, "Instructions", self.protocol.instructions)
        for number, block in enumerate(blocks):
            self._play(number, block, f"Part {number + 1} of {len(blocks)}. " * (len(blocks) > 1))
            self._ask({"block", "team_block"} if block.arm.role == "team" else {"block"}, number)
        self._ask({"session"}, None)
        self.writer.note(END)
        with suppress(Quit):
            screens.notice(self.display, "The end", self.protocol.debrief)

    def _play(self, number: int, block: Block, part: str) -> None:
        """Practice has games and partners of its own, so it teaches a learning partner nothing."""
        explained = False
        for practice, episodes in ((True, self.protocol.practice), (False, block.seating.match.episodes)):
            label = Label(setting=block.setting.name, arm=block.arm.name, block=number, practice=practice)
            begun = [episode for episode in self.earlier if episode.start.label == label]
            done = sum(episode.score is not None for episode in begun)
            if done >= episodes:
                continue
            screens.busy(self.display, "Getting ready...")
            game = self._game(block, label, begun)
            if not (to_play := _still_to_play(episodes, begun, game.controls.distinct_games)):
                continue
            if not explained:
                game.warm_up()
            game.catch_up(begun)
            if explained:
                screens.notice(self.display, "Practice is over", "From now on, every score counts.")
            else:
                game.explain()
            explained = True
            for episode in range(episodes - to_play, episodes):
                game.play_episode(
                    self.writer, label, f"{part}{'Practice' if practice else 'Episode'} {episode + 1} of {episodes}"
                )

    def _game(self, block: Block, label: Label, begun: list[Episode]) -> LiveGame:
        match, people = block.seating.match, dict(zip(block.seating.people, self.opening.participants, strict=True))
        team = [Person(people[seat]) if seat in people else partner for seat, partner in enumerate(match.partners)]
        stage = 2 * label.block + label.practice
        own_row = self.opening.place * ROWS_APART + (stage << 4) + len(people)  # nobody else has these games
        row = begun[0].start.row if begun else own_row
        options = match.options
        if label.practice:  # it must not show games that the options list for scoring
            options = type(options).parse(begun[0].start.options) if begun else options.for_partners()
        seed = seed_for(LIVE, self.plan.study)
        return LiveGame(self.display, match.task, options, team, seed, row, self.protocol.step_ms)

    def _ask(self, moments: set[str], block: int | None) -> None:
        questions, ids = [q for q in self.protocol.questions if q.after in moments], self.opening.participants
        for name in ids:
            for number, question in enumerate(questions, 1):
                if (name, question.name, block) not in self.answered:
                    began = time.monotonic()
                    heading = f"For {name}: " * (len(ids) > 1) + f"Question {number} of {len(questions)}"
                    value = screens.ask(self.display, question, heading)
                    ms = round(1000 * (time.monotonic() - began))
                    answer = Answer(participant=name, question=question.name, block=block, value=value, ms=ms)
                    self.writer.note(answer.model_dump())


def _still_to_play(episodes: int, begun: list[Episode], distinct_games: int | None) -> int:
    """An episode that was broken off is replaced by a fresh game, for as long as there is one."""
    missing = episodes - sum(episode.score is not None for episode in begun)
    if distinct_games is None or not begun:
        return missing
    used = begun[-1].start.episode + 1
    return max(min(missing, max(distinct_games, episodes) - used), 0)

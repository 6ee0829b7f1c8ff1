"""What enrolled participants do: the briefing, then the instructions, episodes and questions of each block."""

from collections.abc import Callable
from functools import partial
from typing import Literal

from hcai_bench.live.game import LiveGame, Person
from hcai_bench.live.machine import Script, announce_work, offer_instructions, tell, waiting_for
from hcai_bench.live.passages import FeedbackModel
from hcai_bench.live.screens import NoticeScreen, WaitingScreen
from hcai_bench.session.assignment import Block, assign
from hcai_bench.session.briefing import brief, instruction_pages
from hcai_bench.session.closing import scored_in
from hcai_bench.session.questions import Questionnaire, Topic, moments_after
from hcai_bench.session.quiz import Quiz
from hcai_bench.session.shares import ItemShares, Share
from hcai_bench.session.tally import Tally
from hcai_bench.study.participants.bonus import Score, scores_in
from hcai_bench.study.participants.notes import Opening, failed_quiz
from hcai_bench.study.planning.plan import LIVE, Plan, seed_for
from hcai_bench.study.protocol import Protocol
from hcai_envs.records import Episode, Label, Record, RecordWriter

ROWS_APART = 1_048_583  # a prime, so that participants take turns at any number of lists of games


class Procedure:
    """It skips whatever the record already holds, and leaves the questions after the last episode to `Closing`.

    Without `warm_up`, no throwaway game is played. `after_episode` is given an episode's index in the record, as soon
    as the episode is finished and stored.
    """

    def __init__(
        self,
        plan: Plan,
        protocol: Protocol,
        record: Record,
        writer: RecordWriter,
        shared_keyboard: bool,
        items: ItemShares,
        *,
        warm_up: bool = True,
        after_episode: Callable[[int], None] | None = None,
        model: FeedbackModel | None = None,
    ) -> None:
        self.plan, self.protocol, self.writer, self.shared_keyboard = plan, protocol, writer, shared_keyboard
        self._warm_up, self._after_episode, self._model = warm_up, after_episode, model
        self.opening = Opening.parse(record.notes[0])
        self._record, self._notes = record, record.notes
        self.people = self.opening.participants
        self.seed = seed_for(LIVE, plan.study) if self.opening.seed is None else self.opening.seed
        self.blocks = assign(plan, protocol, len(self.people), self.opening.place)
        self.shares = items.deal(self.blocks, [self.seed, len(self.people), self.opening.place])
        self._episodes = len(record.episodes)  # in the record, finished or not
        self._questions = Questionnaire(protocol.questions, record.notes, writer.note)
        self._tally = Tally(protocol, self.blocks, scores_in(record.episodes))
        self._general = instruction_pages(plan, protocol.instructions)
        self._introduced: str | None = None  # the arm whose instructions were shown last
        self.played = (
            len(scored_in(record, len(self.blocks) - 1)) >= self.blocks[-1].seating.match.episodes
        )  # all of it

    @property
    def tally(self) -> str:
        """For the last screen: a sentence that states the bonus, or nothing if the study pays none."""
        return self._tally.final()

    def run(self, resuming: bool, briefed: bool = False) -> Script[bool]:
        """Returns False if somebody has failed a quiz for good. If they are `briefed`, `brief` has been run already."""
        if failed_quiz(self._notes):
            return False
        waiting = waiting_for(self.protocol.partner_name)
        if resuming:
            welcome = NoticeScreen(title="Welcome back", text="The session goes on from where it stopped.")
            yield from tell(self.people, welcome, waiting=waiting)
        if not (briefed or (yield from brief(self.plan, self.people, self._notes, self.writer.note))):
            return False
        for number in range(len(self.blocks)):
            yield from offer_instructions(dict.fromkeys(self.people, self._general))
            for index in scored_in(self._record, number):  # it may have stopped between an episode and its questions
                yield from self._ask("episode", number, index, "About your last game. ")
            if not (yield from self._play(number)):
                return False
            if number < len(self.blocks) - 1:
                yield from self._ask("block", number)
        self.played = True
        return True

    def _play(self, number: int) -> Script[bool]:
        """Practice has games and partners of its own, so it teaches a learning partner nothing."""
        block, explained = self.blocks[number], False
        part = f"Part {number + 1} of {len(self.blocks)}. " if len(self.blocks) > 1 else ""
        for practice, episodes in ((True, self.protocol.practice), (False, block.seating.match.episodes)):
            label = Label(setting=block.setting.name, arm=block.arm.name, block=number, practice=practice)
            begun = [episode for episode in self._record.episodes if episode.start.label == label]
            done = sum(episode.score is not None for episode in begun)
            share = self.shares.get((number, practice))
            if done >= episodes or (share and not share.games):
                continue
            yield from announce_work(self.people, "Getting ready...")
            game = self._game(block, label, begun, share)
            if not (to_play := _still_to_play(episodes, begun, share.games if share else game.distinct_games)):
                continue
            if not (explained or (yield from self._introduce_arm(number))):
                return False
            if self._warm_up and not explained:
                yield from game.warm_up()
            yield from game.catch_up(begun)
            if explained:
                notice = NoticeScreen(title="Practice is over", text="From now on, every score counts.")
                yield from tell(self.people, notice, waiting=self._waiting(number))
            else:
                yield from game.explain(self._general + self._arm_pages(number))
            explained = True
            game.tally = "" if practice else self._tally.during(number)
            for episode in range(episodes - to_play, episodes):
                heading = f"{part}{'Practice' if practice else game.episode_noun} {episode + 1} of {episodes}"
                is_last = not practice and (number, episode) == (len(self.blocks) - 1, episodes - 1)
                yield from game.play_episode(self.writer, label, heading, partial(self._count, game, label, is_last))
                if not (practice or is_last):
                    yield from self._ask("episode", number, self._episodes - 1, f"{heading}. ")
        return True

    def _introduce_arm(self, number: int) -> Script[bool]:
        """Its instructions are shown whenever the arm changes, and its quiz is given once."""
        name, own_pages, waiting = self.blocks[number].arm.name, self._arm_pages(number), self._waiting(number)
        yield from offer_instructions(dict.fromkeys(self.people, self._general + own_pages))
        if name != self._introduced:
            yield from tell(self.people, *own_pages, waiting=waiting)
        self._introduced = name
        if any(block.arm.name == name for block in self.blocks[:number]):
            return True
        quiz = Quiz(self.protocol.of_arm(name).quiz, self.protocol.quiz_tries, number, self.writer.note)
        return (yield from quiz.run(self.people, self._notes, own_pages or self._general, waiting))

    def _arm_pages(self, number: int) -> tuple[NoticeScreen, ...]:
        title = "About this part" if len(self.blocks) > 1 else "About your game"
        return instruction_pages(self.plan, self.protocol.of_arm(self.blocks[number].arm.name).instructions, title)

    def _game(self, block: Block, label: Label, begun: list[Episode], share: Share | None) -> LiveGame:
        match, people = block.seating.match, dict(zip(block.seating.people, self.people, strict=True))
        team = [Person(people[seat]) if seat in people else partner for seat, partner in enumerate(match.partners)]
        stage = 2 * label.block + label.practice
        own_row = self.opening.place * ROWS_APART + (stage << 4) + len(people)  # nobody else has these games
        row = begun[0].start.row if begun else own_row
        options = match.options
        if share:
            options = share.options
        elif label.practice:  # it must not show games that the options list for scoring
            options = type(options).parse(begun[0].start.options) if begun else options.for_practice()
        name = self.protocol.of_arm(block.arm.name).partner_name
        return LiveGame(
            match.task, options, team, self.seed, row, self.protocol.step_ms, self.shared_keyboard, name, self._model
        )

    def _count(self, game: LiveGame, label: Label, is_last: bool, score: float) -> None:
        self._episodes, self.played = self._episodes + 1, is_last
        if not label.practice:
            self._tally.scores.append(Score(label.setting, game.batch.name, score))
            game.tally = self._tally.during(label.block)
        if self._after_episode:
            self._after_episode(self._episodes - 1)

    def _ask(
        self, part: Literal["episode", "block"], number: int, episode: int | None = None, heading: str = ""
    ) -> Script[None]:
        topic = Topic(moments_after(part, self.blocks[number].arm), number, episode, heading)
        yield from self._questions.ask(self.people, [topic], self._waiting(number))

    def _waiting(self, number: int) -> WaitingScreen:
        return waiting_for(self.protocol.of_arm(self.blocks[number].arm.name).partner_name, self._tally.during(number))


def _still_to_play(episodes: int, begun: list[Episode], distinct_games: int | None) -> int:
    """An episode that was broken off is replaced by a fresh game, for as long as there is one."""
    missing = episodes - sum(episode.score is not None for episode in begun)
    if distinct_games is None or not begun:
        return missing
    used = begun[-1].start.episode + 1
    return max(min(missing, max(distinct_games, episodes) - used), 0)

"""What enrolled participants do: instructions, then the practice, episodes and questions of each block."""

from hcai_bench.live.game import LiveGame, Person
from hcai_bench.live.machine import Script, announce_work, ask, tell
from hcai_bench.live.screens import NoticeScreen, QuestionScreen, Reply
from hcai_bench.session.assignment import Block, assign
from hcai_bench.session.shares import ItemShares, Share
from hcai_bench.study.participants.notes import Answer, Opening, answers_in
from hcai_bench.study.planning.plan import LIVE, Plan, seed_for
from hcai_bench.study.protocol import Protocol, Question
from hcai_envs.records import Episode, Label, Record, RecordWriter

ROWS_APART = 1_048_583  # a prime, so that participants take turns at any number of lists of games


class Procedure:
    """It skips whatever the record already holds."""

    def __init__(
        self,
        plan: Plan,
        protocol: Protocol,
        record: Record,
        writer: RecordWriter,
        shared_keyboard: bool,
        items: ItemShares,
    ) -> None:
        self.plan, self.protocol, self.writer, self.shared_keyboard = plan, protocol, writer, shared_keyboard
        self.opening = Opening.parse(record.notes[0])
        self.earlier = record.episodes
        self.answered = {(answer.participant, answer.question, answer.block) for answer in answers_in(record)}
        self.people = self.opening.participants
        self.blocks = assign(plan, protocol, len(self.people), self.opening.place)
        self.shares = items.deal(self.blocks, [seed_for(LIVE, plan.study), len(self.people), self.opening.place])

    def run(self, resuming: bool) -> Script[None]:
        blocks = self.blocks
        if resuming:
            yield from self._notice("Welcome back", "The session goes on from where it stopped.")
        if self.protocol.instructions:
            yield from self._notice("Instructions", self.protocol.instructions)
        for number, block in enumerate(blocks):
            yield from self._play(number, block, f"Part {number + 1} of {len(blocks)}. " if len(blocks) > 1 else "")
            yield from self._ask({"block", "team_block"} if block.arm.role == "team" else {"block"}, number)
        yield from self._ask({"session"}, None)

    def _notice(self, title: str, text: str) -> Script[None]:
        yield from tell(self.people, NoticeScreen(title=title, text=text))

    def _play(self, number: int, block: Block, part: str) -> Script[None]:
        """Practice has games and partners of its own, so it teaches a learning partner nothing."""
        explained = False
        for practice, episodes in ((True, self.protocol.practice), (False, block.seating.match.episodes)):
            label = Label(setting=block.setting.name, arm=block.arm.name, block=number, practice=practice)
            begun = [episode for episode in self.earlier if episode.start.label == label]
            done = sum(episode.score is not None for episode in begun)
            share = self.shares.get((number, practice))
            if done >= episodes or (share and not share.games):
                continue
            yield from announce_work(self.people, "Getting ready...")
            game = self._game(block, label, begun, share)
            if not (to_play := _still_to_play(episodes, begun, share.games if share else game.distinct_games)):
                continue
            if not explained:
                yield from game.warm_up()
            yield from game.catch_up(begun)
            if explained:
                yield from self._notice("Practice is over", "From now on, every score counts.")
            else:
                yield from game.explain()
            explained = True
            for episode in range(episodes - to_play, episodes):
                heading = f"{part}{'Practice' if practice else game.episode_noun} {episode + 1} of {episodes}"
                yield from game.play_episode(self.writer, label, heading)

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
            options = type(options).parse(begun[0].start.options) if begun else options.for_partners()
        seed = seed_for(LIVE, self.plan.study)
        return LiveGame(match.task, options, team, seed, row, self.protocol.step_ms, self.shared_keyboard)

    def _ask(self, moments: set[str], block: int | None) -> Script[None]:
        questions = [question for question in self.protocol.questions if question.after in moments]
        screens = [
            _question_screen(question, f"Question {number} of {len(questions)}")
            for number, question in enumerate(questions, 1)
        ]

        def store(person: str, screen: QuestionScreen, reply: Reply) -> None:
            answer = {"participant": person, "question": screen.name, "block": block, "value": reply.value}
            self.writer.note(Answer.parse(answer | {"ms": round(reply.ms)}).model_dump())

        unanswered = {
            person: [screen for screen in screens if (person, screen.name, block) not in self.answered]
            for person in self.people
        }
        yield from ask(unanswered, store)


def _question_screen(question: Question, heading: str) -> QuestionScreen:
    """The expected answer of an attention check stays behind."""
    return QuestionScreen(
        heading=heading,
        name=question.name,
        text=question.text,
        style=question.kind,
        points=question.points,
        ends=question.ends,
        choices=question.choices,
    )


def _still_to_play(episodes: int, begun: list[Episode], distinct_games: int | None) -> int:
    """An episode that was broken off is replaced by a fresh game, for as long as there is one."""
    missing = episodes - sum(episode.score is not None for episode in begun)
    if distinct_games is None or not begun:
        return missing
    used = begun[-1].start.episode + 1
    return max(min(missing, max(distinct_games, episodes) - used), 0)

"""Asking a study's questions, and storing each answer once."""

from collections.abc import Callable, Collection, Sequence
from typing import Any, Literal, NamedTuple

from hcai_bench.live.machine import Script, ask
from hcai_bench.live.screens import QuestionScreen, Reply, WaitingScreen
from hcai_bench.study.participants.notes import Answer
from hcai_bench.study.planning.plan import PlannedArm
from hcai_bench.study.protocol import Question

Note = Callable[[dict[str, Any]], None]  # it stores a note durably


class Topic(NamedTuple):
    """What some questions are about."""

    moments: Collection[str]  # it has the questions whose `after` is one of these
    block: int | None = None
    episode: int | None = None  # its index in the record
    heading: str = ""


def moments_after(part: Literal["episode", "block"], arm: PlannedArm) -> set[str]:
    return {part, f"team_{part}"} if arm.role == "team" else {part}


class Questionnaire:
    """It skips the answers that the `earlier` notes hold."""

    def __init__(self, questions: Sequence[Question], earlier: Sequence[dict[str, Any]], note: Note) -> None:
        self._questions, self._note = questions, note
        answers = (Answer.parse(one) for one in earlier if one.get("kind") == "answer")
        self._answered = {(one.participant, one.question, one.block, one.episode) for one in answers}

    def unanswered(self, person: str, topics: Sequence[Topic], tally: str = "") -> list[tuple[Topic, QuestionScreen]]:
        found = []
        for topic in topics:
            questions = [question for question in self._questions if question.after in topic.moments]
            found += [
                (topic, _screen(question, f"{topic.heading}Question {number} of {len(questions)}", tally))
                for number, question in enumerate(questions, 1)
                if (person, question.name, topic.block, topic.episode) not in self._answered
            ]
        return found

    def ask(self, people: Sequence[str], topics: Sequence[Topic], waiting: WaitingScreen) -> Script[None]:
        """Each person goes through all the topics at their own pace. The screens have the tally of `waiting`."""
        left = {person: self.unanswered(person, topics, waiting.tally) for person in people}

        def store(person: str, screen: QuestionScreen, reply: Reply) -> None:
            topic, _ = left[person].pop(0)
            answer = {"participant": person, "question": screen.name, "value": reply.value, "ms": round(reply.ms)}
            self._note(Answer.parse(answer | {"block": topic.block, "episode": topic.episode}).model_dump())

        screens = {person: [screen for _, screen in left[person]] for person in people}
        yield from ask(screens, store, dict.fromkeys(people, waiting))


def _screen(question: Question, heading: str, tally: str) -> QuestionScreen:
    """The expected answer of an attention check stays behind."""
    return QuestionScreen(
        heading=heading,
        tally=tally,
        name=question.name,
        text=question.text,
        style=question.kind,
        points=question.points,
        ends=question.ends,
        choices=question.choices,
    )

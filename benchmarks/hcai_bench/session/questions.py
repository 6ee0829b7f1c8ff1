"""Asking a study's questions, and storing each answer once."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

from hcai_bench.live.machine import Script, ask
from hcai_bench.live.screens import QuestionScreen, Reply, WaitingScreen
from hcai_bench.study.participants.notes import Answer
from hcai_bench.study.protocol import Question

Note = Callable[[dict[str, Any]], None]  # it stores a note durably


class Questionnaire:
    """It skips the answers that the `earlier` notes hold."""

    def __init__(
        self, questions: Sequence[Question], people: Sequence[str], earlier: Sequence[dict[str, Any]], note: Note
    ) -> None:
        self._questions, self._people, self._note = questions, people, note
        answers = (Answer.parse(one) for one in earlier if one.get("kind") == "answer")
        self._answered = {(one.participant, one.question, one.block, one.episode) for one in answers}

    def ask(
        self,
        moments: Collection[str],
        waiting: WaitingScreen,
        block: int | None = None,
        episode: int | None = None,
        about: str = "",
    ) -> Script[None]:
        """The questions whose `after` is among `moments`. They have the tally of `waiting`, and `about` as heading."""
        questions = [question for question in self._questions if question.after in moments]
        screens = [
            _screen(question, f"{about}Question {number} of {len(questions)}", waiting.tally)
            for number, question in enumerate(questions, 1)
        ]

        def store(person: str, screen: QuestionScreen, reply: Reply) -> None:
            answer = {"participant": person, "question": screen.name, "value": reply.value, "ms": round(reply.ms)}
            self._note(Answer.parse(answer | {"block": block, "episode": episode}).model_dump())

        unanswered = {
            person: [screen for screen in screens if (person, screen.name, block, episode) not in self._answered]
            for person in self._people
        }
        yield from ask(unanswered, store, dict.fromkeys(self._people, waiting))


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

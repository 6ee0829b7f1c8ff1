"""A comprehension quiz. Each try is stored before its result is shown, so a restart gives nobody another."""

from collections import Counter
from collections.abc import Generator, Sequence
from typing import Any

from hcai_bench.live.machine import Script, State
from hcai_bench.live.screens import NoticeScreen, QuestionScreen, Reply, Screen, WaitingScreen
from hcai_bench.session.questions import Note
from hcai_bench.study.participants.notes import QuizAnswer, failed_quiz, quiz_answers_in
from hcai_bench.study.protocol import QuizQuestion

_Attempt = Generator[Screen, Reply, bool]  # one person's screens, and whether they passed


class Quiz:
    """`tries` are for each question. `block` is None for the quiz of the whole study."""

    def __init__(self, questions: Sequence[QuizQuestion], tries: int, block: int | None, note: Note) -> None:
        self._questions, self._tries, self._block, self._note = questions, tries, block, note

    def run(
        self,
        people: Sequence[str],
        earlier: Sequence[dict[str, Any]],
        pages: Sequence[NoticeScreen],
        waiting: WaitingScreen,
    ) -> Script[bool]:
        """Everybody goes at their own pace, and reads `pages` again after a wrong try. The first to fail ends it."""
        if failed_quiz(earlier) & set(people):
            return False
        answers = [one for one in quiz_answers_in(earlier) if one.block == self._block]
        attempts = {
            person: self._attempt(person, [one for one in answers if one.participant == person], pages)
            for person in people
        }
        screens = {person: next(attempt, waiting) for person, attempt in attempts.items()}
        while any(screen is not waiting for screen in screens.values()):
            for person, reply in (yield State(dict(screens))).items():
                try:
                    screens[person] = attempts[person].send(reply)
                except StopIteration as end:
                    if not end.value:
                        return False
                    screens[person] = waiting
        return True

    def _attempt(self, person: str, earlier: Sequence[QuizAnswer], pages: Sequence[NoticeScreen]) -> _Attempt:
        passed, used = {one.question for one in earlier if one.right}, Counter(one.question for one in earlier)
        for number, question in enumerate(self._questions, 1):
            tries_left, right = self._tries - used[question.name], question.name in passed
            while not right:
                reply = yield self._screen(question, number, tries_left)
                tries_left, right = tries_left - 1, reply.value == question.answer
                answer = QuizAnswer(
                    participant=person,
                    question=question.name,
                    block=self._block,
                    value=str(reply.value),
                    right=right,
                    ms=round(reply.ms),
                    tries_left=tries_left,
                )
                self._note(answer.model_dump())
                if not (right or tries_left):
                    return False
                for page in () if right else pages:
                    yield page.model_copy(update={"title": "That was not right. Please read this again"})
        return True

    def _screen(self, question: QuizQuestion, number: int, tries_left: int) -> QuestionScreen:
        tries = "try" if tries_left == 1 else "tries"
        if tries_left < self._tries:
            note = f"That was not right. You have {tries_left} more {tries}."
        else:
            note = f"You need the right answer to go on. You have {tries_left} {tries}."
        return QuestionScreen(
            heading=f"Quiz: question {number} of {len(self._questions)}",
            name=question.name,
            text=question.text,
            style="choice",
            choices=question.choices,
            note=note,
        )

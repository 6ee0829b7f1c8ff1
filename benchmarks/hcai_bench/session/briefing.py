"""What comes between consent and the first game. It needs no record, and no assignment."""

from collections.abc import Sequence
from typing import Any

from hcai_bench.live.machine import Script, offer_instructions, tell, waiting_for
from hcai_bench.live.prose import blocks_of, without_picture_paths
from hcai_bench.live.screens import NoticeScreen
from hcai_bench.session.questions import Note, Questionnaire, Topic
from hcai_bench.session.quiz import Quiz
from hcai_bench.study.participants.notes import failed_quiz
from hcai_bench.study.planning.plan import Plan


def brief(plan: Plan, people: Sequence[str], earlier: Sequence[dict[str, Any]], note: Note) -> Script[bool]:
    """Ask the questions that follow consent, show the study's instructions, and give its quiz.

    Args:
        plan: The study, from `plan_study(path, live=True)`.
        people: The participants' ids.
        earlier: The notes that are stored already. What they answer is skipped, and their tries count.
        note: Stores a note durably.

    Returns:
        False if somebody has run out of tries.
    """
    protocol = plan.study.session
    assert protocol
    if failed_quiz(earlier) & set(people):
        return False
    waiting, pages = waiting_for(protocol.partner_name), instruction_pages(plan, protocol.instructions)
    yield from Questionnaire(protocol.questions, earlier, note).ask(people, [Topic({"consent"})], waiting)
    yield from offer_instructions(dict.fromkeys(people, pages))
    yield from tell(people, *pages, waiting=waiting)
    return (yield from Quiz(protocol.quiz, protocol.quiz_tries, None, note).run(people, earlier, pages, waiting))


def instruction_pages(plan: Plan, text: str, title: str = "Instructions") -> tuple[NoticeScreen, ...]:
    """One page, or none if there is no text."""
    if not text:
        return ()
    images = {path: picture.image for path, picture in plan.pictures.items()}
    return (NoticeScreen(title=title, text=without_picture_paths(text), blocks=blocks_of(text, images)),)

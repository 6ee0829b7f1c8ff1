"""Asking a model for its answer, confidence and explanation. It is told only an item's text and options."""

from collections.abc import Callable, Sequence
from string import ascii_uppercase
from typing import NamedTuple

from hcai_bench.advice.adviser.replies import confidence_in, explanation_in, option_in
from hcai_bench.language.client import Chat, Completion, Message

# A change to any of these words makes every cached reply miss.
_FORM = (
    "Reply in exactly three lines:\n"
    "Answer: the letter of one option\n"
    "Confidence: the chance that your answer is right, from 0% to 100%\n"
    "Explanation: your reason, in one or two sentences"
)
_WHICH = "Which option is that? Reply with its letter alone."
_HOW_SURE = "What is the chance that your answer is right? Reply with a percentage alone."
_WHY = "Why is that the answer? Reply in one or two sentences."

Ask = Callable[[Sequence[Chat], str], list[Completion]]  # the text says what is being asked for


class Question(NamedTuple):
    text: str
    options: Sequence[str]


class Advice(NamedTuple):
    """Each part is None if the model did not give it."""

    option: int | None
    confidence: float | None
    explanation: str | None


def advice_on(questions: Sequence[Question], ask: Ask) -> list[Advice]:
    """A part that a reply lacks is asked for once more, in the same chat."""
    chats = [_opening(question) for question in questions]
    replies = ask(chats, "Asking for answers")
    options = [option_in(reply, question.options) for reply, question in zip(replies, questions, strict=True)]
    confidences, explanations = list(map(confidence_in, replies)), list(map(explanation_in, replies))

    def follow_up(places: list[int], words: str, activity: str) -> list[tuple[int, Chat, Completion]]:
        more = [
            (*chats[one], Message("assistant", replies[one].text or "..."), Message("user", words)) for one in places
        ]
        return list(zip(places, more, ask(more, activity), strict=True))

    def lacking(parts: Sequence[object]) -> list[int]:
        return [place for place, part in enumerate(parts) if part is None and options[place] is not None]

    unanswered = [place for place, option in enumerate(options) if option is None]
    for place, chat, reply in follow_up(unanswered, _WHICH, "Asking again for answers"):
        chats[place], replies[place], options[place] = chat, reply, option_in(reply, questions[place].options)
        confidences[place] = explanations[place] = None  # they may have been about another option
    # Each of these follows the answer, or a small model would explain itself by repeating its confidence.
    for place, _, reply in follow_up(lacking(confidences), _HOW_SURE, "Asking again for confidences"):
        confidences[place] = confidence_in(reply, alone=True)
    for place, _, reply in follow_up(lacking(explanations), _WHY, "Asking again for explanations"):
        explanations[place] = explanation_in(reply, alone=True)
    return list(map(Advice, options, confidences, explanations))


def _opening(question: Question) -> Chat:
    listed = "\n".join(f"{ascii_uppercase[place]}. {option}" for place, option in enumerate(question.options))
    return (Message("user", f"Answer this question.\n\n{question.text}\n\n{listed}\n\n{_FORM}"),)

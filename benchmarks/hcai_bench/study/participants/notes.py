"""What a session writes into a record besides play, and the exclusions that follow from it."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import Field

from hcai_bench.study.file import Study
from hcai_bench.study.protocol import Protocol
from hcai_envs import InputError
from hcai_envs.records import Episode, Record
from hcai_envs.records.reading import read_first_note
from hcai_envs.validation import Settings, error_context

Cell = tuple[str, str]  # a setting and an arm, by name


class Opening(Settings):
    """The first note. It is written only after everyone has consented."""

    kind: Literal["opening"] = "opening"
    participants: tuple[str, ...]
    place: int  # in the order of assignment
    fingerprint: str
    study: Study  # its protocol, and the arms that nobody plays live, with no path in it
    assigned: tuple[Cell, ...] = ()  # the blocks to be played, in order; release 0.1.0 did not store them
    nonce: str = ""  # random, so that no two sessions begin alike
    seed: int | None = None  # of the games, with the folder's secret mixed in. If None, the study's live seed
    consented: dict[str, str] = Field(default_factory=dict)  # each participant's date of consent, in UTC
    front_end: Literal["window", "browser"] = "window"


class RaterOpening(Settings):
    """The first note of a record of ratings. It is written only after consent."""

    kind: Literal["rater"] = "rater"
    participants: tuple[str]
    place: int  # among the folder's raters
    task: str
    clips: dict[str, Any]  # how they are made, with no path in it
    nonce: str  # random, so that no two records begin alike
    simulated: dict[str, Any] | None = None  # a simulated rater's settings
    consented: str | None = None  # a person's date of consent, in UTC
    front_end: Literal["window", "browser"] | None = None

    @property
    def fingerprint(self) -> str:
        """What all the records of one folder share."""
        return ratings_fingerprint(self.task)


Enrolment = Opening | RaterOpening  # begins the record of anyone who can withdraw
Verdict = Literal["left", "right", "same", "cannot tell"]


class Rating(Settings):
    """A choice between two clips, each of which is the end of an unfinished episode."""

    kind: Literal["rating"] = "rating"
    left: int  # the episode's index in the record
    right: int
    first_turn: int  # of both clips
    seat: int  # of the AI that is judged
    choice: Verdict
    ms: int | None = None


class Answer(Settings):
    kind: Literal["answer"] = "answer"
    participant: str
    question: str
    block: int | None  # None before the first block, and after the whole session
    episode: int | None = None  # its index in the record, for a question after an episode
    value: int | str
    ms: int


class QuizAnswer(Settings):
    """One try. A wrong one with no tries left ends the session."""

    kind: Literal["quiz"] = "quiz"
    participant: str
    question: str
    block: int | None  # None for the quiz of the whole study
    value: str
    right: bool
    ms: int
    tries_left: int | None = None


class Connection(Settings):
    """How a participant's browser fared during an episode."""

    kind: Literal["connection"] = "connection"
    participant: str
    episode: int  # its index in the record
    round_trip_ms: int | None
    hidden: int  # how often the page was hidden,
    blurred: int  # lost the focus,
    dropped: int  # or lost its connection


class Excluded(Settings):
    """Added when the only other record that held this exclusion is withdrawn."""

    kind: Literal["excluded"] = "excluded"
    reason: str


END = {"kind": "end"}
UNFINISHED = "for not finishing"
FAILED_QUIZ = "for failing the quiz"


def opening_of(notes: list[dict[str, Any]]) -> Opening | None:
    return Opening.parse(notes[0]) if notes and notes[0].get("kind") == "opening" else None


def rater_opening_of(notes: list[dict[str, Any]]) -> RaterOpening | None:
    return RaterOpening.parse(notes[0]) if notes and notes[0].get("kind") == "rater" else None


def ratings_fingerprint(task: str) -> str:
    return f"ratings of {task}"


def enrolment_in(path: Path) -> Enrolment | None:
    """The first note of a session's record or of a rater's."""
    notes = [read_first_note(path) or {}]
    with error_context(path):
        return opening_of(notes) or rater_opening_of(notes)


def require_enrolment_in(path: Path) -> Enrolment:
    if not (enrolment := enrolment_in(path)):
        raise InputError(f"{path} does not begin as a participant's record does. It is damaged.")
    return enrolment


def answers_in(record: Record) -> list[Answer]:
    return [Answer.parse(note) for note in record.notes if note.get("kind") == "answer"]


def episode_at(record: Record, index: int) -> Episode:
    """The one that a note is about."""
    if not 0 <= index < len(record.episodes):
        raise InputError(f"A note is about episode {index}, which its record lacks. The record is damaged.")
    return record.episodes[index]


def quiz_answers_in(notes: Iterable[dict[str, Any]]) -> list[QuizAnswer]:
    return [QuizAnswer.parse(note) for note in notes if note.get("kind") == "quiz"]


def failed_quiz(notes: Iterable[dict[str, Any]]) -> set[str]:
    """The ids of those who ran out of tries."""
    return {answer.participant for answer in quiz_answers_in(notes) if not answer.right and answer.tries_left == 0}


def noted_exclusion(record: Record) -> str | None:
    return next((Excluded.parse(note).reason for note in record.notes if note.get("kind") == "excluded"), None)


def reason_to_exclude(record: Record, protocol: Protocol | None = None) -> str | None:
    """Of one record, by `protocol` or else by its own copy. A pair is excluded as one."""
    opening = opening_of(record.notes)
    if not (opening and (protocol := protocol or opening.study.session)):
        return None
    if {name.lower() for name in opening.participants} & {name.lower() for name in protocol.exclude.ids}:
        return "by id"
    if failed_quiz(record.notes):
        return FAILED_QUIZ
    if protocol.exclude.dropouts and END not in record.notes:
        return UNFINISHED
    asked = opening.study.session.questions if opening.study.session else ()
    questions = {question.name: question for question in (*asked, *protocol.questions)}
    expected = {name: question.expect for name, question in questions.items() if question.expect is not None}
    for answer in answers_in(record):
        if str(expected.get(answer.question, answer.value)).lower().strip() != str(answer.value).lower().strip():
            return "by an attention check"
    scored = [episode for episode in record.episodes if episode.score is not None and not episode.practice]
    for name in opening.participants if scored else ():
        responses = sum(
            np.isfinite(episode.ms[:, seat]).sum()
            for episode in scored
            for seat, holder in enumerate(episode.start.holders)
            if holder.name == name and holder.kind == "live" and episode.ms is not None
        )
        if responses / len(scored) < protocol.exclude.fewest_responses:
            return "for too few responses"
    return None

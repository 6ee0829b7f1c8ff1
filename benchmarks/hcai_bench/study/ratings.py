"""Participants' answers to Likert and choice questions, by arm."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import pandas as pd

from hcai_bench.stats.ratings import ArmTest, compare_answers, holm, mean_interval
from hcai_bench.stats.samples import Interval
from hcai_bench.study.participants.attendance import assignments
from hcai_bench.study.participants.notes import Answer, Cell, answers_in, episode_at, opening_of
from hcai_bench.study.participants.sample import reasons_to_exclude
from hcai_bench.study.protocol import Protocol, Question
from hcai_envs.errors import InputError, quote
from hcai_envs.records import Record

EVERYONE = "everyone"
_MOMENTS = {"consent": "before the task", "session": "after the session"}


@dataclass(frozen=True)
class ArmRating:
    arm: str
    units: int  # people or pairs
    answers: int
    counts: dict[str, int]  # of the answers, for each point of the scale or each choice
    shares: dict[str, float]  # the same as shares, with equal weight for each unit
    mean: float | None  # of the units' mean ratings
    ci: Interval | None


@dataclass(frozen=True)
class Rating:
    """One question, in one game if it was asked in each."""

    question: str
    text: str
    kind: str
    after: str
    ends: tuple[str, str] | None  # of a Likert scale
    setting: str | None
    arms: tuple[ArmRating, ...]
    test: ArmTest | None
    p_holm: float | None = None  # corrected over all of the study's tests of ratings

    @property
    def moment(self) -> str:
        return _MOMENTS.get(self.after) or f"after each {self.after.removeprefix('team_')}"


class _Given(NamedTuple):
    arm: str
    unit: str
    participant: str
    value: str


def ratings_in(records: Collection[Record], protocol: Protocol | None = None) -> tuple[Rating, ...]:
    """Of one study's sessions, without attention checks, free text, or anyone who is excluded."""
    questions = _questions(records, protocol)
    given: dict[str, dict[str, list[_Given]]] = {name: defaultdict(list) for name in questions}
    for record, reason, cells in zip(records, reasons_to_exclude(records, protocol), assignments(records), strict=True):
        for name, setting, one in () if reason else _given_in(record, questions, cells):
            given[name][setting].append(one)
    ratings = [
        _rating(questions[name], setting, pd.DataFrame(by_setting[setting]))
        for name, by_setting in given.items()
        for setting in sorted(by_setting)
    ]
    corrected = iter(holm([rating.test.p for rating in ratings if rating.test]))
    return tuple(replace(rating, p_holm=next(corrected)) if rating.test else rating for rating in ratings)


def _questions(records: Collection[Record], protocol: Protocol | None) -> dict[str, Question]:
    """As they were asked. `protocol` may have made one an attention check since."""
    studies = (opening.study for record in records if (opening := opening_of(record.notes)))
    asked = {one.name: one for study in studies if study.session for one in study.session.questions}
    checks = {
        one.name for one in (*asked.values(), *(protocol.questions if protocol else ())) if one.expect is not None
    }
    return {name: one for name, one in asked.items() if one.kind != "text" and name not in checks}


def _given_in(
    record: Record, questions: dict[str, Question], assigned: Collection[Cell]
) -> Iterator[tuple[str, str, _Given]]:
    """With the question's name and the setting, which is empty for a question about no one block."""
    if not ((opening := opening_of(record.notes)) and (protocol := opening.study.session)):
        return
    unit = " & ".join(sorted(opening.participants))
    labels = {label.block: label for episode in record.episodes if (label := episode.start.label)}
    condition = ", ".join(filter(None, protocol.condition_of(*min(assigned)))) or EVERYONE
    for answer in answers_in(record):
        if answer.question not in questions or (
            answer.episode is not None and episode_at(record, answer.episode).practice
        ):
            continue
        value = _checked(answer, questions[answer.question])
        if answer.block is None:
            yield answer.question, "", _Given(condition, unit, answer.participant, value)
        elif label := labels.get(answer.block):
            yield answer.question, label.setting, _Given(label.arm, unit, answer.participant, value)


def _possible(question: Question) -> list[str]:
    return list(dict.fromkeys(question.choices)) or [str(point) for point in range(1, question.points + 1)]


def _checked(answer: Answer, question: Question) -> str:
    if str(answer.value) not in _possible(question):
        raise InputError(
            f"{answer.participant} has the answer {quote(answer.value)} to {question.name}, which was not on offer. "
            "The record is damaged."
        )
    return str(answer.value)


def _rating(question: Question, setting: str, given: pd.DataFrame) -> Rating:
    possible, is_likert = _possible(question), question.kind == "likert"
    arms, by_unit = [], {}
    for arm, own in given.groupby("arm"):
        chosen = pd.get_dummies(own["value"]).reindex(columns=possible, fill_value=False).astype(float)
        shares = chosen.groupby([own.unit, own.participant]).mean().groupby(level="unit").mean()
        by_unit[str(arm)] = (shares @ range(1, len(possible) + 1)).to_frame() if is_likert else shares
        means = by_unit[str(arm)].to_numpy()[:, 0]
        arms.append(
            ArmRating(
                arm=str(arm),
                units=len(shares),
                answers=len(own),
                counts={value: int(chosen[value].sum()) for value in possible},
                shares={value: float(shares[value].mean()) for value in possible},
                mean=float(means.mean()) if is_likert else None,
                ci=mean_interval(means, question.points) if is_likert else None,
            )
        )
    ends, test = question.ends if is_likert else None, compare_answers(by_unit, is_likert)
    return Rating(question.name, question.text, question.kind, question.after, ends, setting or None, tuple(arms), test)

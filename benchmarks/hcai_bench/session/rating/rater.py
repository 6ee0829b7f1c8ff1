"""One rater's record, which grows by a choice at a time and can be taken up again."""

import hashlib
import json
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from secrets import token_hex
from typing import Any, Literal

import numpy as np

from hcai_agents.preferences.asking import POOL
from hcai_agents.preferences.branching import ClipMaker
from hcai_agents.preferences.clips import Clip
from hcai_agents.preferences.comparisons import FIRST, SAME, SECOND
from hcai_agents.preferences.raters import SimulatedRater
from hcai_bench.data.ratings.records import pair_of, ratings_in
from hcai_bench.session.folder import ParticipantFolder, check_ids
from hcai_bench.session.rating.schedule import Question, Schedule, clip_key, questions_on
from hcai_bench.session.site import check_writable, today
from hcai_bench.study.participants.notes import RaterOpening, Rating, Verdict, enrolment_in, ratings_fingerprint
from hcai_bench.study.participants.withdrawals import require_no_unfinished_withdrawal
from hcai_envs import InputError
from hcai_envs.records import Record, RecordWriter
from hcai_envs.records.reading import records_in

_VERDICTS: dict[float, Verdict] = {FIRST: "left", SECOND: "right", SAME: "same"}


class Sitting:
    """A rater's open record, and the questions that are still to come."""

    def __init__(self, rater: "Rater", record: Record, writer: RecordWriter) -> None:
        ratings, self._writer, self._episodes = ratings_in(record), writer, len(record.episodes)
        earlier = questions_on([pair_of(record, rating) for rating in ratings])
        self._places: dict[Hashable, int] = {}  # of the clips among the record's episodes
        for question, rating in zip(earlier, ratings, strict=True):
            self._places |= zip(map(clip_key, question.pair), (rating.left, rating.right), strict=True)
        self.rng = np.random.default_rng([rater.seed, len(ratings), *rater.id.lower().encode()])
        answered = [(question, rating.choice) for question, rating in zip(earlier, ratings, strict=True)]
        self._schedule, self._pairs = Schedule(rater.pool, answered, self.rng), rater.pairs

    @property
    def done(self) -> int:
        return len(self._schedule.answered)

    def questions(self) -> Iterator[Question]:
        """Each must be answered before the next."""
        while self.done < self._pairs:
            yield self._schedule.next_question()

    def answer(self, question: Question, choice: Verdict, ms: int | None = None) -> None:
        """It is on the disk when this returns."""
        (left, right), clip = map(self._stored, question.pair), question.pair[0]
        rating = Rating(left=left, right=right, first_turn=clip.first_turn, seat=clip.seat, choice=choice, ms=ms)
        self._writer.note(rating.model_dump(exclude_none=True))
        self._schedule.tell(question, choice)

    def _stored(self, clip: Clip) -> int:
        if (key := clip_key(clip)) not in self._places:
            self._writer.unfinished_episode(clip.episode)
            self._places[key], self._episodes = self._episodes, self._episodes + 1
        return self._places[key]


class Rater:
    """Somebody who is to have rated `pairs` pairs in all. Making one checks the folder, and writes nothing."""

    def __init__(
        self, id: str, maker: ClipMaker, folder: Path, pairs: int, seed: int, simulated: SimulatedRater | None = None
    ) -> None:
        check_ids([id])
        check_writable(folder)
        require_no_unfinished_withdrawal(folder)
        self.id, self.maker, self.pairs, self.seed = id, maker, pairs, seed
        self._simulated = simulated.model_dump(mode="json", exclude_defaults=True) if simulated else None
        self._folder, self._fingerprint = ParticipantFolder(folder), ratings_fingerprint(maker.task)
        for path in records_in(folder):
            if not isinstance(other := enrolment_in(path), RaterOpening) or other.task != maker.task:
                raise InputError(f"{path} is no record of ratings of {maker.task}. Choose another --out.")
        self.record = self._folder.find([id], self._fingerprint)  # None until they have one
        if self.record:
            self._require_same_rater(self.record)

    @cached_property
    def pool(self) -> list[Question]:
        """The pairs to choose from. They depend on the seed and their number, and not on the rater."""
        return questions_on(self.maker.pairs(POOL * self.pairs, self.seed))

    @contextmanager
    def sitting(self, front_end: Literal["window", "browser"] | None) -> Iterator[Sitting]:
        """Open their record. A person who has none must have consented just now."""

        def first_notes(place: int) -> list[dict[str, Any]]:
            opening = RaterOpening(
                participants=(self.id,),
                place=place,
                task=self.maker.task,
                clips=self._clips(),
                nonce=token_hex(8),
                simulated=self._simulated,
                consented=None if self._simulated else today(),
                front_end=front_end,
            )
            return [opening.model_dump(mode="json", exclude_none=True)]

        opened = self._folder.open_record([self.id], self._fingerprint, None if self.record else first_notes)
        with opened as (record, writer):
            self.record = writer.path
            yield Sitting(self, record, writer)

    def _clips(self) -> dict[str, Any]:
        maker = self.maker
        game = maker.options.model_dump_json(exclude_defaults=True)
        return {
            "set": hashlib.sha256(game.encode()).hexdigest()[:16],  # the clips themselves hold the options
            "ai": list(maker.ais),
            "beside": list(maker.people),
            "seat": list(maker.seats),
            "turns": maker.turns,
            "epsilon": maker.epsilon,
        }

    def _require_same_rater(self, record: Path) -> None:
        opening = enrolment_in(record)
        assert isinstance(opening, RaterOpening)
        if opening.simulated != self._simulated:
            who = "a person" if opening.simulated is None else f"the simulated rater {json.dumps(opening.simulated)}"
            raise InputError(f"In {record.parent}, {self.id} is {who}. Give a new rater a new id, with --rater.")
        for option, value in self._clips().items():
            if opening.clips.get(option) != value:
                raise InputError(f"{self.id} began with another --{option}. Give the same, or a new id with --rater.")


def rate_as(simulated: SimulatedRater, rater: Rater) -> None:
    """A simulated rater is asked just as a person is."""
    clips = [clip for question in rater.pool for clip in question.pair]
    worths = dict(zip(map(clip_key, clips), simulated.worth(clips), strict=True))
    with rater.sitting(None) as sitting:
        for question in sitting.questions():
            known = all(clip_key(clip) in worths for clip in question.pair)  # a repeat may be from an earlier pool
            worth = [worths[clip_key(clip)] for clip in question.pair] if known else simulated.worth(question.pair)
            (preference,) = simulated.choose(np.array([worth]), sitting.rng)
            sitting.answer(question, _VERDICTS.get(preference, "cannot tell"))

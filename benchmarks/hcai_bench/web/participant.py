"""A visitor to a study, and how far they have come."""

import asyncio
import hashlib
from threading import Lock
from time import monotonic
from typing import Any, Literal

from hcai_bench.study.participants.notes import Cell
from hcai_bench.study.participants.roster import Entry, Roster
from hcai_bench.study.recruitment import Outcome
from hcai_bench.web.visitor import Visitor


class Participant(Visitor):
    def __init__(self, name: str, key: str, recruiter_id: str) -> None:
        super().__init__(name)
        self.key, self.recruiter_id = key, recruiter_id
        self.entry: Entry | None = None  # once they have consented
        self.party: tuple[Participant, ...] = ()  # who play together, themself included, once that is settled
        self.assigned: tuple[Cell, ...] = ()  # once they have a record
        self.episodes = 0
        self.briefed = False  # for the waiting room
        self.played = False  # every episode
        self.resting = False  # nothing goes on until they say so
        self.waited = 0.0  # seconds in the waiting room, before `waiting_since`
        self.waiting_since: float | None = None
        self.activity: asyncio.Task[None] | None = None  # what looks after them now
        self._amending, self.writing = Lock(), Lock()

    @classmethod
    def of(cls, entry: Entry) -> "Participant":
        participant = cls(entry.name, entry.keys[0], entry.recruiter_id)
        participant.entry, participant.episodes = entry, entry.episodes
        return participant

    @property
    def outcome(self) -> Outcome | None:
        return self.entry.outcome if self.entry else None

    @property
    def stage(self) -> Literal["new", "briefing", "waiting", "playing", "closing", "resting", "ended"]:
        if self.entry is None:
            return "new"
        if self.outcome or self.resting:
            return "ended" if self.outcome else "resting"
        if self.party:
            return "closing" if self.played else "playing"
        return "waiting" if self.briefed else "briefing"

    def amend(self, **changes: Any) -> None:
        with self._amending:
            self.entry = self.entry and self.entry.model_copy(update=changes)

    def store_in(self, roster: Roster) -> None:
        """Any thread may call it. The last to write has the newest entry."""
        with self.writing:
            if self.entry:
                roster.update(self.entry)

    def is_under_way(self, idle: float) -> bool:
        """Whether they have consented, and neither ended nor stayed idle for so many seconds."""
        return self.entry is not None and not self.outcome and monotonic() - self.active_at < idle


def key_of(*secrets: str) -> str:
    """Only digests are stored, so reading the roster lets nobody in."""
    return hashlib.sha256("\n".join(secrets).encode(errors="replace")).hexdigest()

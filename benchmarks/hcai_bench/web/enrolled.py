"""Everybody who has consented, as the server holds them. The roster and the records keep the same on disk."""

import asyncio
import logging
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from hcai_bench.session.site import Site
from hcai_bench.study.participants.bonus import bonuses
from hcai_bench.study.participants.notes import END, failed_quiz
from hcai_bench.study.participants.roster import Entry, Roster
from hcai_bench.study.participants.unmatched import Unmatched
from hcai_bench.study.recruitment import Outcome
from hcai_bench.web.participant import Participant
from hcai_envs import InputError
from hcai_envs.records.reading import read_outline

_log = logging.getLogger(__name__)


class Enrolled:
    def __init__(self, site: Site) -> None:
        self._site, self.roster = site, Roster(site.records.folder)
        self._counting = asyncio.Lock()
        self.by_name = {entry.name: Participant.of(entry) for entry in self.roster.entries()}
        for opening in site.records.openings_of(site.fingerprint).values():
            if self.by_name.keys() >= set(opening.participants):
                party = tuple(self.by_name[name] for name in opening.participants)
                for person in party:
                    person.party, person.assigned = party, opening.assigned
        for person in self:
            if person.entry and person.entry.party == 1:
                person.party = (person,)
            if not person.outcome:
                self._recover(person)

    def __iter__(self) -> Iterator[Participant]:
        return iter(self.by_name.values())

    def __len__(self) -> int:
        return len(self.by_name)

    def __contains__(self, person: object) -> bool:
        return person in self.by_name.values()

    def with_key(self, key: str) -> Participant | None:
        person = next((one for one in self if one.entry and key in one.entry.keys), None)
        if person and not person.activity:
            self.refresh(person)
        return person if person and person.entry else None

    def refresh(self, person: Participant) -> None:
        """Take up what a withdrawal has changed on disk, even one from the command line."""
        stored = self.roster.get(person.name)
        if stored is None:
            person.entry = None
            self.by_name.pop(person.name, None)
        elif stored.outcome:
            person.entry = stored

    def drop_withdrawn(self) -> None:
        for name in self.by_name.keys() - self.roster.names():
            if not self.by_name[name].activity:
                for person in self.by_name[name].party or [self.by_name[name]]:
                    self.refresh(person)

    async def add(self, person: Participant, entry: Entry) -> None:
        """They hold their place from this call on, and not only once it is written."""
        person.entry, person.party = entry, (person,) if entry.party == 1 else ()
        self.by_name[person.name] = person
        try:
            await asyncio.to_thread(self.roster.add, entry)
        except (InputError, OSError):
            person.entry = None
            del self.by_name[person.name]
            raise
        if entry.party > 1:
            await self.count_unmatched()

    async def count_unmatched(self) -> None:
        async with self._counting:
            lost = [one for one in self if not one.party and one.outcome in (None, "no_partner", "failed_quiz")]
            await asyncio.to_thread(Unmatched(people=len(lost)).store_in, self._site.records.folder)

    async def store(self, people: Sequence[Participant]) -> None:
        for person in people:
            person.amend(episodes=person.episodes)
            await asyncio.to_thread(person.store_in, self.roster)

    async def store_outcomes(self, outcomes: Mapping[Participant, Outcome]) -> None:
        """Whoever was left is stored first. A full disk must not cost anybody their code."""
        for person in sorted(outcomes, key=lambda person: outcomes[person] != "partner_left"):
            try:
                await asyncio.to_thread(self._store_outcome, person, outcomes[person])
            except (InputError, OSError) as error:
                _log.error("Cannot store that %s ended as %s: %s", person.name, outcomes[person], error)
                person.amend(outcome=outcomes[person])

    def _store_outcome(self, person: Participant, outcome: Outcome) -> None:
        record = self._record_of(person)
        has_bonus = self._site.protocol.bonus and record.exists()
        bonus = bonuses(read_outline(record)).get(person.name) if has_bonus else None
        kept = {"notes": ()} if person.assigned else {}  # their record has them
        person.amend(outcome=outcome, bonus=bonus, episodes=person.episodes, **kept)
        person.store_in(self.roster)

    def _recover(self, person: Participant) -> None:
        """A crash can come between the end of a record and an outcome, or between the outcomes of two partners."""
        record = self._record_of(person)
        last_written = record if record.exists() else self.roster.path_of(person.name)
        person.active_at -= max(time.time() - last_written.stat().st_mtime, 0)
        if not (person.entry and record.exists()):
            return
        notes, partners = read_outline(record).notes, {one.outcome for one in person.party if one is not person}
        person.played = "completed" in partners
        if END in notes:
            self._store_outcome(person, "completed")
        elif failed := failed_quiz(notes):
            self._store_outcome(person, "failed_quiz" if person.name in failed else "partner_left")
        elif "partner_left" in partners:
            self._store_outcome(person, "timed_out")
        elif partners & {"timed_out", "interrupted"}:
            self._store_outcome(person, "partner_left")

    def _record_of(self, person: Participant) -> Path:
        return self._site.records.path_of([one.name for one in person.party])

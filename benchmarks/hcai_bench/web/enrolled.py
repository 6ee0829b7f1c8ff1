"""Everybody who has consented, as the server holds them. The roster and the records keep the same on disk."""

import asyncio
import logging
from collections.abc import Iterator, Mapping, Sequence

from hcai_bench.session.site import Site
from hcai_bench.study.participants.bonus import bonuses
from hcai_bench.study.participants.roster import Entry, Roster
from hcai_bench.study.recruitment import Outcome
from hcai_bench.web.participant import Participant
from hcai_envs import InputError
from hcai_envs.records import read_whole_record

_log = logging.getLogger(__name__)


class Enrolled:
    def __init__(self, site: Site) -> None:
        self._site, self.roster = site, Roster(site.records.folder)
        self.by_name = {entry.name: Participant.of(entry) for entry in self.roster.entries()}
        for opening in site.records.openings_of(site.fingerprint).values():
            party = tuple(self.by_name[name] for name in opening.participants if name in self.by_name)
            for person in party:
                person.party, person.assigned = party, opening.assigned
        for person in self:
            self._mend(person)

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

    async def store(self, people: Sequence[Participant]) -> None:
        for person in people:
            person.amend(episodes=person.episodes)
            await asyncio.to_thread(person.store_in, self.roster)

    async def store_outcomes(self, outcomes: Mapping[Participant, Outcome]) -> None:
        """Whoever was left is stored first. A full disk must not cost anybody their code."""
        try:
            for person in sorted(outcomes, key=lambda person: outcomes[person] != "partner_left"):
                await asyncio.to_thread(self._store_outcome, person, outcomes[person])
        except (InputError, OSError) as error:
            _log.error("%s Not stored: %s.", error, ", ".join(f"{one.name} {end}" for one, end in outcomes.items()))
        for person, outcome in outcomes.items():
            person.amend(outcome=outcome)

    def _store_outcome(self, person: Participant, outcome: Outcome) -> None:
        record = self._site.records.path_of([one.name for one in person.party])
        has_bonus = self._site.protocol.bonus and record.exists()
        bonus = bonuses(read_whole_record(record)).get(person.name) if has_bonus else None
        kept = {"notes": ()} if person.assigned else {}  # their record has them
        person.amend(outcome=outcome, bonus=bonus, episodes=person.episodes, **kept)
        person.store_in(self.roster)

    def _mend(self, person: Participant) -> None:
        """A crash can come between consent and the record, or between the outcomes of two partners."""
        assert person.entry
        if person.entry.party == 1:
            person.party = (person,)
        others = {one.outcome for one in person.party if one is not person}
        if not person.outcome and person.party and (len(person.party) < person.entry.party or others - {None}):
            left: Outcome = "timed_out" if "partner_left" in others else "partner_left"
            self._store_outcome(person, "completed" if "completed" in others else left)

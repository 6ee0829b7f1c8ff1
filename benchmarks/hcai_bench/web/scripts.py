"""What rooms run for remote participants: the briefing before a waiting room, and the session itself."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from hcai_bench.live.machine import Script
from hcai_bench.session.briefing import brief
from hcai_bench.session.procedure import Procedure
from hcai_bench.session.site import Site
from hcai_bench.study.participants.notes import END, Connection, Opening, failed_quiz
from hcai_bench.study.participants.roster import Roster
from hcai_bench.study.recruitment import Outcome
from hcai_bench.web.participant import Participant
from hcai_envs.records import RecordWriter, read_whole_record


class Briefing:
    """It comes first so that nobody waits while a partner reads. Until there is a record, the roster holds answers."""

    def __init__(self, site: Site, roster: Roster, person: Participant) -> None:
        self._site, self._roster, self._person = site, roster, person
        self.passed = False

    def script(self) -> Script[None]:
        assert self._person.entry
        self.passed = yield from brief(self._site.plan, [self._person.name], self._person.entry.notes, self._note)

    def _note(self, note: dict[str, Any]) -> None:
        assert self._person.entry
        self._person.amend(notes=(*self._person.entry.notes, note))
        self._person.store_in(self._roster)


class Sitting:
    """A party's session, or what is left of it."""

    def __init__(self, site: Site, party: Sequence[Participant]) -> None:
        self._site, self._party = site, party
        self.outcomes: dict[Participant, Outcome] = dict.fromkeys(party, "completed")

    def script(self) -> Script[None]:
        site, entries = self._site, [person.entry for person in self._party if person.entry]
        names = [entry.name for entry in entries]
        path = site.records.path_of(names)
        resuming = path.exists()
        if resuming and END in (earlier := read_whole_record(path)).notes:  # a crash came before the exit page
            self._count(sum(episode.score is not None for episode in earlier.episodes))
            return
        consented = {entry.name: entry.consented for entry in entries}
        notes = [note for entry in entries for note in entry.notes]
        with site.open_record(names, resuming, consented, notes) as (record, writer):
            self._count(sum(episode.score is not None for episode in record.episodes))
            for person in self._party:
                person.assigned = Opening.parse(record.notes[0]).assigned
            after_episode = partial(self._note_connections, writer)
            procedure = Procedure(
                site.plan, site.protocol, record, writer, False, site.items, warm_up=False, after_episode=after_episode
            )
            if (yield from procedure.run(resuming, briefed=len(names) > 1 and not resuming)):
                writer.note(END)
                return
        failed = failed_quiz(read_whole_record(path).notes)
        self.outcomes = {one: "failed_quiz" if one.name in failed else "partner_left" for one in self._party}

    def _count(self, episodes: int) -> None:
        for person in self._party:
            person.episodes = episodes

    def _note_connections(self, writer: RecordWriter, episode: int) -> None:
        for person in self._party:
            round_trip, mishaps = person.take_connection_log()
            counts = {mishap: mishaps[mishap] for mishap in ("hidden", "blurred", "dropped")}
            note = {"participant": person.name, "episode": episode, "round_trip_ms": round_trip} | counts
            writer.note(Connection.parse(note).model_dump())
            person.episodes += 1

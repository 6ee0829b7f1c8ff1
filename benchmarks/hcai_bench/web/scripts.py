"""What rooms run for remote participants: the briefing before a waiting room, the games, and the last questions."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from hcai_bench.live.machine import Script
from hcai_bench.session.briefing import brief
from hcai_bench.session.closing import Closing
from hcai_bench.session.procedure import Procedure
from hcai_bench.session.site import Site
from hcai_bench.study.participants.notes import END, Connection, failed_quiz
from hcai_bench.study.participants.roster import Roster
from hcai_bench.web.participant import Participant
from hcai_envs.records import RecordWriter
from hcai_envs.records.reading import read_outline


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
    """A party's session up to the end of its last episode, or what is left of that."""

    def __init__(self, site: Site, party: Sequence[Participant]) -> None:
        self._site, self._party = site, party
        self._procedure: Procedure | None = None
        self.failed_quiz: set[str] = set()

    @property
    def played(self) -> bool:
        """Whether the last episode is over, even if somebody is still looking at its outcome."""
        return self._procedure is not None and self._procedure.played

    def script(self) -> Script[None]:
        site, entries = self._site, [person.entry for person in self._party if person.entry]
        names = [entry.name for entry in entries]
        path = site.records.path_of(names)
        resuming = path.exists()
        consented = {entry.name: entry.consented for entry in entries}
        notes = [note for entry in entries for note in entry.notes]
        with site.open_record(names, resuming, consented, notes) as (record, writer):
            after_episode = partial(self._note_connections, writer)
            self._procedure = procedure = Procedure(
                site.plan,
                site.protocol,
                record,
                writer,
                False,
                site.items,
                warm_up=False,
                after_episode=after_episode,
                model=site.model,
            )
            for person in self._party:
                person.assigned = procedure.opening.assigned
                person.episodes = sum(episode.score is not None for episode in record.episodes)
            if not (self.played or (yield from procedure.run(resuming, briefed=len(names) > 1 and not resuming))):
                self.failed_quiz = failed_quiz(read_outline(path).notes)

    def _note_connections(self, writer: RecordWriter, episode: int) -> None:
        for person in self._party:
            round_trip, mishaps = person.take_connection_log()
            counts = {mishap: mishaps[mishap] for mishap in ("hidden", "blurred", "dropped")}
            note = {"participant": person.name, "episode": episode, "round_trip_ms": round_trip} | counts
            writer.note(Connection.parse(note).model_dump())
            person.episodes += 1


def last_questions(site: Site, person: Participant) -> Script[None]:
    """Each person answers them alone. The session has ended when everybody has."""
    path = site.records.path_of([one.name for one in person.party])
    note = partial(site.records.add_note, path)
    yield from Closing(site.plan, read_outline(path), note).ask([person.name])
    if Closing(site.plan, read_outline(path), note).answered:
        note(END)

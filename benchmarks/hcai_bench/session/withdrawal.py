"""Withdrawing a participant: their record, all that was made from it, and their place on the roster."""

from collections.abc import Callable
from pathlib import Path

from filelock import Timeout

from hcai_bench.session.erasure import UNREACHABLE, erase_outputs
from hcai_bench.session.folder import ParticipantFolder
from hcai_bench.study.participants.bonus import bonuses
from hcai_bench.study.participants.notes import END, Opening
from hcai_bench.study.participants.roster import Roster
from hcai_envs import InputError
from hcai_envs.records.reading import read_outline


def teammates(folder: Path, either_id: str) -> list[str]:
    """Whoever else has play in this participant's record."""
    entry = Roster(folder).find(either_id)
    return ParticipantFolder(folder).teammates(entry.name if entry else either_id)


def require_out_of_the_servers_hands(folder: Path, either_id: str) -> None:
    """A running server would go on with someone whose visit has not ended, and store their answers again."""
    roster = Roster(folder)
    if (entry := roster.find(either_id)) and not entry.outcome:
        try:
            with roster.lock():
                pass
        except Timeout:
            raise InputError(
                "The server is running, and this person may come back. Withdraw them on the experimenter's page."
            ) from None


def withdraw(folder: Path, either_id: str, say: Callable[[str], None]) -> None:
    """`either_id` is that of the record, or the recruiter's. It may be repeated after a crash."""
    records, roster = ParticipantFolder(folder), Roster(folder)
    entry = roster.find(either_id)
    name = entry.name if entry else either_id

    def delete_outputs(record: Path) -> None:
        if roster.names():
            _settle_with_everybody_in(record, roster)
        for line in erase_outputs(record):
            say(line)

    if entry is None or records.has_record_of(name):
        say(f"Deleted the record of {' and '.join(records.withdraw(name, delete_outputs))}.")
    if entry:
        roster.delete(name)
        say(f"Deleted all else that was kept of {name}, with any recruiter's id and bonus.")
        say("If you have saved a bonus file, delete their line from it.")
    say(UNREACHABLE)


def _settle_with_everybody_in(path: Path, roster: Roster) -> None:
    """A partner loses their play with the record, but neither their exit code nor their bonus."""
    record = read_outline(path)
    for name in Opening.parse(record.notes[0]).participants:
        if entry := roster.get(name):
            outcome = "completed" if END in record.notes else "partner_left"
            settled = {} if entry.outcome else {"outcome": outcome, "bonus": bonuses(record).get(name)}
            roster.update(entry.model_copy(update={"notes": (), **settled}))

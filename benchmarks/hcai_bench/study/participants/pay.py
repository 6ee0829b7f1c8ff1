"""The bonuses that are due to a folder's participants, under the ids by which they are paid."""

from decimal import Decimal
from pathlib import Path

from hcai_bench.study.participants.bonus import bonuses
from hcai_bench.study.participants.notes import END, failed_quiz, opening_of
from hcai_bench.study.participants.roster import Entry, Roster
from hcai_envs import InputError
from hcai_envs.records.reading import read_first_note, read_outline, records_in


def bonus_file(folder: Path) -> str:
    """A line of `id,amount` for each person whose visit has ended with a bonus. Exclusion changes nothing."""
    entries = {entry.name: entry for entry in Roster(folder).entries()}
    due: dict[str, Decimal] = {_payee(name, entries): one.bonus for name, one in entries.items() if one.bonus}
    openings = {path: one for path in records_in(folder) if (one := opening_of([read_first_note(path) or {}]))}
    if not (due or openings):
        raise InputError(f"There are no participants in {folder}. Give the --out of `hcai serve` or `hcai session`.")
    if not (due or any(one.study.session and one.study.session.bonus for one in openings.values())):
        raise InputError("This study has no rule for a bonus. It must have [session.bonus] before people take part.")
    for path, opening in openings.items():
        unsettled = {name for name in opening.participants if name not in entries or not entries[name].outcome}
        if unsettled and (END in (record := read_outline(path)).notes or failed_quiz(record.notes)):
            earned = bonuses(record)
            due |= {_payee(name, entries): earned[name] for name in unsettled & earned.keys()}
    return "".join(f"{name},{amount:f}\n" for name, amount in sorted(due.items()) if amount > 0)


def _payee(name: str, entries: dict[str, Entry]) -> str:
    return (entries[name].recruiter_id if name in entries else "") or name

"""The count of withdrawals in a participants' folder, kept so that a crash neither loses one nor counts it twice.

A withdrawal begins by renaming the record to `withdrawal-N.unfinished`, where N is its number in the count, and ends
by deleting that file. Every step between the two can be repeated.
"""

from pathlib import Path
from typing import Literal

from hcai_envs import InputError
from hcai_envs.files import read_text, replace_durably, write_atomically
from hcai_envs.validation import Settings, error_context

WITHDRAWALS = "withdrawals.json"


class Withdrawals(Settings):
    """Counts, and nothing about anyone."""

    format: Literal["hcai-withdrawals"] = "hcai-withdrawals"
    version: Literal[1] = 1
    withdrawn: int = 0
    companions: int = 0  # who shared their games with someone who withdrew

    @classmethod
    def of(cls, folder: Path) -> "Withdrawals":
        with error_context(path := folder / WITHDRAWALS):
            return cls.model_validate_json(read_text(path, 10_000)) if path.exists() else cls()


def begin_withdrawal(record: Path) -> Path:
    """From here on, no command reads the record. Returns its new path."""
    number = Withdrawals.of(record.parent).withdrawn + 1
    replace_durably(record, unfinished := record.with_name(_name(number, compressed=record.suffix == ".gz")))
    return unfinished


def count_withdrawal(unfinished: Path, companions: int) -> None:
    """Unless it has been counted."""
    counts = Withdrawals.of(unfinished.parent)
    if unfinished.name == _name(counts.withdrawn + 1, compressed=unfinished.suffix == ".gz"):
        counts = Withdrawals(withdrawn=counts.withdrawn + 1, companions=counts.companions + companions)
        write_atomically(unfinished.with_name(WITHDRAWALS), counts.model_dump_json().encode())


def unfinished_withdrawals(folder: Path) -> list[Path]:
    return sorted(folder.glob("withdrawal-*.unfinished*"))


def require_no_unfinished_withdrawal(folder: Path) -> None:
    if unfinished_withdrawals(folder):
        raise InputError(f"A withdrawal from {folder} was interrupted. Run that `hcai session --withdraw` again.")


def _name(number: int, compressed: bool) -> str:
    return f"withdrawal-{number}.unfinished" + (".gz" if compressed else "")

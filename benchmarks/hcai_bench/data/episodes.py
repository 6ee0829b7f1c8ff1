"""Our own records, where a task's reader of choices takes either them or a table."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from hcai_bench.study.participants.reader import RecordReader, is_record, protocol_of
from hcai_envs.errors import InputError
from hcai_envs.records import Episode

SIMULATED_PEOPLE = "These records hold simulated people."


class Recorded(NamedTuple):
    episodes: list[Episode]
    remarks: list[str]  # on who is left out


def read_if_records(path: Path, task: str, study: str | None, for_tables: Mapping[str, object]) -> Recorded | None:
    """The task's episodes, or None if the path names a table. It refuses options that are for the other kind.

    Args:
        path: What the user named.
        task: The task's name.
        study: For records, a study file whose exclusions replace theirs.
        for_tables: The options that only a table takes, by their flags.
    """
    if not is_record(path):
        if study:
            raise InputError("--study is for the records of a session. Leave it out.")
        return None
    if given := [flag for flag, value in for_tables.items() if value]:
        raise InputError(f"Records take no options for tables. Leave {' and '.join(given)} out.")
    reader = RecordReader(Path(), protocol_of(study))
    return Recorded(reader.episodes([str(path)], task), reader.remarks())


def table_options(unit_column: object, sheets: object, decimal: object) -> dict[str, object]:
    """Those that every reader of a table takes, by their flags."""
    return {"--unit-column": unit_column, "--sheet": sheets, "--decimal": decimal}

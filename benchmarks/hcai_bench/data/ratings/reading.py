"""Ratings from any mix of records, folders and tables."""

from collections.abc import Sequence
from pathlib import Path

from hcai_agents.preferences.comparisons import Comparisons
from hcai_bench.data.ratings.answers import Ratings
from hcai_bench.data.ratings.records import files_in, ratings_from_record
from hcai_bench.data.ratings.table import ratings_from_table
from hcai_bench.study.participants.reader import is_record_file
from hcai_envs import InputError
from hcai_envs.registry import find_task

MOST_RATERS = 5000


def read_ratings(
    paths: str | Path | Sequence[str | Path],
    task: str | None = None,
    sheets: Sequence[str] = (),
    decimal: str | None = None,
) -> Comparisons:
    """Read raters' comparisons of clips. Answers of "cannot tell" are left out.

    Args:
        paths: Records from `hcai rate`, folders of them, or tables with a row for each comparison.
        task: The task that they must be of. Only a table without a `task` column needs it.
        sheets: The sheets to read, if a workbook has several such tables.
        decimal: "point" or "comma", where a table's 1.234 or 1,234 could be thousands.
    """
    return gather_ratings([paths] if isinstance(paths, str | Path) else paths, task, sheets, decimal).comparisons


def gather_ratings(
    paths: Sequence[str | Path], task: str | None = None, sheets: Sequence[str] = (), decimal: str | None = None
) -> Ratings:
    """As `read_ratings`, with all else that is known of the raters."""
    if task is not None:
        find_task(task)
    parts: list[Ratings] = []
    found_in: dict[str, Path] = {}
    for path in files_in(paths):
        part = ratings_from_record(path) if is_record_file(path) else ratings_from_table(path, task, sheets, decimal)
        if part.task != (task := task or part.task):
            raise InputError(f"{path} holds ratings of {part.task}, not of {task}. Give ratings of one task.")
        for rater in part.raters:
            if (other := found_in.setdefault(rater.casefold(), path)) != path:
                raise InputError(
                    f"The rater {rater} is in both {other} and {path}, so choices could count twice. Give one of them."
                )
        if len(found_in) > MOST_RATERS:
            raise InputError(f"There are more than {MOST_RATERS:,} raters, which is the limit. Give fewer.")
        parts.append(part)
    if not parts:
        raise InputError(f"There are no ratings in {', '.join(map(str, paths)) or 'an empty list'}. Check the path.")
    return Ratings(
        parts[0].task,
        Comparisons.joined([part.comparisons for part in parts]),
        {rater: conduct for part in parts for rater, conduct in part.raters.items()},
        tuple(source for part in parts for source in part.sources),
        tuple(remark for part in parts for remark in part.remarks),
    )

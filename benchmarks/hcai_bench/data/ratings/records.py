"""A rater's record: an opening note, each clip as an unfinished episode, and a note for each choice."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from hcai_agents.preferences.clips import Clip
from hcai_agents.preferences.comparisons import Comparisons, Pair
from hcai_bench.data.ratings.answers import PREFERENCES, Conduct, Ratings
from hcai_bench.study.participants.notes import RaterOpening, Rating, episode_at, rater_opening_of
from hcai_bench.study.participants.withdrawals import require_no_unfinished_withdrawal
from hcai_envs import InputError
from hcai_envs.records import Record, read_whole_record
from hcai_envs.records.reading import records_in
from hcai_envs.registry import find_task
from hcai_envs.validation import error_context


def files_in(paths: Sequence[str | Path]) -> list[Path]:
    """Each file once. A folder stands for its records."""
    files: dict[Path, Path] = {}
    for path in map(Path, paths):
        if path.is_dir():
            require_no_unfinished_withdrawal(path)
        files |= {file.resolve(): file for file in (records_in(path) if path.is_dir() else [path])}
    return list(files.values())


def ratings_in(record: Record) -> list[Rating]:
    return [Rating.parse(note) for note in record.notes if note.get("kind") == "rating"]


def pair_of(record: Record, rating: Rating) -> Pair:
    left, right = (Clip(episode_at(record, one), rating.first_turn, rating.seat) for one in (rating.left, rating.right))
    return left, right


def read_rater(path: Path) -> tuple[RaterOpening, list[Rating], list[Pair]]:
    record = read_whole_record(path)
    with error_context(path):
        if not (opening := rater_opening_of(record.notes)):
            raise InputError("This record holds play, and no ratings. Ratings come from `hcai rate`.")
        if any(episode.start.task != opening.task for episode in record.episodes):
            raise InputError(f"Some of its clips are not of {opening.task}. The record is damaged.")
        ratings = ratings_in(record)
        return opening, ratings, [pair_of(record, rating) for rating in ratings]


def conduct_in(opening: RaterOpening, ratings: Sequence[Rating]) -> Conduct:
    answers = ((rating.left, rating.right, PREFERENCES[rating.choice]) for rating in ratings)
    return Conduct.of(opening.simulated is not None, answers)


def objectives_of(task: str) -> tuple[str, ...]:
    task_type = find_task(task)
    return task_type.create(task_type.options_type.parse({}), 1, 0).objective_names


def ratings_from_record(path: Path) -> Ratings:
    opening, ratings, pairs = read_rater(path)
    (rater,), conduct = opening.participants, conduct_in(opening, ratings)
    if pairs:
        with error_context(path):
            comparisons = Comparisons.of(pairs, [PREFERENCES[one.choice] for one in ratings], rater, conduct.simulated)
    else:
        names = objectives_of(opening.task)
        nobody = np.zeros(0, object), np.zeros(0, bool)
        comparisons = Comparisons(names, np.zeros((0, 2, len(names))), np.zeros(0), *nobody, pairs=())
    return Ratings(opening.task, comparisons, {rater: conduct}, (path,))

"""Raters' records as a table with a row for each choice, which can be read as ratings again."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from hcai_agents.preferences.clips import Clip, counts_in
from hcai_bench.data.ratings.records import files_in, read_rater
from hcai_bench.study.participants.notes import RaterOpening, enrolment_in
from hcai_bench.study.participants.reader import is_record_file
from hcai_envs import InputError
from hcai_envs.validation import error_context


def records_of_raters(names: Sequence[str]) -> list[Path]:
    """The records that these paths name, if they are raters'. Empty if they hold play."""
    files = files_in(names)
    openings = [enrolment_in(file) if is_record_file(file) else None for file in files]
    raters = [opening for opening in openings if isinstance(opening, RaterOpening)]
    if raters and (len(raters) < len(files) or len({rater.task for rater in raters}) > 1):
        raise InputError("Each task's ratings make a table of their own. Export them apart from all other records.")
    if len({rater.participants[0].lower() for rater in raters}) < len(raters):
        raise InputError("Two of these records have the same rater's id. Export them apart.")
    return files if raters else []


def rating_rows(paths: Sequence[Path]) -> Iterator[pd.DataFrame]:
    for path in paths:
        opening, ratings, pairs = read_rater(path)
        if not ratings:
            continue
        rows = [
            {"task": opening.task, "rater": opening.participants[0], "simulated": opening.simulated is not None}
            | {"number": number, "choice": rating.choice, "ms": rating.ms}
            | {"consented": opening.consented, "front_end": opening.front_end}
            | {"seat": rating.seat, "first_turn": rating.first_turn, "beside": _others_in(left)}
            | {"left_clip": rating.left, "right_clip": rating.right, "left_ai": _ai_in(left), "right_ai": _ai_in(right)}
            for number, (rating, (left, right)) in enumerate(zip(ratings, pairs, strict=True), 1)
        ]
        with error_context(path):
            counts = counts_in([clip for pair in pairs for clip in pair]).reshape(len(pairs), -1)
        names = pairs[0][0].episode.start.batch().objective_names
        columns = [f"{side}_{name}" for side in ("left", "right") for name in names]
        yield pd.DataFrame(rows).join(pd.DataFrame(counts, columns=columns))


def _ai_in(clip: Clip) -> str:
    return clip.episode.start.holders[clip.seat].name


def _others_in(clip: Clip) -> str:
    return " & ".join(holder.name for seat, holder in enumerate(clip.episode.start.holders) if seat != clip.seat)

"""Playing a study's arms and scoring its teams."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

import pandas as pd

from hcai_bench.names import NOT_STATED
from hcai_bench.pieces import Piece, pieces_of
from hcai_bench.plan import Plan, PlannedArm, Setting
from hcai_bench.planner import plan_study
from hcai_bench.results import Comparison, StudyResult
from hcai_bench.rho import HUMAN_SEATS, complementarity
from hcai_bench.workers import play_pieces
from hcai_envs import InputError
from hcai_envs.files import write_atomically
from hcai_envs.validation import blame, whole_number

Progress = Callable[[str, int, int], None]  # what is being played, pieces done, pieces in all
MOST_WORKERS = 1024


def run_study(
    study: str | Path | Plan,
    progress: Progress = lambda *_: None,
    workers: int = 1,
    scheduler: str | None = None,
    store: Path | None = None,
) -> StudyResult:
    """Run a study file, or a shipped study by its name. Pieces are kept in `store`, and those there not replayed."""
    plan = study if isinstance(study, Plan) else plan_study(study)
    whole_number("workers", workers, 1, MOST_WORKERS)
    pieces = pieces_of(plan)
    played: dict[tuple[str, str, bool], list[pd.DataFrame]] = defaultdict(list)
    for number, scores in sorted(_finished(pieces, progress, workers, scheduler, store), key=lambda item: item[0]):
        played[pieces[number].setting, pieces[number].arm, pieces[number].for_selection].append(scores)
    tables: list[pd.DataFrame] = []
    comparisons: list[Comparison] = []
    for setting in plan.settings:
        by_arm = {}
        for arm in setting.arms:
            parts = played.pop((setting.name, arm.name, False)) if arm.recorded is None else [arm.recorded]
            by_arm[arm.name] = _labelled(pd.concat(parts, ignore_index=True), setting, arm)
        tables += by_arm.values()
        if setting.arms_with("team"):
            with blame(setting.name):
                comparisons += _compare(setting, by_arm, _best_ai(setting, played))
    return StudyResult(plan, pd.concat(tables, ignore_index=True), tuple(comparisons))


def _finished(
    pieces: list[Piece], progress: Progress, workers: int, scheduler: str | None, store: Path | None
) -> Iterator[tuple[int, pd.DataFrame]]:
    stored = {number: path for number in range(len(pieces)) if store and (path := store / f"{number}.parquet").exists()}
    for number, path in stored.items():
        try:
            yield number, pd.read_parquet(path)
        except ValueError:
            raise InputError(f"{path} is damaged. Delete it, and that piece will be played again.") from None
    progress("Resuming" if stored else "Starting", len(stored), max(len(pieces), 1))
    remaining = {number: piece for number, piece in enumerate(pieces) if number not in stored}
    for done, (number, scores) in enumerate(play_pieces(remaining, workers, scheduler), len(stored) + 1):
        if store:
            write_atomically(store / f"{number}.parquet", scores.to_parquet())
        progress(pieces[number].setting, done, len(pieces))
        yield number, scores


def _labelled(scores: pd.DataFrame, setting: Setting, arm: PlannedArm) -> pd.DataFrame:
    labels: dict[str, str | int] = {"setting": setting.name}
    if setting.task:
        labels |= {"task": setting.task.name, "rules_version": setting.task.rules_version}
    labels |= {"arm": arm.name, "role": arm.role, "human_seat": arm.human_seat}
    if setting.per_rounds:
        scores = scores.assign(score=scores.score * setting.per_rounds / scores.rounds)
    return scores.assign(**labels)[[*labels, "unit", *scores.columns.drop("unit")]]


def _best_ai(setting: Setting, played: dict[tuple[str, str, bool], list[pd.DataFrame]]) -> PlannedArm:
    """Chosen on seeds of its own, because the highest of several noisy means is too high."""
    arms = setting.arms_with("ai")
    if len(arms) == 1:
        return arms[0]
    return max(arms, key=lambda arm: pd.concat(played[setting.name, arm.name, True]).score.mean())


def _compare(setting: Setting, by_arm: dict[str, pd.DataFrame], ai: PlannedArm) -> Iterator[Comparison]:
    (human,) = setting.arms_with("human")
    sizes = [_company(arm.seats) for arm in (human, ai)]
    for team in setting.arms_with("team"):
        table = pd.concat([by_arm[arm.name][["unit", "score"]].assign(arm=arm.role) for arm in (human, ai, team)])
        result = complementarity(
            table,
            higher_is_better=setting.scale.higher_is_better,
            zero=setting.scale.zero,
            scale=setting.scale.name,
            alone=sizes[0] if sizes[0] == sizes[1] else f"people {sizes[0]}, AI {sizes[1]}",
            human_seat={arm.role: arm.human_seat for arm in (human, team) if arm.human_seat in HUMAN_SEATS},
        )
        yield Comparison(setting, human, ai, team, result)


def _company(seats: int) -> str:
    return {0: NOT_STATED, 1: "one", 2: "two of a kind"}.get(seats, f"{seats} of a kind")

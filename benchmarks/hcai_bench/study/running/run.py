"""Playing a study's arms and scoring its teams."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from hcai_bench.names import NOT_STATED
from hcai_bench.stats.ceiling import ceiling_shares
from hcai_bench.stats.contrasts import Pair
from hcai_bench.stats.rho import HUMAN_SEATS, Complementarity, complementarity
from hcai_bench.stats.samples import Sample, samples_in
from hcai_bench.stats.seeds import SEED_COLUMN
from hcai_bench.study.comparison import Ceiling, Comparison, Control
from hcai_bench.study.exhibits import exhibits_of
from hcai_bench.study.planning.from_file import plan_study
from hcai_bench.study.planning.plan import Plan, PlannedArm, Setting
from hcai_bench.study.results import SettingResult, StudyResult
from hcai_bench.study.running.played import CONTROLS, Played, Purpose
from hcai_bench.study.running.schedule import Schedule
from hcai_bench.study.running.workers import MOST_WORKERS, Workers
from hcai_bench.study.scores import Scores
from hcai_envs.progress import Progress, silently
from hcai_envs.validation import error_context, whole_number


def run_study(
    study: str | Path | Plan,
    progress: Progress = silently,
    workers: int = 1,
    scheduler: str | None = None,
    store: Path | None = None,
    allow_code: bool = False,
    options: Mapping[str, Any] | None = None,
) -> StudyResult:
    """Play a study's arms, and compare each team with people alone and AI alone.

    Args:
        study: A study file's path, or a shipped study's name.
        progress: Called now and then with what is being played, the chunks done, and the chunks in all.
        workers: How many processes play.
        scheduler: The address of a Dask cluster to play on.
        store: An existing folder that keeps finished chunks, so that an interrupted run can be resumed.
        allow_code: Whether the study may name a partner as `FILE.py:NAME`, which runs that file.
        options: Task options to set in every game of the study file, such as `{"layout": "mine.layout"}`.
    """
    plan = study if isinstance(study, Plan) else plan_study(study, allow_code=allow_code, options=options)
    with Workers(whole_number("workers", workers, 1, MOST_WORKERS), scheduler) as players:
        return StudyResult.of_settings(plan, play_settings(plan, players, progress, store))


def play_settings(plan: Plan, workers: Workers, progress: Progress, store: Path | None) -> Iterator[SettingResult]:
    """Each setting's result as soon as it is known. The workers play on in the meantime."""
    for played in Schedule(plan, workers, progress, store).play():
        setting = played.setting
        scores = Scores(setting, {arm.name: played.scores(arm) for arm in setting.arms}, played.units)
        with error_context(setting.name):
            comparisons = tuple(_compare(setting, team, played) for team in setting.compared_teams)
        yield SettingResult(scores, comparisons)


def _compare(setting: Setting, team: PlannedArm, played: Played) -> Comparison:
    (human,), ai, scale = setting.baselines_of(team, "human"), played.best_ai(team), setting.scale
    scores = _table_of((human, ai, team), played)
    losses = scores.assign(score=0.0 - scores.score)
    seed_column = SEED_COLUMN if SEED_COLUMN in scores else None
    sizes = [_company(arm.seats) for arm in (human, ai)]
    result = complementarity(
        losses if scale.negated else scores,
        higher_is_better=scale.higher_is_better,
        zero=0.0 - scale.zero if scale.negated else scale.zero,
        scale=scale.name,
        alone=sizes[0] if sizes[0] == sizes[1] else f"people {sizes[0]}, AI {sizes[1]}",
        human_seat={arm.role: arm.human_seat for arm in (human, team) if arm.human_seat in HUMAN_SEATS},
        seed_column=seed_column,
    )
    are_losses = scale.higher_is_better and all(arm.mean < 0 for arm in result.arms.values())
    as_losses = complementarity(losses, higher_is_better=False, seed_column=seed_column) if are_losses else None
    controls = tuple(_control(team, partner, played) for partner in CONTROLS if team.has_controls)
    exhibits = setting.describe() if setting.describe else exhibits_of(team.episodes)
    result = setting.widen(result) if setting.widen else result
    ceiling = _ceiling((human, ai, team), played, result)
    return Comparison(setting, human, ai, team, result, as_losses, controls, exhibits, ceiling)


def _ceiling(compared: tuple[PlannedArm, ...], played: Played, result: Complementarity) -> Ceiling | None:
    """On the scale of the team's rho."""
    if not (best := played.best_ceiling()):
        return None
    arms = (*compared, best)
    tables = [played.scores(arm) for arm in arms]
    if played.setting.scale.negated:
        tables = [table.assign(score=0.0 - table.score) for table in tables]
    samples = samples_in(tables, [arm.is_ai for arm in arms], result.higher_is_better)
    by_role: dict[str, Sample] = {arm.role: sample for arm, sample in zip(arms, samples, strict=True)}
    return Ceiling(best, ceiling_shares(by_role, result.higher_is_better, result.zero))


def _table_of(arms: tuple[PlannedArm, ...], played: Played) -> pd.DataFrame:
    """As `complementarity` takes it. Recorded people go by their names, so that it can refuse lookalikes."""
    parts = [played.scores(arm).filter(["unit", "score", SEED_COLUMN]) for arm in arms]
    table = pd.concat(parts, ignore_index=True)
    table["arm"] = pd.Categorical([arm.role for arm in arms]).repeat([len(part) for part in parts])
    has_records = any(arm.recorded is not None for arm in arms)
    return table.assign(unit=played.units.names(table.unit)) if has_records else table


def _control(team: PlannedArm, partner: Purpose, played: Played) -> Control:
    person, control = samples_in([played.scores(team), played.scores(team, partner)], [False, True])
    pair = Pair.of(person, control, 0.95)
    return Control(partner, control.mean, pair.difference(), pair.interval())


def _company(seats: int) -> str:
    return {0: NOT_STATED, 1: "one", 2: "two of a kind"}.get(seats, f"{seats} of a kind")

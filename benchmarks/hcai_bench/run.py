"""Playing a study's arms and scoring its teams."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from hcai_bench.matches import batches
from hcai_bench.plan import SELECTION, Plan, PlannedArm, Seating, Setting, plan_study, seed_for
from hcai_bench.results import Comparison, StudyResult
from hcai_bench.rho import complementarity
from hcai_envs.validation import blame

Progress = Callable[[str, int, int], None]  # what is being played, pieces done, pieces in all


@dataclass(frozen=True)
class Piece:
    """Some participants of one arm: work that depends on no other."""

    setting: Setting
    arm: PlannedArm
    seating: Seating
    rows: range
    for_selection: bool = False

    def play(self) -> pd.DataFrame:
        played = self.seating.match.play(self.rows)
        people = self.seating.people
        fitted = [column for seat in people if (column := f"person_{seat}") in played]
        if fitted:
            groups, group = np.unique(played[fitted], axis=0, return_inverse=True)
            names = np.array(["simulated " + " & ".join(map(str, sorted(set(ids)))) for ids in groups])
            played["unit"] = names[group.ravel()]
        else:
            played["unit"] = ("simulated participant " if people else "run ") + played.row.astype(str)
        if self.arm.role == "team":
            played["person_seat"] = people[0]
        return played.drop(columns=["row", *played.filter(regex=r"^person_\d")])


def run_study(study: str | Path | Plan, progress: Progress | None = None) -> StudyResult:
    """Run a study file, or a shipped study by its name."""
    plan = study if isinstance(study, Plan) else plan_study(study)
    pieces = [piece for setting in plan.settings for piece in _pieces(plan, setting)]
    tables: dict[bool, list[pd.DataFrame]] = {False: [], True: []}
    for setting in plan.settings:
        tables[False] += [_labelled(arm.recorded, setting, arm) for arm in setting.arms if arm.recorded is not None]
    for done, piece in enumerate(pieces):
        if progress:
            progress(f"{piece.setting.name}: {piece.arm.name}", done, len(pieces))
        tables[piece.for_selection].append(_labelled(piece.play(), piece.setting, piece.arm))
    scores = pd.concat(tables[False], ignore_index=True)
    tryouts = pd.concat(tables[True] or [scores[:0]])
    comparisons = []
    for setting in plan.settings:
        with blame(setting.name):
            comparisons += _compare(setting, scores[scores.setting == setting.name], _best_ai(setting, tryouts))
    return StudyResult(plan, scores, tuple(comparisons))


def _pieces(plan: Plan, setting: Setting) -> list[Piece]:
    pieces = [
        Piece(setting, arm, seating, rows)
        for arm in setting.arms
        for seating in arm.seatings
        for rows in batches(setting.participants)
    ]
    if len(setting.arms_with("ai")) > 1:
        seed = seed_for(SELECTION, plan.study)
        for piece in [piece for piece in pieces if piece.arm.role == "ai"]:
            seating = replace(piece.seating, match=replace(piece.seating.match, seed=seed))
            pieces.append(replace(piece, seating=seating, for_selection=True))
    return pieces


def _labelled(scores: pd.DataFrame, setting: Setting, arm: PlannedArm) -> pd.DataFrame:
    labels: dict[str, str | int] = {
        "setting": setting.name,
        "task": setting.task.name,
        "rules_version": setting.task.rules_version,
        "arm": arm.name,
        "role": arm.role,
        "human_seat": arm.human_seat,
    }
    if setting.per_rounds:
        scores = scores.assign(score=scores.score * setting.per_rounds / scores.rounds)
    return scores.assign(**labels)[[*labels, "unit", *scores.columns.drop("unit")]]


def _best_ai(setting: Setting, tryouts: pd.DataFrame) -> PlannedArm:
    """Chosen on seeds of its own, because the highest of several noisy means is too high."""
    means = tryouts[tryouts.setting == setting.name].groupby("arm").score.mean()
    arms = setting.arms_with("ai")
    return arms[0] if len(arms) == 1 else max(arms, key=lambda arm: means[arm.name])


def _compare(setting: Setting, scores: pd.DataFrame, ai: PlannedArm) -> list[Comparison]:
    (human,) = setting.arms_with("human")
    scale = setting.task.scale + (f" per {setting.per_rounds} steps" if setting.per_rounds else "")
    example = setting.task.create(setting.options, 1)
    zero = example.zero_score() * (setting.per_rounds / scores.rounds.mean() if setting.per_rounds else 1)
    sizes = [_company(arm.seats) for arm in (human, ai)]
    alone = sizes[0] if sizes[0] == sizes[1] else f"people {sizes[0]}, AI {sizes[1]}"
    comparisons = []
    for team in setting.arms_with("team"):
        table = scores[scores.arm.isin([human.name, ai.name, team.name])]
        result = complementarity(
            table.assign(arm=table.role),
            zero=zero,
            scale=scale,
            alone=alone,
            human_seat={"human": human.human_seat, "team": team.human_seat},
        )
        comparisons.append(Comparison(setting, human, ai, team, result))
    return comparisons


def _company(seats: int) -> str:
    return {1: "one", 2: "two of a kind"}.get(seats, f"{seats} of a kind")

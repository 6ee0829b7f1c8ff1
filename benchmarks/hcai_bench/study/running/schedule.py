"""Which games of a plan are played, and keeping them so that a study can be resumed."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

import pandas as pd

from hcai_bench.stats.samples import Sample, samples_in
from hcai_bench.stats.seeds import SEED_COLUMN
from hcai_bench.study.matches import BATCH_SIZE, batches
from hcai_bench.study.planning.plan import SELECTION, Plan, PlannedArm, Setting, seed_for
from hcai_bench.study.running.chunks import Chunk
from hcai_bench.study.running.versions import Version
from hcai_bench.study.running.workers import Workers
from hcai_envs.files import write_atomically
from hcai_envs.progress import Progress

Purpose = Literal["scores", "selection", "idle", "random"]
CONTROLS: tuple[Purpose, ...] = ("idle", "random")  # the partners that stand in for a simulated person
AI_PRECISION = 0.01  # of an AI's mean, as a share of it, at 95% confidence
MOST_AI_RUNS = 4096  # that are added without being asked for


class Games(NamedTuple):
    """Rows of one arm. They are played for its scores, to select the best AI, or with a control as the person."""

    setting: Setting
    arm: PlannedArm
    purpose: Purpose
    rows: range


class Played:
    """The scores of a plan's games, by setting, arm and purpose."""

    def __init__(self, plan: Plan, workers: Workers, progress: Progress, store: Path | None) -> None:
        self.plan, self._workers, self._progress, self._store = plan, workers, progress, store
        self._version = cache(Version.of)
        self._tables: dict[tuple[str, str, Purpose], list[pd.DataFrame]] = defaultdict(list)
        self._first_played: dict[str, tuple[Chunk, pd.DataFrame]] = {}  # of each version with others' code in it
        self._play(games for setting in plan.settings for games in _first_games(setting))
        self._play([games for setting in plan.settings for games in self._further_runs(setting)])
        for chunk, scores in self._first_played.values():
            chunk.require_same_play(scores)

    def scores(self, setting: Setting, arm: PlannedArm, purpose: Purpose = "scores") -> pd.DataFrame:
        """A line for each episode."""
        if arm.measure:
            (team,) = (one for one in setting.arms if one.name in arm.baseline_of)
            played = self.scores(setting, team)
            return played.filter(["unit", "row", "episode", "rounds", SEED_COLUMN]).assign(score=played[arm.measure])
        parts = self._tables[setting.name, arm.name, purpose] if arm.recorded is None else [arm.recorded]
        scores = pd.concat(parts, ignore_index=True)
        if SEED_COLUMN in scores and arm.human_seat == "none":
            scores["unit"] = scores[SEED_COLUMN]
        return scores.assign(score=scores.score * setting.per_rounds / scores.rounds) if setting.per_rounds else scores

    def best_ai(self, setting: Setting, team: PlannedArm) -> PlannedArm:
        """Chosen on seeds of its own, because the highest of several noisy means is too high."""
        arms = setting.baselines_of(team)
        return max(arms, key=lambda arm: self.scores(setting, arm, "selection").score.mean()) if arms[1:] else arms[0]

    def _further_runs(self, setting: Setting) -> Iterator[Games]:
        """More runs of each AI that may be the best, until its mean is precise."""
        wanted: dict[tuple[str, Purpose], PlannedArm] = {}
        for team in () if setting.ai_runs else setting.arms_with("team"):
            rivals = self._rivals(setting, team)
            purposes: tuple[Purpose, ...] = ("scores", "selection") if len(rivals) > 1 else ("scores",)
            wanted |= {(arm.name, purpose): arm for arm in rivals for purpose in purposes if arm.seatings}
        for (_, purpose), arm in wanted.items():
            (sample,) = samples_in([self._runs(setting, arm, purpose)], [True])
            yield Games(setting, arm, purpose, range(sample.size, runs_needed(sample, setting)))

    def _runs(self, setting: Setting, arm: PlannedArm, purpose: Purpose) -> pd.DataFrame:
        """An AI's scores with a run of every seed as one unit: their spread is what more runs can average out."""
        scores = self.scores(setting, arm, purpose)
        return scores[["score"]].assign(unit=scores.row if arm.seatings else scores.unit)

    def _rivals(self, setting: Setting, team: PlannedArm) -> list[PlannedArm]:
        """The team's baselines that no other clearly beats."""
        arms = setting.baselines_of(team)
        if len(arms) == 1:
            return arms
        samples = samples_in([self._runs(setting, arm, "selection") for arm in arms], [True] * len(arms))
        intervals = [sample.interval(0.95) for sample in samples]
        bar = max(low for low, _ in intervals)
        return [arm for arm, (_, high) in zip(arms, intervals, strict=True) if high >= bar]

    def _play(self, wanted: Iterable[Games]) -> None:
        chunks = [(games, chunk) for games in wanted for chunk in self._chunks(games)]
        distinct = {chunk.key: chunk for _, chunk in chunks}
        finished = dict(self._stored(distinct.values()))
        if distinct:
            self._progress("Resuming" if finished else "Playing", len(finished), len(distinct))
        for key, scores in self._workers.play({key: one for key, one in distinct.items() if key not in finished}):
            if self._store:
                write_atomically(self._store / f"{key}.parquet", scores.to_parquet(write_page_checksum=True))
            finished[key] = scores
            if not (chunk := distinct[key]).version.is_ours:
                self._first_played.setdefault(chunk.version.digest, (chunk, scores))
            self._progress(distinct[key].setting, len(finished), len(distinct))
        for games, chunk in chunks:
            scores, seed = finished[chunk.key], chunk.seating.training_seed
            scores = scores.assign(**{SEED_COLUMN: seed}) if seed else scores
            self._tables[games.setting.name, games.arm.name, games.purpose].append(scores)

    def _chunks(self, games: Games) -> Iterator[Chunk]:
        for seating in games.arm.seatings:
            match = seating.match
            if games.purpose == "selection":
                seating = replace(seating, match=replace(match, seed=seed_for(SELECTION, self.plan.study)))
            elif games.purpose in CONTROLS:
                team = (games.purpose if seat in seating.people else one for seat, one in enumerate(match.partners))
                seating = replace(seating, match=replace(match, partners=tuple(team)), people=())
            version = self._version(match.task, seating.match.partners)
            for rows in batches(games.rows):
                yield Chunk(games.setting.name, games.arm.name, seating, rows, version)

    def _stored(self, chunks: Iterable[Chunk]) -> Iterator[tuple[str, pd.DataFrame]]:
        """What an earlier run left, unless it is damaged or its partners now play otherwise."""
        trusted: dict[tuple[str, str, tuple[str, ...]], bool] = {}
        for chunk in chunks:
            scores = None
            with suppress(OSError, ValueError):
                if self._store:
                    scores = pd.read_parquet(self._store / f"{chunk.key}.parquet", page_checksum_verification=True)
            if scores is None:
                continue
            team = chunk.setting, chunk.arm, chunk.seating.match.partners
            if team not in trusted:
                trusted[team] = chunk.version.is_ours or chunk.still_gives(scores)
            if trusted[team]:
                yield chunk.key, scores


def _first_games(setting: Setting) -> Iterator[Games]:
    teams = setting.arms_with("team")
    contested = {arm.name for team in teams if len(arms := setting.baselines_of(team)) > 1 for arm in arms}
    for arm in setting.arms:
        rows = range((arm.role == "ai" and setting.ai_runs) or setting.participants)
        yield Games(setting, arm, "scores", rows)
        if arm.name in contested:
            yield Games(setting, arm, "selection", rows)
        if arm.has_controls:
            yield from (Games(setting, arm, control, rows[:BATCH_SIZE]) for control in CONTROLS)


def runs_needed(sample: Sample, setting: Setting) -> int:
    low, high = sample.interval(0.95)
    reach, allowed = max(sample.mean - low, high - sample.mean), AI_PRECISION * abs(sample.mean - setting.scale.zero)
    if reach <= allowed or not allowed:
        return sample.size
    return math.ceil(min(sample.size * (reach / allowed) ** 2, MOST_AI_RUNS))

"""Handing a plan's chunks to the workers, and each setting to the caller as soon as it has been played."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd

from hcai_bench.study.planning.able_people import people_checks
from hcai_bench.study.planning.plan import SELECTION, Plan, seed_for
from hcai_bench.study.running.chunks import Chunk
from hcai_bench.study.running.pauses import Pause
from hcai_bench.study.running.played import CONTROLS, Games, Played
from hcai_bench.study.running.store import Store
from hcai_bench.study.running.versions import Version, package_digests
from hcai_bench.study.running.workers import Job, Workers
from hcai_envs.progress import Progress


@dataclass(eq=False)
class _Round:
    """One list of a setting's games, while it is being played."""

    played: Played
    later: Iterator[list[Games]]
    chunks: list[tuple[Games, Chunk]]
    finished: dict[str, pd.DataFrame] = field(default_factory=dict)
    missing: int = 0


class Schedule:
    """No setting waits for another, and a chunk that several need at once is played once."""

    def __init__(self, plan: Plan, workers: Workers, progress: Progress, store: Path | None) -> None:
        self._plan, self._workers, self._progress, self._store = plan, workers, progress, Store(store)
        self._version = cache(partial(Version.of, read=cache(package_digests)))
        self._checks = [] if plan.people_checked else people_checks(plan.settings)
        self._queue = deque[Job](self._checks)
        self._waiting: dict[str, list[_Round]] = {}  # for each chunk that is queued or being played
        self._complete: deque[Played] = deque()
        self._spots: dict[str, tuple[Chunk, np.ndarray]] = {}  # for each version with others' code in it
        self._done, self._resumed = 0, False

    def play(self) -> Iterator[Played]:
        """The settings, in whatever order they end. The workers go on while the caller is busy with one."""
        for played in map(Played, self._plan.settings):
            self._begin(played, played.rounds())
        if self._done or self._waiting:
            self._report("Resuming" if self._resumed else "Playing")
        for chunk, outcome in self._outcomes():
            self._store.keep(chunk, outcome)
            if isinstance(outcome, Pause):
                self._queue.appendleft(replace(chunk, pause=outcome))
            else:
                self._finish(chunk, outcome)
                self._report(chunk.setting)
            yield from self._completed()
        for chunk, spot in self._spots.values():
            chunk.require_same_play(spot)
        yield from self._completed()

    def _outcomes(self) -> Iterator[tuple[Chunk, pd.DataFrame | Pause]]:
        """They are held back until the checks have passed, so that a study that is refused stores nothing."""
        held = deque[tuple[Chunk, pd.DataFrame | Pause]]()
        for job, outcome in self._workers.play(self._queue):
            if isinstance(job, Chunk):
                held.append((job, outcome))
            else:
                self._checks.pop()
            while held and not self._checks:
                yield held.popleft()

    def _completed(self) -> Iterator[Played]:
        while self._complete:
            yield self._complete.popleft()

    def _report(self, activity: str) -> None:
        self._progress(activity, self._done, self._done + len(self._waiting))

    def _begin(self, played: Played, rounds: Iterator[list[Games]]) -> None:
        if (wanted := next(rounds, None)) is None:
            self._complete.append(played)
            return
        this = _Round(played, rounds, [(games, one) for games in wanted for one in self._chunks(played, games)])
        for key, chunk in {chunk.key: chunk for _, chunk in this.chunks}.items():
            if key not in self._waiting:
                found = self._store.find(chunk)
                self._resumed |= found is not None
                if isinstance(found, pd.DataFrame):
                    this.finished[key] = found
                    self._done += 1
                    continue
                self._queue.append(replace(chunk, pause=found) if found else chunk)
            self._waiting.setdefault(key, []).append(this)
            this.missing += 1
        if not this.missing:
            self._end(this)

    def _finish(self, chunk: Chunk, lines: pd.DataFrame) -> None:
        self._done += 1
        if not chunk.version.is_ours and chunk.version.digest not in self._spots:
            self._spots[chunk.version.digest] = replace(chunk, pause=None), chunk.spot_of(lines)
        for this in self._waiting.pop(chunk.key):
            this.finished[chunk.key] = lines
            this.missing -= 1
            if not this.missing:
                self._end(this)

    def _end(self, this: _Round) -> None:
        for games, chunk in this.chunks:
            this.played.add(games, chunk.seating, this.finished[chunk.key])
        this.finished.clear()
        self._begin(this.played, this.later)

    def _chunks(self, played: Played, games: Games) -> Iterator[Chunk]:
        for seating in games.arm.seatings:
            match = seating.match
            if games.purpose == "selection":
                seating = replace(seating, match=replace(match, seed=seed_for(SELECTION, self._plan.study)))
            elif games.purpose in CONTROLS:
                team = (games.purpose if seat in seating.people else one for seat, one in enumerate(match.partners))
                seating = replace(seating, match=replace(match, partners=tuple(team)), people=())
            version = self._version(match.task, seating.match.partners)
            yield from Chunk.cut(played.setting.name, games.arm.name, seating, games.rows, version)

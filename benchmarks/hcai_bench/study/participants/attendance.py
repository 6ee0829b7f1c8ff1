"""How many people are scored and how many were lost, in all and in each arm."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from hcai_bench.study.participants.connections import describe_lag, measure_lag
from hcai_bench.study.participants.notes import END, UNFINISHED, Cell, Opening, opening_of
from hcai_bench.study.participants.sample import first_attempts, reasons_to_exclude
from hcai_bench.study.participants.unmatched import Unmatched
from hcai_bench.study.participants.withdrawals import Withdrawals
from hcai_bench.study.protocol import Protocol
from hcai_envs.records import Episode, Record

DROPOUTS = "who_did_not_finish"
_UNKNOWN = "unknown"  # the arm of someone who left before any episode, if their record does not name it


def count_attendance(records: dict[Path, Record], protocol: Protocol | None) -> dict[str, Any]:
    """Counts of 0 are left out, but for those scored and withdrawn. `arms` has the attrition of each arm."""
    counts: Counter[str] = Counter()
    scored: set[str] = set()
    arms: dict[Cell, Counter[str]] = defaultdict(lambda: Counter(assigned=0, scored=0, who_did_not_finish=0))
    scored_episodes: set[Episode] = set()
    reasons = reasons_to_exclude(records.values(), protocol)
    for record, reason, cells in zip(records.values(), reasons, assignments(records.values()), strict=True):
        opening, attempts = opening_of(record.notes), [] if reason else first_attempts(record)
        finished = [episode for episode in attempts if episode.score is not None]
        scored_episodes.update(finished)
        scored |= {holder.name for episode in finished for holder in episode.start.holders if holder.kind != "ai"}
        if not reason:
            counted = [episode for episode in record.episodes if not episode.practice]
            counts["unfinished_episodes_left_out"] += sum(episode.score is None for episode in counted)
            counts["repeated_games_left_out"] += sum(episode.score is not None for episode in counted) - len(finished)
        if not opening:
            continue
        people, lost = len(opening.participants), Counter[str]()
        if reason and reason != UNFINISHED:
            lost[f"excluded {reason}".replace(" ", "_")] = people
        elif END not in record.notes:
            lost[DROPOUTS] = people
        counts.update(lost)
        scored_in = {(label.setting, label.arm) for episode in finished if (label := episode.start.label)}
        for cell in cells:
            arms[cell].update(lost, assigned=people, scored=people if cell in scored_in else 0)
    folders = {path.parent for path in records}
    withdrawals = [Withdrawals.of(folder) for folder in folders]
    counts["withdrawn_with_a_companion"] = sum(one.companions for one in withdrawals)
    counts["who_never_met_a_partner"] = sum(Unmatched.of(folder).people for folder in folders)
    by_arm = [{"setting": setting, "arm": arm, **arms[setting, arm]} for setting, arm in sorted(arms)]
    totals = {"scored": len(scored), "withdrawn": sum(one.withdrawn for one in withdrawals), **+counts}
    lag = measure_lag(records.values(), scored_episodes)
    return totals | ({"arms": by_arm} if by_arm else {}) | ({"lag": lag} if lag else {})


def assignments(records: Collection[Record]) -> list[Collection[Cell]]:
    """For each record, the blocks that its participants were to play. Free play has none."""
    played, openings = _cells_played(records), (opening_of(record.notes) for record in records)
    return [
        (opening.assigned or _infer_assignment(record, opening, played)) if opening else ()
        for record, opening in zip(records, openings, strict=True)
    ]


def describe_attendance(attendance: dict[str, Any]) -> Iterator[str]:
    """A sentence on the totals and, if anyone was lost, one on each arm. Then the lag, if there was any."""
    yield f"Participants: {_listed(attendance)}."
    arms = attendance.get("arms", [])
    if any(arm["scored"] < arm["assigned"] or arm[DROPOUTS] for arm in arms):
        for arm in arms:
            yield f"Attrition in {arm['setting']}, {arm['arm']}: {_listed(arm)}."
    if "lag" in attendance:
        yield describe_lag(attendance["lag"])


def _listed(counts: dict[str, Any]) -> str:
    return ", ".join(f"{name.replace('_', ' ')} {count}" for name, count in counts.items() if isinstance(count, int))


def _cells_of(record: Record) -> set[Cell]:
    return {(label.setting, label.arm) for episode in record.episodes if (label := episode.start.label)}


def _cells_played(records: Collection[Record]) -> dict[tuple[str, int], set[Cell]]:
    """By the study's fingerprint, and the number of people who play together."""
    played: dict[tuple[str, int], set[Cell]] = defaultdict(set)
    for record in records:
        if opening := opening_of(record.notes):
            played[opening.fingerprint, len(opening.participants)] |= _cells_of(record)
    return played


def _infer_assignment(record: Record, opening: Opening, played: dict[tuple[str, int], set[Cell]]) -> set[Cell]:
    """For an opening that does not list its blocks. Any episode, even of practice, shows the person's condition."""
    protocol, own = opening.study.session, _cells_of(record)
    if protocol is None:
        return own
    conditions = {protocol.condition_of(*cell) for cell in own} or {protocol.condition_of(_UNKNOWN, _UNKNOWN)}
    cells = played[opening.fingerprint, len(opening.participants)]
    return {cell for cell in cells if protocol.condition_of(*cell) in conditions} or {(_UNKNOWN, _UNKNOWN)}

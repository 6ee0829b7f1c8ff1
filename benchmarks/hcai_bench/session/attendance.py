"""Who is scored, and who is not."""

from collections import Counter
from pathlib import Path

from hcai_bench.protocol import Protocol
from hcai_bench.session.desk import Withdrawals
from hcai_bench.session.notes import END, opening_of, reason_to_exclude
from hcai_envs.records import Record


def count_attendance(records: dict[Path, Record], protocol: Protocol | None) -> dict[str, int]:
    """Counts of 0 are left out, but for those scored and withdrawn."""
    counts: Counter[str] = Counter()
    scored: set[str] = set()
    for record in records.values():
        people = {holder.name for episode in record.episodes for holder in episode.start.holders if holder.kind != "ai"}
        if reason := reason_to_exclude(record, protocol):
            counts[f"excluded {reason}".replace(" ", "_")] += len(people)
            continue
        counted = [episode for episode in record.episodes if not episode.practice]
        if any(episode.score is not None for episode in counted):
            scored |= people
        counts["unfinished_episodes_left_out"] += sum(episode.score is None for episode in counted)
        if (opening := opening_of(record.notes)) and END not in record.notes:
            counts["who_did_not_finish"] += len(opening.participants)
    withdrawals = [Withdrawals.of(folder) for folder in {path.parent for path in records}]
    counts["withdrawn_with_a_companion"] = sum(one.companions for one in withdrawals)
    return {"scored": len(scored), "withdrawn": sum(one.withdrawn for one in withdrawals), **+counts}

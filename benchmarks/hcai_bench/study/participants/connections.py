"""How participants' connections fared, where they played in a browser."""

from collections import defaultdict
from collections.abc import Collection
from functools import cache
from statistics import median
from typing import Any

from hcai_bench.live.controls import RealTimeControls, find_controls
from hcai_bench.study.participants.notes import Connection, episode_at, opening_of
from hcai_envs.records import Episode, Record


def connections_in(record: Record) -> dict[Episode, dict[str, int | None]]:
    """A pair shares a score, so it gets the slower round trip, and the sums of the counts."""
    noted: dict[Episode, list[Connection]] = defaultdict(list)
    for note in (Connection.parse(note) for note in record.notes if note.get("kind") == "connection"):
        noted[episode_at(record, note.episode)].append(note)
    return {
        episode: {
            "round_trip_ms": max((one.round_trip_ms for one in notes if one.round_trip_ms is not None), default=None),
            **{name: sum(getattr(one, name) for one in notes) for name in ("hidden", "blurred", "dropped")},
        }
        for episode, notes in noted.items()
    }


def measure_lag(records: Collection[Record], scored: Collection[Episode]) -> dict[str, Any] | None:
    """Over the scored episodes of real-time tasks that were played in a browser. None if there are none."""
    trips: list[int | None] = []
    for record in records:
        if (opening := opening_of(record.notes)) and opening.front_end == "browser":
            connections = connections_in(record)
            hurried = (episode for episode in record.episodes if episode in scored and is_real_time(episode.start.task))
            trips += (connections.get(episode, {}).get("round_trip_ms") for episode in hurried)
    measured = [trip for trip in trips if trip is not None]
    return {"episodes": len(trips), "median_round_trip_ms": median(measured) if measured else None} if trips else None


def describe_lag(lag: dict[str, Any]) -> str:
    trip = lag["median_round_trip_ms"]
    measured = "whose round trip was not measured" if trip is None else f"with a median round trip of {trip:.0f} ms"
    return (
        f"People played {lag['episodes']:,} scored real-time episodes in a browser, {measured}. Lag lowers people's "
        "scores, alone and in a team, but not the AI's, so it makes the team look worse beside AI alone."
    )


@cache
def is_real_time(task: str) -> bool:
    return issubclass(find_controls(task), RealTimeControls)

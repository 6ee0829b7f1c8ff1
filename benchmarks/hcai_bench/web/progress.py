"""How far a study has come, by person and by arm, for the experimenter's page."""

from collections import Counter, defaultdict
from time import monotonic
from typing import Any

from hcai_bench.web.host import StudyHost
from hcai_bench.web.participant import Participant

PLAYING, AWAY, COMPLETED = "playing", "away", "completed"
READING, WAITING, DROPPED_OUT = "reading the instructions", "waiting for a partner", "dropped out"
_ENDED = {"no_partner": "found no partner", "failed_quiz": "failed the quiz"}


def progress_of(host: StudyHost) -> dict[str, Any]:
    states = {person: _state(person, host.patience.idle) for person in host.enrolled}
    several_games = len(host.site.plan.settings) > 1
    arms: dict[str, Counter[str]] = defaultdict(lambda: Counter(assigned=0, playing=0, completed=0, lost=0))
    for person, state in states.items():
        column = COMPLETED if state == COMPLETED else PLAYING if state in (PLAYING, AWAY, READING, WAITING) else "lost"
        for arm in _arms(person, several_games):
            arms[arm].update(["assigned", column])
    return {
        "title": host.title,
        "paused": host.intake.paused,
        "cap": host.intake.cap,
        "places_taken": host.intake.places_taken(host.enrolled),
        "has_bonus": host.site.protocol.bonus is not None,
        "counts": Counter(states.values()),
        "arms": [{"name": name, **counts} for name, counts in sorted(arms.items())],
        "people": [_row(person, state, several_games) for person, state in states.items()],
    }


def _state(person: Participant, idle: float) -> str:
    if person.outcome:
        return _ENDED.get(person.outcome, person.outcome.replace("_", " "))
    if not person.is_under_way(idle):
        return DROPPED_OUT
    if not person.connection:
        return AWAY
    return {"briefing": READING, "waiting": WAITING, "resting": AWAY}.get(person.stage, PLAYING)


def _arms(person: Participant, several_games: bool) -> list[str]:
    """Someone who needs a partner has an arm only once they have met."""
    named = [f"{setting}, {arm}" if several_games else arm for setting, arm in person.assigned]
    return sorted(named) or ([] if len(person.party) == 1 else ["not matched with a partner"])


def _row(person: Participant, state: str, several_games: bool) -> dict[str, Any]:
    waiting = person.waiting_since and round(person.waited + monotonic() - person.waiting_since)
    return {
        "id": person.name,
        "recruiter_id": person.recruiter_id,
        "arm": "; ".join(_arms(person, several_games)) if person.assigned else "",
        "state": state,
        "episodes": person.episodes,
        "connected": person.connection is not None,
        "waiting_seconds": waiting,
        "round_trip_ms": person.round_trip_ms,
        "partner": ", ".join(one.name for one in person.party if one is not person and one.entry) or None,
    }
